package tools

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/cb-mcp/internal/box"
	"code-browser/lib/settings"
)

func TestEveryToolHasAPolicyAndThoseThatReachOutAsk(t *testing.T) {
	near, far := mcp.NewInMemoryTransports()
	if _, err := New(t.Context(), Options{Box: &box.Box{}}).Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	policies := settings.Layers{}.Resolve().MCP.Policies
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		want := settings.Allow
		if *tool.Annotations.OpenWorldHint {
			want = settings.Ask
		}
		if policies[tool.Name] != want {
			t.Errorf("%s has the policy %q, want %s", tool.Name, policies[tool.Name], want)
		}
		delete(policies, tool.Name)
	}
	if len(policies) > 0 {
		t.Errorf("there is no tool for the policies %v", slices.Sorted(maps.Keys(policies)))
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		content string
		in      editIn
		want    string
	}{
		{"a\nb\n", editIn{Old: "b", New: ""}, "a\n\n"},
		{"a a", editIn{Old: "a", New: "aa", All: true}, "aa aa"},
		{"a\r\nb\r\n", editIn{Old: "a\nb", New: "b\na"}, "b\r\na\r\n"},
		{"a\r\nb\n", editIn{Old: "b\n", New: "c\n"}, "a\r\nc\n"},
		{"\xffa", editIn{Old: "a", New: "b"}, "\xffb"},
		{"aaa", editIn{Old: "aa"}, "old_text is in the file 2 times"},
		{"a", editIn{Old: "b"}, "old_text is not in"},
		{"", editIn{New: "b"}, "old_text is empty"},
		{strings.Repeat("a", 1<<20), editIn{Old: "a", New: strings.Repeat("b", 1<<20), All: true}, "the file would be over"},
	} {
		if got, _, err := replace(c.content, c.in); err == nil && got != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.20q: got %.40q, %v; want %q", c.content, got, err, c.want)
		}
	}
}

func TestColumnOf(t *testing.T) {
	for name, want := range map[string]int{"é": 1, "get": 17, "s.get": 17, "getter": 9, "ett": 0, "absent": 0} {
		if got := columnOf("é, getter = s.get()", name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

package keymap

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-view/internal/input"
	"code-browser/lib/command"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/keys.md")

func TestNoKeyOrNameIsUsedTwice(t *testing.T) {
	keymap, seen := New(nil), map[command.ID]bool{}
	for _, c := range command.All() {
		for keys := range strings.SplitSeq(c.Keys, "|") {
			if keys != "" && (keymap.commands[keys] != c.ID || keymap.prefixes[keys]) || seen[c.ID] {
				t.Errorf("%s clashes with another command, at %q", c.ID, keys)
			}
		}
		seen[c.ID] = true
	}
}

func TestSequencesAndCounts(t *testing.T) {
	var got []command.Call
	keymap := New(nil)
	for _, key := range "0" + "10j" + "gg" + "g!" + "k" + "42G" {
		if call, ok := keymap.Press(input.Key(key)); ok {
			got = append(got, call)
		}
	}
	if want := []command.Call{
		{ID: command.LineStart}, {ID: command.Down, Count: 10}, {ID: command.Top}, {ID: command.Up}, {ID: command.Bottom, Count: 42},
	}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	const path = "../../../docs/keys.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	intro, _, _ := strings.Cut(string(page), "\n## ")
	want.WriteString(intro)
	for _, group := range command.Table {
		fmt.Fprintf(&want, "\n## %s\n\n| keys | command | does |\n|---|---|---|\n", group.Title)
		for _, c := range group.Commands {
			want.WriteString("| ")
			for _, keys := range command.Bindings(nil).Of(c) {
				want.WriteString("`" + command.Show(keys) + "` ")
			}
			fmt.Fprintf(&want, "| `%s` | %s |\n", c.ID, c.Help)
		}
	}
	if *update {
		err = os.WriteFile(path, []byte(want.String()), 0o644)
	} else if string(page) != want.String() {
		t.Error("docs/keys.md is out of date; run go test ./cb-view/internal/keymap -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

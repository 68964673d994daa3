package command

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-view/internal/input"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/keys.md")

func TestNoKeyOrNameIsUsedTwice(t *testing.T) {
	keymap, seen := NewKeymap(), map[ID]bool{}
	for _, c := range All() {
		for keys := range strings.SplitSeq(c.Keys, ",") {
			if keys != "" && (keymap.bindings[keys] != c.ID || keymap.prefixes[keys]) || seen[c.ID] {
				t.Errorf("%s clashes with another command, at %q", c.ID, keys)
			}
		}
		seen[c.ID] = true
	}
}

func TestSequencesAndCounts(t *testing.T) {
	var got []Call
	keymap := NewKeymap()
	for _, key := range "0" + "10j" + "gg" + "g!" + "k" + "42G" {
		if call, ok := keymap.Press(input.Key(key)); ok {
			got = append(got, call)
		}
	}
	if want := []Call{{LineStart, 0}, {Down, 10}, {Top, 0}, {Up, 0}, {Bottom, 42}}; !slices.Equal(got, want) {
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
	for _, group := range Table {
		fmt.Fprintf(&want, "\n## %s\n\n| keys | command | does |\n|---|---|---|\n", group.Title)
		for _, c := range group.Commands {
			fmt.Fprintf(&want, "| `%s` | `%s` | %s |\n", strings.Join(c.Bindings(), "` `"), c.ID, c.Help)
		}
	}
	if *update {
		err = os.WriteFile(path, []byte(want.String()), 0o644)
	} else if string(page) != want.String() {
		t.Error("docs/keys.md is out of date; run go test ./cb-view/internal/command -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

package moves_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-git/internal/moves"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// A line that is called moved is not read, so it must be the very line that it is said to come from.
func TestAMoveDisguisesNoEdit(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "", "\t"}).Draw(t, "indent") +
			rapid.SampledFrom([]string{"}", "", "statement number one", "statement number two", "statement number three"}).Draw(t, "text")
	})
	found := 0
	for seed := range 2000 {
		sides := rapid.SliceOfN(rapid.SliceOfN(line, 5, 30), 2, 2).Example(seed)
		old, now := sides[0], sides[1]
		taken := map[string]bool{}
		for _, m := range find([]moves.File{
			{Change: api.Change{Path: "old"}, Old: text.Split(strings.Join(old, "\n") + "\n"), Hunks: []api.Hunk{{OldStart: 1, OldLines: len(old)}}},
			{Change: api.Change{Path: "new"}, New: text.Split(strings.Join(now, "\n") + "\n"), Hunks: []api.Hunk{{NewStart: 1, NewLines: len(now)}}},
		}) {
			found++
			shifts, i, j := map[int]bool{}, m.From.Line, m.To.Line
			for ; j <= m.To.EndLine; i, j = i+1, j+1 {
				if len(m.Edits) > 0 && m.Edits[0].NewLine == j {
					i, j, m.Edits = i+len(m.Edits[0].Old), j+len(m.Edits[0].New), m.Edits[1:]
				}
				was, is := old[i-1], now[j-1]
				if strings.TrimSpace(was) != strings.TrimSpace(is) || taken[fmt.Sprint("old", i)] || taken[fmt.Sprint("new", j)] {
					t.Fatalf("seed %d: line %d, %q, passes for line %d, %q, or one of them has moved twice", seed, j, is, i, was)
				}
				if taken[fmt.Sprint("old", i)], taken[fmt.Sprint("new", j)] = true, true; strings.TrimSpace(is) != "" {
					shifts[len(is)-len(was)] = true
				}
			}
			if i != m.From.EndLine+1 || len(shifts) != 1 || m.Reindented == shifts[0] {
				t.Fatalf("seed %d: %+v ends at line %d, and shifts its lines by %v", seed, m, i, shifts)
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d moves were found", found)
	}
}

func find(files []moves.File) []api.Move {
	var finder moves.Finder
	for _, file := range files {
		finder.Add(file)
	}
	return finder.Find()
}

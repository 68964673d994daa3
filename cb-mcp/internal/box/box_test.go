package box

import (
	"slices"
	"strings"
	"testing"
)

func TestParseStatus(t *testing.T) {
	branch, entries := parseStatus("## topic...origin/main [ahead 1]\x00R  new\x00old\x00UU a\nb\x00x\x00")
	if want := []Entry{{"R ", "new", "old"}, {"UU", "a\nb", ""}}; branch != "topic...origin/main [ahead 1]" || !slices.Equal(entries, want) {
		t.Errorf("got %q, %q", branch, entries)
	}
}

func TestASnapshotHoldsOnlyFullIDs(t *testing.T) {
	id := strings.Repeat("a", 40)
	for _, printed := range []string{"", "\n\n\n\n\n", "b\nHEAD\n" + id + "\n\n\n", "b\n" + id + "\n--all\n\n\n", "b\n" + id + "\n" + id + "\n"} {
		if s, err := parseSnapshot(printed); err == nil {
			t.Errorf("%q: got %+v", printed, s)
		}
	}
	if s, err := parseSnapshot("refs/heads/b\n\n" + id + "\nrefs/remotes/origin/main\nabc\n"); err != nil || s.Branch != "b" || s.Default.Commit != "" {
		t.Errorf("got %+v, %v", s, err)
	}
}

package git

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestArgumentsNeverMix(t *testing.T) {
	id := strings.Repeat("a", 40)
	args, err := Call{Command: RevList, Flags: []string{"--count"}, IDs: []string{id, "^" + id}, Paths: []string{"--all"}}.args()
	if want := []string{"rev-list", "--count", id, "^" + id, "--", "--all"}; err != nil || !slices.Equal(args, want) {
		t.Errorf("got %q, %v; want %q", args, err, want)
	}
	for _, call := range []Call{
		{Flags: []string{"HEAD"}}, {Flags: []string{"--"}}, {IDs: []string{"--output=x"}}, {IDs: []string{"main"}}, {IDs: []string{id[1:]}},
	} {
		if args, err := call.args(); err == nil {
			t.Errorf("%+v was let through as %q", call, args)
		}
	}
}

func FuzzRecords(f *testing.F) {
	f.Add("a\tb\x00c\t\x00")
	f.Add("a\tcut")
	f.Add(strings.Repeat("long", 20_000) + "\tb\x00")
	f.Fuzz(func(t *testing.T, output string) {
		var again strings.Builder
		err := Records("\t\x00", func(fields []string) error {
			again.WriteString(fields[0] + "\t" + fields[1] + "\x00")
			return nil
		})(NewReader(strings.NewReader(output)))
		if rest, ok := strings.CutPrefix(output, again.String()); !ok || (rest != "") != errors.Is(err, ErrCutShort) {
			t.Errorf("read %q, with %v", again.String(), err)
		}
	})
}

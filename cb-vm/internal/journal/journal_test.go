package journal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestAReaderGetsWhatCameBeforeAndAfter(t *testing.T) {
	j := New()
	fmt.Fprint(j, "[2030-01-31T18:00:00.123Z] \x1b[1mfirst\x1b[0m\r\n\n    at f (/usr/lib/devcontainer/dist/spec-node/devContainersSpecCLI.js:1:2)\n")
	var got []string
	err := j.Follow(t.Context(), func(line string) error {
		if got = append(got, line); line == "first" {
			fmt.Fprint(j, "    at own (/workspace/setup.js:1:2)\nunfinished")
			j.Close()
			fmt.Fprintln(j, "too late")
		}
		return nil
	})
	if want := []string{"first", "    at own (/workspace/setup.js:1:2)", "unfinished"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if j.Append("a hook\r\nfailed later"); j.Last() != "failed later" {
		t.Errorf("the last line is %q", j.Last())
	}
}

func TestOnlyTheEndIsKept(t *testing.T) {
	j := New()
	for i := range api.MaxContainerLog + 9 {
		fmt.Fprintln(j, i)
	}
	fmt.Fprintln(j, strings.Repeat("x", api.MaxContainerLine+1))
	j.Close()
	var got []string
	if err := j.Follow(t.Context(), func(line string) error { got = append(got, line); return nil }); err != nil {
		t.Fatal(err)
	}
	if len(got) != api.MaxContainerLog || got[0] != "10" || len(j.Last()) != api.MaxContainerLine {
		t.Errorf("got %d lines from %q, and a last of %d bytes", len(got), got[0], len(j.Last()))
	}
}

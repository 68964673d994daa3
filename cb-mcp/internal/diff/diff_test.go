package diff

import (
	"math"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/text"
)

func TestLines(t *testing.T) {
	before, after := text.Split("a\nb\nc\nd\ne\nf\ng\n"), text.Split("N\na\nb\nc\ne\nf\nG")
	hunks := []api.Hunk{{NewStart: 1, NewLines: 1}, {OldStart: 4, OldLines: 1, NewStart: 4}, {OldStart: 7, OldLines: 1, NewStart: 7, NewLines: 1}}
	const end, whole = `-7g|+7G|\ no newline at the end`, "+1N| 2a| 3b| 4c|-4d| 5e| 6f|"
	for around, want := range map[int]string{0: "+1N|...|-4d|...|" + end, 1: "+1N| 2a|...| 4c|-4d| 5e| 6f|" + end, 2: whole + end, math.MaxInt: whole + end} {
		if got := strings.ReplaceAll(strings.Join(slices.Collect(Lines(before, after, hunks, around)), "|"), "\t", ""); got != want {
			t.Errorf("with %d around: got %s, want %s", around, got, want)
		}
	}
}

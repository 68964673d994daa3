// Package diff writes a file's change for a model, which can read a line's number more surely than it can count to it.
package diff

import (
	"fmt"
	"iter"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/text"
)

// Heading names a changed file, and says what has happened to it apart from its lines.
func Heading(change api.Change) string {
	heading := "=== " + change.Path.Quoted() + ": " + string(change.Status)
	if change.OldPath != "" {
		heading += " from " + change.OldPath.Quoted()
	}
	switch {
	case change.OldMode == "" && change.NewMode != api.ModeFile:
		heading += ", mode " + string(change.NewMode)
	case change.OldMode != "" && change.NewMode != "" && change.OldMode != change.NewMode:
		heading += fmt.Sprintf(", mode %s to %s", change.OldMode, change.NewMode)
	}
	return heading
}

// Lines yields the hunks, each with some unchanged lines around it, and "..." where others are left out in between.
func Lines(before, after text.Lines, hunks []api.Hunk, around int) iter.Seq[string] {
	around = min(around, after.Len())
	return func(yield func(string) bool) {
		// run yields the lines from first up to end.
		run := func(mark byte, side text.Lines, first, end int) bool {
			for n := first; n < min(end, side.Len()+1); n++ {
				line, ended := strings.CutSuffix(side.Range(n, n+1), "\n")
				if !yield(fmt.Sprintf("%c%d\t%s", mark, n, line)) || !ended && mark != ' ' && !yield(`\ no newline at the end`) {
					return false
				}
			}
			return true
		}
		next := 1 // the first line of after that has not been passed
		for i, hunk := range hunks {
			removed, added := start(hunk.OldStart, hunk.OldLines), start(hunk.NewStart, hunk.NewLines)
			from, end := max(added-around, next), added+hunk.NewLines
			if i > 0 && from > next && !yield("...") {
				return
			}
			if next = end + around; i+1 < len(hunks) {
				next = min(next, start(hunks[i+1].NewStart, hunks[i+1].NewLines))
			}
			if !run(' ', after, from, added) || !run('-', before, removed, removed+hunk.OldLines) ||
				!run('+', after, added, end) || !run(' ', after, end, next) {
				return
			}
		}
	}
}

// start undoes git's way of placing a side with no lines at the line before.
func start(first, lines int) int {
	if lines == 0 {
		return first + 1
	}
	return first
}

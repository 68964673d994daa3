package fold

import (
	"slices"

	"code-browser/lib/api"
)

// LastRound returns the latest round that an author has submitted or, if there is none, the latest that they have read
// at another head than the present one. The rounds are oldest first.
func LastRound(rounds []api.Round, author, head string) (last api.Round, found bool) {
	for _, r := range slices.Backward(rounds) {
		switch {
		case r.Author != author:
		case r.Status == api.ReviewSubmitted:
			return r, true
		case !found && r.Head.Commit != head:
			last, found = r, true
		}
	}
	return last, found
}

// Standing returns the marks that say that a change to a file was viewed, and have not been taken back. The marks are
// newest first.
func Standing(marks []Mark) map[Mark]bool {
	standing, seen := map[Mark]bool{}, map[Mark]bool{}
	for _, m := range marks {
		if key := (Mark{Path: m.Path, Sides: m.Sides}); !seen[key] {
			if seen[key] = true; m.Viewed {
				standing[key] = true
			}
		}
	}
	return standing
}

// Chained reports whether changes that were viewed one after another lead from a file's old side to its new one.
func Chained(standing map[Mark]bool, whole api.Change) bool {
	type version struct {
		mode api.Mode
		blob string
	}
	next := map[version][]version{}
	for m := range standing {
		if from := (version{m.OldMode, m.OldBlob}); m.Path == whole.Path || m.Path == whole.OldPath {
			next[from] = append(next[from], version{m.NewMode, m.NewBlob})
		}
	}
	for queue := []version{{whole.OldMode, whole.OldBlob}}; len(queue) > 0; queue = queue[1:] {
		reached := next[queue[0]]
		if delete(next, queue[0]); slices.Contains(reached, version{whole.NewMode, whole.NewBlob}) {
			return true
		}
		queue = append(queue, reached...)
	}
	return false
}

// Across returns the lines that stand where some others stood, given the hunks between the two versions. If none does,
// last is the line before the gap, and first is the one after.
func Across(hunks []api.Hunk, line, endLine int) (first, last int) {
	first, last = line, endLine
	for _, h := range hunks {
		// A side with no lines is numbered by the line before.
		oldStart, newStart := h.OldStart+1-min(h.OldLines, 1), h.NewStart+1-min(h.NewLines, 1)
		oldEnd, newEnd := oldStart+h.OldLines, newStart+h.NewLines
		if line >= oldEnd {
			first = line - oldEnd + newEnd
		} else if line >= oldStart {
			first = newStart
		}
		if endLine >= oldEnd {
			last = endLine - oldEnd + newEnd
		} else if endLine >= oldStart {
			last = newEnd - 1
		}
	}
	return first, last
}

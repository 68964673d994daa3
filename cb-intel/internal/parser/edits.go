package parser

import "code-browser/lib/text"

// An edit replaces the lines from oldStart up to oldEnd with those from newStart up to newEnd.
type edit struct{ oldStart, oldEnd, newStart, newEnd int }

// edits returns a way, in order, to turn one text into another. It takes linear time, and need not be the shortest:
// after a difference it carries on from the next line that the old text has exactly once.
func edits(old, current text.Lines) (found []edit) {
	only := make(map[string]int, old.Len()) // 0 for a line that is repeated
	for i := 1; i <= old.Len(); i++ {
		line := old.Range(i, i+1)
		if _, seen := only[line]; seen {
			only[line] = 0
		} else {
			only[line] = i
		}
	}
	same := func(i, j int) bool {
		return i <= old.Len() && j <= current.Len() && old.Range(i, i+1) == current.Range(j, j+1)
	}
	for i, j := 1, 1; i <= old.Len() || j <= current.Len(); {
		if same(i, j) {
			i, j = i+1, j+1
			continue
		}
		e := edit{i, old.Len() + 1, j, j}
		for ; e.newEnd <= current.Len(); e.newEnd++ {
			if at := only[current.Range(e.newEnd, e.newEnd+1)]; at >= i {
				e.oldEnd = at
				break
			}
		}
		found, i, j = append(found, e), e.oldEnd, e.newEnd
	}
	return found
}

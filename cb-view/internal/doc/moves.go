package doc

import (
	"cmp"
	"fmt"
	"slices"

	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/words"
	"code-browser/lib/api"
)

// moving is the moved blocks that start or end in a document, on each Side and in order of line.
type moving [2][]*api.Move

// SetMoves keeps those of a change's moves that concern the document.
func (d *Doc) SetMoves(all []api.Move) {
	d.moves = moving{}
	for side := range Side(2) {
		for i := range all {
			if end := endOf(&all[i], side); end.Path == d.PathOn(side) && end.EndLine <= d.Len(side) {
				d.moves[side] = append(d.moves[side], &all[i])
			}
		}
		slices.SortFunc(d.moves[side], func(a, b *api.Move) int { return cmp.Compare(endOf(a, side).Line, endOf(b, side).Line) })
	}
}

func endOf(m *api.Move, side Side) api.Lines {
	if side == Base {
		return m.From
	}
	return m.To
}

func editOn(e api.MoveEdit, side Side) (start int, lines []string) {
	if side == Base {
		return e.OldLine, e.Old
	}
	return e.NewLine, e.New
}

// A moved is a changed line's part in a move.
type moved struct {
	*api.Move
	// edit is set if the line did not stay the same, and dropped counts the lines that were left out just above it.
	edit    *api.MoveEdit
	dropped int
	across  int // the same line at the other end
}

func (d *Doc) moved(side Side, n int) (m moved, ok bool) {
	i, _ := slices.BinarySearchFunc(d.moves[side], n, func(m *api.Move, n int) int { return cmp.Compare(endOf(m, side).EndLine, n) })
	if i == len(d.moves[side]) || endOf(d.moves[side][i], side).Line > n || d.Mark(side, n) == Unchanged {
		return m, false
	}
	m.Move = d.moves[side][i]
	m.across = n - endOf(m.Move, side).Line + endOf(m.Move, side.Other()).Line
	for i, e := range m.Edits {
		start, lines := editOn(e, side)
		otherStart, others := editOn(e, side.Other())
		switch end := start + len(lines); {
		case n < start:
		case n < end:
			m.edit, m.across = &m.Edits[i], otherStart+min(n-start, max(len(others)-1, 0))
		default:
			if m.across = n - end + otherStart + len(others); n == end && side == Head {
				m.dropped = max(len(others)-len(lines), 0)
			}
		}
	}
	return m, true
}

// Moved reports whether a line is the same as one that the change took from elsewhere, or put there.
func (d *Doc) Moved(side Side, n int) bool {
	m, ok := d.moved(side, n)
	return ok && m.edit == nil && m.dropped == 0
}

// MoveAt returns the line at the other end of the move that a line is in.
func (d *Doc) MoveAt(side Side, n int) (path api.Path, line int, ok bool) {
	m, ok := d.moved(side, n)
	if !ok {
		return "", 0, false
	}
	return endOf(m.Move, side.Other()).Path, m.across, true
}

// MoveTag says where a block's first line moved from or to, and where a block lost lines on the way.
func (d *Doc) MoveTag(side Side, n int) string {
	m, ok := d.moved(side, n)
	switch {
	case m.dropped > 0:
		return phrase.Count(m.dropped, "line") + " lost above in the move"
	case !ok || n != endOf(m.Move, side).Line:
		return ""
	}
	tag, other := [...]string{Head: "from ", Base: "to "}[side], endOf(m.Move, side.Other())
	if other.Path == d.PathOn(side.Other()) {
		tag += fmt.Sprint("line ", other.Line)
	} else {
		tag += fmt.Sprintf("%s:%d", other.Path, other.Line)
	}
	if m.Reindented {
		tag += ", reindented"
	}
	if len(m.Edits) > 0 {
		tag += ", with " + phrase.Count(len(m.Edits), "edit")
	}
	return tag
}

// MovedEdits returns the head's lines at which a moved block was edited on the way, in order.
func (d *Doc) MovedEdits() (lines []int) {
	for _, m := range d.moves[Head] {
		for _, e := range m.Edits {
			lines = append(lines, e.NewLine)
		}
	}
	return lines
}

// movedEmphasis compares a line of a moved block with what it was at the other end.
func (d *Doc) movedEmphasis(side Side, n int) (ranges []words.Range, inMove bool) {
	m, inMove := d.moved(side, n)
	if m.edit == nil {
		return nil, inMove
	}
	e := m.edit
	pairing := words.Pair(len(e.Old), len(e.New), func(i int) string { return e.Old[i] }, func(j int) string { return e.New[j] })
	if side == Base {
		if j, paired := pairing.NewOf(n - e.OldLine); paired {
			ranges, _ = words.Diff(d.Line(Base, n), e.New[j])
		}
	} else if i, paired := pairing.OldOf(n - e.NewLine); paired {
		_, ranges = words.Diff(e.Old[i], d.Line(Head, n))
	}
	return ranges, true
}

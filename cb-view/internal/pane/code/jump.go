package code

import (
	"slices"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/command"
)

// Goto puts the cursor on a place, or the nearest that exists, unfolding it if need be. With no line it goes to the
// first change.
func (p *Pane) Goto(place intent.Place) {
	if place.Fragment != "" {
		p.fragment = place.Fragment
		p.render()
		return
	}
	if place.Note != "" && p.gotoStop(place.Note) || p.layout.Len() == 0 {
		return
	}
	if place.Line == 0 {
		p.GotoChange(0)
		return
	}
	if p.page != nil {
		place = p.onPage(place)
	}
	if hunk, inside := p.doc.HunkAt(place.Side, place.Line); !inside && hunk < len(p.doc.Hunks) &&
		p.doc.Hunks[hunk][place.Side].Start < place.ChangeBefore {
		p.GotoChange(hunk)
		return
	}
	if p.doc.Len(place.Side) == 0 {
		place.Side = place.Side.Other()
	}
	p.reveal(lineID{place.Side, min(place.Line, p.doc.Len(place.Side))})
	at := p.cursorText().Indent()
	if place.Column > 0 {
		at = p.cursorText().AtChar(place.Column - 1)
	}
	p.moveToOffset(at.Offset)
	p.present(max(place.ChangeBefore-place.Line, 1))
}

// reveal puts the cursor on a line's row, and first gives it one if it is folded or hidden.
func (p *Pane) reveal(id lineID) {
	if _, shown := p.layout.Find(id.side, id.n); !shown {
		index, inHunk := p.doc.HunkAt(id.side, id.n)
		p.rearrange(func() {
			if inHunk {
				p.flipped[index] = !p.flipped[index]
			} else {
				p.unfolded[index] = true
			}
		})
		p.settle()
	}
	p.cursor.row, _ = p.layout.Find(id.side, id.n)
	p.cursor.side = id.side
}

// GotoChange puts the cursor on the first changed word of a hunk, or of the last hunk if there are not that many.
func (p *Pane) GotoChange(hunk int) {
	if len(p.doc.Hunks) == 0 {
		return
	}
	rows := p.layout.HunkRows(min(hunk, len(p.doc.Hunks)-1))
	p.cursor.row, p.cursor.side = rows.Start, doc.Head
	offset := p.cursorText().Indent().Offset
	at := p.cursorLine()
	if changed := p.doc.Emphasis(at.side, at.n); len(changed) > 0 {
		offset = max(offset, changed[0].Start)
	} else if partner, ok := p.doc.Partner(at.side, at.n); ok {
		// Words were only taken out, and up to the first of them the two lines are the same.
		if gone := p.doc.Emphasis(at.side.Other(), partner); len(gone) > 0 {
			offset = max(offset, gone[0].Start)
		}
	}
	p.moveToOffset(offset)
	p.cursor.cell = min(p.cursor.cell, p.cursorText().Indent().Cell) // or the next j would land far along the line
	p.present(rows.Len())
}

func (p *Pane) stepChange(call command.Call) intent.Intent {
	p.settle()
	if call.Times() == 1 && p.stepInMove(call.ID == command.PreviousChange) {
		return nil
	}
	if call.ID == command.NextChange {
		if passed := p.Change(); passed < len(p.doc.Hunks) {
			p.GotoChange(passed + call.Times() - 1)
			return nil
		}
		return intent.Cross{}
	}
	if above := p.layout.HunksThrough(p.cursor.row - 1); above > 0 {
		p.GotoChange(max(above-call.Times(), 0))
		return nil
	}
	return intent.Cross{Backward: true}
}

// stepInMove stops at the next edit inside a moved block, if that comes before another change. The block is one
// change, which would otherwise be passed in a single step.
func (p *Pane) stepInMove(backward bool) bool {
	edits := p.doc.MovedEdits()
	if backward {
		slices.Reverse(edits)
	}
	for _, line := range edits {
		row, _ := p.layout.Find(doc.Head, line)
		if backward && row < p.cursor.row && p.layout.HunksThrough(row) == p.layout.HunksThrough(p.cursor.row-1) ||
			!backward && row > p.cursor.row && p.layout.HunksThrough(row) == p.Change() {
			p.Goto(intent.Place{Line: line})
			return true
		}
	}
	return false
}

// activate opens the fold under the cursor, or shows or hides the removed lines of the change there.
func (p *Pane) activate() {
	row := p.layout.Row(p.cursor.row)
	if row.Folded > 0 {
		p.rearrange(func() { p.unfolded[row.Index] = true })
		return
	}
	if hunk, ok := p.cursorHunk(); ok && !p.split() {
		p.rearrange(func() { p.flipped[hunk] = !p.flipped[hunk] })
	}
}

// dropped finds the hunk whose removed lines a head line marks, and the mark: above it, or below the last line.
func (p *Pane) dropped(n int) (hunk int, mark string, ok bool) {
	if hunk, ok = p.doc.DroppedBefore(n); ok || n != p.doc.Len(doc.Head) {
		return hunk, "▔", ok
	}
	hunk, ok = p.doc.DroppedBefore(n + 1)
	return hunk, "▁", ok
}

// cursorHunk returns the hunk that the cursor's row belongs to, or bears the mark of.
func (p *Pane) cursorHunk() (hunk int, ok bool) {
	if p.layout.Len() == 0 {
		return 0, false
	}
	row := p.layout.Row(p.cursor.row)
	if row.Changed || row.Folded > 0 {
		return row.Index, row.Changed
	}
	hunk, _, ok = p.dropped(row.Line[doc.Head])
	return hunk, ok
}

// Hidden returns how many removed lines the change under the cursor has that are not shown.
func (p *Pane) Hidden() int {
	hunk, ok := p.cursorHunk()
	if !ok || p.showsRemoved(hunk) {
		return 0
	}
	return p.doc.Hunks[hunk][doc.Base].Len()
}

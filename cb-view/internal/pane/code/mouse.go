package code

import (
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/command"
)

// sidewaysStep is how many cells one turn of the wheel scrolls.
const sidewaysStep = 8

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if p.layout.Len() == 0 || p.height == 0 {
		return nil
	}
	p.settle()
	if m.Action == input.Click && m.Y < p.titleHeight {
		return p.clickTitle(m.X)
	} else if m.Action == input.RightClick && m.Y < p.titleHeight {
		return nil
	}
	m = m.From(0, p.titleHeight)
	switch m.Action {
	case input.WheelUp, input.WheelDown:
		p.scroll(m.Scroll())
	case input.WheelLeft:
		p.left = max(p.left-sidewaysStep, 0)
	case input.WheelRight:
		if !p.wraps() {
			p.left += sidewaysStep
		}
	case input.Click:
		if p.click(m); p.Link() != "" && !p.onBar && p.pointsAtCursor(m) {
			return p.follows()
		} else if m.Modified && p.pointsAtCode(m) {
			return intent.Run(command.Definition)
		}
	case input.RightClick:
		if p.click(m); p.pointsAtCode(m) {
			return intent.OfferLookups{}
		}
	case input.Drag:
		p.drag(m)
	}
	return nil
}

func (p *Pane) click(m input.Mouse) {
	if p.onBar = m.X >= p.width; p.onBar {
		p.drag(m)
		return
	}
	p.anchor, p.cursor.side = -1, doc.Head
	if m.X < p.column(doc.Head).x {
		p.cursor.side = doc.Base
	}
	if p.point(m); p.Stop() != "" {
		return
	}
	column := p.column(p.cursorLine().side)
	if onMark := m.X-column.x >= column.gutter-3 && m.X-column.x < column.gutter; onMark || p.layout.Row(p.cursor.row).Folded > 0 {
		p.activate()
	}
}

// pointsAtCursor is false for a click in the gutter or past the end of a line, which only puts the cursor nearby.
func (p *Pane) pointsAtCursor(m input.Mouse) bool {
	column := p.column(p.cursorLine().side)
	cell := m.X - column.x - column.gutter + p.left
	return cell == p.cursor.cell || cell == p.cursor.cell+1
}

// pointsAtCode is false for a click on the bar, in the gutter or on a card.
func (p *Pane) pointsAtCode(m input.Mouse) bool {
	column := p.column(p.cursorLine().side)
	return !p.onBar && p.Stop() == "" && m.X >= column.x+column.gutter
}

func (p *Pane) drag(m input.Mouse) {
	if p.onBar {
		p.moveToRow(m.Y * p.layout.Len() / p.height)
		p.placeAt(p.height / 2)
		return
	}
	from := p.cursor.row
	if p.point(m); p.anchor < 0 && p.cursor.row != from {
		p.anchor = from
	}
}

// point puts the cursor on the glyph under the mouse.
func (p *Pane) point(m input.Mouse) {
	if m.Y < 0 || m.Y >= p.height {
		p.follow()
	}
	at := p.advance(p.top, m.Y)
	p.cursor.row, p.cursor.offset, p.cursor.stop = at.row, 0, ""
	if p.enterNote(at) || p.layout.Row(at.row).Folded > 0 {
		return
	}
	id := p.cursorLine()
	column, pieces := p.column(id.side), p.pieces(id)
	piece := min(at.piece-p.lead(at.row), len(pieces)-1)
	offset := max(p.cursorText().AtCell(p.origin(id, piece)+m.X-column.x-column.gutter).Offset, pieces[piece].Offset)
	if piece+1 < len(pieces) {
		offset = min(offset, pieces[piece+1].Offset-1)
	}
	p.moveToOffset(offset)
	if cell := p.cursor.cell - p.left; cell < 0 || cell >= column.text {
		p.followSideways()
	}
}

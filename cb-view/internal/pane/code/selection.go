package code

import (
	"fmt"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/phrase"
)

// Deselect ends the selection.
func (p *Pane) Deselect() { p.anchor = -1 }

func (p *Pane) toggleSelection() {
	if p.anchor >= 0 {
		p.anchor = -1
	} else {
		p.anchor = p.cursor.row
	}
}

// Selecting reports whether there is a selection.
func (p *Pane) Selecting() bool { return p.anchor >= 0 }

// selectedRows returns the selection, or else the cursor's row.
func (p *Pane) selectedRows() doc.Range {
	if p.anchor < 0 {
		return doc.Range{Start: p.cursor.row, End: p.cursor.row + 1}
	}
	return doc.Range{Start: min(p.anchor, p.cursor.row), End: max(p.anchor, p.cursor.row) + 1}
}

// Selection returns the lines that are selected, or else the cursor's. They are all on one side: the head, unless
// only removed lines are selected or the cursor is in the base's column. On a page they are the source of whole blocks.
func (p *Pane) Selection() (side doc.Side, lines doc.Range) {
	if p.layout.Len() == 0 {
		return doc.Head, doc.Range{}
	}
	if side = doc.Head; p.split() {
		side = p.cursor.side
	}
	if lines = p.linesOn(side, p.selectedRows()); lines.Len() == 0 {
		side = side.Other()
		lines = p.linesOn(side, p.selectedRows())
	}
	if p.page != nil {
		lines = p.blockLines(side, lines)
	}
	return side, lines
}

func (p *Pane) linesOn(side doc.Side, rows doc.Range) doc.Range {
	for rows.Len() > 0 && p.layout.Row(rows.Start).Line[side] == 0 {
		rows.Start++
	}
	for rows.Len() > 0 && p.layout.Row(rows.End - 1).Line[side] == 0 {
		rows.End--
	}
	if rows.Len() == 0 {
		return doc.Range{}
	}
	last := p.layout.Row(rows.End - 1)
	return doc.Range{Start: p.layout.Row(rows.Start).Line[side], End: last.Line[side] + max(last.Folded, 1)}
}

// copyLines copies the selection, or else count lines from the cursor. It leaves off the last line's ending, so that
// pasting one line into a shell does not run it.
func (p *Pane) copyLines(count int) intent.Intent {
	side, lines := p.Selection()
	if !p.Selecting() && count > 1 {
		lines.End = min(lines.Start+count, p.file.Len(side)+1)
	}
	p.anchor = -1
	text := p.file.Sides[side].Lines.Range(lines.Start, lines.End)
	return intent.Copy{Text: strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), What: phrase.Count(lines.Len(), "line")}
}

func (p *Pane) copyAddress() intent.Intent {
	side, lines := p.Selection()
	p.anchor = -1
	address := p.doc.PathOn(side).Quoted()
	if lines.Len() > 0 {
		address += fmt.Sprintf(":%d", lines.Start)
	}
	if lines.Len() > 1 {
		address += fmt.Sprintf("-%d", lines.End-1)
	}
	return intent.Copy{Text: address, What: address}
}

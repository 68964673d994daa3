package code

import (
	"sort"
	"strconv"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/theme"
	"code-browser/cb-view/internal/words"
	"code-browser/lib/api"
)

// A painter draws the rows of one frame.
type painter struct {
	*Pane
	t        *theme.Theme
	focused  bool
	cursorAt position
}

// A look is how a kind of line is drawn.
type look struct {
	sign                     canvas.Span
	gutter, ground, emphasis canvas.Style
}

func (p painter) look(mark doc.Mark) look {
	t := p.t
	switch mark {
	case doc.Added, doc.Modified:
		return look{t.Mark(mark), t.AddedGutter, t.AddedLine, t.AddedWord}
	case doc.Removed:
		return look{t.Mark(mark), t.RemovedGutter, t.RemovedLine, t.RemovedWord}
	}
	return look{}
}

func (p painter) selected(row int) bool {
	rows := p.selectedRows()
	return p.anchor >= 0 && row >= rows.Start && row < rows.End
}

// row draws one line of the screen.
func (p painter) row(r canvas.Region, at position) {
	if line, ok := p.noteAt(at); ok {
		p.drawNoteLine(r, p.t, line)
		if at == p.cursorAt && p.focused {
			r.ShowCursor(p.noteX())
		}
		return
	}
	row := p.layout.Row(at.row)
	p.cursorAt.piece -= p.lead(at.row)
	at.piece -= p.lead(at.row)
	switch {
	case row.Folded > 0:
		p.fold(r, at, row.Folded)
	case p.split():
		r.Text(p.column(doc.Head).x-1, "│", p.t.Border)
		for side, n := range row.Line {
			column := p.column(doc.Side(side))
			if half := r.Sub(column.x, 0, column.gutter+column.text, 1); n != 0 {
				p.line(half, at, lineID{doc.Side(side), n})
			} else {
				half.Fill(" ", p.t.Absent)
			}
		}
	default:
		p.line(r, at, p.lineOf(at.row, doc.Head))
	}
}

func (p painter) line(r canvas.Region, at position, id lineID) {
	mark := p.doc.Mark(id.side, id.n)
	look, current := p.look(mark), at.row == p.cursor.row && id == p.cursorLine() && p.Stop() == ""
	if p.doc.Moved(id.side, id.n) {
		look.sign, look.gutter, look.ground = p.t.MoveMark(id.side), p.t.MovedGutter, p.t.MovedLine
	} else if id.side == doc.Head && len(p.doc.Emphasis(id.side, id.n)) > 0 {
		look.sign = p.t.Mark(doc.Modified) // as a line of a moved block may be, with no partner here
	}
	switch {
	case p.selected(at.row) && (!p.split() || id.side == p.cursor.side):
		look.ground = p.t.Selection
	case current && mark == doc.Unchanged:
		look.gutter, look.ground = p.t.CursorLine, p.t.CursorLine
	}
	width := p.column(id.side).gutter
	gutter, text := r.Sub(0, 0, width-1, 1), r.From(width)
	r.Fill(" ", look.ground)
	gutter.Fill(" ", look.gutter)
	if p.noted(id) {
		gutter.Text(0, "▎", p.t.Accent)
	}
	if at.piece == 0 {
		p.gutter(gutter, id, look, current)
	}
	if at.piece >= len(p.pieces(id)) {
		return
	}
	if p.page != nil {
		p.pageText(text, at, id, look)
	} else {
		p.text(text, at, id, look)
	}
	if current && p.focused && at == p.cursorAt {
		text.ShowCursor(p.measure(id).AtOffset(p.cursor.offset).Cell - p.origin(id, at.piece))
	}
}

func (p painter) gutter(r canvas.Region, id lineID, look look, current bool) {
	number := canvas.Span{Text: strconv.Itoa(id.n), Style: p.t.Faint}
	if p.page != nil {
		row := p.page.Row(id.side, id.n)
		if number.Text = ""; row.Number {
			number.Text = strconv.Itoa(row.Source.Start)
		}
	}
	if current {
		number.Style = canvas.Style{}.Bold()
	} else if look.sign.Text != "" {
		number.Style = p.t.Muted
	}
	r.Sub(0, 0, r.W-2, 1).Right(number)
	before := r.Right(look.sign)
	if id.side == doc.Head {
		if hunk, mark, ok := p.dropped(id.n); ok && !p.showsRemoved(hunk) {
			before.Right(canvas.Span{Text: mark, Style: p.t.Removed.Bold()})
		}
	}
}

// text draws one piece of a line.
func (p painter) text(r canvas.Region, at position, id lineID, look look) {
	line, pieces, origin := p.measure(id), p.pieces(id), p.origin(id, at.piece)
	pos, end := pieces[at.piece], len(line.Text())
	if !p.wraps() {
		pos = line.AtCell(origin)
		end = min(end, line.AtCell(origin+r.W).Offset+1)
	} else if at.piece+1 < len(pieces) {
		end = pieces[at.piece+1].Offset
	}
	colours := p.doc.Colours(id.side, id.n)
	colours = colours[sort.Search(len(colours), func(i int) bool { return colours[i].End() > pos.Offset }):]
	emphasis, matches := p.doc.Emphasis(id.side, id.n), p.matchesIn(at.row, id, pos.Offset, end)
	cutLeft := pos.Offset > 0 && !p.wraps()

	for pos.Offset < end {
		glyph, next := line.Step(pos)
		var style canvas.Style
		if class := classAt(&colours, pos.Offset); glyph.StandIn {
			style = p.t.Warning
		} else if class != api.ClassPlain {
			style = p.t.Syntax(class)
		}
		if touches(&matches, pos.Offset, next.Offset) {
			style = p.t.Match
		} else if touches(&emphasis, pos.Offset, next.Offset) {
			style = look.emphasis.On(style)
		}
		r.Glyph(pos.Cell-origin, glyph, style)
		pos = next
	}

	if cutLeft {
		r.Text(0, "‹", p.t.Key)
	}
	if x := pos.Cell - origin; x > r.W {
		r.Text(r.W-1, "›", p.t.Key)
	} else if pos.Offset == len(line.Text()) {
		if tag := p.doc.EndingTag(id.side, id.n); tag != "" {
			r.From(x + 1).Fit(canvas.Span{Text: "‹" + tag + "›", Style: p.t.Warning})
		} else if tag := p.doc.MoveTag(id.side, id.n); tag != "" {
			r.From(x + 2).Fit(canvas.Span{Text: "‹" + tag + "›", Style: p.t.Renamed})
		}
	}
}

// classAt returns the class of the byte at offset. It drops the spans before it, so offsets must not go back.
func classAt(spans *[]api.Span, offset int) api.Class {
	for len(*spans) > 0 && (*spans)[0].End() <= offset {
		*spans = (*spans)[1:]
	}
	if len(*spans) > 0 && (*spans)[0].Start() <= offset {
		return (*spans)[0].Class()
	}
	return api.ClassPlain
}

// touches reports whether any of the bytes from start up to end is in one of the ranges, which it drops likewise.
func touches(ranges *[]words.Range, start, end int) bool {
	for len(*ranges) > 0 && (*ranges)[0].End <= start {
		*ranges = (*ranges)[1:]
	}
	return len(*ranges) > 0 && (*ranges)[0].Start < end
}

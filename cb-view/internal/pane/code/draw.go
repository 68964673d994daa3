package code

import (
	"cmp"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// Draw shows the file in r. The terminal's cursor goes on the pane's if it has the focus.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	p.Prepare(r.Rect)
	p.titleHeight = p.drawTitle(r, t)
	body := r.Below(p.titleHeight)
	switch {
	case p.showsImage():
		p.resize(body.W-1, body.H)
		p.drawImages(p.drawNotesAlone(body, t), t)
		return
	case p.layout.Len() == 0 && p.page != nil:
		p.resize(body.W-1, body.H)
		drawNotice(p.drawNotesAlone(body, t), t, doc.Notice{Title: "Nothing in this file shows when it is rendered"})
		return
	case p.layout.Len() == 0:
		p.resize(body.W-1, body.H)
		drawNotice(p.drawNotesAlone(body, t), t, *cmp.Or(p.doc.Notice, &doc.Notice{Title: "Empty file"}))
		return
	case body.H == 0:
		return
	}
	p.resize(body.W-1, body.H)
	p.settle()
	painter := painter{p, t, focused, p.cursorPosition()}
	for y, at := 0, p.top; y < p.height; y++ {
		painter.row(body.Sub(0, y, p.width, 1), at)
		next := p.advance(at, 1)
		if next == at {
			break
		}
		at = next
	}
	p.drawScrollBar(body.From(p.width), t)
}

func drawNotice(r canvas.Region, t *theme.Theme, notice doc.Notice) {
	lines := [][]canvas.Span{{{Text: notice.Title, Style: canvas.Style{}.Bold()}}}
	for _, line := range canvas.Paragraph(notice.Detail, min(r.W-4, 70)) {
		lines = append(lines, []canvas.Span{{Text: line, Style: t.Muted}})
	}
	if notice.Offer != "" {
		lines = append(lines, nil, []canvas.Span{{Text: t.Keys.Key(command.Activate), Style: t.Key}, {Text: " " + notice.Offer}})
	}
	r.Centred(lines...)
}

// drawScrollBar shows where the screen and the changes are in the file.
func (p *Pane) drawScrollBar(r canvas.Region, t *theme.Theme) {
	total, bottom := p.layout.Len(), p.advance(p.top, p.height-1)
	if p.top.row == 0 && bottom.row == total-1 {
		return
	}
	for y := range r.H {
		from := y * total / r.H
		to := max((y+1)*total/r.H, from+1)
		if to > p.top.row && from <= bottom.row {
			r.Row(y).Fill(" ", t.Thumb)
		}
		hunk := p.layout.HunksThrough(to-1) - 1
		if hunk < 0 || p.layout.HunkRows(hunk).End <= from || p.doc.Status == api.Added || p.doc.Status == api.Deleted {
			continue
		}
		style := t.Modified
		if h := p.doc.Hunks[hunk]; h[doc.Base].Len() == 0 {
			style = t.Added
		} else if h[doc.Head].Len() == 0 {
			style = t.Removed
		}
		r.Row(y).Text(0, "▐", style)
	}
}

func (p painter) fold(r canvas.Region, at position, lines int) {
	ground := p.t.Fold
	if p.selected(at.row) {
		ground = p.t.Selection
	}
	r.Fill(" ", ground)
	gutter := p.column(doc.Base).gutter
	r.Text(gutter-4, "⋯", p.t.Accent)
	end := r.Text(gutter, phrase.Count(lines, "unchanged line"), p.t.Muted)
	if at.row == p.cursor.row && p.focused && p.Stop() == "" {
		r.Spans(end+3, canvas.Span{Text: p.t.Keys.Key(command.Activate), Style: p.t.Key}, canvas.Span{Text: " unfold", Style: p.t.Muted})
		r.ShowCursor(gutter)
	}
}

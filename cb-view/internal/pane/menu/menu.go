// Package menu is a pane of lines, some of which can be chosen. Its owner writes the lines.
package menu

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A Row is one line.
type Row struct {
	Spans []canvas.Span
	// Aside stands at the right edge.
	Aside canvas.Span
	// Key makes the row a stop for the cursor, and names it from one frame to the next.
	Key  string
	Does intent.Intent
}

// A Sheet collects the rows of one frame.
type Sheet struct {
	*theme.Theme
	Width int
	Rows  []Row
}

// Add adds a row that is no stop.
func (s *Sheet) Add(spans ...canvas.Span) { s.Rows = append(s.Rows, Row{Spans: spans}) }

// Gap adds an empty row, unless it would be the first or follow another.
func (s *Sheet) Gap() {
	if n := len(s.Rows); n > 0 && len(s.Rows[n-1].Spans) > 0 {
		s.Add()
	}
}

// Text adds a paragraph, in which even a word that is wider than the sheet is shown whole.
func (s *Sheet) Text(text string, style canvas.Style) {
	for _, line := range canvas.Paragraph(text, s.Width) {
		for piece := range canvas.Pieces(line, s.Width) {
			s.Add(canvas.Span{Text: piece, Style: style})
		}
	}
}

// Indent sets in the rows that are added until done is called.
func (s *Sheet) Indent() (done func()) {
	const margin = "  "
	first := len(s.Rows)
	s.Width -= len(margin)
	return func() {
		s.Width += len(margin)
		for i := first; i < len(s.Rows); i++ {
			s.Rows[i].Spans = append([]canvas.Span{{Text: margin}}, s.Rows[i].Spans...)
		}
	}
}

// Button adds a row that does something.
func (s *Sheet) Button(text string, does intent.Intent) {
	s.Rows = append(s.Rows, Row{Spans: []canvas.Span{{Text: "› ", Style: s.Key}, {Text: text}}, Key: text, Does: does})
}

// Command is Button for a command, with its key if it has one.
func (s *Sheet) Command(text string, id command.ID) {
	if s.Button(text, intent.Run(id)); s.Keys.Key(id)[0] != ':' {
		s.Rows[len(s.Rows)-1].Aside = canvas.Span{Text: s.Keys.Key(id), Style: s.Key}
	}
}

// A Pane shows what Write writes. When the row under the cursor goes, the cursor is on no stop until it is moved, so
// enter never does what the user has not seen chosen.
type Pane struct {
	Write func(*Sheet)

	sheet  Sheet
	list   scroll.List
	chosen string // a Key, or empty
	placed bool
}

func (p *Pane) refresh() {
	if p.sheet.Theme == nil { // a key has come before the first frame
		p.sheet = Sheet{Theme: new(theme.Theme), Width: 80}
	}
	p.sheet.Rows = p.sheet.Rows[:0]
	p.Write(&p.sheet)
	at := slices.IndexFunc(p.sheet.Rows, func(r Row) bool { return r.Key != "" && (r.Key == p.chosen || !p.placed) })
	top := p.list.Top
	if p.list.SetRows(len(p.sheet.Rows)); at >= 0 {
		p.chosen, p.list.Cursor, p.placed = p.sheet.Rows[at].Key, at, true
	} else {
		p.chosen = ""
	}
	p.list.Top = top
	p.list.Scroll(0)
}

// Rewind puts the cursor on the first stop.
func (p *Pane) Rewind() { p.placed, p.list.Top = false, 0 }

// Chosen returns what the row under the cursor does.
func (p *Pane) Chosen() intent.Intent {
	if p.refresh(); p.chosen == "" {
		return nil
	}
	return p.sheet.Rows[p.list.Cursor].Does
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	does, from := p.Chosen(), p.list.Cursor
	if call.ID == command.Activate {
		return does, true
	}
	if len(p.sheet.Rows) == 0 || !p.list.Do(call) {
		return nil, false
	}
	// The next stop is sought in the direction of travel, and then back from the end, which stays in view.
	step := 1
	if p.list.Cursor < from || p.list.Cursor == 0 {
		step = -1
	}
	if p.seek(step) {
		p.list.MoveTo(p.list.Cursor)
	} else if p.list.MoveTo(step * len(p.sheet.Rows)); !p.seek(-step) {
		p.chosen = ""
	}
	return nil, true
}

func (p *Pane) seek(step int) bool {
	for i := p.list.Cursor; i >= 0 && i < len(p.sheet.Rows); i += step {
		if key := p.sheet.Rows[i].Key; key != "" {
			p.chosen, p.list.Cursor = key, i
			return true
		}
	}
	return false
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m) {
		return nil
	}
	row := p.sheet.Rows[p.list.Cursor]
	p.chosen = row.Key
	return row.Does
}

// Draw shows the rows in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	p.sheet.Theme, p.sheet.Width = t, max(r.W-2, 1)
	p.refresh()
	for i, line := range p.list.Rows(r) {
		row := p.sheet.Rows[i]
		if focused && row.Key != "" && row.Key == p.chosen {
			line.Fill(" ", t.Chosen)
		}
		if line = line.Sub(1, 0, line.W-2, 1); row.Aside.Text != "" {
			line = line.Right(canvas.Span{Text: " "}, row.Aside)
		}
		line.Fit(row.Spans...)
	}
}

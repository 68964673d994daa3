// Package destination is the pane that shows a change as its forge has it: the description, the checks, the reviews
// and the conversation. It is a tab of its own, or in its compact form a tab of the panel.
package destination

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

const (
	// maxWidth keeps prose at a width that is easy to read.
	maxWidth = 100
	// maxTitle is what a tab has room for. It would cut the middle out of more, and the start is what counts.
	maxTitle = 28
)

// start leaves the tab for the code.
const start = intent.Run(command.Back)

// A Pane is a page of lines, some of which lead somewhere.
type Pane struct {
	// Library renders the bodies.
	Library *markdown.Library
	Compact bool

	overlay   *api.Overlay
	head      string
	allChecks bool

	// The rows depend on these too, and are built again when any of them changes, or when theme is cleared.
	theme          *theme.Theme
	width, version int
	rows           []row
	gallery        markdown.Gallery
	list           scroll.List
}

type row struct {
	spans []canvas.Span
	aside canvas.Span
	does  intent.Intent
	// body is set on a row of a stranger's text, for its picture.
	body markdown.Row
	// unfolds marks the row that stands for the checks that need no attention.
	unfolds bool
}

// Show sets the overlay, which is nil while it is unknown, and the head that is being read.
func (p *Pane) Show(overlay *api.Overlay, head string) {
	if overlay != nil && (p.overlay == nil || overlay.URL != p.overlay.URL) {
		p.list, p.allChecks = scroll.List{}, false
	}
	if overlay != nil && (overlay != p.overlay || head != p.head) {
		p.overlay, p.head, p.theme = overlay, head, nil
	}
}

// Title names the tab.
func (p *Pane) Title() string {
	switch o := p.overlay; {
	case o == nil:
		return "…"
	case o.Proposal == nil:
		return o.Kind + " " + o.Short
	default:
		title := o.Kind + " " + o.Short + " " + o.Proposal.Title
		if runes := []rune(title); len(runes) > maxTitle {
			return string(runes[:maxTitle-1]) + "…"
		}
		return title
	}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	switch {
	case call.ID == command.Activate:
		if next, chosen := p.choose(); chosen || p.Compact {
			return next, true
		}
		return start, true
	case !p.Compact && (call.ID == command.NextChange || call.ID == command.NextFile || call.ID == command.Viewed):
		return start, true
	}
	return nil, p.list.Do(call)
}

func (p *Pane) choose() (intent.Intent, bool) {
	if len(p.rows) == 0 {
		return nil, false
	}
	chosen := p.rows[p.list.Cursor]
	if chosen.unfolds {
		p.allChecks, p.theme = true, nil
	}
	return chosen.does, chosen.does != nil || chosen.unfolds
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m) {
		return nil
	}
	next, _ := p.choose()
	return next
}

// Wants returns what the bodies' pictures are waiting for.
func (p *Pane) Wants() markdown.Wants { return p.gallery.Wants }

// Prepare lays the page out for the width of r, so that Wants is up to date.
func (p *Pane) Prepare(r canvas.Region, t *theme.Theme) {
	width := max(min(r.W-2, maxWidth), 1)
	if t != p.theme || width != p.width || p.version != p.Library.Version() {
		p.theme, p.width, p.version, p.rows = t, width, p.Library.Version(), nil
		p.build()
		top := p.list.Top // which the wheel may have taken away from the cursor
		p.list.SetRows(len(p.rows))
		p.list.Scroll(top - p.list.Top)
	}
}

// Draw shows the page in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	p.Prepare(r, t)
	for i, line := range p.list.Rows(r) {
		row := p.rows[i]
		if focused && i == p.list.Cursor && (row.does != nil || row.unfolds) {
			line.Fill(" ", t.Chosen)
		} else if focused && i == p.list.Cursor {
			line.Fill(" ", t.CursorLine)
		}
		if line = line.Sub(1, 0, p.width, 1); row.aside.Text != "" {
			line = line.Right(canvas.Span{Text: " "}, row.aside)
		}
		line.Fit(row.spans...)
		row.body.DrawPicture(line.From(2), t)
	}
}

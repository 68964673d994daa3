// Package prose shows plain text that may not fit: a hover beside the cursor, or a log in a tab.
package prose

import (
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A Page is text in a tab.
type Page struct {
	title, text string
	// atEnd is set until the first frame, for text whose end matters most.
	atEnd bool

	width, height int
	lines         []string
	list          scroll.List
}

// Log returns a page that opens at its end.
func Log(title, text string) *Page { return &Page{title: title, text: text, atEnd: true} }

// Replace gives the page new text, and stays at its end if it was there.
func (p *Page) Replace(text string) {
	if text != p.text {
		p.text, p.width, p.atEnd = text, 0, p.atEnd || p.list.Top+p.height >= len(p.lines)
	}
}

// Title names the tab.
func (p *Page) Title() string { return p.title }

func (p *Page) wrap(width int) {
	if width == p.width {
		return
	}
	p.width, p.lines = width, nil
	for line := range strings.SplitSeq(strings.ReplaceAll(p.text, "\t", "    "), "\n") {
		for _, part := range canvas.Paragraph(line, width) {
			for piece := range canvas.Pieces(part, width) {
				p.lines = append(p.lines, piece)
			}
		}
	}
	p.list.SetRows(len(p.lines))
}

// Do scrolls, and reports whether the command was for that.
func (p *Page) Do(call command.Call) (intent.Intent, bool) {
	step, ok := scroll.Step(call.ID, p.height, len(p.lines))
	p.list.Scroll(step * call.Times())
	return nil, ok
}

// Mouse takes a mouse event at a position in the page.
func (p *Page) Mouse(m input.Mouse) intent.Intent {
	p.list.Scroll(m.Scroll())
	return nil
}

// Draw shows the text in r.
func (p *Page) Draw(r canvas.Region, _ *theme.Theme, _ bool) {
	r = r.Sub(1, 0, r.W-2, r.H)
	p.wrap(max(r.W, 1))
	if p.height = r.H; p.atEnd {
		p.list.Top, p.atEnd = len(p.lines), false
	}
	p.list.SetHeight(r.H)
	p.list.Scroll(0)
	for y, line := range p.lines[p.list.Top:min(p.list.Top+r.H, len(p.lines))] {
		r.Row(y).Text(0, line, canvas.Style{})
	}
}

const hoverWidth, hoverHeight = 84, 18

// A Hover is a dialog that gives way to any key that it has no use for.
type Hover struct{ page Page }

// NewHover returns a dialog that shows some text.
func NewHover(title, text string) *Hover { return &Hover{Page{title: title, text: text}} }

// Keeps reports whether a command is the dialog's. Moving is, only while there is more to see.
func (h *Hover) Keeps(id command.ID) bool {
	if len(h.page.lines) <= h.page.height {
		return false
	}
	_, scrolled := h.page.Do(command.Call{ID: id})
	return scrolled
}

// Handle takes the events that are no keys.
func (h *Hover) Handle(event input.Event) intent.Intent {
	if m, ok := event.(input.Mouse); ok && m.Scroll() != 0 {
		return h.page.Mouse(m)
	}
	return intent.Dismiss{}
}

// Draw shows the dialog below the cursor, or above it if there is more room there.
func (h *Hover) Draw(screen canvas.Region, t *theme.Theme) {
	const frame = 4 // a border and a margin on each side
	width := canvas.Width(canvas.Span{Text: h.page.title}) + 2
	for line := range strings.SplitSeq(strings.ReplaceAll(h.page.text, "\t", "    "), "\n") {
		width = max(width, canvas.Width(canvas.Span{Text: line}))
	}
	width = min(width+frame, hoverWidth, screen.W)
	h.page.wrap(max(width-frame, 1))
	x, y := screen.Cursor()
	above, below := y-1, screen.H-y-2
	height := min(len(h.page.lines)+2, hoverHeight, max(above, below))
	if y++; height > below {
		y -= height + 1
	}
	box := screen.Sub(max(min(x-2, screen.W-width), 0), y, width, height)
	h.page.Draw(box.Box(h.page.title, t.Border, t.Accent), t, true)
	if h.page.list.Top+h.page.height < len(h.page.lines) {
		box.Sub(0, box.H-1, box.W-2, 1).Right(canvas.Span{Text: " " + t.Keys.Key(command.Down), Style: t.Key}, canvas.Span{Text: " more ", Style: t.Muted})
	}
}

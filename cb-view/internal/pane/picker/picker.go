// Package picker is a dialog with a line to type in and a list to choose from. Its owner decides what the list holds.
package picker

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/field"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

// The most room that the dialog takes.
const (
	maxWidth = 110
	maxRows  = 18
)

// An Item is a row of the list.
type Item struct {
	// Status, if set, is shown as a mark before the label.
	Status api.ChangeStatus
	Label  string
	// Hits are the offsets in Label of the letters that matched.
	Hits []int
	// Path says that the label's end matters more than its start.
	Path bool
	// Detail follows the label, and Aside stands at the right edge.
	Detail, Aside string
	// Choose says what choosing the item means.
	Choose func(newTab bool) intent.Intent
}

// Offer returns an item that closes its list and then does something.
func Offer(label, aside string, does intent.Intent) Item {
	return Item{Label: label, Aside: aside, Choose: func(bool) intent.Intent { return intent.Dismiss{Then: does} }}
}

// A Picker is the dialog. Its owner sets the exported fields, at any time.
type Picker struct {
	Title, Placeholder string
	// Note is shown under the list: a count, progress or an error.
	Note string
	// Keys lists pairs of a key and what it does.
	Keys [][2]string
	// OnQuery is called when the text changes, and OnTab when tab is pressed.
	OnQuery func(query string)
	OnTab   func()
	// OnPoll, if set, is called whenever something may have changed elsewhere.
	OnPoll func()
	// Waiting is set while the list does not answer the query yet. Enter then takes effect when it does.
	Waiting bool
	// Growing is set while more items may come. Enter on an empty list then waits for them.
	Growing bool

	query          field.Field
	items          []Item
	list           scroll.List
	chosen, newTab bool        // an enter that is waiting
	box, top       canvas.Rect // the dialog and its list, as last drawn
}

// Query returns what has been typed.
func (p *Picker) Query() string { return p.query.Text() }

// Mask sets what is shown in place of what has been typed. It must keep the number of characters.
func (p *Picker) Mask(mask func(string) string) { p.query.Mask = mask }

// SetQuery replaces what has been typed.
func (p *Picker) SetQuery(query string) {
	p.query.Set(query)
	p.queryChanged()
}

func (p *Picker) queryChanged() {
	p.chosen = false
	p.list.MoveTo(0)
	p.OnQuery(p.Query())
}

// SetItems replaces the list. The cursor stays on the same row.
func (p *Picker) SetItems(items []Item) {
	p.items = items
	p.list.SetRows(len(items))
}

// Cursor returns the index of the item that enter would choose.
func (p *Picker) Cursor() int { return p.list.Cursor }

// Visible returns the range of the items that may be on the screen.
func (p *Picker) Visible() (start, end int) { return p.list.Top, min(p.list.Top+maxRows, len(p.items)) }

// Poll is called after each event and effect. It returns the outcome of an enter that came before the items, once they have come.
func (p *Picker) Poll() intent.Intent {
	if p.OnPoll != nil {
		p.OnPoll()
	}
	if !p.chosen || p.Waiting {
		return nil
	}
	return p.choose(p.newTab)
}

// Chosen reports whether an enter is waiting for the list.
func (p *Picker) Chosen() bool { return p.chosen }

func (p *Picker) choose(newTab bool) intent.Intent {
	p.chosen, p.newTab = p.Waiting || p.Growing && len(p.items) == 0, newTab
	if p.chosen || len(p.items) == 0 {
		return nil
	}
	return p.items[p.list.Cursor].Choose(newTab)
}

var steps = map[input.Key]int{
	"down": 1, "ctrl-n": 1, "ctrl-j": 1, "up": -1, "ctrl-p": -1, "pgdn": maxRows / 2, "pgup": -maxRows / 2,
}

// Handle takes an event. The mouse's position is on the screen.
func (p *Picker) Handle(event input.Event) intent.Intent {
	if m, ok := event.(input.Mouse); ok {
		if !p.box.Contains(m.X, m.Y) && m.Action == input.Click {
			return intent.Dismiss{}
		}
		if p.list.Mouse(m.From(p.top.X, p.top.Y)) {
			return p.choose(m.Action == input.MiddleClick)
		}
		return nil
	}
	switch key, _ := event.(input.Key); {
	case key == "esc" || key == "ctrl-c":
		return intent.Dismiss{}
	case key == "enter" || key == "ctrl-t":
		return p.choose(key == "ctrl-t")
	case key == "tab" && p.OnTab != nil:
		p.OnTab()
	case steps[key] != 0:
		p.list.MoveTo(p.list.Cursor + steps[key])
	case p.query.Handle(event):
		p.queryChanged()
	}
	return nil
}

// Draw shows the dialog over the screen.
func (p *Picker) Draw(screen canvas.Region, t *theme.Theme) {
	const chrome = 6 // borders, the query, two rules and the footer
	width, top := min(screen.W-4, maxWidth), min(screen.H/8, 4)
	rows := len(p.items)
	if rows == 0 {
		rows = len(canvas.Paragraph(p.Note, width-4))
	}
	rows = max(min(rows, maxRows, screen.H-top-1-chrome), 1)
	box := screen.Sub((screen.W-width)/2, top, width, rows+chrome)
	inside := box.Box(p.Title, t.Faint, t.Key)
	box.Rule(2, "├", "┤", t.Faint)
	box.Rule(box.H-3, "├", "┤", t.Faint)

	prompt := inside.Sub(1, 0, inside.W-2, 1)
	p.query.Draw(prompt.From(prompt.Text(0, "› ", t.Key)), canvas.Span{Text: p.Placeholder, Style: t.Faint})

	list := inside.Sub(0, 2, inside.W, rows)
	p.box, p.top = box.Rect, list.Rect
	labelWidth := 0
	for i := range p.list.Rows(list) {
		labelWidth = min(max(labelWidth, canvas.Width(canvas.Span{Text: p.items[i].Label})), list.W*2/5)
	}
	for i, line := range p.list.Rows(list) {
		if i == p.list.Cursor {
			line.Fill(" ", t.Chosen)
		}
		// Only the chosen row lets a long label push its detail along.
		width := labelWidth
		if i == p.list.Cursor || p.items[i].Detail == "" {
			width = max(width, canvas.Width(canvas.Span{Text: p.items[i].Label}))
		}
		p.items[i].draw(line.Sub(1, 0, line.W-2, 1), t, width)
	}

	var hints []canvas.Span
	for _, key := range p.Keys {
		hints = slices.Concat(hints, t.Hint(key[0], key[1]))
	}
	footer, note := inside.Sub(1, inside.H-1, inside.W-2, 1), canvas.Span{Text: p.Note, Style: t.Muted}
	if len(p.items) == 0 {
		list.Sub(1, 0, list.W-2, list.H).Paragraph(note.Text, note.Style)
	} else {
		footer = footer.Right(note)
	}
	footer.Spans(0, hints...)
}

func (item Item) draw(r canvas.Region, t *theme.Theme, labelWidth int) {
	if item.Status != "" {
		r = r.From(r.Spans(0, t.Status(item.Status)) + 1)
	}
	if aside := (canvas.Span{Text: item.Aside, Style: t.Muted}); item.Aside != "" {
		width := min(canvas.Width(aside), r.W*2/5)
		r.From(r.W - width).FitEnd(aside)
		r = r.Sub(0, 0, r.W-width-2, 1)
	}
	label := canvas.Marked(item.Label, item.Hits, canvas.Style{}, t.Hit)
	if item.Path {
		r.Sub(0, 0, labelWidth, 1).FitEnd(label...)
	} else {
		r.Sub(0, 0, labelWidth, 1).Fit(label...)
	}
	r.From(labelWidth + 2).Fit(canvas.Span{Text: item.Detail, Style: t.Muted})
}

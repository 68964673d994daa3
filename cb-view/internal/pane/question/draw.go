package question

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
	"code-browser/lib/safetext"
)

const (
	// frame is the rows that are not text: the borders and the keys.
	frame = 3
	// minText is the narrowest that text can be and still show every stand-in whole.
	minText = 12
)

// A row is a piece of a fact, or of a line of the text. Only cb writes in the margin, so text cannot pass for a fact,
// nor the rest of a long line for a new one.
type row struct {
	margin, text string
	fact         bool
}

// lay wraps the question for the inside of a box, and reports whether all of it can be seen there.
func (d *Dialog) lay(width int) (whole bool) {
	lines, margin := slices.Collect(strings.Lines(d.Text)), 0
	for _, fact := range d.Facts {
		margin = max(margin, safetext.Width(fact.Name)+2)
	}
	digits := len(strconv.Itoa(len(lines)))
	if whole = width-max(margin, digits+3) >= minText; width == d.width {
		return whole
	}
	d.width, d.rows, d.top, d.read = width, nil, 0, false
	add := func(first, rest, text string, fact bool) {
		for piece := range canvas.Pieces(text, max(width-safetext.Width(first), 1)) {
			d.rows, first = append(d.rows, row{first, piece, fact}), rest
		}
	}
	for i, line := range lines {
		add(fmt.Sprintf("%*d │ ", digits, i+1), fmt.Sprintf("%*s ┆ ", digits, ""), strings.TrimSuffix(line, "\n"), false)
	}
	if len(lines) > 0 {
		d.rows = append(d.rows, row{})
	}
	for _, fact := range d.Facts {
		add(fmt.Sprintf("%-*s", margin, fact.Name), strings.Repeat(" ", margin), fact.Value, true)
	}
	d.rows = append(d.rows, row{})
	return whole
}

func (d *Dialog) title() string { return d.Agent + " asks to " + d.Action }

func (d *Dialog) status(t *theme.Theme) canvas.Span {
	left := int(max(time.Until(d.Expires).Round(time.Second), 0).Seconds())
	text := fmt.Sprintf("refused in %d:%02d", left/60, left%60)
	if d.Behind > 0 {
		text += fmt.Sprintf(", %d more", d.Behind)
	}
	return canvas.Span{Text: text, Style: t.Muted}
}

// DrawAbove draws a question that waits at the top of r, and returns the room that it takes from the code.
func (d *Dialog) DrawAbove(r canvas.Region, t *theme.Theme) canvas.Region {
	offer := t.Offer(command.AnswerAgent, "answer")
	if d.State == Aside || r.H/2 <= frame {
		r = r.Row(0)
		r.Fill(" ", t.Fold)
		r.Sub(1, 0, r.W-2, 1).Right(append(offer, d.status(t))...).Fit(canvas.Span{Text: d.title(), Style: t.Warning})
		return r
	}
	d.lay(r.W - 4)
	r = r.Sub(0, 0, r.W, min(len(d.rows)+frame, r.H/2))
	if d.State == Open { // it lies over the same place, so the code does not jump
		return r
	}
	d.top = 0
	keys := d.draw(r, t, t.Faint)
	if hidden := len(d.rows) - 1 - d.height; hidden > 0 {
		offer = append(t.Offer(command.AnswerAgent, "read it all, and answer"), canvas.Span{Text: phrase.Count(hidden, "more row"), Style: t.Warning})
	}
	keys.Fit(offer...)
	return r
}

// Draw shows the open dialog over the screen.
func (d *Dialog) Draw(screen canvas.Region, t *theme.Theme) {
	whole := d.lay(screen.W - 4)
	keys := d.draw(screen.Sub(0, 1, screen.W, min(len(d.rows)+frame, screen.H-1)), t, t.Warning)
	d.read = d.read || whole && d.height > 0 && d.top+d.height >= len(d.rows)-1
	var first []canvas.Span
	switch {
	case !whole || d.height == 0:
		first = []canvas.Span{{Text: "too small   ", Style: t.Warning}}
	case !d.read:
		first = t.Hint("space", "read on: "+phrase.Count(len(d.rows)-1-d.top-d.height, "more row"))
	case d.Settled:
		first = t.Hint("y", "allow once")
	default:
		first = []canvas.Span{{Text: "y …            ", Style: t.Faint}}
	}
	keys.Fit(slices.Concat(first, t.Hint("n", "refuse"), t.Hint("esc", "later"))...)
}

// draw draws the box and the rows, and returns the room for the keys.
func (d *Dialog) draw(r canvas.Region, t *theme.Theme, border canvas.Style) canvas.Region {
	inside := r.Box(d.title(), border, t.Warning.Bold())
	inside = inside.Sub(1, 0, inside.W-2, inside.H)
	d.height = max(inside.H-1, 0)
	d.scroll(0)
	for y, row := range d.rows[d.top:min(d.top+d.height, len(d.rows))] {
		text := canvas.Span{Text: row.text}
		if !row.fact {
			text.Style = text.Style.Bold()
		}
		inside.Row(y).Spans(0, canvas.Span{Text: row.margin, Style: t.Muted}, text)
	}
	return inside.Row(inside.H - 1).Right(d.status(t))
}

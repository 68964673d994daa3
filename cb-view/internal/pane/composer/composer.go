// Package composer is the dialog in which a comment or a summary is written. It sits under the code that it is about.
package composer

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/editor"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
)

const (
	minRows  = 3
	maxWidth = 110
)

// A Composer is the dialog. Its owner sets the exported fields, at any time.
type Composer struct {
	*editor.Editor
	Title, Placeholder string
	// Choices, such as flags or verdicts, are stepped through with tab. Choice is the one made, or "".
	Choices []string
	Choice  string
	// Keys lists pairs of a key and what it does, the most needed first.
	Keys [][2]string
	// Problem is shown under the text until the text changes.
	Problem string
	// Busy is set while the text is being saved, and then it cannot be changed.
	Busy bool

	// OnChange is called when the text or the choice changes.
	OnChange func()
	// OnKey sees each key first, and reports whether it has dealt with it.
	OnKey func(input.Key) (intent.Intent, bool)
	// OnPoll is called whenever something may have changed elsewhere.
	OnPoll func() intent.Intent

	text canvas.Rect
}

// Poll is called after each event and effect.
func (c *Composer) Poll() intent.Intent { return c.OnPoll() }

// Takes reports whether a key with alt means something here.
func (c *Composer) Takes(key input.Key) bool { return key == "alt-enter" || editor.Takes(key) }

// Handle takes an event. The mouse's position is on the screen.
func (c *Composer) Handle(event input.Event) intent.Intent {
	key, isKey := event.(input.Key)
	if isKey {
		if asked, handled := c.OnKey(key); handled {
			return asked
		}
	}
	if c.Busy {
		return nil
	}
	text, choice := c.Text(), c.Choice
	switch m, isMouse := event.(input.Mouse); {
	case isMouse && m.Action == input.Click:
		c.Point(m.X-c.text.X, m.Y-c.text.Y)
	case key == "tab":
		c.step(1)
	case key == "shift-tab":
		c.step(len(c.Choices))
	default:
		c.Editor.Handle(event)
	}
	if c.Text() != text || c.Choice != choice {
		c.Problem = ""
		c.OnChange()
	}
	return nil
}

func (c *Composer) step(by int) {
	all := append([]string{""}, c.Choices...)
	c.Choice = all[(max(slices.Index(all, c.Choice), 0)+by)%len(all)]
}

func (c *Composer) problem(width int) []string {
	if c.Problem == "" {
		return nil
	}
	return canvas.Paragraph(c.Problem, width)
}

// Rows returns how much of an area the dialog wants. It grows with the text, to half.
func (c *Composer) Rows(area canvas.Rect) int {
	width := min(area.W, maxWidth) - 4
	text := max(min(c.Height(width), area.H/2-2), minRows)
	return min(text+2+min(len(c.Choices), 1)+len(c.problem(width)), area.H)
}

// Draw shows the dialog in r.
func (c *Composer) Draw(r canvas.Region, t *theme.Theme) {
	r = r.Sub(0, 0, maxWidth, r.H)
	inside := r.Box(c.Title, t.Accent, t.Key)
	inside = inside.Sub(1, 0, inside.W-2, inside.H)
	last := func() (row canvas.Region) {
		row, inside = inside.Row(inside.H-1), inside.Sub(0, 0, inside.W, inside.H-1)
		return row
	}
	if len(c.Choices) > 0 {
		c.drawChoices(last(), t)
	}
	for _, line := range slices.Backward(c.problem(inside.W)) {
		last().Fit(canvas.Span{Text: line, Style: t.Error})
	}
	if c.text = inside.Rect; c.Text() == "" {
		inside.Fit(canvas.Span{Text: c.Placeholder, Style: t.Faint})
	}
	c.Editor.Draw(inside)

	footer := r.Sub(2, r.H-1, r.W-4, 1)
	if c.Busy {
		footer.Text(0, " Saving… ", t.Muted)
		return
	}
	for _, key := range c.Keys {
		hint := []canvas.Span{{Text: " " + key[0], Style: t.Key}, {Text: " " + key[1] + " ", Style: t.Muted}}
		if canvas.Width(hint...) <= footer.W {
			footer = footer.From(footer.Spans(0, hint...))
		}
	}
}

func (c *Composer) drawChoices(r canvas.Region, t *theme.Theme) {
	x := r.Text(0, "tab", t.Key)
	for _, choice := range c.Choices {
		if choice == c.Choice {
			x = r.Text(x+1, "[✓ "+choice+"]", t.Chosen.Bold())
		} else {
			x = r.Text(x+1, " "+choice+" ", t.Faint)
		}
	}
}

// Package confirm is the dialog that asks before something is thrown away or opened.
package confirm

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
)

const width = 64

// A Dialog is a question.
type Dialog struct {
	Title, Detail string
	// Literal says that Detail is ASCII of which every character must show, such as an address.
	Literal bool
	// Verb says what y does, and Do does it.
	Verb string
	Do   func()
}

// Handle takes an event. Only y agrees, so that an enter meant for something else cannot.
func (d *Dialog) Handle(event input.Event) intent.Intent {
	switch key, _ := event.(input.Key); key {
	case "y", "Y":
		d.Do()
		return intent.Dismiss{}
	case "n", "N", "q", "esc", "ctrl-c":
		return intent.Dismiss{}
	}
	return nil
}

// Draw shows the dialog over the screen.
func (d *Dialog) Draw(screen canvas.Region, t *theme.Theme) {
	lines := canvas.Paragraph(d.Detail, min(width, screen.W)-4)
	if d.Literal {
		lines = nil
		for piece := range slices.Chunk([]byte(d.Detail), max(min(width, screen.W)-4, 1)) {
			lines = append(lines, string(piece))
		}
	}
	inside := screen.Centre(width, len(lines)+4).Box(d.Title, t.Warning, t.Warning.Bold())
	inside = inside.Sub(1, 0, inside.W-2, inside.H)
	for y, line := range lines {
		inside.Row(y).FitMiddle(canvas.Span{Text: line})
	}
	inside.Row(inside.H-1).Spans(0, slices.Concat(t.Hint("y", d.Verb), t.Hint("n", "leave it"))...)
}

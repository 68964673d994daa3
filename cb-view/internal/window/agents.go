package window

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// questionTakes reports whether an event is for an agent's question. That is no dialog of the window's: it lies over
// whichever is open, and leaves it as it was.
func (w *Window) questionTakes(event input.Event) bool {
	if w.agents.IsOpen() {
		return w.agents.Handle(event) || w.dialog == nil // stray typing goes on into a field, but is no command
	}
	if key, _ := event.(input.Key); w.dialog != nil && key.Text() == "" && w.keys.Command(key) == command.AnswerAgent {
		w.agents.Open()
		return true
	}
	return false
}

// drawQuestion draws a question that waits at the top of r, and returns what is left.
func (w *Window) drawQuestion(r canvas.Region, t *theme.Theme) canvas.Region {
	if w.agents.Dialog() == nil {
		return r
	}
	taken := w.agents.Dialog().DrawAbove(r, t)
	w.onClick(taken, w.agents.Open)
	return r.Below(taken.H)
}

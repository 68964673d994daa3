package window

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/field"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A findBar is the dialog on the bottom line that finds text in the file as it is typed.
type findBar struct {
	window *Window
	pane   *code.Pane
	text   field.Field
	// What to go back to if the find is called off.
	origin   intent.Place
	previous code.Query
}

func newFindBar(w *Window, pane *code.Pane) *findBar {
	return &findBar{window: w, pane: pane, origin: pane.Place(), previous: w.space.Options.Find}
}

func (f *findBar) Handle(event input.Event) intent.Intent {
	switch key, _ := event.(input.Key); {
	case key == "enter" && f.text.Text() != "":
		f.window.space.Remember(f.origin)
		return intent.Dismiss{}
	case key == "enter":
		f.window.find(f.previous)
		return intent.Dismiss{Then: intent.Run(command.FindNext)}
	case key == "esc", key == "ctrl-c", key == "backspace" && f.text.Text() == "":
		f.show(f.previous)
		return intent.Dismiss{}
	case f.text.Handle(event):
		f.show(code.Query{Text: f.text.Text()})
		f.pane.GotoMatch()
	}
	return nil
}

func (f *findBar) show(query code.Query) {
	f.window.find(query)
	if f.pane.Place() != f.origin {
		f.pane.Goto(f.origin)
	}
}

func (f *findBar) Draw(screen canvas.Region, t *theme.Theme) {
	bar := screen.Row(screen.H - 1)
	bar.Fill(" ", t.Bar)
	bar = bar.Sub(1, 0, bar.W-2, 1)
	if f.text.Text() != "" {
		bar = bar.Right(matchCount(f.pane, t))
	}
	f.text.Draw(bar.From(bar.Text(0, "/", t.Key)), canvas.Span{Text: "find in this file; a capital makes case count", Style: t.Faint})
}

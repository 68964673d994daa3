package window

import (
	"code-browser/cb-view/internal/ask"
	"code-browser/cb-view/internal/command"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/results"
	"code-browser/cb-view/internal/phrase"
)

// maxCopy bounds what is sent to the clipboard. Terminals drop much larger sequences without a word.
const maxCopy = 4 << 20

// fulfil does what a pane or a dialog asked for.
func (w *Window) fulfil(asked intent.Intent) {
	switch asked := asked.(type) {
	case intent.Dismiss:
		w.dialog = nil
		w.run.Cancel(ask.Jobs)
		w.fulfil(asked.Then)
	case intent.Run:
		w.do(command.Call{ID: command.ID(asked)})
	case intent.Say:
		w.space.Say(string(asked))
	case intent.Open:
		w.welcome, w.sidebar.focused = nil, false
		w.space.Go(asked)
	case intent.Cross:
		if asked.Backward {
			w.space.StepFile(-1, true)
		} else {
			w.space.StepFile(1, false)
		}
	case intent.Insist:
		w.space.Insist()
	case intent.Subject:
		w.space.Switch(asked.OpenParams, func() { w.welcome, w.sidebar.focused = nil, false })
	case intent.Results:
		w.results, w.sidebar.onResults = results.New(asked), true
		w.fulfil(w.results.Step(0, asked.NewTab))
	case intent.Copy:
		if len(asked.Text) > maxCopy {
			w.space.Say("That is more than the " + phrase.Size(maxCopy) + " that can be copied; cb-git show prints a whole file")
			return
		}
		w.host.Copy(asked.Text)
		w.space.Say("Copied " + asked.What)
	}
}

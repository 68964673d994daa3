package window

import (
	"code-browser/cb-view/internal/ask"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/results"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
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
		w.welcome, w.focus = nil, onCode
		w.space.Go(asked)
	case intent.Follow:
		w.follow(asked)
	case intent.Links:
		w.offerLinks(asked)
	case intent.Cross:
		if asked.Backward {
			w.space.StepFile(-1, true)
		} else {
			w.space.StepFile(1, false)
		}
	case intent.Insist:
		w.space.Insist()
	case intent.Subject:
		w.space.Switch(asked, func() { w.welcome, w.focus = nil, onCode })
	case intent.Results:
		w.results = results.New(asked)
		if w.showTab(command.Results); !asked.Stay {
			w.fulfil(w.results.Step(0, asked.NewTab))
		}
	case intent.Comment:
		w.space.Go(intent.Open{Place: intent.Place{Path: asked.Path, Side: doc.SideOf(asked.Side), Line: asked.Line}})
		w.focus = onCode
		w.compose(w.desk.Comment(api.Anchor(asked), false))
	case intent.Settings:
		w.openSettings(asked)
	case intent.Review:
		w.desk.Open(asked.Review)
	case intent.ActivateNote:
		if !w.desk.Unfold(string(asked)) {
			w.enterComment(string(asked))
		}
	case intent.Saved:
		if pane := w.space.Tab().Pane; pane != nil {
			pane.Deselect()
		}
	case intent.Edit:
		asked.Done(w.host.Edit(asked.Text))
	case intent.Copy:
		if len(asked.Text) > maxCopy {
			w.space.Say("That is more than the " + phrase.Size(maxCopy) + " that can be copied; cb-git show prints a whole file")
			return
		}
		w.host.Copy(asked.Text)
		w.space.Say("Copied " + asked.What)
	default:
		w.fulfilDestination(asked)
		w.fulfilSandbox(asked)
		w.fulfilIndexing(asked)
	}
}

// Package ask holds the dialogs that need data. Each fills a picker from the workspace and the services.
package ask

import (
	"context"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/workspace"
)

// Jobs starts the key of every job that serves a dialog, and should end with it.
const Jobs = "dialog/"

// maxItems is how many matches a list offers. Typing more is quicker than scrolling further.
const maxItems = 200

// An Asker makes dialogs.
type Asker struct {
	Run       *effect.Runner
	Workspace *workspace.Workspace
}

// then returns an item's choice that closes the dialog and does something.
func then(next intent.Intent) func(bool) intent.Intent {
	return func(bool) intent.Intent { return intent.Dismiss{Then: next} }
}

// open returns an item's choice that closes the dialog and shows a place.
func open(place intent.Place) func(bool) intent.Intent {
	return func(newTab bool) intent.Intent {
		return intent.Dismiss{Then: intent.Open{Place: place, NewTab: newTab}}
	}
}

// A listed is the outcome of a query.
type listed struct {
	items []picker.Item
	note  string
}

// fill works a list out away from the loop, since there may be 100,000 names to match.
func (a Asker) fill(p *picker.Picker, list func() listed) {
	p.Waiting = true
	effect.Run(a.Run, effect.Job{Key: Jobs + "fill"},
		func(context.Context) (listed, error) { return list(), nil },
		func(l listed, _ error) {
			p.Waiting, p.Note = false, l.note
			p.SetItems(l.items)
		})
}

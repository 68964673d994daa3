package window

import (
	"slices"

	"code-browser/cb-view/internal/indexing"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/prose"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/command"
)

// writing are the commands that would tie something of the review to the open file.
var writing = []command.ID{command.Comment, command.CommentFile, command.CommentSymbol, command.Suggest, command.Viewed}

// doIndexing carries out the commands that are about indexes and what they know.
func (w *Window) doIndexing(id command.ID) bool {
	switch tab := w.space.Tab(); {
	case id == command.Hover && tab.Pane != nil:
		w.focus = onCode
		w.asker().Hover(tab.Pane, w.fulfil)
	case id == command.Index:
		w.showPanel(command.Sandbox)
		w.indexing.Start("")
	case id == command.StopIndexing:
		w.indexing.Stop()
	case id == command.AutoIndex:
		w.indexing.ToggleAuto()
	case source.IsDependency(tab.Path) && w.focused() != w.files && slices.Contains(writing, id):
		w.space.Say("This file is a dependency's, and no part of the review")
	default:
		return false
	}
	return true
}

func (w *Window) fulfilIndexing(asked intent.Intent) {
	switch asked := asked.(type) {
	case intent.Describe:
		if w.dialog == nil {
			w.dialog = prose.NewHover(asked.Title, asked.Text)
		}
	case intent.Index:
		w.indexing.Start(string(asked))
	case intent.ShowIndexLog:
		w.indexing.ShowLog(asked, func() { w.focus = onCode })
	case intent.ChooseVersion:
		w.dialog = indexing.VersionPrompt(string(asked))
	case intent.SetVersion:
		w.indexing.SetVersion(asked)
	}
}

// hover returns the dialog if it is one, and otherwise nil.
func (w *Window) hover() *prose.Hover {
	hover, _ := w.dialog.(*prose.Hover)
	return hover
}

// hoverTakes offers a key to the hover, if one is open. A key that it has no use for closes it and goes on to the code.
func (w *Window) hoverTakes(key input.Key) bool {
	hover := w.hover()
	if hover == nil {
		return false
	}
	id := w.keys.Command(key)
	if hover.Keeps(id) {
		return true
	}
	w.dialog = nil
	return id == command.Close || id == command.Quit || id == command.Hover
}

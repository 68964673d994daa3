package window

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/indexing"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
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
	case intent.OfferLookups:
		w.focus, w.dialog = onCode, w.lookupMenu()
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

func (w *Window) lookupMenu() *picker.Picker {
	item := func(label string, id command.ID) picker.Item {
		return picker.Item{Label: label, Aside: w.space.Keys.Key(id), Choose: func(bool) intent.Intent { return intent.Dismiss{Then: intent.Run(id)} }}
	}
	p := &picker.Picker{Title: "The name at the cursor", Keys: [][2]string{{"enter", "choose"}, {"esc", "close"}}}
	p.OnQuery = func(query string) {
		items := []picker.Item{item("Definition", command.Definition), item("References", command.References), item("Documentation", command.Hover)}
		p.SetItems(slices.DeleteFunc(items, func(i picker.Item) bool { return !strings.Contains(strings.ToLower(i.Label), strings.ToLower(query)) }))
	}
	p.SetQuery("")
	return p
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

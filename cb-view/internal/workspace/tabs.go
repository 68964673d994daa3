package workspace

import (
	"slices"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/lib/api"
)

// maxHistory is how many places a tab can go back through.
const maxHistory = 200

// A Tab shows one file at a time, and remembers where it has been, as a browser's does.
type Tab struct {
	// Path is the file that it shows or is about to. It is empty in a subject with no files.
	Path api.Path
	// Pane is nil while the file is being read.
	Pane *code.Pane

	book          *book
	pending       target // where to go once the file is read
	back, forward []intent.Place
}

// Place returns where the tab is.
func (t *Tab) Place() intent.Place {
	if t.Pane != nil {
		return t.Pane.Place()
	}
	place := t.pending.Place
	place.Path = t.Path
	return place
}

// headPlace is Place for use in another comparison, where only the head's lines will mean the same.
func (t *Tab) headPlace() intent.Place {
	place := t.Place()
	if place.Side == doc.Base && t.Pane != nil {
		place.Side, place.Line = doc.Head, t.book.Across(doc.Base, place.Line)
	}
	return place
}

func (t *Tab) unload() {
	t.pending = target{Place: t.headPlace()}
	t.Pane, t.book = nil, nil
}

// Tabs returns the files' tabs and the index of the current one. There is always at least one.
func (w *Workspace) Tabs() (tabs []*Tab, current int) { return w.tabs, w.current }

// Tab returns the current tab, or an empty one while a page shows.
func (w *Workspace) Tab() *Tab {
	if w.page != nil {
		return &Tab{}
	}
	return w.fileTab()
}

func (w *Workspace) fileTab() *Tab { return w.tabs[w.current] }

// SelectTab makes a file's tab, or after those a page, the current one. The index goes round at the ends.
func (w *Workspace) SelectTab(index int) {
	n := len(w.tabs) + len(w.pages)
	if index = (index%n + n) % n; index >= len(w.tabs) {
		w.page = w.pages[index-len(w.tabs)]
		return
	}
	w.current, w.page = index, nil
	w.refresh()
}

// Restore replaces the tabs.
func (w *Workspace) Restore(places []intent.Place, current int) {
	w.tabs = make([]*Tab, len(places))
	for i, place := range places {
		w.tabs[i] = &Tab{Path: place.Path, pending: target{Place: place}}
	}
	w.current = min(max(current, 0), len(w.tabs)-1)
	w.refresh()
}

// CloseTab closes a tab, unless it is the only one for files.
func (w *Workspace) CloseTab(index int) {
	if index >= len(w.tabs) {
		w.ClosePage(w.pages[index-len(w.tabs)])
		return
	}
	if len(w.tabs) == 1 {
		w.Say("This is the only tab for files")
		return
	}
	w.shelf.leave(w.tabs[index].Place())
	if w.tabs = slices.Delete(w.tabs, index, index+1); index <= w.current {
		w.current = max(w.current-1, 0)
	}
	w.refresh()
}

// Remember adds a place to the current tab's history, as where a jump came from.
func (w *Workspace) Remember(place intent.Place) {
	tab := w.Tab()
	if place.Path == "" || len(tab.back) > 0 && tab.back[len(tab.back)-1] == place {
		return
	}
	tab.back, tab.forward = append(tab.back[max(len(tab.back)+1-maxHistory, 0):], place), nil
}

// Back returns to where the last jump came from, or from a page to the code.
func (w *Workspace) Back() {
	if !w.leavePage() {
		w.retrace(&w.Tab().back, &w.Tab().forward, "Nothing to go back to")
	}
}

// Forward undoes Back.
func (w *Workspace) Forward() { w.retrace(&w.Tab().forward, &w.Tab().back, "Nothing to go forward to") }

func (w *Workspace) retrace(from, to *[]intent.Place, none string) {
	if len(*from) == 0 {
		w.Say(none)
		return
	}
	place := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, w.Tab().Place())
	w.show(target{Place: place})
}

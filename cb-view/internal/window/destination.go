package window

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/destination"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// An overlay is the two forms of the destination's pane.
type overlay struct{ page, tab destination.Pane }

// ShowDestination opens the destination's tab.
func (w *Window) ShowDestination() {
	w.welcome, w.focus = nil, onCode
	w.space.OpenPage(&w.overlay.page)
}

func (w *Window) onDestination() bool { return w.space.Page() == &w.overlay.page }

func (w *Window) updateDestination() {
	o, head := &w.overlay, w.space.Reviewed().Head.Commit
	o.page.Library, o.tab.Library, o.tab.Compact = w.space.Library(), w.space.Library(), true
	if w.desk.Overlay() != nil && !w.desk.Attached() {
		w.space.ClosePage(&o.page)
		return
	}
	o.page.Show(w.desk.Overlay(), head)
	o.tab.Show(w.desk.Overlay(), head)
}

// destinationTab returns the panel's tab, unless there is no destination or its own tab shows.
func (w *Window) destinationTab() []sideTab {
	if !w.desk.Attached() || w.onDestination() {
		return nil
	}
	return []sideTab{{command.DestinationPanel, w.desk.Overlay().Kind, &w.overlay.tab}}
}

// doDestination carries out the commands that are about a forge, and its share of fetching and reloading.
func (w *Window) doDestination(id command.ID) bool {
	switch id {
	case command.Attach:
		w.attach()
	case command.Export:
		if dialog := w.desk.Export(); dialog != nil {
			w.dialog = dialog
		}
	case command.Fetch, command.Reload:
		if id == command.Fetch {
			w.desk.FetchDestination()
		}
		if w.desk.Tracks() {
			w.space.ReloadDestination(w.desk.Overlay().URL, id == command.Fetch)
		}
		return w.desk.Tracks()
	case command.Destination, command.DestinationPanel, command.Visit, command.Detach:
		if id == command.Destination && w.desk.Overlay() != nil && !w.desk.Attached() {
			w.attach()
		} else if w.desk.NeedDestination() {
			w.doAttached(id)
		}
	default:
		return false
	}
	return true
}

func (w *Window) doAttached(id command.ID) {
	switch id {
	case command.Destination:
		w.ShowDestination()
	case command.DestinationPanel:
		if w.onDestination() {
			w.space.Back()
		}
		w.togglePanel(id)
	case command.Visit:
		w.host.Browse(w.desk.Overlay().URL)
	case command.Detach:
		w.focus = onCode
		w.desk.Attach("")
	}
}

func (w *Window) attach() {
	if w.space.Reviewed().Browsing() {
		w.space.Say("Nothing is being compared")
	} else {
		w.dialog = w.asker().Attach(w.client)
	}
}

// drawChip draws the destination's chip, if there is one, and returns the part of r before it.
func (w *Window) drawChip(r canvas.Region, t *theme.Theme) canvas.Region {
	if !w.desk.Attached() {
		return r
	}
	chip := destination.Chip(t, w.desk.Overlay(), w.space.Reviewed().Head.Commit, w.width < roomyWidth)
	w.onClick(r.From(r.W-canvas.Width(chip...)), w.ShowDestination)
	return r.Right(append([]canvas.Span{{Text: "  "}}, chip...)...)
}

// destinationHints returns nil unless one of the destination's panes has the focus.
func (w *Window) destinationHints() []hint {
	switch w.focused() {
	case &w.overlay.page:
		return []hint{{command.NextChange, "the code"}, {command.Threads, "threads"}, {command.Export, "export"}, {command.Fetch, "fetch"}}
	case &w.overlay.tab:
		return []hint{{command.Activate, "choose"}, {command.Close, "code"}, {command.Export, "export"}, {command.Fetch, "fetch"}}
	}
	return nil
}

func (w *Window) fulfilDestination(asked intent.Intent) {
	switch asked := asked.(type) {
	case intent.Propose:
		w.space.Propose(string(asked), w.ShowDestination)
	case intent.Attach:
		w.desk.Attach(string(asked))
	case intent.Visit:
		w.host.Browse(string(asked))
	}
}

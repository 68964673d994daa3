package window

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// panelTabs returns the things that the panel on the right can hold.
func (w *Window) panelTabs() []sideTab {
	return slices.Concat([]sideTab{{command.Panel, "Review", w.panel}}, w.destinationTab(),
		[]sideTab{{command.Sandbox, "Sandbox", w.sandboxTab}, {command.Network, "Network", w.networkTab}})
}

func (w *Window) panelTab() sideTab {
	tabs := w.panelTabs()
	return tabs[max(slices.IndexFunc(tabs, func(t sideTab) bool { return t.id == w.panelShows }), 0)]
}

// togglePanel is showPanel, unless that tab has the focus already. It then hides the panel.
func (w *Window) togglePanel(id command.ID) {
	if w.focus == onPanel && w.panelTab().id == id {
		w.panelShows, w.panelVisibility, w.focus = command.Panel, ifRoomy, onCode
	} else {
		w.showPanel(id)
	}
}

// showPanel gives a tab of the panel the focus. In a narrow window the panel goes again when the focus does.
func (w *Window) showPanel(id command.ID) {
	if w.panelShows, w.panelVisibility, w.focus = id, ifRoomy, onPanel; w.width >= roomyWidth {
		w.panelVisibility = shown
	}
	if id == command.Sandbox {
		w.sandboxTab.Rewind()
		w.boxes.Survey()
	}
}

// drawPanel draws the panel and its border in r.
func (w *Window) drawPanel(r canvas.Region, t *theme.Theme) {
	r.Sub(0, 0, 1, r.H).Fill("│", t.Border)
	r = r.From(1)
	w.drawHeadings(r.Row(0), t, w.panelTabs(), w.panelTab().id, onPanel, w.showPanel)
	w.drawPane(w.panelTab().pane, r.Below(1), t, onPanel)
}

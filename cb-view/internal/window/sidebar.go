package window

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

const (
	// The narrowest windows that show the sidebar unasked: beside one column of code, and beside two.
	roomyWidth, roomySplitWidth = 110, 200
	// roomyPanelWidth is the narrowest that shows the review unasked, once it has a thread or a verdict.
	roomyPanelWidth = 180

	minSidebar, maxSidebar = 30, 44 // as it comes; the user can go beyond either
	panelWidth             = 38
	resizeStep             = 4
	// minPane is the least that resizing leaves of the sidebar or the code.
	minPane = 16
)

// A focus is the part of the window that keys go to.
type focus int

const (
	onCode focus = iota
	onSidebar
	onPanel
)

// A visibility says whether a side pane shows when it does not have the focus.
type visibility int

const (
	ifRoomy visibility = iota
	shown
	hidden
)

func (v visibility) visible(roomy bool) bool { return v == shown || v == ifRoomy && roomy }

// A sidebar is the state of the column on the left.
type sidebar struct {
	visibility
	tab    command.ID // the one that selects it; empty for the files
	before command.ID // the tab that the results took the place of
	width  int        // 0 until the user resizes it
}

// A sideTab is one of the things that the sidebar or the panel can hold.
type sideTab struct {
	id    command.ID
	title string
	pane  pane
}

func (w *Window) sideTabs() []sideTab {
	tabs := []sideTab{{command.Files, "Files", w.files}}
	if w.files.ChangedOnly() {
		tabs[0].title = "Changed"
	}
	if !w.space.Subject.Browsing() {
		tabs = append(tabs, sideTab{command.Symbols, "Symbols", w.symbols})
	}
	tabs = append(tabs, sideTab{command.Outline, "Outline", w.outline})
	if w.results != nil {
		tabs = append(tabs, sideTab{command.Results, "Results", w.results})
	}
	return tabs
}

func (w *Window) sideTab() sideTab {
	tabs := w.sideTabs()
	return tabs[max(slices.IndexFunc(tabs, func(t sideTab) bool { return t.id == w.sidebar.tab }), 0)]
}

func (w *Window) showTab(id command.ID) {
	if w.sidebar.tab != command.Results {
		w.sidebar.before = w.sidebar.tab
	}
	w.sidebar.tab, w.focus = id, onSidebar
}

// feedSidebar brings the tab that shows up to date. The others cost nothing.
func (w *Window) feedSidebar() {
	switch tab := w.space.Tab(); {
	case w.sidebarWidth() == 0:
	case w.sideTab().id == command.Symbols:
		w.symbols.Show(w.space.Files(), w.space.Symbols(), tab.Place())
	case w.sideTab().id == command.Outline && tab.Pane != nil:
		w.outline.Show(tab.Pane.Doc(), tab.Place())
	case w.sideTab().id == command.Outline:
		w.outline.Show(nil, tab.Place())
	}
}

// sidebarWidth returns 0 when the sidebar is hidden.
func (w *Window) sidebarWidth() int {
	room := w.width - w.panelWidth()
	if w.focus != onSidebar && !w.sidebar.visible(room >= roomySplitWidth || room >= roomyWidth && !w.space.Options.Split) {
		return 0
	}
	width := w.sidebar.width
	if width == 0 {
		width = min(max(w.width/4, minSidebar), maxSidebar)
	}
	return max(min(width, room-minPane), min(minPane, room))
}

// panelWidth returns 0 when the review panel is hidden.
func (w *Window) panelWidth() int {
	state := w.desk.State()
	started := state != nil && len(state.Threads)+len(state.Submitted) > 0
	if w.focus != onPanel && !w.panelVisibility.visible(started && w.width >= roomyPanelWidth && !w.space.Options.Split) {
		return 0
	}
	return min(panelWidth, w.width/2)
}

func (w *Window) doLayout(call command.Call) bool {
	side, width := &w.sidebar, w.sidebarWidth()
	switch call.ID {
	case command.Focus:
		if w.focus = (w.focus + 1) % (onPanel + 1); w.focus == onPanel {
			if w.focus = onCode; w.panelWidth() > 0 {
				w.focus = onPanel
			}
		}
	case command.Sidebar:
		if side.visibility, w.focus = shown, onCode; width > 0 {
			side.visibility = hidden
		}
	case command.Panel:
		if w.panelWidth() > 0 && w.panelTab().id == command.Panel {
			w.panelVisibility, w.focus = hidden, onCode
		} else {
			w.showPanel(command.Panel)
		}
	case command.Files, command.Symbols, command.Outline, command.Results:
		w.showTab(call.ID)
	case command.ChangedOnly:
		w.files.ToggleChangedOnly()
		if side.tab = command.Files; width == 0 {
			w.focus = onSidebar
		}
	case command.Wider:
		side.visibility, side.width = shown, max(width+resizeStep*call.Times(), minPane)
	case command.Narrower:
		side.width = max(width-resizeStep*call.Times(), minPane)
	default:
		return false
	}
	return true
}

func (w *Window) headingStyle(t *theme.Theme, of focus) canvas.Style {
	if w.focus == of {
		return t.Key
	}
	return canvas.Style{}.Bold()
}

// drawSidebar draws the sidebar and its border in r.
func (w *Window) drawSidebar(r canvas.Region, t *theme.Theme) {
	border, inside := r.From(r.W-1), r.Sub(0, 0, r.W-1, r.H)
	border.Fill("│", t.Border)
	w.zone(border, func(m input.Mouse) {
		if m.Action == input.Drag {
			w.sidebar.width = max(border.X+m.X+1, minPane)
		}
	})
	w.drawHeadings(inside.Row(0), t, w.sideTabs(), w.sideTab().id, onSidebar, w.showTab)
	w.feedSidebar()
	w.drawPane(w.sideTab().pane, inside.Below(1), t, onSidebar)
}

// drawHeadings draws the titles of a side's tabs, from as far to the left as leaves room for the current one.
func (w *Window) drawHeadings(heading canvas.Region, t *theme.Theme, tabs []sideTab, current command.ID, side focus, show func(command.ID)) {
	for width := len(tabs) * len(" Outline "); width > heading.W+3 && tabs[0].id != current; width -= len(" Outline ") {
		tabs = tabs[1:]
	}
	for _, tab := range tabs {
		style := t.Faint
		if tab.id == current {
			style = w.headingStyle(t, side)
		}
		end := heading.Text(1, tab.title, style) + 1
		w.onClick(heading.Sub(0, 0, end, 1), func() { show(tab.id) })
		heading = heading.From(end)
	}
}

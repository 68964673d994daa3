package window

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/command"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
)

const (
	// roomyWidth is the narrowest window that shows the sidebar unasked. Two columns of code need roomySplitWidth.
	roomyWidth      = 110
	roomySplitWidth = 200

	minSidebar, maxSidebar = 30, 44 // as it comes; the user can go beyond either
	resizeStep             = 4
	// minPane is the least that resizing leaves of the sidebar or the code.
	minPane = 16
)

// A sidebar is the state of the column on the left. It shows while it has the focus, whatever else is set.
type sidebar struct {
	focused   bool
	onResults bool
	// chosen is set once the user has shown or hidden it, and then shown says which.
	chosen, shown bool
	width         int // 0 until the user resizes it
}

// sidebarWidth returns 0 when the sidebar is hidden.
func (w *Window) sidebarWidth() int {
	visible := w.sidebar.shown
	if !w.sidebar.chosen {
		visible = w.width >= roomySplitWidth || w.width >= roomyWidth && !w.space.Options.Split
	}
	if !visible && !w.sidebar.focused {
		return 0
	}
	width := w.sidebar.width
	if width == 0 {
		width = min(max(w.width/4, minSidebar), maxSidebar)
	}
	return max(min(width, w.width-minPane), min(minPane, w.width))
}

func (w *Window) doSidebar(call command.Call) bool {
	side, width := &w.sidebar, w.sidebarWidth()
	switch call.ID {
	case command.Focus:
		side.focused = !side.focused
	case command.Sidebar:
		side.chosen, side.shown, side.focused = true, width == 0, false
	case command.SidebarTab:
		side.onResults, side.focused = !side.onResults && w.results != nil, side.focused || width == 0
	case command.ChangedOnly:
		w.files.ToggleChangedOnly()
		side.onResults, side.focused = false, side.focused || width == 0
	case command.Wider:
		side.chosen, side.shown, side.width = true, true, max(width+resizeStep*call.Times(), minPane)
	case command.Narrower:
		side.width = max(width-resizeStep*call.Times(), minPane)
	default:
		return false
	}
	return true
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

	heading := inside.Row(0)
	tab := func(title string, onResults bool) {
		style := t.Muted
		if w.sidebar.onResults == onResults {
			if style = (canvas.Style{}).Bold(); w.sidebar.focused {
				style = t.Key
			}
		}
		end := heading.Text(1, title, style) + 1
		w.onClick(heading.Sub(0, 0, end, 1), func() { w.sidebar.onResults = onResults })
		heading = heading.From(end)
	}
	if w.files.ChangedOnly() {
		tab("Changed files", false)
	} else {
		tab("Files", false)
	}
	if w.results != nil {
		tab("Results", true)
	}
	w.drawPane(w.sidePane(), inside.Below(1), t, true)
}

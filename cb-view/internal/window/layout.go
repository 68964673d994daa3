package window

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/destination"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A zone is a part of the screen and what the mouse does there. Positions are from its corner.
type zone struct {
	canvas.Rect
	handle func(input.Mouse)
}

func (w *Window) zone(r canvas.Region, handle func(input.Mouse)) {
	w.zones = append(w.zones, zone{r.Rect, handle})
}

func (w *Window) onClick(r canvas.Region, do func()) {
	w.zone(r, func(m input.Mouse) {
		if m.Action == input.Click {
			do()
		}
	})
}

func (w *Window) mouse(m input.Mouse) {
	target := w.grab
	if m.Action != input.Drag {
		target = zone{}
		for _, z := range slices.Backward(w.zones) {
			if z.Contains(m.X, m.Y) {
				target = z
				break
			}
		}
		w.grab = target
	}
	if target.handle != nil {
		target.handle(m.From(target.X, target.Y))
	}
}

// Draw lays the window out on a screen.
func (w *Window) Draw(screen canvas.Region, t *theme.Theme) {
	w.width, w.zones, w.wants = screen.W, w.zones[:0], markdown.Wants{}
	body, dock := screen.Sub(0, 1, screen.W, screen.H-2), screen
	body = w.drawQuestion(body, t)
	switch {
	case w.welcome != nil:
		w.drawPane(w.welcome, body, t, w.focus)
	case !w.space.IsOpen() && w.space.Transfer() != "":
		body.Centred([]canvas.Span{{Text: w.space.Transfer()}}, nil, t.Offer(command.Close, "cancel"))
	case w.space.IsOpen():
		w.drawHeader(screen.Row(0), t)
		body = body.Below(w.drawBanner(body, t))
		dock = w.drawBody(body.Below(w.drawPart(body, t)), t)
	}
	w.drawStatus(screen.Row(screen.H-1), t)
	w.drawLongFailure(screen, t)
	switch {
	case w.composer() != nil:
		w.dock = dock.Rect
		w.dialog.Draw(dock, t)
	case w.dialog != nil:
		w.dialog.Draw(screen, t)
	default:
		w.drawPendingKeys(screen.Sub(0, 0, screen.W, screen.H-1), t)
	}
	if w.agents.IsOpen() {
		w.agents.Dialog().Draw(screen, t)
	}
}

// drawBody draws the panes, and returns the room under the code that it has left for the composer.
func (w *Window) drawBody(r canvas.Region, t *theme.Theme) (dock canvas.Region) {
	left, right := w.sidebarWidth(), w.panelWidth()
	if left > 0 {
		w.drawSidebar(r.Sub(0, 0, left, r.H), t)
	}
	if right > 0 {
		w.drawPanel(r.From(r.W-right), t)
	}
	r = r.Sub(left, 0, r.W-left-right, r.H)
	if c := w.composer(); c != nil {
		dock = r.Below(r.H - c.Rows(r.Rect))
		r = r.Sub(0, 0, r.W, r.H-dock.H)
	}
	w.drawCode(r.Below(w.drawTabs(r.Row(0), t)), t)
	return dock
}

func (w *Window) drawPane(p pane, r canvas.Region, t *theme.Theme, at focus) {
	p.Draw(r, t, (w.dialog == nil || w.hover() != nil) && w.focus == at) // a hover is placed by the cursor
	if at != onCode {                                                    // whose wants are needed before it is drawn
		w.noteWants(p)
	}
	w.zone(r, func(m input.Mouse) {
		if m.Action == input.Click {
			w.focus = at
		}
		w.fulfil(p.Mouse(m))
	})
}

func (w *Window) drawCode(r canvas.Region, t *theme.Theme) {
	note := "There are no files here"
	switch tab := w.space.Tab(); {
	case w.space.Page() != nil:
		if page, ok := w.space.Page().(*destination.Pane); ok {
			page.Prepare(r, t)
			w.noteWants(page)
		}
		w.drawPane(w.space.Page(), w.drawPictureNotice(r, t), t, onCode)
		return
	case tab.Pane != nil:
		tab.Pane.Prepare(r.Rect)
		w.noteWants(tab.Pane)
		w.drawPane(tab.Pane, w.drawPictureNotice(r, t), t, onCode)
		return
	case tab.Path != "":
		note = "Reading " + string(tab.Path) + "…"
	case w.space.Incomplete() != nil:
		r.Centred([]canvas.Span{{Text: "The change could not be read. " + t.Keys.Key(command.Reload) + " tries again", Style: t.Muted}},
			[]canvas.Span{{Text: w.space.Incomplete().Error(), Style: t.Error}})
		return
	case w.space.Opening():
		note = "Reading the change…"
	}
	r.Centred([]canvas.Span{{Text: note, Style: t.Muted}})
}

// drawPendingKeys lists the commands that the next key can complete.
func (w *Window) drawPendingKeys(r canvas.Region, t *theme.Theme) {
	const width = 36
	typed, next := w.keys.Pending()
	if len(next) == 0 {
		return
	}
	// A list that is too long for the screen goes on in more columns, as far as there is room.
	columns := max(min((len(next)-1)/max(r.H-2, 1)+1, (r.W-3)/width), 1)
	rows := (len(next)-1)/columns + 1
	inside := r.Sub(r.W-columns*width-3, r.H-rows-2, columns*width+2, rows+2).Box(typed, t.Faint, t.Key)
	for i, c := range next {
		inside.Sub(i/rows*width+1, i%rows, width-1, 1).Fit(canvas.Span{Text: c.Keys, Style: t.Key}, canvas.Span{Text: "  " + c.Help})
	}
}

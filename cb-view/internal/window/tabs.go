package window

import (
	"cmp"
	"path"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
)

// tabTitles returns those of the files' tabs, and then those of the pages.
func (w *Window) tabTitles() (titles []string) {
	tabs, _ := w.space.Tabs()
	for _, tab := range tabs {
		titles = append(titles, path.Base(cmp.Or(string(tab.Path), "…")))
	}
	for _, page := range w.space.Pages() {
		titles = append(titles, page.Title())
	}
	return titles
}

// drawTabs draws the strip of tabs if there are several, and returns its height.
func (w *Window) drawTabs(r canvas.Region, t *theme.Theme) int {
	const maxTitle = 28
	tabs, current := w.tabTitles(), w.space.TabIndex()
	if len(tabs) == 1 {
		return 0
	}
	width := func(i int) int {
		return min(canvas.Width(canvas.Span{Text: tabs[i]}), maxTitle) + 4
	}
	first, used := current, width(current)
	for ; first > 0 && used+width(first-1) < r.W; first-- {
		used += width(first - 1)
	}
	for i := first; i < len(tabs) && r.W > 0; i++ {
		cell, title := r.Sub(0, 0, width(i), 1), canvas.Span{Text: tabs[i], Style: t.Muted}
		if i == current {
			cell.Fill(" ", t.Chosen)
			title.Style = canvas.Style{}.Bold()
		}
		if files, _ := w.space.Tabs(); i < len(files) {
			cell.Sub(1, 0, width(i)-4, 1).FitMiddle(title)
		} else {
			cell.Sub(1, 0, width(i)-4, 1).Fit(title)
		}
		cross := width(i) - 2
		cell.Text(cross, "×", t.Faint)
		w.zone(cell, func(m input.Mouse) {
			switch {
			case i >= len(w.tabTitles()): // closed since it was drawn
			case m.Action == input.MiddleClick || m.Action == input.Click && m.X == cross:
				w.space.CloseTab(i)
			case m.Action == input.Click:
				w.space.SelectTab(i)
			}
		})
		r = r.From(width(i))
	}
	return 1
}

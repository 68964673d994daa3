package workspace

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A Page is a tab that shows something other than a file. Pages follow the files' tabs, and stay for as long as the
// repository does. While one shows, Tab is empty, so that no command acts on a file that cannot be seen.
type Page interface {
	Title() string
	Do(command.Call) (intent.Intent, bool)
	Mouse(input.Mouse) intent.Intent
	Draw(r canvas.Region, t *theme.Theme, focused bool)
}

// Page returns the page that shows, or nil if a file does.
func (w *Workspace) Page() Page { return w.page }

// Pages returns the open pages.
func (w *Workspace) Pages() []Page { return w.pages }

// OpenPage shows a page, in a new tab unless it has one.
func (w *Workspace) OpenPage(page Page) {
	if w.page = page; !slices.Contains(w.pages, page) {
		w.pages = append(w.pages, page)
	}
}

// ClosePage closes a page's tab, if it has one.
func (w *Workspace) ClosePage(page Page) {
	if w.pages = slices.DeleteFunc(slices.Clone(w.pages), func(p Page) bool { return p == page }); w.page == page {
		w.leavePage()
	}
}

// leavePage shows the file's tab that was current last, and reports whether that is a change.
func (w *Workspace) leavePage() bool {
	if w.page == nil {
		return false
	}
	w.page = nil
	w.refresh()
	return true
}

// TabIndex returns the place of the current tab among the files' tabs and the pages.
func (w *Workspace) TabIndex() int {
	if w.page != nil {
		return len(w.tabs) + slices.Index(w.pages, w.page)
	}
	return w.current
}

package window

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
)

// offer returns an item that closes its list and then does something.
func offer(label, aside string, does intent.Intent) picker.Item {
	return picker.Item{Label: label, Aside: aside, Choose: func(bool) intent.Intent { return intent.Dismiss{Then: does} }}
}

// choose shows a short list of offers.
func (w *Window) choose(title, note string, offers []picker.Item) {
	p := &picker.Picker{Title: title, Note: note, Keys: [][2]string{{"enter", "choose"}, {"esc", "close"}}}
	p.OnQuery = func(query string) {
		p.SetItems(slices.DeleteFunc(slices.Clone(offers), func(i picker.Item) bool { return !strings.Contains(i.Label, query) }))
	}
	p.SetQuery("")
	w.dialog = p
}

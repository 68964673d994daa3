package window

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/pane/picker"
)

// choose shows a short list of offers.
func (w *Window) choose(title, note string, offers []picker.Item) {
	p := &picker.Picker{Title: title, Note: note, Keys: [][2]string{{"enter", "choose"}, {"esc", "close"}}}
	p.OnQuery = func(query string) {
		p.SetItems(slices.DeleteFunc(slices.Clone(offers), func(i picker.Item) bool { return !strings.Contains(i.Label, query) }))
	}
	p.SetQuery("")
	w.dialog = p
}

package settingspage

import (
	"testing"

	"code-browser/lib/settings"
)

func TestTheCurrentTabAlwaysHasRoom(t *testing.T) {
	sections := []settings.Section{{Title: "View"}, {Title: "Keys"}, {Title: "Index"}, {Title: "Agents"}}
	for _, c := range []struct{ current, width, first, end int }{{3, 27, 0, 4}, {0, 26, 0, 3}, {3, 26, 1, 4}, {2, 19, 1, 3}, {2, 0, 2, 3}} {
		if first, end := fitTabs(sections, c.current, c.width); first != c.first || end != c.end {
			t.Errorf("%+v: got %d to %d", c, first, end)
		}
	}
}

package impact

import (
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestIndexedSymbolsGoOnOnceSearchIsSpent(t *testing.T) {
	indexed := func(symbol string) (bool, error) { return symbol < "a", nil }
	var answered string
	leftOut, err := ration(strings.Split("aBcdEfG", ""), 2, indexed, func(symbol string) (api.Source, error) {
		answered += symbol
		if known, _ := indexed(symbol); known {
			return api.SourceSCIP, nil
		}
		return api.SourceSearch, nil
	})
	if answered != "aBcEG" || leftOut != 2 || err != nil {
		t.Errorf("answered %s and left out %d: %v", answered, leftOut, err)
	}
}

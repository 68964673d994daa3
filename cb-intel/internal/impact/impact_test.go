package impact

import (
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestIndexedSymbolsGoOnOnceSearchIsSpent(t *testing.T) {
	known := func(symbol string) bool { return symbol < "a" }
	indexed := func(symbol string) (bool, error) { return known(symbol), nil }
	var answered string
	leftOut, err := ration(strings.Split("aBcdEfG", ""), 2, indexed, func(symbol string) (api.Source, error) {
		answered += symbol
		if known(symbol) {
			return api.SourceSCIP, nil
		}
		return api.SourceSearch, nil
	})
	if answered != "aBcEG" || leftOut != 2 || err != nil {
		t.Errorf("answered %s and left out %d: %v", answered, leftOut, err)
	}
}

package picker

import (
	"testing"

	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
)

func TestEnterWaitsForAnItemOnlyWhileTheListGrows(t *testing.T) {
	for _, growing := range []bool{true, false} {
		p := &Picker{Growing: growing}
		if p.Handle(input.Key("enter")) != nil || p.Poll() != nil {
			t.Fatal("an empty list gave a choice")
		}
		p.SetItems([]Item{Offer("late", "", intent.Dismiss{})})
		if chosen := p.Poll() != nil; chosen != growing {
			t.Errorf("growing is %v, and chosen is %v", growing, chosen)
		}
	}
}

package command

import (
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/egress"
)

func TestOnlyAHostThatWasReachedIsNeeded(t *testing.T) {
	for _, c := range []struct {
		api.EgressEvent
		want bool
	}{
		{api.EgressEvent{Kind: api.EgressConnect, Port: 443}, true},
		{api.EgressEvent{Kind: api.EgressConnect, Port: 443, Error: "it has no address"}, false},
		{api.EgressEvent{Kind: api.EgressConnect, Port: 80}, false},
		{api.EgressEvent{Kind: api.EgressRequest, Port: 80}, true},
	} {
		c.Host, c.Needs, c.Verdict = "app.test", "app.test", egress.WouldBlock
		if _, got := needOf(c.EgressEvent); got != c.want {
			t.Errorf("%+v: needed is %v", c.EgressEvent, got)
		}
	}
}

package box

import (
	"strings"
	"testing"

	"code-browser/lib/agent"
	"code-browser/lib/api"
)

func TestTheAgentsListOfPortsIsBounded(t *testing.T) {
	var found []agent.Port
	for i := range 1000 {
		found = append(found, agent.Port{Port: uint16(999-i) / 2, Process: strings.Repeat("é", 1000)})
	}
	list := tidyPorts(found)
	if len(list.Ports) != api.MaxPorts || !list.Cut {
		t.Fatalf("got %d ports, cut: %v", len(list.Ports), list.Cut)
	}
	for i, p := range list.Ports {
		if want := (api.SandboxPort{Port: uint16(i + 1), Listening: true, Process: strings.Repeat("é", maxProcess)}); p != want {
			t.Fatalf("got %+v, want %+v", p, want)
		}
	}
}

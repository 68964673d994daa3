package traffic

import (
	"fmt"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/egress"
)

func TestATableKeepsItsOrderAndItsBound(t *testing.T) {
	var table Table
	add := func(kind api.EgressKind, host string, verdict egress.Verdict, bytes int64) {
		table.Add(api.EgressEvent{Kind: kind, Host: host, Port: 443, Verdict: verdict, Needs: host, Bytes: bytes, Private: host == "lan.a.test"})
	}
	add(api.EgressConnect, "z.test", egress.WouldBlock, 0)
	add(api.EgressConnect, "b.a.test", egress.Blocked, 0)
	add(api.EgressConnect, "lan.a.test", egress.Blocked, 0)
	add(api.EgressRequest, "z.test", egress.Allowed, 5)
	add(api.EgressClose, "z.test", egress.WouldBlock, 7)
	first := table.Hosts[0]
	if got := fmt.Sprintln(first.Last.Verdict, first.Count, first.Bytes, table.Blocked(nil), table.Blocked([]string{"*.a.test"})); got != "allowed 2 12 2 1\n" {
		t.Errorf("got %s", got)
	}
	for i := range MaxHosts {
		add(api.EgressConnect, fmt.Sprint("n", i, ".test"), egress.Blocked, 0)
	}
	if len(table.Hosts) != MaxHosts || table.Unlisted != 3 {
		t.Errorf("got %d and %d", len(table.Hosts), table.Unlisted)
	}
}

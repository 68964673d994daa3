// Package traffic sums up the proxy's decisions about a window's sandboxes, by host.
package traffic

import (
	"slices"

	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// MaxHosts bounds a Table, since the code in a sandbox chooses the names.
const MaxHosts = 200

// A Host is one name and port.
type Host struct {
	// Last is the latest decision about it.
	Last api.EgressEvent
	// Count is that of its requests and tunnels, and Bytes what those that have ended carried.
	Count int
	Bytes int64
}

// Target returns the name and the port.
func (h Host) Target() egress.Target { return egress.Target{Host: h.Last.Host, Port: h.Last.Port} }

// Wanting reports whether the last decision was against it, and none of the user's rules has since been added for it.
func (h Host) Wanting(rules []string) bool {
	return h.Last.Verdict != egress.Allowed && (h.Last.Needs == "" || h.Last.Private || !slices.ContainsFunc(rules, func(text string) bool {
		rule, err := egress.ParseRule(text)
		return err == nil && rule.Matches(h.Target())
	}))
}

// A Table lists hosts in the order that they were first asked for, so that a row never moves under the cursor.
type Table struct {
	Hosts []Host
	// Unlisted counts the decisions about hosts past MaxHosts.
	Unlisted int
}

// Add takes an event.
func (t *Table) Add(e api.EgressEvent) {
	i := slices.IndexFunc(t.Hosts, func(h Host) bool { return h.Last.Host == e.Host && h.Last.Port == e.Port })
	if i < 0 && len(t.Hosts) == MaxHosts {
		t.Unlisted++
		return
	} else if i < 0 {
		i, t.Hosts = len(t.Hosts), append(t.Hosts, Host{Last: e})
	}
	h := &t.Hosts[i]
	if h.Bytes += e.Bytes; e.Kind != api.EgressClose {
		h.Last = e
		h.Count++
	} else if e.Verdict == egress.Blocked {
		h.Last = e
	}
}

// Blocked counts the hosts that are still kept out.
func (t *Table) Blocked(rules []string) (n int) {
	for _, h := range t.Hosts {
		if h.Last.Verdict == egress.Blocked && h.Wanting(rules) {
			n++
		}
	}
	return n
}

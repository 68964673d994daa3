package egress

import (
	"fmt"
	"net/netip"
	"slices"
)

// A Mode says what becomes of a name that no rule allows.
type Mode string

// The modes. Anything else acts as Enforce.
const (
	Enforce  Mode = "enforce"
	Monitor  Mode = "monitor"
	AllowAll Mode = "allow-all"
)

// Modes returns the names of the modes.
func Modes() []string { return []string{string(Enforce), string(Monitor), string(AllowAll)} }

func (m Mode) enforces() bool { return m != Monitor && m != AllowAll }

// A Policy says what may be reached. The zero value allows nothing.
type Policy struct {
	Mode  Mode
	Allow []Rule
	// Private holds the targets that are allowed even at an address that is not public.
	Private []Target
}

// A Verdict is the outcome of a decision.
type Verdict string

// The verdicts.
const (
	Allowed    Verdict = "allowed"
	WouldBlock Verdict = "would-block" // allowed only because the mode is Monitor
	Blocked    Verdict = "blocked"
)

// A Decision is a verdict and its grounds.
type Decision struct {
	Allowed bool    `json:"allowed"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Needs is the rule that would allow what was blocked or would be, if any would.
	Needs string `json:"needs,omitempty"`
	// Private is set if the target is among the policy's exceptions, or if Needs belongs there.
	Private bool `json:"private,omitempty"`
}

// Refusal returns a decision that no rule can change.
func Refusal(reason string) Decision { return Decision{Verdict: Blocked, Reason: reason} }

// Decide judges a target by its name and port. One that it refuses must not be resolved, since a query leaks the name.
func (p Policy) Decide(t Target) Decision {
	if slices.Contains(p.Private, t) {
		return Decision{Allowed: true, Verdict: Allowed, Reason: "it is a private exception", Private: true}
	}
	if addr, literal := t.Addr(); literal {
		if d := p.DecideAddress(t, addr, nil); !d.Allowed {
			return d
		}
		return Refusal(t.Host + " is an IP address; use the host's name")
	}
	for _, rule := range p.Allow {
		if rule.Matches(t) {
			return Decision{Allowed: true, Verdict: Allowed, Reason: "it matches the rule " + rule.String()}
		}
	}
	if p.Mode == AllowAll {
		return Decision{Allowed: true, Verdict: Allowed, Reason: "the mode is allow-all"}
	}
	d := Decision{Verdict: Blocked, Reason: t.String() + " is not on the allow-list", Needs: RuleFor(t).String()}
	if p.Mode == Monitor {
		d.Allowed, d.Verdict = true, WouldBlock
	}
	return d
}

// DecideAddress judges one address of a target that Decide has allowed. The machine's own addresses are not public,
// whatever they look like.
func (p Policy) DecideAddress(t Target, addr netip.Addr, own []netip.Addr) Decision {
	reach, kind := classify(addr)
	if reach == public && slices.Contains(own, addr) {
		reach, kind = private, "this machine's own address"
	}
	if reach == public || reach == private && slices.Contains(p.Private, t) {
		return Decision{Allowed: true, Verdict: Allowed}
	}
	// The address itself is left out, because the client that reads this has no business mapping the network.
	d := Refusal(fmt.Sprintf("%s leads to %s", t.Host, kind))
	if reach == private {
		d.Needs, d.Private = t.String(), true
	}
	return d
}

package egress

import (
	"cmp"
	"fmt"
	"slices"
)

// maxClientRules bounds one client's list.
const maxClientRules = 4096

// ClientRules are one client's, in place of a proxy's.
type ClientRules struct {
	mode    Mode
	allow   []Rule
	named   []Target // addresses, which only a private exception can allow
	inherit bool
	capped  bool
}

// ParseClientRules reads a list of rules and of private exceptions. With inherit, they add to the proxy's.
func ParseClientRules(mode Mode, allow []string, inherit bool) (ClientRules, error) {
	c := ClientRules{mode: mode, inherit: inherit}
	if mode != "" && !slices.Contains(Modes(), string(mode)) {
		return c, fmt.Errorf("%.40q is no mode; give enforce, monitor or allow-all", mode)
	}
	if len(allow) > maxClientRules {
		return c, fmt.Errorf("the allow-list is over the limit of %d rules", maxClientRules)
	}
	for _, text := range allow {
		if rule, err := ParseRule(text); err == nil {
			c.allow = append(c.allow, rule)
		} else if target, notPrivate := ParsePrivate(text); notPrivate == nil {
			c.named = append(c.named, target)
		} else {
			return c, err
		}
	}
	return c, nil
}

// Capped returns rules that allow only what the proxy's allow too.
func (c ClientRules) Capped() ClientRules {
	c.capped = true
	return c
}

// Under returns the client's policy at a proxy. It has no private exception that the proxy lacks.
func (c ClientRules) Under(proxy Policy) Policy {
	p := c.uncapped(proxy)
	switch {
	case !c.capped || !proxy.Mode.enforces():
		return p
	case c.inherit || !p.Mode.enforces():
		return proxy
	}
	p.Allow = nil
	for _, own := range c.allow {
		for _, limit := range proxy.Allow {
			if both, ok := own.overlap(limit); ok {
				p.Allow = append(p.Allow, both)
			}
		}
	}
	return p
}

func (c ClientRules) uncapped(proxy Policy) Policy {
	if c.inherit {
		return Policy{Mode: cmp.Or(c.mode, proxy.Mode), Allow: slices.Concat(c.allow, proxy.Allow), Private: proxy.Private}
	}
	p := Policy{Mode: cmp.Or(c.mode, Enforce), Allow: c.allow}
	for _, t := range proxy.Private {
		if p.Mode != Enforce || slices.Contains(c.named, t) || slices.ContainsFunc(c.allow, func(r Rule) bool { return r.Matches(t) }) {
			p.Private = append(p.Private, t)
		}
	}
	return p
}

package proxy

import (
	"slices"

	"code-browser/lib/egress"
)

// maxLearned bounds the hosts that one process learns.
const maxLearned = 256

// regimeOf returns the rules that a client is under. The caller holds mu.
func (p *Proxy) regimeOf(c *client) *regime {
	if c.own != nil && c.own.Rules != nil {
		return p.ownRegime(c.own)
	}
	if c.learn != nil {
		return p.learning
	}
	return p.regime
}

// reached notes that the target has answered, and so is a public host that exists.
func (s *session) reached() {
	if s.client.learn == nil || s.decision.Verdict != egress.WouldBlock {
		return
	}
	p, rule := s.proxy, egress.RuleFor(s.target)
	p.mu.Lock()
	fresh := p.rules.Learns && len(p.learned) < maxLearned && !slices.Contains(p.learned, rule)
	if fresh {
		p.learned = append(p.learned, rule)
		p.renew()
	}
	p.mu.Unlock()
	if fresh {
		s.client.learn(rule)
	}
}

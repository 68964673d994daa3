package proxy

import (
	"slices"

	"code-browser/cb-egress/internal/secret"
	"code-browser/lib/egress"
)

// Own is what the clients of a door do not share with others.
type Own struct {
	// Rules are nil if they have the proxy's.
	Rules *egress.ClientRules

	keys     []*secret.Key
	unshared bool
	// regime was made under base. The proxy's mu guards both.
	regime, base *regime
}

// NewOwn takes checked credentials. With unshared, the clients get none of those that are for all.
func NewOwn(rules *egress.ClientRules, credentials []egress.Credential, unshared bool) *Own {
	own := &Own{Rules: rules, unshared: unshared}
	for _, credential := range credentials {
		own.keys = append(own.keys, &secret.Key{Credential: credential})
	}
	return own
}

// ownRegime follows the proxy's rules, for its parent and its private exceptions. The caller holds mu.
func (p *Proxy) ownRegime(own *Own) *regime {
	if own.base != p.regime {
		own.drain()
		rules := p.rules
		rules.Policy = own.Rules.Under(p.regime.dialer.Policy)
		own.regime, own.base = p.newRegime(rules), p.regime
	}
	return own.regime
}

func (o *Own) drain() {
	if o != nil && o.regime != nil {
		go o.regime.transport.CloseIdleConnections()
	}
}

// release follows the closing of a door.
func (p *Proxy) release(own *Own) {
	p.mu.Lock()
	defer p.mu.Unlock()
	own.drain()
}

// keysFor returns a connection's credentials in a new slice. The caller holds mu.
func (p *Proxy) keysFor(c *client) []*secret.Key {
	if c.own == nil {
		return p.keysOf(c.name, true)
	}
	return slices.Concat(c.own.keys, p.keysOf(c.name, !c.own.unshared))
}

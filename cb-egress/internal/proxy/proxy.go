// Package proxy serves CONNECT and plain HTTP under rules that can change while it runs.
package proxy

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elazarl/goproxy"

	"code-browser/cb-egress/internal/cleartext"
	"code-browser/cb-egress/internal/dial"
	"code-browser/cb-egress/internal/secret"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/egress"
)

const (
	// maxHeader bounds the head of a request, and maxReplyHeader that of a reply, in bytes.
	maxHeader, maxReplyHeader = cleartext.MaxHead, 256 << 10
	// keepAlive is how long a connection may wait between requests.
	keepAlive = 90 * time.Second
	// The connections to servers that are kept for reuse.
	maxPooled, maxPooledPerHost = 256, 64
)

// Limits bound what clients can hold.
type Limits struct {
	// Tunnels caps the tunnels and the requests in progress, together.
	Tunnels int
	// PerClient caps those of one client, so that it cannot starve the others. If it is 0, one may hold them all.
	PerClient int
	// Handshake is the time allowed for a request's head, and for a TLS handshake.
	Handshake time.Duration
	// Idle is how long a tunnel or a request may move no bytes.
	Idle time.Duration
	// HalfClosed is the same for a request whose client has stopped sending, and so may have gone.
	HalfClosed time.Duration
}

// DefaultLimits suit a machine's worth of builds.
func DefaultLimits() Limits {
	return Limits{Tunnels: 4096, Handshake: 10 * time.Second, Idle: 15 * time.Minute, HalfClosed: 30 * time.Second}
}

// Options are what a proxy keeps for life.
type Options struct {
	Limits
	Network   dial.Network
	Authority *authority.Authority
	// Roots verify the servers that the proxy itself speaks TLS to. If it is nil, the system's do.
	Roots  *x509.CertPool
	Record func(api.EgressEvent)
}

// Rules are what can change.
type Rules struct {
	egress.Policy
	Parent         egress.Parent
	ParentResolves bool
	// Credentials have been checked.
	Credentials []egress.Credential
	// Learns lets the clients of a door that learns reach any public host, and then allows that host to all.
	Learns bool
}

// A Proxy allows nothing until it is given rules.
type Proxy struct {
	options   Options
	forwarder *goproxy.ProxyHttpServer
	lastID    atomic.Uint64

	mu       sync.Mutex
	rules    Rules
	learned  []egress.Rule
	regime   *regime
	learning *regime // for the clients of a door that learns
	keys     []*secret.Key
	grants   []grant
	sessions map[*session]struct{}
	held     tally // of sessions
}

// A regime is one version of the rules. Its pool goes with it, so no connection outlives the rules that checked it.
type regime struct {
	dialer    dial.Dialer
	transport *http.Transport
}

// A grant is a credential that was added while the proxy ran.
type grant struct {
	client string // empty for all
	key    *secret.Key
}

// New returns a proxy that serves nothing yet.
func New(options Options) *Proxy {
	options.PerClient = cmp.Or(options.PerClient, options.Tunnels)
	p := &Proxy{options: options, forwarder: newForwarder(), sessions: map[*session]struct{}{}, held: tally{}}
	p.renew()
	return p
}

func (p *Proxy) newRegime(rules Rules) *regime {
	r := &regime{dialer: dial.Dialer{
		Network: p.options.Network, Policy: rules.Policy, Parent: rules.Parent, ParentResolves: rules.ParentResolves,
	}}
	r.transport = &http.Transport{
		DialContext:            r.dialContext,
		TLSClientConfig:        &tls.Config{RootCAs: p.options.Roots},
		TLSHandshakeTimeout:    p.options.Handshake,
		ExpectContinueTimeout:  time.Second,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxReplyHeader,
		MaxIdleConns:           maxPooled,
		MaxIdleConnsPerHost:    maxPooledPerHost,
		IdleConnTimeout:        keepAlive,
	}
	return r
}

// SetRules puts rules in force, and cuts whatever they no longer allow.
func (p *Proxy) SetRules(rules Rules) {
	p.mu.Lock()
	last := p.keys
	p.rules, p.keys = rules, nil
	for _, credential := range rules.Credentials {
		key := &secret.Key{Credential: credential}
		if i := slices.IndexFunc(last, func(k *secret.Key) bool { return reflect.DeepEqual(k.Credential, credential) }); i >= 0 {
			key = last[i]
		}
		p.keys = append(p.keys, key)
	}
	p.renew()
	p.mu.Unlock()
	p.cutRevoked()
}

// renew replaces the regimes. The caller holds mu.
func (p *Proxy) renew() {
	if p.regime != nil {
		go p.regime.transport.CloseIdleConnections()
		go p.learning.transport.CloseIdleConnections()
	}
	rules := p.rules
	if rules.Learns {
		rules.Allow = slices.Concat(rules.Allow, p.learned)
	}
	if p.regime = p.newRegime(rules); rules.Learns {
		rules.Mode = egress.Monitor
	}
	p.learning = p.newRegime(rules)
}

// Decide judges a target under the rules in force.
func (p *Proxy) Decide(target egress.Target) egress.Decision {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.regime.dialer.Policy.Decide(target)
}

// Enforce is Decide by the rules alone, whatever the mode.
func (p *Proxy) Enforce(target egress.Target) egress.Decision {
	p.mu.Lock()
	defer p.mu.Unlock()
	policy := p.regime.dialer.Policy
	policy.Mode = egress.Enforce
	return policy.Decide(target)
}

// Grant adds a checked credential for one client, or with no name for all, until revoke is called.
func (p *Proxy) Grant(client string, credential egress.Credential) (revoke func()) {
	added := grant{client, &secret.Key{Credential: credential}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.grants = append(p.grants, added)
	return func() {
		p.mu.Lock()
		p.grants = slices.DeleteFunc(p.grants, func(g grant) bool { return g == added })
		p.mu.Unlock()
		p.cutRevoked()
	}
}

// Root returns the certificate that a client must trust, as PEM.
func (p *Proxy) Root(client string) ([]byte, error) {
	p.mu.Lock()
	keys := p.keysOf(client, true)
	p.mu.Unlock()
	var hosts []string
	for _, key := range keys {
		target, err := egress.ParseTarget(key.Host, egress.HTTPS)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, target.Host)
	}
	return p.options.Authority.Root(hosts)
}

// keysOf returns a client's credentials in a new slice, grants first, with or without those that are for all clients.
// The caller holds mu.
func (p *Proxy) keysOf(client string, shared bool) (keys []*secret.Key) {
	for _, g := range p.grants {
		if g.client == "" && shared || g.client == client {
			keys = append(keys, g.key)
		}
	}
	if !shared {
		return keys
	}
	return append(keys, p.keys...)
}

func (p *Proxy) cutRevoked() {
	p.cutIf(refusal("the rule that allowed it was removed"), func(s *session) bool {
		now := p.regimeOf(s.client).dialer.Policy.Decide(s.target)
		return !now.Allowed || s.decision.Private && !now.Private || s.key != nil && !slices.Contains(p.keysFor(s.client), s.key)
	})
}

// cutIf calls doomed with mu held.
func (p *Proxy) cutIf(why problem, doomed func(*session) bool) {
	var chosen []*session
	p.mu.Lock()
	for s := range p.sessions {
		if doomed(s) {
			chosen = append(chosen, s)
		}
	}
	p.mu.Unlock()
	for _, s := range chosen {
		s.cut(why)
	}
}

// silent takes the complaints of net/http and goproxy, which can quote what a peer sent. The journal has what matters.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }

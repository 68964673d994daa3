package proxy

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"code-browser/cb-egress/internal/relay"
	"code-browser/cb-egress/internal/secret"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// A session is one tunnel or request that the rules have let in. It can be cut at any time.
type session struct {
	proxy    *Proxy
	regime   *regime
	client   *client
	target   egress.Target
	decision egress.Decision
	// keys are the client's credentials for the target, and key the one that covers this request.
	keys []*secret.Key
	key  *secret.Key
	// added is set once the request carries that one, whose source may have failed or refused.
	added atomic.Bool

	id             uint64
	started        time.Time
	sent, received atomic.Int64
	lastMoved      atomic.Int64 // as the time since started
	halfClosed     atomic.Bool

	mu       sync.Mutex
	kind     api.EgressKind // of the event that its end records
	cancel   context.CancelFunc
	upstream net.Conn
	idle     *time.Timer
	ended    bool
}

// admit starts a session if the rules and the cap allow. Deciding and registering are one step, so that no change of
// rules falls between them. The session calls cancel if it is cut.
func (p *Proxy) admit(kind api.EgressKind, c *client, target egress.Target, covers func(*secret.Key) bool, cancel context.CancelFunc) (*session, problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	regime := p.regimeOf(c)
	decision := regime.dialer.Policy.Decide(target)
	switch {
	case !decision.Allowed:
		return nil, problem{status: http.StatusForbidden, refused: decision}
	case c.open.Err() != nil:
		return nil, refusal("the proxy is stopping").as(http.StatusServiceUnavailable)
	case len(p.sessions) >= p.options.Tunnels:
		return nil, refusal(fmt.Sprintf("%d tunnels and requests are open, which is the limit; close some, or raise --max-tunnels",
			len(p.sessions))).as(http.StatusServiceUnavailable)
	case p.held[c.name] >= p.options.PerClient:
		return nil, refusal(fmt.Sprintf("this client has %d tunnels and requests open, which is the limit for one; close some",
			p.options.PerClient)).as(http.StatusServiceUnavailable)
	}
	s := &session{
		proxy: p, regime: regime, client: c, target: target, decision: decision,
		id: p.lastID.Add(1), started: time.Now(), kind: kind, cancel: cancel,
	}
	s.keys = slices.DeleteFunc(p.keysFor(c), func(k *secret.Key) bool { return c.anonymous || k.Host != target.String() })
	if i := slices.IndexFunc(s.keys, covers); i >= 0 {
		s.key = s.keys[i]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = time.AfterFunc(p.options.Idle, s.checkIdle)
	p.sessions[s] = struct{}{}
	p.held.add(c.name, 1)
	return s, problem{}
}

func (s *session) countSent(n int64)     { s.sent.Add(n); s.touch() }
func (s *session) countReceived(n int64) { s.received.Add(n); s.touch() }
func (s *session) touch()                { s.lastMoved.Store(int64(time.Since(s.started))) }

func (s *session) checkIdle() {
	limit := s.proxy.options.Idle
	if s.halfClosed.Load() {
		limit = min(limit, s.proxy.options.HalfClosed)
	}
	left := limit - (time.Since(s.started) - time.Duration(s.lastMoved.Load()))
	if left <= 0 {
		s.cut(problem{failure: fmt.Sprintf("nothing moved for %s, which is the limit", limit)})
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.idle.Reset(left)
	}
}

// clientStopped deals with the end of what a request's client sends. Until a write fails, one that waits for its reply
// cannot be told from one that has gone, so the request goes on, with less patience.
func (s *session) clientStopped() {
	if s.client.broken.Load() {
		s.cancel()
		return
	}
	s.halfClosed.Store(true)
	s.touch()
	s.checkIdle()
}

// opened records that a tunnel is up, and takes charge of its far end, if it has one. It reports false if the session
// was cut in the meantime.
func (s *session) opened(upstream net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.record(problem{})
		s.kind, s.upstream = api.EgressClose, upstream
	}
	return !s.ended
}

// end records the outcome and frees the session's place. It reports whether this was the first call.
func (s *session) end(outcome problem) (first bool) {
	s.proxy.mu.Lock()
	if _, open := s.proxy.sessions[s]; open {
		delete(s.proxy.sessions, s)
		s.proxy.held.add(s.client.name, -1)
	}
	s.proxy.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return false
	}
	s.ended = true
	s.idle.Stop()
	s.record(outcome)
	return true
}

// cut ends the session so that neither side can take it for complete.
func (s *session) cut(why problem) {
	if !s.end(why) {
		return
	}
	relay.Reset(s.client.conn)
	if s.upstream != nil {
		relay.Reset(s.upstream)
	}
	s.cancel()
}

func (s *session) record(outcome problem) {
	sent := s.sent.Load()
	event := api.EgressEvent{
		Time: time.Now(), Kind: s.kind, ID: s.id, Client: s.client.name, Host: s.target.Host, Port: s.target.Port,
		Verdict: s.decision.Verdict, Reason: s.decision.Reason, Needs: s.decision.Needs, Private: s.decision.Private,
		Bytes: sent + s.received.Load(), Sent: sent,
	}
	if s.added.Load() {
		event.Credential = s.key.Name
	}
	outcome.mark(&event)
	s.proxy.options.Record(event)
}

// A tally counts something for each client that has any.
type tally map[string]int

func (t tally) add(client string, n int) {
	if t[client] += n; t[client] == 0 {
		delete(t, client)
	}
}

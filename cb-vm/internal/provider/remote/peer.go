package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	// The pause between attempts doubles from the first of these to the second.
	minPause, maxPause = 50 * time.Millisecond, 3 * time.Second
	// stopTime bounds the request to destroy a sandbox. If that is lost, its TTL does the same.
	stopTime = 5 * time.Second
	// maxReason bounds the server's words.
	maxReason = 500
)

// A peer is one sandbox on the server, over as many links as it takes. It implements provider.Peer.
type peer struct {
	provider *Provider
	client   atomic.Pointer[rest.Client]
	id       string
	// patience is how long the server keeps it with no link.
	patience time.Duration
	notices  chan string
	stopping sync.Once

	ctx context.Context
	end context.CancelCauseFunc

	mu      sync.Mutex
	link    *link
	relink  chan struct{} // closed when link is replaced
	trouble string
	when    time.Time
}

func newPeer(from *Provider, id string, patience time.Duration) *peer {
	p := &peer{provider: from, id: id, patience: patience, notices: make(chan string, 1), relink: make(chan struct{})}
	p.client.Store(from.client)
	p.ctx, p.end = context.WithCancelCause(context.Background())
	return p
}

// passing reports whether a failure may be over by the next attempt.
func passing(err error) bool { return wire.CodeOf(err) == wire.Unavailable }

// insist calls try until that does not fail in a passing way, or has done so for too long.
func (p *peer) insist(ctx context.Context, try func() error) error {
	var first time.Time
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		err := try()
		if !passing(err) {
			return err
		}
		if first.IsZero() {
			first = time.Now()
		} else if time.Since(first) > p.patience {
			return fmt.Errorf("after %s of trying: %w", p.patience, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		case <-p.Done():
			return context.Cause(p.ctx)
		}
	}
}

func (p *peer) connect(ctx context.Context) (l *link, err error) {
	err = p.insist(ctx, func() error {
		l, err = openLink(ctx, p.client.Load(), p.id, p.note, p.broken)
		if !rest.Unauthenticated.Of(err) {
			return err
		}
		// The token may have been rotated.
		if client, unreadable := rest.Connect(p.provider.config); unreadable == nil {
			p.client.Store(client)
			l, err = openLink(ctx, client, p.id, p.note, p.broken)
		}
		return err
	})
	return l, err
}

// keep replaces each link that breaks, until the sandbox is gone.
func (p *peer) keep(l *link) {
	for {
		p.mu.Lock()
		p.link = l
		close(p.relink)
		p.relink = make(chan struct{})
		p.mu.Unlock()
		select {
		case <-l.ctx.Done():
		case <-p.Done():
		}
		l.session.Close()
		err := context.Cause(l.ctx)
		if p.ctx.Err() == nil && passing(err) {
			p.announce("the connection to the server was lost; reconnecting")
			l, err = p.connect(p.ctx)
			p.announce("")
		}
		if err != nil {
			p.note(err.Error())
			p.end(err)
			return
		}
	}
}

func (p *peer) announce(notice string) {
	select {
	case <-p.notices: // only the latest matters
	default:
	}
	p.notices <- notice
}

func (p *peer) broken(err error) {
	switch {
	case p.ctx.Err() != nil:
	case passing(err):
		p.note(err.Error() + ", which ended the command; it was not run again")
	default:
		p.note(err.Error())
	}
}

func (p *peer) note(trouble string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		p.trouble, p.when = fmt.Sprintf("%.*s", maxReason, trouble), time.Now()
	}
}

// linked waits for a link that is not known to be broken.
func (p *peer) linked(ctx context.Context) (*link, error) {
	for {
		p.mu.Lock()
		l, relink := p.link, p.relink
		p.mu.Unlock()
		if l != nil && l.ctx.Err() == nil {
			return l, nil
		}
		select {
		case <-relink:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.Done():
			return nil, context.Cause(p.ctx)
		}
	}
}

// stream goes on to the next link if one yields no stream, since then nothing has been asked over it.
func (p *peer) stream(ctx context.Context, get func(*link) (net.Conn, error)) (net.Conn, error) {
	for {
		l, err := p.linked(ctx)
		if err != nil {
			return nil, err
		}
		if conn, err := get(l); err == nil {
			return conn, nil
		}
		l.Close()
	}
}

func (p *peer) Open(ctx context.Context) (net.Conn, error) {
	return p.stream(ctx, func(l *link) (net.Conn, error) { return l.session.Open() })
}

func (p *peer) Accept() (net.Conn, error) {
	return p.stream(p.ctx, func(l *link) (net.Conn, error) { return l.session.Accept() })
}

func (p *peer) Trouble(since time.Time) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.when.Before(since) {
		return ""
	}
	return p.trouble
}

func (p *peer) Notices() <-chan string { return p.notices }

func (p *peer) Done() <-chan struct{} { return p.ctx.Done() }

func (p *peer) Stop() {
	p.stopping.Do(func() {
		p.end(errors.New("the sandbox has stopped"))
		ctx, cancel := context.WithTimeout(context.Background(), stopTime)
		defer cancel()
		if _, err := p.client.Load().SetState(ctx, p.id, rest.Destroyed); err != nil {
			slog.Warn("leaving a remote sandbox to its TTL", "sandbox", p.id, "error", err)
		}
	})
}

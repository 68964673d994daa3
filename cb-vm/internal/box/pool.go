package box

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/settings"
)

// refillDelay lets the first command in a new sandbox have the processors to itself.
const refillDelay = 250 * time.Millisecond

// A Pool keeps one box booted, of the kind that was last asked for. A box serves one sandbox and is never returned.
type Pool struct {
	// Template returns what a box is to start from. Unless it is set before the first Take, all are blank.
	Template func(provider.Provider, settings.Sandbox) disk.Template

	ctx     context.Context
	spool   string
	running sync.WaitGroup

	mu    sync.Mutex
	spare *spare
}

// A spare is a box that is booting, or waiting to be taken.
type spare struct {
	kind    string
	traits  provider.Traits
	hurry   chan struct{} // closed when it has a taker
	offer   chan *Box     // unbuffered; closed when there will be none
	booted  chan struct{}
	discard context.CancelFunc
}

// NewPool returns a pool that works until ctx ends. Boxes keep their files under spool.
func NewPool(ctx context.Context, spool string) *Pool {
	return &Pool{ctx: ctx, spool: spool, Template: func(provider.Provider, settings.Sandbox) disk.Template { return disk.Template{} }}
}

// Take returns a box that nothing has run in, and has another booted for the next caller.
func (p *Pool) Take(ctx context.Context, from provider.Provider, config settings.Sandbox, root []byte) (*Box, error) {
	// A spare from before there was a template would cost more to fill than another takes to boot.
	base := p.Template(from, config)
	defer base.Release()
	kind := fmt.Sprint(from.Traits(), config, base.Layers, vouchedFor(root))
	p.mu.Lock()
	s := p.spare
	p.spare = nil
	p.mu.Unlock()

	b := s.take(ctx, kind)
	if b == nil {
		var err error
		if b, err = BootFrom(ctx, from, p.spool, config, root, p.Template(from, config)); err != nil {
			return nil, err
		}
	}
	p.refill(kind, from, config, root)
	return b, nil
}

func (s *spare) take(ctx context.Context, kind string) *Box {
	if s == nil {
		return nil
	}
	defer s.discard()
	if s.kind != kind {
		return nil
	}
	close(s.hurry)
	select {
	case b := <-s.offer:
		return b
	case <-ctx.Done():
		return nil
	}
}

func (p *Pool) refill(kind string, from provider.Provider, config settings.Sandbox, root []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != nil {
		return
	}
	ctx, discard := context.WithCancel(p.ctx)
	s := &spare{kind, from.Traits(), make(chan struct{}), make(chan *Box), make(chan struct{}), discard}
	p.spare = s
	p.running.Go(func() {
		defer p.forget(s)
		select {
		case <-time.After(refillDelay):
		case <-s.hurry:
		case <-ctx.Done():
			return
		}
		b, err := BootFrom(ctx, from, p.spool, config, root, p.Template(from, config))
		if err != nil {
			if ctx.Err() == nil {
				slog.Warn("cannot boot a spare machine", "error", err)
			}
			return // the next Take boots its own, and reports the failure
		}
		if len(b.Base.Layers) > 0 { // it has images, so its taker is likely to want a container
			_ = b.startDocker(ctx) // which would then start Docker itself
		}
		close(s.booted)
		select {
		case s.offer <- b:
			return
		case <-b.Done():
		case <-time.After(time.Duration(config.IdleSeconds) * time.Second):
		case <-ctx.Done():
		}
		b.Close()
	})
}

func (p *Pool) forget(s *spare) {
	s.discard()
	close(s.offer)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare == s {
		p.spare = nil
	}
}

// Warm reports whether a box of the provider is waiting.
func (p *Pool) Warm(traits provider.Traits) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare == nil {
		return false
	}
	select {
	case <-p.spare.booted:
		return p.spare.traits == traits
	default:
		return false
	}
}

// Wait returns when the pool's context has ended and its box is gone.
func (p *Pool) Wait() { p.running.Wait() }

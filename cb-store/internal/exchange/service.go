// Package exchange carries out the store's methods for forges: it opens, attaches, fetches and exports. It knows a
// forge only by its declaration in package forge and by its remote.Adapter.
package exchange

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/forge"
	"code-browser/lib/wire"
)

// A Service is safe for concurrent use.
type Service struct {
	store    *database.Store
	git      *wire.Client
	adapters map[*forge.System]remote.Adapter
	// reviewed returns a channel that is closed when a review next changes.
	reviewed func() <-chan struct{}

	// A fetch that nobody asked for outlives the window that made it due, and ends with lifetime.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mu      sync.Mutex
	desks   map[string]*desk // by URL
	changed chan struct{}    // closed, and replaced, at each change
}

// A desk is what is being done at one destination: one thing at a time.
type desk struct {
	turn                chan struct{}
	fetching, exporting bool
	// attempted is for when the store cannot record that. asked makes a fetch due, for what the user has just done.
	attempted time.Time
	asked     bool
}

// New returns a service with an adapter for each of forge.Systems.
func New(store *database.Store, git *wire.Client, reviewed func() <-chan struct{}, adapters map[*forge.System]remote.Adapter) *Service {
	s := &Service{store: store, git: git, adapters: adapters, reviewed: reviewed, desks: map[string]*desk{}, changed: make(chan struct{})}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends the work in the background. No call may be in progress.
func (s *Service) Close() {
	s.end()
	s.background.Wait()
}

// Announce wakes the watchers.
func (s *Service) Announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Service) nextChange() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// desk runs f on a destination's desk, and returns a copy of that.
func (s *Service) desk(at forge.Address, f func(*desk)) desk {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.desks[at.String()]
	if d == nil {
		d = &desk{turn: make(chan struct{}, 1)}
		s.desks[at.String()] = d
	}
	if f != nil {
		f(d)
	}
	return *d
}

// alone runs work while nothing else fetches from a destination or exports to it.
func (s *Service) alone(ctx context.Context, at forge.Address, work func() error) error {
	turn := s.desk(at, nil).turn
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Service) read(f func(record.Tx)) error {
	return s.store.Read(func(tx *database.Tx) { f(record.Tx{Tx: tx}) })
}

func (s *Service) update(f func(record.Tx)) error {
	defer s.Announce()
	return s.store.Write(func(tx *database.Tx) error { f(record.Tx{Tx: tx}); return nil })
}

// note is update for what the caller can go on without.
func (s *Service) note(f func(record.Tx)) {
	if err := s.update(f); err != nil {
		slog.Warn("cannot record what a forge said", "cause", err)
	}
}

// reach is the only way to an adapter's network calls. It leaves a paused host alone, and pauses one that asks.
func reach[T any](s *Service, system *forge.System, origin string, call func(remote.Adapter) (T, error)) (result T, err error) {
	var until time.Time
	if err := s.read(func(tx record.Tx) { until = tx.Pause(origin) }); err != nil {
		return result, err
	}
	if time.Now().Before(until) {
		return result, remote.Paused(forge.Host(origin), until)
	}
	result, err = call(s.adapters[system])
	if failure, ok := errors.AsType[*remote.Failure](err); ok && failure.Cause == remote.RateLimited {
		s.note(func(tx record.Tx) { tx.PutPause(origin, failure.Until) })
	}
	return result, err
}

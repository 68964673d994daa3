// Package review carries out the store's methods. It asks git outside transactions, and decides inside them.
package review

import (
	"context"
	"sync"
	"time"

	"code-browser/cb-store/internal/cache"
	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/build"
)

// A Service is the reviews of one store. It is safe for concurrent use.
type Service struct {
	store *database.Store
	git   *source.Git
	user  func() string
	now   func() time.Time

	sightings cache.Cache[sightingKey, sighting]

	mu      sync.Mutex
	changed chan struct{} // closed, and replaced, at each change
}

// New returns a service for the user whose name the function gives.
func New(store *database.Store, git *source.Git, user func() string) *Service {
	s := &Service{store: store, git: git, user: user, now: time.Now, changed: make(chan struct{})}
	s.sightings.Capacity = sightingsKept
	return s
}

// Changed returns a channel that is closed at the next change.
func (s *Service) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Service) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Service) read(f func(record.Tx)) error {
	return s.store.Read(func(tx *database.Tx) { f(record.Tx{Tx: tx}) })
}

// update wakes the watchers even if it fails, since that may be how damage comes to light.
func (s *Service) update(f func(record.Tx) error) error {
	defer s.announce()
	return s.store.Write(func(tx *database.Tx) error { return f(record.Tx{Tx: tx}) })
}

func (s *Service) author(named string) string {
	if named != "" {
		return named
	}
	return cut(s.user(), api.MaxName)
}

// Health implements api.StoreStatus.
func (s *Service) Health() (api.StoreHealth, error) {
	health, err := s.store.Health()
	health.Development = build.Channel == build.Development
	return health, err
}

// Restore implements api.StoreRestore.
func (s *Service) Restore(ctx context.Context, p api.RestoreParams) (api.Restored, error) {
	defer s.announce()
	return s.store.Restore(ctx, p)
}

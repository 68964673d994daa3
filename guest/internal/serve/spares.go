//go:build linux

package serve

import (
	"errors"
	"sync"
	"time"

	"code-browser/guest/internal/keeper"
)

// refillDelay lets a short command finish before its successor's keeper competes with it.
const refillDelay = 50 * time.Millisecond

// spares holds a keeper ready, since making one takes longer than starting a command.
type spares struct {
	limits keeper.Limits

	mu    sync.Mutex
	ready *keeper.Keeper
}

func (s *spares) fill() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ready == nil {
		s.ready, err = keeper.Start(s.limits)
	}
	return err
}

func (s *spares) take(root bool) (*keeper.Keeper, error) {
	if root && s.limits.SharedKernel {
		return nil, errors.New("only a VM runs commands as root")
	} else if root {
		return keeper.Start(keeper.Limits{Root: true})
	}
	time.AfterFunc(refillDelay, func() { _ = s.fill() }) // the next take meets the same failure, and reports it
	s.mu.Lock()
	ready := s.ready
	s.ready = nil
	s.mu.Unlock()
	if ready != nil {
		return ready, nil
	}
	return keeper.Start(s.limits)
}

package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Why the supervisor leaves.
var (
	errIdle  = errors.New("idle")
	errAsked = errors.New("asked to stop")
)

// leases knows who needs the supervisor, and so decides when it leaves.
type leases struct {
	linger time.Duration
	leave  func(reason error)

	mu      sync.Mutex
	held    []*api.Lease
	idle    *time.Timer // runs while none is held
	leaving bool
}

func newLeases(linger time.Duration, leave func(reason error)) *leases {
	l := &leases{linger: linger, leave: leave}
	l.idle = time.AfterFunc(linger, l.expire)
	return l
}

// take grants a lease, unless the supervisor is already leaving.
func (l *leases) take(lease api.Lease) (release func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.leaving {
		return nil, false
	}
	l.idle.Stop()
	l.held = append(l.held, &lease)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held = slices.DeleteFunc(l.held, func(h *api.Lease) bool { return h == &lease }); len(l.held) == 0 {
			l.idle.Reset(l.linger)
		}
	}, true
}

func (l *leases) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.held) == 0 {
		l.leaving = true
		l.leave(errIdle)
	}
}

// shut makes the supervisor leave. With ifIdle it refuses while a lease is held, and names the holders.
func (l *leases) shut(ifIdle bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ifIdle && len(l.held) > 0 {
		holders := make([]string, len(l.held))
		for i, lease := range l.held {
			holders[i] = fmt.Sprintf("the %s %q (pid %d)", lease.Kind, lease.Title, lease.PID)
		}
		return wire.Errorf(wire.Conflict, "close %s, or run cb stop", strings.Join(holders, " and "))
	}
	l.leaving = true
	l.leave(errAsked)
	return nil
}

// list returns the leases, oldest first.
func (l *leases) list() []api.Lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := make([]api.Lease, len(l.held))
	for i, lease := range l.held {
		list[i] = *lease
	}
	return list
}

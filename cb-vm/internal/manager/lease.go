package manager

import (
	"context"
	"crypto/rand"
	"slices"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxEnded is how many sandboxes that have stopped a lease still lists.
const maxEnded = 16

// A lease is what one window or command owns.
type lease struct {
	ctx       context.Context
	token     string
	changed   chan struct{}
	sandboxes []*sandbox
	runs      []*run
	// offeredBy names the holder, once that has let others preview its sandboxes.
	offeredBy string
}

func (m *manager) hold(ctx context.Context, _ wire.None, send func(api.SandboxLease) error) (wire.None, error) {
	l := &lease{ctx: ctx, token: rand.Text(), changed: make(chan struct{}, 1)}
	m.mu.Lock()
	m.leases[l.token] = l
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.leases, l.token)
	}()
	for {
		if err := send(m.describe(l)); err != nil {
			return wire.None{}, err
		}
		select {
		case <-l.changed:
		case <-ctx.Done():
			return wire.None{}, ctx.Err()
		}
	}
}

func (m *manager) describe(l *lease) api.SandboxLease {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := api.SandboxLease{Token: l.token, Sandboxes: []api.Sandbox{}, Runs: []api.Run{}}
	for _, s := range l.sandboxes {
		state.Sandboxes = append(state.Sandboxes, s.info)
		for _, c := range s.containers {
			if s.info.State == api.SandboxReady {
				state.Containers = append(state.Containers, c.info)
			}
		}
	}
	for _, r := range l.runs {
		state.Runs = append(state.Runs, r.info)
	}
	return state
}

// change applies an edit to a lease, and has its holder told.
func (m *manager) change(l *lease, edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	l.sandboxes = keepLast(l.sandboxes, maxEnded, (*sandbox).ended)
	l.runs = keepLast(l.runs, api.MaxRuns, func(r *run) bool { return r.info.Status != api.RunRunning })
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// keepLast drops the first of the items that are over, until no more than n are.
func keepLast[T any](items []T, n int, over func(T) bool) []T {
	for i, item := range slices.Backward(items) {
		if over(item) {
			if n--; n < 0 {
				items = slices.Delete(items, i, i+1)
			}
		}
	}
	return items
}

func (m *manager) lease(token string) (*lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l, ok := m.leases[token]; ok {
		return l, nil
	}
	return nil, wire.Errorf(wire.Denied, "that is the token of no lease; take one with vm.lease")
}

// sandbox finds one of a lease's own.
func (m *manager) sandbox(params api.SandboxParams) (*sandbox, error) {
	l, err := m.lease(params.Token)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range l.sandboxes {
		if s.info.ID == params.Sandbox {
			return s, nil
		}
	}
	return nil, wire.Errorf(wire.NotFound, "this window has no sandbox %.40q", params.Sandbox)
}

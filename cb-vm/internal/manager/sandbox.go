package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/gate"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/reuse"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A plan says what a new sandbox is for: a commit, or the installation of a tool.
type plan struct {
	provider provider.Provider
	config   settings.Sandbox

	repo    api.Path
	commit  string
	content func(context.Context) (layer.Layer, error)
	// reuse is set if it takes what earlier sandboxes left. branches says which commits are trusted to leave it for all.
	reuse    bool
	branches settings.Repository

	tool, packageManager string
}

type sandbox struct {
	plan
	lease *lease
	gate  *gate.Gate
	ctx   context.Context
	stop  context.CancelCauseFunc

	// box and err are set when started is closed. Nothing runs in it any more when stopped is.
	box              *box.Box
	err              error
	started, stopped chan struct{}

	// loan and beganTrusted are set with box, unless it reuses nothing.
	loan         *reuse.Loan
	beganTrusted bool
	// discard is set once a caller has been promised that nothing is kept.
	discard bool

	info       api.Sandbox
	users      int
	commands   int // ever
	idle       *time.Timer
	containers []*container
	previews   map[uint16]string // addresses, by port
}

var errAsked = errors.New("it was stopped")

func (s *sandbox) ended() bool {
	return s.info.State == api.SandboxStopped || s.info.State == api.SandboxFailed
}

// holding returns the lease's sandbox for a commit, unless that has ended or is about to.
func (l *lease) holding(repo api.Path, commit string) *sandbox {
	for _, s := range l.sandboxes {
		if s.tool == "" && s.repo == repo && s.commit == commit && s.ctx.Err() == nil {
			return s
		}
	}
	return nil
}

// start returns at once. The sandbox belongs to the lease, and goes on starting if its caller leaves.
func (m *manager) start(l *lease, p plan) (s *sandbox, err error) {
	m.change(l, func() {
		if s = l.holding(p.repo, p.commit); s != nil {
			return
		}
		if m.live >= api.MaxSandboxes {
			err = wire.Errorf(wire.Limit, "%d sandboxes are running, which is the limit; close a window, or stop its sandbox", api.MaxSandboxes)
			return
		}
		traits, id := p.provider.Traits(), newID("sb-")
		s = &sandbox{
			plan: p, lease: l, started: make(chan struct{}), stopped: make(chan struct{}),
			gate: gate.New(m.services, api.EgressListenParams{
				Client: id, Socket: api.Path(m.profile.Socket(id)), Learn: p.packageManager, Registries: p.config.Registries,
			}),
			info: api.Sandbox{
				ID: id, Repo: p.repo, Commit: p.commit, Provider: traits.Name, Isolation: traits.Isolation, State: api.SandboxStarting,
			},
		}
		s.ctx, s.stop = context.WithCancelCause(l.ctx)
		l.sandboxes = slices.DeleteFunc(l.sandboxes, func(old *sandbox) bool {
			return old.repo == p.repo && old.commit == p.commit && old.ctx.Err() != nil
		})
		l.sandboxes = append(l.sandboxes, s)
		m.live++
		m.running.Go(func() { m.keep(s) })
	})
	return s, err
}

// keep is a sandbox's whole life.
func (m *manager) keep(s *sandbox) {
	began := time.Now()
	s.box, s.err = m.furnish(s)
	failure := s.err
	if s.err == nil {
		m.findDevcontainer(s)
		m.change(s.lease, func() {
			s.info.State = api.SandboxReady
			s.rest()
		})
		close(s.started)
		go s.gate.Serve(s.ctx, s.box.Accept)
		go m.passNotices(s)
		select {
		case <-s.ctx.Done():
		case <-s.box.Done():
			failure = errors.New(cmp.Or(s.box.Enforced(began), "its machine ended unexpectedly"))
		}
	}

	state := api.SandboxStopped
	if s.ctx.Err() == nil {
		state = api.SandboxFailed
		s.stop(failure)
	}
	m.change(s.lease, func() {
		s.info.State, s.info.Reason = state, context.Cause(s.ctx).Error()
		m.live--
	})
	m.leave(s, began)
	if s.err != nil {
		close(s.started)
		close(s.stopped)
		return
	}
	s.box.Kill()
	close(s.stopped)
	s.box.Close()
}

// proxyRoots returns the certificates for every host whose TLS the proxy will end for a machine.
func (m *manager) proxyRoots(config settings.Sandbox) ([]byte, error) {
	registries, err := gate.RegistryRoot(m.profile, config.Registries)
	if err != nil {
		return nil, err
	}
	credentials, err := gate.CredentialRoot(m.profile, m.layersOf(api.Repository{}).Resolve().Egress.Credentials)
	return slices.Concat(registries, credentials), err
}

// furnish gets a machine and its content side by side.
func (m *manager) furnish(s *sandbox) (*box.Box, error) {
	type result struct {
		layer layer.Layer
		err   error
	}
	root, err := m.proxyRoots(s.config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	content := make(chan result, 1)
	go func() {
		found, err := s.content(ctx)
		content <- result{found, err}
	}()
	b, err := m.machineFor(ctx, s, root)
	if err != nil {
		cancel()
		if r := <-content; r.err == nil {
			r.layer.Release()
		}
		return nil, err
	}
	if err := b.Mount(ctx, s.tool, func() (layer.Layer, error) { r := <-content; return r.layer, r.err }); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// rest starts the wait after which an unused sandbox stops.
func (s *sandbox) rest() {
	if s.users == 0 {
		limit := time.Duration(s.config.IdleSeconds) * time.Second
		s.idle = time.AfterFunc(limit, func() { s.stop(fmt.Errorf("it was idle for %s", limit)) })
	}
}

// await returns when the sandbox is ready.
func (m *manager) await(ctx context.Context, s *sandbox) (api.Sandbox, error) {
	select {
	case <-s.started:
	case <-ctx.Done():
		return api.Sandbox{}, ctx.Err()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case s.err != nil && s.info.State == api.SandboxFailed:
		return s.info, s.err
	case s.ctx.Err() != nil:
		return s.info, wire.Errorf(wire.NotFound, "the sandbox is gone: %v", context.Cause(s.ctx))
	}
	return s.info, nil
}

// use keeps a sandbox from being idle until done is called. The context ends with the sandbox too.
func (m *manager) use(ctx context.Context, s *sandbox) (_ context.Context, done func(), err error) {
	if _, err := m.await(ctx, s); err != nil {
		return nil, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.users++
	s.idle.Stop()
	ctx, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(s.ctx, cancel)
	return ctx, func() {
		unlink()
		cancel()
		m.mu.Lock()
		defer m.mu.Unlock()
		s.users--
		s.rest()
	}, nil
}

func (m *manager) stop(_ context.Context, params api.SandboxParams) (wire.None, error) {
	s, err := m.sandbox(params)
	if err == nil {
		s.stop(errAsked)
		<-s.stopped
	}
	return wire.None{}, err
}

func (m *manager) dial(ctx context.Context, params api.VMDialParams, streams wire.Streams) (none wire.None, err error) {
	s, err := m.sandbox(params.SandboxParams)
	if err != nil {
		return none, err
	}
	ctx, done, err := m.use(ctx, s)
	if err != nil {
		return none, err
	}
	defer done()
	return none, s.box.Dial(ctx, params.Port, streams)
}

package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/gate"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A Launch is all that goes into a boot.
type Launch struct {
	Config settings.Sandbox
	Disks  provider.Disks
	// Base gives Disks its Template, if it is set. Boot calls it, and the machine releases what it returns.
	Base func() (disk.Template, error)
	// Spool is where the machine's files go.
	Spool string
	// Roots are trusted besides the host's, as PEM.
	Roots []byte
	// Egress says what cb-egress is to allow the machine, and to add to its requests.
	Egress api.EgressListenParams
	// Linked gives it no way out but its link.
	Linked bool
}

// Plan returns the launch of a machine with a blank disk. With a nil allow-list, it is under the server's own.
func (f *Fleet) Plan(id string, limits rest.Limits, allow []string) Launch {
	// The credentials in the server's settings are its operator's, and no token's.
	l := Launch{Config: limits.Within(f.Config), Spool: f.Spool, Egress: api.EgressListenParams{
		Client: id, Socket: api.Path(f.Profile.Socket(id)), Registries: f.Config.Registries, OwnCredentials: true,
	}}
	if allow != nil {
		l.Egress.Rules = &api.EgressRules{Allow: allow}
	}
	return l
}

// NewGate is the one way in which the server reaches a host that a token has chosen.
func (f *Fleet) NewGate(params api.EgressListenParams) *gate.Gate {
	if params.Rules != nil {
		params.Rules = new(*params.Rules)
		params.Rules.Capped = f.CapNetwork
	}
	return gate.New(f.Services, params)
}

func (f *Fleet) launchOf(r state.Record) Launch {
	l := f.Plan(r.ID, r.Limits, r.Allow)
	l.Config.Env, l.Roots, l.Linked = slices.Concat(l.Config.Env, r.Env), []byte(r.Roots), r.Linked
	l.Base = func() (disk.Template, error) { return f.Templates.Disk(r.Owner, r.Template, l.Config) }
	return l
}

// A Machine is a box on the server.
type Machine struct {
	*box.Box
	// Gate is nil if it is linked.
	Gate *gate.Gate

	ctx context.Context
	end context.CancelCauseFunc

	mu     sync.Mutex
	mounts map[string]string // layers, by tool
	link   *link
}

// Boot is the one way in which the server starts a machine. The caller has room for it, and closes it. Its way out
// shuts when ctx ends.
func (f *Fleet) Boot(ctx context.Context, l Launch) (m *Machine, err error) {
	defer func(began time.Time) {
		if ctx.Err() == nil {
			f.Booted(time.Since(began), err)
		}
	}(time.Now())
	m = &Machine{mounts: map[string]string{}}
	if !l.Linked {
		root, err := gate.RegistryRoot(f.Profile, l.Egress.Registries)
		if err != nil {
			return nil, err
		}
		l.Roots, m.Gate = slices.Concat(l.Roots, root), f.NewGate(l.Egress)
	}
	var base disk.Template
	if l.Base != nil {
		if base, err = l.Base(); err != nil {
			return nil, err
		}
		l.Disks.Template = base.Layers
	}
	if m.Box, err = box.BootOn(ctx, f.Provider, l.Spool, l.Config, l.Roots, l.Disks); err != nil {
		base.Release()
		return nil, err
	}
	m.Base = base
	if m.ctx, m.end = context.WithCancelCause(ctx); l.Linked {
		go gate.Each(m.ctx, m.Accept, m.carryOut)
	} else {
		go m.Gate.Serve(m.ctx, m.Accept)
	}
	return m, nil
}

// Context ends when the machine is to stop, with the reason as its cause.
func (m *Machine) Context() context.Context { return m.ctx }

// Close kills the machine, and deletes what does not outlast it.
func (m *Machine) Close() {
	m.end(errors.New("it was stopped"))
	m.Box.Close()
}

// While returns a context that also ends with the machine's.
func (m *Machine) While(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(m.ctx, cancel)
	return ctx, func() { unlink(); cancel() }
}

// Check says why Run would refuse a command, if it would.
func (m *Machine) Check(command api.SandboxCommand) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, tool := range command.Tools {
		if _, mounted := m.mounts[tool]; !mounted || tool == "" {
			return wire.Errorf(wire.Invalid, "no tool %.70q is mounted", tool)
		}
	}
	return box.CheckCommand(command)
}

// Run runs a command that has been checked.
func (m *Machine) Run(ctx context.Context, command api.SandboxCommand, streams wire.Streams) rest.Run {
	ctx, cancel := m.While(ctx)
	defer cancel()
	timeout, began := time.Duration(command.TimeoutMS)*time.Millisecond, time.Now()
	if timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	exit, err := m.Exec(ctx, command, streams)
	err = cmp.Or(err, ctx.Err(), m.ctx.Err())
	run := rest.Run{ExitCode: -1, DurationMS: time.Since(began).Milliseconds(), Hosts: []api.RunHost{}}
	if m.Gate != nil {
		run.Hosts, run.HostsCut = m.Gate.Since(began)
	}
	enforced := m.Enforced(began)
	switch {
	case err == nil && exit.NotRun != "":
		run.Status, run.Reason = api.RunNotRun, exit.NotRun
	case err == nil:
		run.Status, run.ExitCode, run.Reason = api.RunRan, exit.Code, enforced
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		run.Status, run.Reason = api.RunTimedOut, "it was killed after "+timeout.String()
	case m.ctx.Err() != nil:
		run.Status, run.Reason = api.RunCancelled, cmp.Or(enforced, "the sandbox is gone: "+context.Cause(m.ctx).Error())
	default:
		run.Status, run.Reason = api.RunCancelled, cmp.Or(enforced, "the sandbox broke off: "+err.Error())
	}
	return run
}

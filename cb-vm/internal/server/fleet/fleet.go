// Package fleet keeps one host's sandboxes in the states that their owners have asked for.
package fleet

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// Options are what a fleet keeps for life.
type Options struct {
	Store    *state.Store
	Provider provider.Provider
	// Note is what the provider's check returned.
	Note   string
	Layers *layer.Store
	// Data is for files that must outlast the server, and Spool is emptied when that starts.
	Data, Spool string
	// Profile and Services lead to cb-egress.
	Profile  profile.Profile
	Services *wire.Client
	// Config has the default limits of a sandbox, which are also the highest.
	Config settings.Sandbox
	Capacity
	MaxTTL time.Duration
	// CapNetwork keeps all that a token can start within the server's egress settings.
	CapNetwork bool
	// Booted is told of each attempt to boot.
	Booted func(took time.Duration, err error)
}

// A Mode is all that differs between one kind of sandbox and another. No method is called with the fleet locked but Due.
type Mode interface {
	// Lasting reports whether the files outlast the machine, so that it can be started again.
	Lasting() bool
	// Admit checks what only this mode reads of a request, and completes the record. Discard undoes it.
	Admit(ctx context.Context, r *state.Record, request rest.CreateSandbox) error
	// Start amends the launch, has the fleet boot it, and furnishes the machine. The context ends when that is to stop.
	Start(ctx context.Context, r state.Record, launch Launch) (*Machine, error)
	// Stop comes before the machine is killed.
	Stop(m *Machine)
	// Discard deletes all that is kept for a sandbox that has no machine. After a crash it is called again.
	Discard(r state.Record) error
	// Due returns the state that time alone has called for, and why; or no state.
	Due(r state.Record, now time.Time) (desired rest.State, reason string)
}

// Templates are what sandboxes start from. No method is called with the fleet locked.
type Templates interface {
	// Start begins the builds that nobody has asked for.
	Start()
	// Complete fills in a request from the template that it names.
	Complete(owner state.Owner, request *rest.CreateSandbox) error
	// Disk returns that of a template, or with no name that of a plain machine.
	Disk(owner state.Owner, name string, config settings.Sandbox) (disk.Template, error)
}

// A Fleet is safe for concurrent use. Its methods take a sandbox by id or by name, and know nothing of another owner's.
type Fleet struct {
	Options
	// Templates is set before Open.
	Templates Templates

	modes   map[rest.Mode]Mode
	ctx     context.Context
	running sync.WaitGroup

	mu      sync.Mutex
	entries map[string]*entry // all but the destroyed
	slots   map[*slot]struct{}

	// cleared holds the revoked tokens whose layers have been dropped. Only the patrol uses it.
	cleared map[state.Owner]bool
}

// An entry is a sandbox. The fleet's lock guards it.
type entry struct {
	state.Record
	mode Mode
	// changed is closed and replaced whenever the record is saved.
	changed chan struct{}
	// stored is the time of use that the store has.
	stored time.Time
	users  int

	slot    *slot
	busy    bool                    // a goroutine is running or discarding it
	halt    context.CancelCauseFunc // set from the start of a boot until the machine is gone
	machine *Machine                // set while it is running
}

// New returns a fleet that works until ctx ends, once it has been opened.
func New(ctx context.Context, options Options) *Fleet {
	f := &Fleet{Options: options, ctx: ctx, entries: map[string]*entry{}, slots: map[*slot]struct{}{}}
	f.modes = map[rest.Mode]Mode{rest.ModeSandbox: scratchMode{f}}
	return f
}

// AddMode comes before Open.
func (f *Fleet) AddMode(name rest.Mode, mode Mode) { f.modes[name] = mode }

// Go does some work whose context ends when the server is stopping. Wait waits for it.
func (f *Fleet) Go(work func(context.Context)) { f.running.Go(func() { work(f.ctx) }) }

// Wait returns when the fleet's context has ended and its machines are gone.
func (f *Fleet) Wait() { f.running.Wait() }

// Host describes the host.
func (f *Fleet) Host() rest.Host {
	f.mu.Lock()
	defer f.mu.Unlock()
	traits := f.Provider.Traits()
	return rest.Host{
		Version: build.Version, Architecture: runtime.GOARCH, Provider: traits.Name, Isolation: traits.Isolation, Note: f.Note,
		Limits: rest.LimitsOf(f.Config), MaxTTLSeconds: int(f.MaxTTL.Seconds()), Machines: len(f.slots), MaxMachines: f.Machines,
		NetworkCapped: f.CapNetwork,
	}
}

// Records lists the sandboxes of every owner, oldest first.
func (f *Fleet) Records() []state.Record {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := make([]state.Record, 0, len(f.entries))
	for _, e := range f.entries {
		all = append(all, e.Record)
	}
	slices.SortFunc(all, func(a, b state.Record) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return all
}

// find needs the lock.
func (f *Fleet) find(owner state.Owner, sandbox string) *entry {
	if e := f.entries[sandbox]; e != nil && e.Owner == owner {
		return e
	}
	for _, e := range f.entries {
		if e.Owner == owner && e.Name == sandbox && sandbox != "" {
			return e
		}
	}
	return nil
}

// lookUp also finds one that has lately been destroyed, by its id. It needs the lock.
func (f *Fleet) lookUp(owner state.Owner, sandbox string) (*entry, error) {
	if e := f.find(owner, sandbox); e != nil {
		return e, nil
	}
	r, ok, err := f.Store.Destroyed(owner, sandbox)
	if !ok {
		return nil, cmp.Or(err, wire.Errorf(wire.NotFound, "this token has no sandbox %.70q", sandbox))
	}
	return &entry{Record: r}, nil
}

// Get returns a sandbox as it is now.
func (f *Fleet) Get(owner state.Owner, sandbox string) (state.Record, error) {
	now, cancel := context.WithCancel(f.ctx)
	cancel()
	return f.Await(now, owner, sandbox)
}

// Await returns a sandbox when it has settled, or as it is when ctx ends.
func (f *Fleet) Await(ctx context.Context, owner state.Owner, sandbox string) (state.Record, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e, err := f.lookUp(owner, sandbox)
	if err != nil {
		return state.Record{}, err
	}
	f.settle(ctx, e)
	return e.Record, nil
}

// settle needs the lock, and lets go of it while it waits.
func (f *Fleet) settle(ctx context.Context, e *entry) {
	for !e.State.Settled() && ctx.Err() == nil && f.ctx.Err() == nil {
		changed := e.changed
		f.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-f.ctx.Done():
		}
		f.mu.Lock()
	}
}

// Use waits for a sandbox that is starting, and keeps it from being idle until done is called.
func (f *Fleet) Use(ctx context.Context, owner state.Owner, sandbox string) (m *Machine, done func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e, err := f.lookUp(owner, sandbox)
	if err != nil {
		return nil, nil, err
	}
	e.users++
	f.settle(ctx, e)
	if e.State != rest.Running {
		e.users--
		return nil, nil, cmp.Or(ctx.Err(), context.Cause(f.ctx), notRunning(e.Sandbox))
	}
	e.Used = time.Now()
	return e.machine, sync.OnceFunc(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		e.users--
		e.Used = time.Now()
	}), nil
}

func notRunning(s rest.Sandbox) error {
	if s.State == rest.Failed {
		return wire.Errorf(wire.Conflict, "the %s has failed: %s", s.Mode, s.Reason)
	}
	return wire.Errorf(wire.Conflict, "the %s is %s: %s", s.Mode, s.State, s.Reason)
}

package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	// sweepPeriod is how late a TTL, an idle limit or a revocation can take effect.
	sweepPeriod = time.Second
	// useLag is how far the stored time of use may be behind.
	useLag = time.Minute
	// remembered is how long a destroyed sandbox can still be read.
	remembered = time.Hour
)

// ErrClosing is the cause with which to end a fleet's context.
var ErrClosing = wire.Errorf(wire.Unavailable, "the server is stopping")

var errRevoked = errors.New("its token was revoked")

// Open takes up the sandboxes that an earlier server left. Their machines died with it, however it ended.
func (f *Fleet) Open() error {
	records, err := f.Store.Living()
	if err != nil {
		return fmt.Errorf("cannot read the sandboxes: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range records {
		if f.modes[r.Mode] == nil {
			return fmt.Errorf("%s has the mode %q, which this cb does not know; upgrade cb", r.ID, r.Mode)
		}
		f.entries[r.ID] = &entry{Record: r, mode: f.modes[r.Mode], changed: make(chan struct{}), stored: r.Used}
	}
	for _, e := range f.entries {
		switch {
		case e.State == rest.Stopped || e.State == rest.Failed || e.DesiredState == rest.Destroyed:
		case e.DesiredState == rest.Stopped:
			f.enter(e, rest.Stopped, e.Reason)
		case !e.mode.Lasting():
			f.enter(e, rest.Failed, "the server was restarted")
		default:
			if err := f.desire(e, e.Record, rest.Running, ""); err != nil {
				f.enter(e, rest.Failed, "the server was restarted, and "+err.Error())
			}
		}
		f.reconcile(e)
	}
	f.running.Go(f.patrol)
	f.running.Go(f.Templates.Start) // now that the boxes have their room
	return nil
}

// commit stores a record, and only then makes it the entry's. Like all down to keep, it needs the lock.
func (f *Fleet) commit(e *entry, r state.Record) error {
	if r.State != e.State {
		r.Changed = time.Now()
	}
	stored := r
	if !e.mode.Lasting() || r.State == rest.Destroyed {
		stored.Roots = "" // which are large, and which no later boot will need
	}
	if err := f.Store.Save(stored); err != nil {
		return wire.Errorf(wire.Unavailable, "the server cannot store its state: %v", err)
	}
	e.stored = r.Used
	e.become(r)
	return nil
}

func (e *entry) become(r state.Record) {
	if r.State != e.State {
		slog.Info(string(r.State), "sandbox", r.ID, "mode", r.Mode, "reason", r.Reason)
	}
	e.Record = r
	close(e.changed)
	e.changed = make(chan struct{})
}

// enter notes what has happened, even if that cannot be stored. Open makes sense of any earlier record.
func (f *Fleet) enter(e *entry, next rest.State, reason string) {
	r := e.Record
	r.State, r.Reason, r.Changed = next, reason, time.Now()
	if next == rest.Running {
		r.Used = r.Changed
	}
	if err := f.commit(e, r); err != nil {
		slog.Error("a change was not stored", "sandbox", r.ID, "error", err)
		e.become(r)
	}
}

// desire commits r with a desired state, and sets to work on that.
func (f *Fleet) desire(e *entry, r state.Record, desired rest.State, reason string) (err error) {
	var taken *slot
	switch {
	case desired == rest.Running && e.slot == nil:
		if taken, err = f.reserve(r.Owner, r.Limits); err != nil {
			return err
		}
		r.State, r.Reason, r.Used = rest.Starting, "", time.Now()
	case desired == rest.Running: // one that is stopping starts again once it has stopped
		r.Used = time.Now()
	case desired == rest.Destroyed || e.slot != nil:
		r.State, r.Reason = rest.Stopping, reason
	}
	r.DesiredState = desired
	if err := f.commit(e, r); err != nil {
		delete(f.slots, taken)
		return err
	}
	e.slot = cmp.Or(e.slot, taken)
	f.reconcile(e)
	return nil
}

// reconcile takes the next step towards the desired state.
func (f *Fleet) reconcile(e *entry) {
	switch {
	case f.ctx.Err() != nil:
	case e.busy:
		if e.State == rest.Stopping && e.halt != nil {
			e.halt(errors.New(e.Reason))
		}
	case e.State == rest.Starting:
		ctx, halt := context.WithCancelCause(f.ctx)
		e.busy, e.halt = true, halt
		r := e.Record
		f.running.Go(func() { f.retire(e, f.keep(ctx, e, r)) })
	case e.DesiredState == rest.Destroyed:
		e.busy = true
		r := e.Record
		f.running.Go(func() { f.discard(e, r) })
	}
}

// keep is a machine's whole life. It returns why that ended.
func (f *Fleet) keep(ctx context.Context, e *entry, r state.Record) error {
	if name := f.Provider.Traits().Name; r.Provider != name {
		return fmt.Errorf("it was made by the %s provider, and the server now uses %s", r.Provider, name)
	}
	began := time.Now()
	m, err := e.mode.Start(ctx, r, f.launchOf(r))
	if err != nil {
		return err
	}
	f.mu.Lock()
	if e.State == rest.Starting {
		e.machine = m
		f.enter(e, rest.Running, "")
	}
	f.mu.Unlock()

	select {
	case <-ctx.Done():
		m.end(context.Cause(ctx)) // which may not have reached its own context yet
		e.mode.Stop(m)
	case <-m.Done():
		m.end(errors.New(cmp.Or(m.Enforced(began), "its machine ended unexpectedly")))
	}
	m.Close()
	return context.Cause(m.Context())
}

// retire follows the end of a machine, or a failure to start one.
func (f *Fleet) retire(e *entry, cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e.halt(cause)
	e.busy, e.halt = false, nil
	switch {
	case f.ctx.Err() != nil: // the next server finds the record as a crash would have left it
		return
	case e.DesiredState == rest.Running && e.State == rest.Stopping:
		f.enter(e, rest.Starting, "")
	case e.DesiredState == rest.Running:
		f.enter(e, rest.Failed, cause.Error())
	case e.DesiredState == rest.Stopped:
		f.enter(e, rest.Stopped, e.Reason)
	}
	if e.machine = nil; e.State != rest.Starting {
		delete(f.slots, e.slot)
		e.slot = nil
	}
	f.reconcile(e)
}

func (f *Fleet) discard(e *entry, r state.Record) {
	err := e.mode.Discard(r)
	f.mu.Lock()
	defer f.mu.Unlock()
	if e.busy = false; err != nil {
		// It is tried again when it is next asked for, or the server starts.
		f.enter(e, rest.Failed, "it could not be destroyed: "+err.Error())
		return
	}
	f.enter(e, rest.Destroyed, e.Reason)
	delete(f.entries, e.ID)
}

// patrol goes by the wall clock, so that a host that has slept catches up.
func (f *Fleet) patrol() {
	for tick := time.Tick(sweepPeriod); ; {
		select {
		case <-tick:
			if err := f.sweep(time.Now().Round(0)); err != nil {
				slog.Error("cannot see to what is due", "error", err)
			}
		case <-f.ctx.Done():
			return
		}
	}
}

func (f *Fleet) sweep(now time.Time) error {
	revoked, err := f.Store.Revoked()
	defer f.dropLayers(revoked)
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.slots {
		if revoked[s.owner] && s.evict != nil {
			s.evict(errRevoked)
		}
	}
	for _, e := range f.entries {
		if e.users > 0 {
			e.Used = now
		}
		desired, reason := e.mode.Due(e.Record, now)
		if revoked[e.Owner] && desired == "" {
			if desired, reason = rest.Destroyed, errRevoked.Error(); e.mode.Lasting() {
				desired = rest.Stopped
			}
		}
		if desired != "" && desired != e.DesiredState && e.DesiredState != rest.Destroyed {
			err = errors.Join(err, f.desire(e, e.Record, desired, reason))
		} else if e.Used.Sub(e.stored) > useLag {
			err = errors.Join(err, f.commit(e, e.Record))
		}
	}
	return errors.Join(err, f.Store.Forget(now.Add(-remembered)))
}

// dropLayers deletes those of each revoked token once its machines are gone, since no upload will ever evict them.
func (f *Fleet) dropLayers(revoked map[state.Owner]bool) {
	idle := maps.Clone(revoked)
	f.mu.Lock()
	for s := range f.slots {
		delete(idle, s.owner)
	}
	f.mu.Unlock()
	for owner := range idle {
		if !f.cleared[owner] {
			f.Layers.Drop(layerPrefix(owner))
		}
	}
	f.cleared = idle
}

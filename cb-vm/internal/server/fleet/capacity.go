package fleet

import (
	"context"
	"sync"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// Capacity is the operator's limits.
type Capacity struct {
	// Machines bounds those that are starting, running or stopping.
	Machines int
	// PerToken bounds those of one token, and MemoryMiB the sum of their limits. Either may be 0 for no bound.
	PerToken, MemoryMiB int
	// Boxes, LayerMiB and TemplateMiB bound what one token keeps on the host's disk.
	Boxes, LayerMiB, TemplateMiB int
}

// A slot is one machine's share of the host.
type slot struct {
	owner     state.Owner
	memoryMiB int
	// evict is set if the machine is no sandbox.
	evict context.CancelCauseFunc
}

// reserve needs the lock.
func (f *Fleet) reserve(owner state.Owner, limits rest.Limits) (*slot, error) {
	owned, memory := 0, limits.MemoryMiB
	for s := range f.slots {
		if memory += s.memoryMiB; s.owner == owner {
			owned++
		}
	}
	switch {
	case f.ctx.Err() != nil:
		return nil, ErrClosing
	case len(f.slots) >= f.Machines:
		return nil, rest.Full.Errorf("the host is full, with %d machines; stop one, or try again later", len(f.slots))
	case f.PerToken > 0 && owned >= f.PerToken:
		return nil, rest.Full.Errorf("this token has %d machines, which is the limit for one; stop one of them", owned)
	case f.MemoryMiB > 0 && memory > f.MemoryMiB:
		return nil, rest.Full.Errorf("the host is full, with %d MiB of memory to spare; ask for less, or try again later",
			max(0, f.MemoryMiB-memory+limits.MemoryMiB))
	}
	s := &slot{owner: owner, memoryMiB: limits.MemoryMiB}
	f.slots[s] = struct{}{}
	return s, nil
}

// Reserve takes room for a machine that is no sandbox. Wait waits for its release. The context ends when the server is
// stopping, or the owner's token has been revoked.
func (f *Fleet) Reserve(owner state.Owner, limits rest.Limits) (ctx context.Context, release func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, err := f.reserve(owner, limits)
	if err != nil {
		return nil, nil, err
	}
	ctx, s.evict = context.WithCancelCause(f.ctx)
	f.running.Add(1)
	return ctx, sync.OnceFunc(func() {
		s.evict(nil)
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.slots, s)
		f.running.Done()
	}), nil
}

// Fit fills in the limits that were not asked for, and refuses those that the host does not allow.
func (f *Fleet) Fit(asked rest.Limits) (rest.Limits, error) {
	for _, l := range []struct {
		name        string
		value       *int
		least, most int
	}{
		{"memoryMiB", &asked.MemoryMiB, 128, f.Config.MemoryMiB},
		{"cpus", &asked.CPUs, 1, f.Config.CPUs},
		{"processes", &asked.Processes, 64, f.Config.Processes},
		{"diskGiB", &asked.DiskGiB, 1, f.Config.DiskGiB},
	} {
		switch {
		case *l.value == 0:
			*l.value = l.most
		case *l.value < l.least:
			return asked, wire.Errorf(wire.Invalid, "limits.%s must be at least %d", l.name, l.least)
		case *l.value > l.most:
			return asked, wire.Errorf(wire.Limit, "limits.%s is over this host's limit of %d", l.name, l.most)
		}
	}
	return asked, nil
}

package fleet

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const defaultTTL = time.Hour

// scratchMode is that of a sandbox: it has a TTL, and all that it writes goes with its machine.
type scratchMode struct{ *Fleet }

func (scratchMode) Lasting() bool { return false }

func (s scratchMode) Admit(_ context.Context, r *state.Record, request rest.CreateSandbox) error {
	r.Workspace, r.Linked = request.Workspace, request.Linked
	if r.Linked && (r.Workspace != "" || r.Allow != nil) {
		return wire.Errorf(wire.Invalid, "a linked sandbox takes neither workspace nor allow, which are up to the other end of its link")
	}
	if request.Repository != nil {
		return wire.Errorf(wire.Invalid, "only a box has a repository; give the mode %s", rest.ModeBox)
	}
	if r.Workspace != "" {
		found, err := s.Layer(r.Owner, r.Workspace)
		if err != nil {
			return err
		}
		found.Release()
	}
	return s.setTTL(r, cmp.Or(request.TTLSeconds, int(min(defaultTTL, s.MaxTTL).Seconds())))
}

func (f *Fleet) setTTL(r *state.Record, seconds int) error {
	switch most := int(f.MaxTTL.Seconds()); {
	case seconds < 1:
		return wire.Errorf(wire.Invalid, "ttlSeconds must be at least 1")
	case seconds > most:
		return wire.Errorf(wire.Limit, "ttlSeconds is over this host's limit of %d", most)
	}
	if r.TTLSeconds = seconds; r.Linked {
		r.Used = time.Now()
	} else {
		r.Expires = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	return nil
}

func (s scratchMode) Start(ctx context.Context, r state.Record, launch Launch) (*Machine, error) {
	m, err := s.Boot(ctx, launch)
	if err != nil || r.Linked {
		return m, err
	}
	if err := s.Mount(ctx, m, r.Owner, rest.Mount{Layer: r.Workspace}); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (scratchMode) Stop(*Machine) {}

func (scratchMode) Discard(state.Record) error { return nil }

func (scratchMode) Due(r state.Record, now time.Time) (rest.State, string) {
	ttl := time.Duration(r.TTLSeconds) * time.Second
	switch {
	case r.Linked && now.Sub(r.Used) >= ttl:
		return rest.Destroyed, fmt.Sprintf("it had no link for %s", ttl)
	case !r.Linked && !now.Before(r.Expires):
		return rest.Destroyed, fmt.Sprintf("its TTL of %s ran out", ttl)
	}
	return "", ""
}

package boxes

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
)

// Due implements fleet.Mode.
func (b *Boxes) Due(r state.Record, now time.Time) (rest.State, string) {
	if r.State == rest.Running && b.StopAfter > 0 && now.Sub(r.Used) >= b.StopAfter {
		return rest.Stopped, fmt.Sprint("it was idle for ", b.StopAfter)
	}
	return "", ""
}

func (b *Boxes) abandoned(r state.Record) bool {
	return r.Box != nil && r.Box.HasMachine && (r.State == rest.Stopped || r.State == rest.Failed) &&
		time.Since(r.Used.Round(0)) >= b.RemoveAfter // by the wall clock, which runs while the host sleeps
}

// patrol removes the machines that have long been idle.
func (b *Boxes) patrol(ctx context.Context) {
	for tick := time.Tick(min(max(b.RemoveAfter/10, 100*time.Millisecond), time.Minute)); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		for _, r := range b.fleet.Records() {
			if !b.abandoned(r) {
				continue
			}
			if err := b.removeMachine(r); err != nil {
				slog.Error("cannot remove an idle machine", "sandbox", r.ID, "error", err)
			}
		}
	}
}

// removeMachine deletes all of a box but its volume. The folder is first put aside, so that a crash leaves no part of it in use.
func (b *Boxes) removeMachine(r state.Record) error {
	h := b.heldFor(r.ID)
	h.disks.Lock()
	defer h.disks.Unlock()
	r, err := b.fleet.Get(r.Owner, r.ID)
	if err != nil || !b.abandoned(r) {
		return err
	}
	aside := b.dir(r.ID, "removed")
	if err := remove(aside); err != nil {
		return err
	}
	if err := os.Rename(b.dir(r.ID, "machine"), aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := remove(aside); err != nil {
		return err
	}
	slog.Info("removed an idle machine", "sandbox", r.ID)
	_, err = b.edit(r, func(r *state.Record) { r.Box.HasMachine = false })
	return err
}

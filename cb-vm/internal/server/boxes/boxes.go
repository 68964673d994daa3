// Package boxes is the server's mode for dev boxes: sandboxes whose home and workspace outlast their machines, which
// are reached with ssh, and which use one repository without holding its credential.
package boxes

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/forge"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// shutdownTime is how long a machine may take to write out its disks.
const shutdownTime = 30 * time.Second

// Options are the operator's choices.
type Options struct {
	// A box that has been idle for StopAfter is stopped, and after RemoveAfter loses its machine. Zero stands for never.
	StopAfter, RemoveAfter time.Duration
	// App may be nil.
	App *forge.App
}

// Boxes is a fleet.Mode.
type Boxes struct {
	Options
	fleet *fleet.Fleet
	forge *forge.Client

	mu   sync.Mutex
	held map[string]*held // by id
}

// held is what the server has of a box in memory only.
type held struct {
	// disks is locked while the machine's folder is being taken into use, or removed.
	disks sync.Mutex
	ssh   daemon

	mu       sync.Mutex
	token    string
	approval *approval
}

// Add gives a fleet that is not open yet the mode, which works until ctx ends.
func Add(ctx context.Context, f *fleet.Fleet, options Options) (*Boxes, error) {
	b := &Boxes{Options: options, fleet: f, forge: newForgeClient(ctx, f), held: map[string]*held{}}
	if err := b.noteLostTokens(); err != nil {
		return nil, fmt.Errorf("cannot take up the boxes: %w", err)
	}
	f.AddMode(rest.ModeBox, b)
	if b.RemoveAfter > 0 {
		go b.patrol(ctx)
	}
	return b, nil
}

func (b *Boxes) heldFor(id string) *held {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held[id] == nil {
		b.held[id] = &held{}
	}
	return b.held[id]
}

func (b *Boxes) dir(id string, under ...string) string {
	return filepath.Join(append([]string{b.fleet.Data, "boxes", id}, under...)...)
}

// find is fleet.Get for a box that still exists.
func (b *Boxes) find(owner state.Owner, box string) (state.Record, error) {
	r, err := b.fleet.Get(owner, box)
	switch {
	case err != nil:
	case r.Box == nil:
		err = wire.Errorf(wire.Conflict, "that is a sandbox, and only a box has ssh and a repository")
	case r.DesiredState == rest.Destroyed:
		err = wire.Errorf(wire.Conflict, "the box is destroyed")
	}
	return r, err
}

// edit stores a change to a box. The function may write through the record's Box and its Repository.
func (b *Boxes) edit(r state.Record, change func(*state.Record)) (state.Record, error) {
	return b.fleet.Update(r.Owner, r.ID, func(r *state.Record) error {
		if r.Box = new(*r.Box); r.Box.Repository != nil {
			r.Box.Repository = new(*r.Box.Repository)
		}
		change(r)
		return nil
	})
}

// Lasting implements fleet.Mode.
func (*Boxes) Lasting() bool { return true }

// Admit implements fleet.Mode.
func (b *Boxes) Admit(_ context.Context, r *state.Record, request rest.CreateSandbox) error {
	switch {
	case request.Name == "":
		return wire.Errorf(wire.Invalid, "a box needs a name, by which ssh finds it")
	case request.TTLSeconds != 0 || request.Workspace != "" || request.Linked:
		return wire.Errorf(wire.Invalid, "a box takes none of ttlSeconds, workspace and linked")
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	// In ssh's encoding, each of the two strings follows its length.
	encoded := slices.Concat([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), public)
	r.HostSeed, r.Box = private.Seed(), &rest.Box{HostKey: "ssh-ed25519 " + base64.StdEncoding.EncodeToString(encoded)}
	if request.Repository == nil {
		return nil
	}
	if r.Box.Repository, err = b.admitRepository(r.Owner, *request.Repository); err != nil {
		return err
	}
	b.heldFor(r.ID).setToken(request.Repository.Token)
	return nil
}

// Start implements fleet.Mode.
func (b *Boxes) Start(ctx context.Context, r state.Record, launch fleet.Launch) (*fleet.Machine, error) {
	if r.Box.Repository != nil {
		if err := b.connect(ctx, r, &launch); err != nil {
			return nil, err
		}
	}
	m, err := b.boot(ctx, r, launch)
	if err != nil || r.Box.Repository == nil || r.Cloned {
		return m, err
	}
	if err := b.clone(ctx, r, m); err != nil {
		b.Stop(m)
		m.Close()
		return nil, err
	}
	return m, nil
}

func (b *Boxes) boot(ctx context.Context, r state.Record, launch fleet.Launch) (*fleet.Machine, error) {
	h := b.heldFor(r.ID)
	h.disks.Lock()
	defer h.disks.Unlock()
	_, err := b.edit(r, func(r *state.Record) { r.Box.HasMachine = true })
	if err = cmp.Or(err, os.MkdirAll(b.dir(r.ID), 0o700)); err != nil {
		return nil, err
	}
	launch.Config.Env = append([]string{"CB_BOX=" + r.Name}, launch.Config.Env...)
	launch.Disks.Scratch, launch.Disks.Volume = b.dir(r.ID, "machine"), b.dir(r.ID, "volume")
	if disk.Finished(launch.Disks.Scratch) && disk.Finished(launch.Disks.Volume) {
		launch.Base = nil // its files stay within reach whatever has become of its template
	}
	return b.fleet.Boot(ctx, launch)
}

// Stop implements fleet.Mode.
func (*Boxes) Stop(m *fleet.Machine) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	if err := m.Shutdown(ctx); err != nil {
		slog.Warn("a box did not stop in good order", "error", err)
	}
}

// Discard implements fleet.Mode.
func (b *Boxes) Discard(r state.Record) error {
	h := b.heldFor(r.ID)
	h.disks.Lock()
	defer h.disks.Unlock()
	b.mu.Lock()
	delete(b.held, r.ID)
	b.mu.Unlock()
	os.Remove(b.brokerSocket(r.ID))
	return remove(b.dir(r.ID))
}

func remove(dir string) error {
	scrub.Remove(dir)
	if _, err := os.Lstat(dir); !errors.Is(err, os.ErrNotExist) {
		return errors.New("some of its files could not be deleted")
	}
	return nil
}

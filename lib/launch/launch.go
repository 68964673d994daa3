// Package launch finds a profile's supervisor, starts it when there is none, and stops it.
//
// Whoever finds no supervisor takes the lock, binds the sockets and hands both to a detached "cb supervise". Calls
// queue on the sockets while that process and its services load, so nobody polls or waits to be told they are ready.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

const (
	// patience bounds each wait for another process: one that is starting a supervisor, or a supervisor that is leaving.
	patience = 5 * time.Second
	// maxStarts bounds how often one dial may find its supervisor gone again.
	maxStarts = 3
)

// Absent reports whether an error from profile.Dial means that no supervisor is running.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
}

// A dialer connects to services, and starts or replaces the supervisor as needed.
type dialer struct {
	profile profile.Profile
	spawned atomic.Int64 // the pid of the last supervisor that it started

	early    string // the service to start ahead of a supervisor, if any
	handOver func() // starts that supervisor
}

func (d *dialer) dial(ctx context.Context, service string) (net.Conn, error) {
	for starts := 0; ; starts++ {
		// Read afterwards, this might name a supervisor that has since replaced the one that was reached.
		own := readOwner(d.profile).build == build.ID
		conn, err := d.profile.Dial(ctx, service)
		switch {
		case err == nil && own:
			return conn, nil
		case err == nil:
			conn.Close()
			err = errors.New("another build of cb keeps taking over")
		case !Absent(err):
			return nil, wire.Errorf(wire.Unavailable, "cannot reach the %s service: %v", service, err)
		}
		if starts == maxStarts {
			return nil, wire.Errorf(wire.Unavailable, "cannot reach the %s service: %v; see %s and run cb doctor",
				service, err, d.profile.Log(api.ServiceSupervisor))
		}
		if err := d.start(ctx); err != nil {
			return nil, wire.Errorf(wire.Unavailable, "%v", err)
		}
	}
}

// start makes sure that the sockets belong to a supervisor of this build.
func (d *dialer) start(ctx context.Context) error {
	p := d.profile
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := p.Create(); err != nil {
		return err
	}
	gate, err := acquire(ctx, gatePath(p))
	if err != nil {
		return fmt.Errorf("cannot take a turn to start the supervisor: %w; run cb stop and try again", err)
	}
	defer gate.Close()

	if conn, err := p.Dial(ctx, api.ServiceSupervisor); err == nil {
		conn.Close()
		running := readOwner(p)
		if running.build == build.ID {
			return nil
		}
		if err := d.evict(ctx, running); err != nil {
			return err
		}
	}
	lock, err := acquire(ctx, lockPath(p))
	if err != nil {
		return fmt.Errorf("a supervisor holds the lock but does not answer: %w; run cb stop and try again", err)
	}
	s, err := prepare(p, lock)
	if err != nil {
		s.release()
		return err
	}
	// A service that cannot have its head start is left to the supervisor, which knows how to say why.
	if name := d.early; name != "" && s.startEarly(p, name, s.socket(name)) == nil {
		// If the supervisor then fails to start, the next call finds none, tries again and reports it.
		d.early, d.handOver = "", func() { _, _ = s.start(p) }
		return nil
	}
	pid, err := s.start(p)
	d.spawned.Store(int64(pid))
	return err
}

// evict asks a supervisor of another build to leave, which it does unless somebody is using it.
func (d *dialer) evict(ctx context.Context, running owner) error {
	if running.pid != 0 && int64(running.pid) == d.spawned.Load() {
		return fmt.Errorf("the installed cb is build %s and this program is build %s; start it again, or run cb doctor",
			running.build, build.ID)
	}
	_, err := api.Stop.Call(ctx, &wire.Client{Dial: d.profile.Dial}, api.StopParams{IfIdle: true})
	if wire.CodeOf(err) == wire.Conflict {
		return fmt.Errorf("another build of cb is running: %w", err)
	}
	return nil // whether it left for any other reason, the lock will tell
}

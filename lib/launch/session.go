package launch

import (
	"context"
	"net"
	"os"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// A Session is one window's or one command's use of a supervisor. It is safe for concurrent use.
//
// Its calls start a supervisor whenever they find none. Its lease follows them there, and never restarts one by itself,
// so an idle window does not undo cb stop.
type Session struct {
	dialer  dialer
	client  wire.Client
	nudges  chan struct{} // the lease may need taking: a call has found a supervisor, or the title has changed
	hold    func()        // starts keeping the lease
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	lease api.Lease
}

// Connect returns at once, and starts the supervisor and takes the lease in the background. A lease without a PID gets
// this process's.
func Connect(p profile.Profile, lease api.Lease) *Session {
	s := Prepare(p, lease)
	s.hold()
	return s
}

// Prepare is Connect for a window, whose first screen should not compete with its lease. That is taken at Retitle.
func Prepare(p profile.Profile, lease api.Lease) *Session {
	if lease.PID == 0 {
		lease.PID = os.Getpid()
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Session{dialer: dialer{profile: p}, nudges: make(chan struct{}, 1), cancel: cancel, lease: lease}
	s.client.Dial = s.dial
	s.hold = sync.OnceFunc(func() { s.running.Go(func() { s.keepLease(ctx) }) })
	return s
}

// Client returns the client for the session's calls. When no supervisor can be had, they fail as wire.Unavailable.
func (s *Session) Client() *wire.Client { return &s.client }

// Retitle changes the title under which cb status lists the session.
func (s *Session) Retitle(title string) {
	s.mu.Lock()
	s.lease.Title = title
	s.mu.Unlock()
	s.hold()
	s.nudge()
}

// Close gives up the lease.
func (s *Session) Close() {
	s.cancel()
	s.running.Wait()
}

func (s *Session) dial(ctx context.Context, service string) (net.Conn, error) {
	conn, err := s.dialer.dial(ctx, service)
	if err == nil {
		s.nudge()
	}
	return conn, err
}

func (s *Session) nudge() {
	select {
	case s.nudges <- struct{}{}:
	default:
	}
}

func (s *Session) wanted() api.Lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lease
}

// keepLease tries for the lease at most once for each nudge. A failure is not reported, since the session's own calls
// meet the same one.
func (s *Session) keepLease(ctx context.Context) {
	held := s.take(ctx, &wire.Client{Dial: s.dialer.dial})
	// A nudge that came while the lease seemed held may have been for the next supervisor.
	unanswered := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-held.ended:
			if held.ended = nil; !unanswered {
				continue
			}
		case <-s.nudges:
			if unanswered = true; held.ended != nil && held.lease == s.wanted() {
				continue
			}
		}
		// The new lease comes first, so that the supervisor never looks idle in between.
		next := s.take(ctx, &wire.Client{Dial: s.dialer.profile.Dial})
		held.release()
		held, unanswered = next, false
	}
}

// A hold is one call of api.TakeLease.
type hold struct {
	lease   api.Lease
	release context.CancelFunc
	ended   chan struct{}
}

// take returns when the lease has been granted or the call has failed.
func (s *Session) take(ctx context.Context, c *wire.Client) hold {
	ctx, release := context.WithCancel(ctx)
	lease, granted, ended := s.wanted(), make(chan struct{}), make(chan struct{})
	grant := sync.OnceFunc(func() { close(granted) })
	s.running.Go(func() {
		defer close(ended)
		_, _ = api.TakeLease.Call(ctx, c, lease, func(wire.None) error { grant(); return nil })
	})
	select {
	case <-granted:
	case <-ended:
	}
	return hold{lease, release, ended}
}

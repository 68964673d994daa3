// Package supervisor owns a profile's sockets, and runs each service behind its socket while anybody needs it.
package supervisor

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"code-browser/cb/internal/logfile"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	child "code-browser/lib/service"
	"code-browser/lib/wire"
)

type supervisor struct {
	profile  profile.Profile
	started  time.Time
	services []*service
	leases   *leases
}

// Run supervises the inherited sockets, whose names start with the supervisor's own. It returns when it has been
// told to stop or has been idle for long enough, and every service has gone.
func Run(ctx context.Context, p profile.Profile, names []string) error {
	sockets, early, err := launch.Inherit(p, names)
	if err != nil {
		return err
	}
	if len(names) == 0 || names[0] != api.ServiceSupervisor {
		return errors.New("the supervisor was not given its own socket; install cb again")
	}
	child.CloseStrays()
	unlink := claim(p, names)
	log, err := logfile.Open(p.Log(api.ServiceSupervisor))
	if err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	var lifeline, cut *os.File
	if early != nil {
		lifeline, cut = early.Lifeline, early.Cut
	} else if lifeline, cut, err = os.Pipe(); err != nil {
		return err
	}

	// Nothing ends until the sockets are unlinked. A client whose call is cut short then finds no supervisor and waits
	// for the lock, where it would otherwise spend its retries on this one.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	s := &supervisor{profile: p, started: time.Now(), leases: newLeases(linger(), leave)}
	var running sync.WaitGroup
	for i, name := range names[1:] {
		service := newService(p, name, sockets[1+i], lifeline)
		if early != nil && early.Name == name {
			service.early = early
			service.enter(api.ServiceRunning, early.PID)
		}
		s.services = append(s.services, service)
		running.Go(func() { service.run(serving) })
	}
	running.Go(func() { leave(s.serve(serving, sockets[0])) })
	ctx, stopSignals := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stopSignals()
	slog.Info("started", "pid", os.Getpid(), "build", build.ID)

	<-ctx.Done()
	slog.Info("leaving", "reason", context.Cause(ctx))
	unlink()
	stopServing()
	cut.Close()
	running.Wait()
	return nil
}

// serve answers the supervisor's own methods.
func (s *supervisor) serve(ctx context.Context, socket *os.File) error {
	listener, err := net.FileListener(socket)
	socket.Close()
	if err != nil {
		return err
	}
	var server wire.Server
	api.Status.Handle(&server, s.status)
	api.Stop.Handle(&server, s.stop)
	api.TakeLease.Handle(&server, s.lease)
	new(questions).register(&server)
	return server.Serve(ctx, listener)
}

func (s *supervisor) status(context.Context, wire.None) (api.SupervisorStatus, error) {
	status := api.SupervisorStatus{
		Profile: s.profile.Name, PID: os.Getpid(), Build: build.ID, Started: s.started, Leases: s.leases.list(),
	}
	for _, service := range s.services {
		status.Services = append(status.Services, service.report())
	}
	return status, nil
}

func (s *supervisor) stop(_ context.Context, params api.StopParams) (wire.None, error) {
	return wire.None{}, s.leases.shut(params.IfIdle)
}

func (s *supervisor) lease(ctx context.Context, lease api.Lease, send func(wire.None) error) (wire.None, error) {
	if release, ok := s.leases.take(lease); ok {
		defer release()
		if err := send(wire.None{}); err != nil {
			return wire.None{}, err
		}
	}
	<-ctx.Done()
	return wire.None{}, ctx.Err()
}

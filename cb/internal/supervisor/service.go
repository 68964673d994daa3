package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb/internal/logfile"
	"code-browser/lib/api"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	child "code-browser/lib/service"
	"code-browser/lib/wire"
)

// niceness lowers the priority of services whose work can wait for a key press. It is set from here because a program
// cannot set its own until it has loaded, and loading is much of that work.
var niceness = map[string]int{api.ServiceIntel: 10}

// A service is a socket, and the program that is run to answer on it.
type service struct {
	profile  profile.Profile
	name     string
	socket   *os.File
	lifeline *os.File      // reaches EOF when the supervisor leaves
	early    *launch.Early // its first process, if that was started before the supervisor

	mu     sync.Mutex
	state  api.ServiceState
	pid    int
	starts int
}

func newService(p profile.Profile, name string, socket, lifeline *os.File) *service {
	return &service{profile: p, name: name, socket: socket, lifeline: lifeline, state: api.ServiceIdle}
}

func (s *service) report() api.ServiceStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.ServiceStatus{
		Name: s.name, State: s.state, PID: s.pid, Restarts: max(0, s.starts-1), Log: api.Path(s.profile.Log(s.name)),
	}
}

func (s *service) enter(state api.ServiceState, pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state, s.pid = state, pid; state == api.ServiceRunning {
		s.starts++
	}
}

// run starts the program whenever a call is waiting and no process is there to take it, until ctx ends.
func (s *service) run(ctx context.Context) {
	defer s.socket.Close()
	var backoff backoff
	for s.early != nil || s.awaitCaller() && ctx.Err() == nil {
		started := time.Now()
		err := s.execute(ctx)
		if ctx.Err() != nil {
			return
		}
		pause, failed := backoff.crashed(time.Since(started))
		slog.Warn("service ended", "name", s.name, "cause", err, "failed", failed, "pause", pause)
		rest, cancel := context.WithTimeout(ctx, pause)
		if failed {
			s.enter(api.ServiceFailed, 0)
			s.refuse(rest, wire.Errorf(wire.Unavailable, "the %s service keeps failing (%v); see %s",
				s.name, err, s.profile.Log(s.name)))
		}
		s.enter(api.ServiceIdle, 0)
		<-rest.Done()
		cancel()
	}
}

// awaitCaller waits for a connection, and leaves it for the service to accept. It is false once the supervisor leaves.
func (s *service) awaitCaller() bool {
	watched := []unix.PollFd{
		{Fd: int32(s.lifeline.Fd()), Events: unix.POLLIN},
		{Fd: int32(s.socket.Fd()), Events: unix.POLLIN},
	}
	for {
		if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
			return watched[0].Revents == 0
		}
	}
}

// execute runs the program once. It returns why that ended, when the processes that it started have been killed too.
func (s *service) execute(ctx context.Context) error {
	log, err := logfile.Open(s.profile.Log(s.name))
	if err != nil {
		return err
	}
	defer log.Close()
	err = s.executeTo(ctx, log)
	if ctx.Err() == nil {
		fmt.Fprintf(log, "%s cb-%s ended: %v\n", time.Now().Format(time.RFC3339), s.name, err)
	}
	return err
}

func (s *service) executeTo(ctx context.Context, log io.Writer) error {
	if early := s.early; early != nil {
		s.early = nil
		return adopt(ctx, early, log)
	}
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()

	cmd, err := child.Process(ctx, s.name, s.socket, s.lifeline, input)
	if err != nil {
		input.Close()
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The lifeline asks it to leave. It is killed only if it then takes too long.
	cmd.Cancel, cmd.WaitDelay = func() error { return nil }, child.Grace
	err = cmd.Start()
	input.Close()
	if err != nil {
		return err
	}
	group := cmd.Process.Pid
	if nice := niceness[s.name]; nice != 0 {
		// Linux keeps a priority for each thread, and a group is the only way to name them all.
		_ = syscall.Setpriority(syscall.PRIO_PGRP, group, nice)
	}
	s.enter(api.ServiceRunning, cmd.Process.Pid)
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(log, output) })

	_ = cmd.Wait() // a service has no good way to end, so the state says it all
	_ = syscall.Kill(-group, syscall.SIGKILL)
	_ = output.SetReadDeadline(time.Now().Add(time.Second)) // a process that left the group may hold the pipe
	copying.Wait()
	return errors.New(cmd.ProcessState.String())
}

// adopt is executeTo for a process that is already running. It is no child, so only the end of its output tells of its own.
func adopt(ctx context.Context, early *launch.Early, log io.Writer) error {
	defer early.Output.Close()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(log, early.Output)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(child.Grace):
		}
	}
	_ = syscall.Kill(-early.PID, syscall.SIGKILL)
	return errors.New("its output ended")
}

// refuse answers every call with reason until ctx ends.
func (s *service) refuse(ctx context.Context, reason error) {
	listener, err := net.FileListener(s.socket)
	if err != nil {
		slog.Error("cannot refuse calls", "name", s.name, "cause", err)
		return
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go wire.Refuse(conn, reason)
	}
}

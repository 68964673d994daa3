//go:build linux

// Package serve answers the host's calls.
package serve

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/docker"
	"code-browser/guest/internal/keeper"
	"code-browser/guest/internal/listeners"
	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

type server struct {
	session   *agent.Session
	listeners listeners.Finder

	// These are set by prepare, which the host calls before anything else.
	root   *rootfs.Root
	spares *spares
	docker *docker.Engine // nil in a namespace
}

// Host serves until the host hangs up.
func Host(link io.ReadWriteCloser) error {
	session, err := agent.Greet(link)
	if err != nil {
		return err
	}
	s := &server{session: session}
	var methods wire.Server
	agent.Prepare.Handle(&methods, s.prepare)
	agent.SetClock.Handle(&methods, setClock)
	agent.Mount.Handle(&methods, func(_ context.Context, params agent.MountParams) (wire.None, error) {
		return wire.None{}, s.root.Mount(params)
	})
	agent.Exec.Handle(&methods, s.exec)
	agent.Dial.Handle(&methods, s.dial)
	s.handleContainers(&methods)
	agent.Halt.Handle(&methods, s.halt)
	agent.Ports.Handle(&methods, s.ports)
	agent.Pack.Handle(&methods, pack)
	go methods.Serve(context.Background(), session) //nolint:errcheck // it fails when the session ends
	<-session.Done()
	return nil
}

func (s *server) prepare(_ context.Context, params agent.PrepareParams) (none wire.None, err error) {
	if s.root, err = rootfs.Build(params); err != nil {
		return none, err
	}
	if err := errors.Join(unix.Sethostname([]byte(rootfs.Hostname)), raiseLoopback()); err != nil {
		return none, fmt.Errorf("cannot set up the network: %w", err)
	}
	if err := s.offerProxy(agent.ProxyAddress); err != nil {
		return none, err
	}
	if params.Host == nil {
		// The kernel's own defaults are too low for linkers and language servers.
		if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 1 << 16, Max: 1 << 19}); err != nil {
			return none, err
		}
	}
	if err := leaveRoot(); err != nil {
		return none, fmt.Errorf("cannot stop being root: %w", err)
	}
	if params.Host == nil {
		if s.docker, err = docker.New(docker.Host{Run: s.exec, OfferProxy: s.offerProxy, Processes: params.Processes}); err != nil {
			return none, err
		}
	}
	s.spares = &spares{limits: keeper.Limits{Processes: params.Processes, FileBytes: params.FileBytes, SharedKernel: params.Host != nil}}
	return none, s.spares.fill()
}

// leaveRoot takes the commands' user and keeps the capabilities. In a namespace that root started, this is where the
// host's uid 0 is left behind.
func leaveRoot() error {
	if os.Getuid() == agent.User {
		return nil
	}
	const noSetuidFixup = 1 << 2 // SECBIT_NO_SETUID_FIXUP
	if _, _, errno := syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_SECUREBITS, noSetuidFixup, 0); errno != 0 {
		return errno
	}
	return errors.Join(syscall.Setgroups(nil), syscall.Setgid(agent.User), syscall.Setuid(agent.User))
}

func setClock(_ context.Context, now time.Time) (wire.None, error) {
	spec := unix.NsecToTimespec(now.UnixNano())
	return wire.None{}, unix.ClockSettime(unix.CLOCK_REALTIME, &spec)
}

func pack(_ context.Context, _ wire.None, w io.Writer) (wire.None, error) {
	tool, err := os.OpenRoot(rootfs.NewTool)
	if err != nil {
		return wire.None{}, err
	}
	defer tool.Close()
	archive := tar.NewWriter(w)
	if err := archive.AddFS(tool.FS()); err != nil {
		return wire.None{}, err
	}
	return wire.None{}, archive.Close()
}

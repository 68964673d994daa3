// Package alone runs services for one command, so that it needs no supervisor and leaves no process behind.
package alone

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/service"
	"code-browser/lib/wire"
)

// Start runs cb-git as a child and the intel service in this process, on sockets of their own, until stop is called.
func Start(p profile.Profile, intel service.Setup) (client *wire.Client, stop func(), err error) {
	var undo []func()
	stop = func() {
		for _, f := range slices.Backward(undo) {
			f()
		}
	}
	// TMPDIR may be too long for the path of a socket.
	if p.Run, err = os.MkdirTemp("/tmp", "cb-intel-"); err != nil {
		return nil, nil, fmt.Errorf("cannot make a directory for sockets: %w", err)
	}
	undo = append(undo, func() { os.RemoveAll(p.Run) })
	for _, start := range []func() (func(), error){
		func() (func(), error) { return startGit(p) },
		func() (func(), error) { return serve(p, intel) },
	} {
		end, err := start()
		if err != nil {
			stop()
			return nil, nil, err
		}
		undo = append(undo, end)
	}
	return &wire.Client{Dial: p.Dial}, stop, nil
}

func listen(p profile.Profile, name string) (*net.UnixListener, error) {
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: p.Socket(name)})
}

// startGit does for cb-git what the supervisor would.
func startGit(p profile.Profile) (stop func(), err error) {
	program, err := build.Sibling("cb-" + api.ServiceGit)
	if err != nil {
		return nil, err
	}
	listener, err := listen(p, api.ServiceGit)
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	lifeline, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer lifeline.Close()

	cmd := exec.Command(program, service.Verb)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", p.Environ(), []*os.File{socket, lifeline}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		held.Close()
		return nil, fmt.Errorf("cannot start cb-git: %w", err)
	}
	return func() {
		held.Close()
		_ = cmd.Wait() // a failure has shown in the calls
	}, nil
}

func serve(p profile.Profile, setup service.Setup) (stop func(), err error) {
	listener, err := listen(p, api.ServiceIntel)
	if err != nil {
		return nil, err
	}
	var server wire.Server
	shutdown, err := setup(p, &server)
	if err != nil {
		listener.Close()
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(ctx, listener) }) // a failure shows in the calls
	return func() {
		cancel()
		serving.Wait()
		shutdown()
	}, nil
}

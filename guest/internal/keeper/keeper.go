//go:build linux

// Package keeper runs each command under a process of its own, the first in a new PID namespace. When a keeper ends,
// the kernel kills all that its command started, however that has forked or detached itself.
package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// Mode is the argument that makes cb-agent a keeper.
const Mode = "keeper"

// Limits are what a keeper imposes.
type Limits struct {
	Processes int
	FileBytes int64
	// SharedKernel adds a seccomp filter and lowers the priority.
	SharedKernel bool
	// Root lifts them all, for a command that sets a VM up.
	Root bool
}

// A Keeper is confined, and waits for its one command.
type Keeper struct {
	process *os.Process
	control *net.UnixConn
	answers *json.Decoder
}

// Start returns when the keeper is ready.
func Start(limits Limits) (*Keeper, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "keeper")
	defer theirs.Close()
	control, err := socket(pair[0])
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"cb-agent", Mode}, Env: []string{"GOMAXPROCS=1"}, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWPID | unix.CLONE_NEWNS,
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP},
		},
	}
	if limits.Root {
		cmd.SysProcAttr.Credential, cmd.SysProcAttr.AmbientCaps = &syscall.Credential{}, nil
	}
	if err := cmd.Start(); err != nil {
		control.Close()
		return nil, fmt.Errorf("cannot start a process: %w", err)
	}
	theirs.Close()
	go cmd.Wait() //nolint:errcheck // a keeper reports on its socket
	k := &Keeper{cmd.Process, control, json.NewDecoder(control)}
	var ready agent.Exit
	if err = errors.Join(json.NewEncoder(control).Encode(limits), k.answers.Decode(&ready)); err == nil && ready.NotRun != "" {
		err = errors.New(ready.NotRun)
	}
	if err != nil {
		k.kill()
		return nil, fmt.Errorf("cannot confine a command: %w", err)
	}
	return k, nil
}

// socket takes over a descriptor.
func socket(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "control")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

func (k *Keeper) kill() {
	_ = k.process.Kill() // fails only if it has ended
	k.control.Close()
}

// Run runs the command on three files. When it returns, all that the command started has been killed.
func (k *Keeper) Run(ctx context.Context, command agent.Command, stdin, stdout, stderr *os.File) agent.Exit {
	defer k.kill()
	defer context.AfterFunc(ctx, k.kill)()
	_, _, err := k.control.WriteMsgUnix([]byte{0}, unix.UnixRights(int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())), nil)
	if err == nil {
		err = json.NewEncoder(k.control).Encode(command)
	}
	if err != nil {
		return agent.Exit{NotRun: "the sandbox could not start a process: " + err.Error()}
	}
	var exit agent.Exit
	if k.answers.Decode(&exit) != nil {
		return agent.Exit{Code: signalled + int(unix.SIGKILL)}
	}
	return exit
}

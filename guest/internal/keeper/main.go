//go:build linux

package keeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
)

// signalled is added to a signal's number to make an exit code, as in a shell.
const signalled = 128

// Main is the keeper's side.
func Main() error {
	// The priority and the bounding set belong to a thread, and the command inherits them from this one.
	runtime.LockOSThread()
	control, err := socket(3)
	if err != nil {
		return err
	}
	answers := json.NewEncoder(control)
	var limits Limits
	if err := json.NewDecoder(control).Decode(&limits); err != nil {
		return err
	}
	if err = rootfs.Enter(limits.Root); err == nil && limits.Root {
		// Programs such as apt count on losing their capabilities when they change user.
		err = unix.Prctl(unix.PR_SET_SECUREBITS, 0, 0, 0, 0)
	} else if err == nil {
		err = confine(limits)
	}
	if err != nil {
		return answers.Encode(agent.Exit{NotRun: err.Error()})
	}
	// A command that signals everything in sight should still get its own exit code.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	if err := answers.Encode(agent.Exit{}); err != nil {
		return err
	}

	command, files, err := receive(control)
	if err != nil {
		return err
	}
	pid, err := start(command, files)
	for _, fd := range files {
		unix.Close(fd)
	}
	if err != nil {
		return answers.Encode(agent.Exit{NotRun: err.Error()})
	}
	return answers.Encode(agent.Exit{Code: wait(pid)})
}

func receive(control *net.UnixConn) (command agent.Command, files []int, err error) {
	rights := make([]byte, unix.CmsgSpace(3*4))
	_, n, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return command, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return command, nil, errors.Join(errors.New("no files came with the command"), err)
	}
	if files, err = unix.ParseUnixRights(&messages[0]); err != nil {
		return command, nil, err
	}
	return command, files, json.NewDecoder(control).Decode(&command)
}

func start(command agent.Command, files []int) (pid int, err error) {
	if err := unix.Chdir(command.Dir); err != nil {
		return 0, fmt.Errorf("cannot enter %s: %w", command.Dir, err)
	}
	for _, pair := range command.Env {
		if dirs, ok := strings.CutPrefix(pair, "PATH="); ok {
			os.Setenv("PATH", dirs)
		}
	}
	program, err := exec.LookPath(command.Argv[0])
	if errors.Is(err, exec.ErrNotFound) {
		if strings.ContainsAny(command.Argv[0], " =") {
			return 0, fmt.Errorf("%q is not on the sandbox's PATH; put sh -c before a line of shell", command.Argv[0])
		}
		return 0, fmt.Errorf("%s is not on the sandbox's PATH", command.Argv[0])
	}
	if err == nil || errors.Is(err, exec.ErrDot) {
		pid, err = syscall.ForkExec(program, command.Argv, &syscall.ProcAttr{
			Env:   command.Env,
			Files: []uintptr{uintptr(files[0]), uintptr(files[1]), uintptr(files[2])},
			Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: command.Terminal != nil},
		})
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno // its wrappers only repeat the name
	}
	if errors.Is(err, syscall.E2BIG) {
		err = fmt.Errorf("%w: Linux takes 128 KiB for one word or variable, and a little under 2 MiB for all; pass the rest on standard input", err)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", command.Argv[0], err)
	}
	return pid, nil
}

// wait reaps orphans until the command itself ends, and then kills the rest.
func wait(pid int) int {
	defer unix.Kill(-1, unix.SIGKILL) //nolint:errcheck // fails if there is nothing to kill
	for {
		var status unix.WaitStatus
		switch ended, err := unix.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, unix.ECHILD):
			return signalled + int(unix.SIGKILL)
		case ended != pid:
		case status.Signaled():
			return signalled + int(status.Signal())
		default:
			return status.ExitStatus()
		}
	}
}

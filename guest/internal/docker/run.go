//go:build linux

package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
)

const (
	// signalled is added to a signal's number to make an exit code, as in a shell.
	signalled = 128
	// dyingTime bounds the wait for processes that have been killed. One that is stuck in the kernel may never end.
	dyingTime = 30 * time.Second
)

// A target is a command with its container's setting applied.
type target struct {
	container
	command agent.Command
	proc    string
}

func (e *Engine) target(ctx context.Context, command agent.Command) (target, error) {
	c, ok := e.container(command.Container)
	if !ok {
		return target{}, errors.New("the container is not up")
	}
	if !path.IsAbs(command.Dir) {
		command.Dir = path.Join(c.Dir, command.Dir)
	}
	dirs := strings.Join(append(command.Path, valueOf(c.Env, "PATH")), ":")
	command.Env = set(set(c.Env, "PATH="+dirs, "PWD="+command.Dir), command.Env...)
	proc, err := e.proc(ctx, c.id)
	return target{c, command, proc}, err
}

// Has says whether a command's program is in its container, or in the sandbox if it names none. It fails if the
// container has stopped.
func (e *Engine) Has(ctx context.Context, command agent.Command) (found bool, err error) {
	enter := func() error {
		if err := unix.Unshare(unix.CLONE_FS); err != nil {
			return err
		}
		return unix.Chroot(rootfs.Sandbox)
	}
	if command.Container != "" {
		t, err := e.target(ctx, command)
		if err != nil {
			return false, err
		}
		command, enter = t.command, func() error { return t.enter(t.proc) }
	}
	err = apart(func() error {
		if err := enter(); err != nil {
			return err
		}
		_, missing := locate(command)
		found = missing == nil
		return nil
	})
	return found, err
}

// locate enters a command's folder and finds its program. The thread must have a working directory of its own.
func locate(command agent.Command) (string, error) {
	if err := unix.Chdir(command.Dir); err != nil {
		return "", fmt.Errorf("cannot enter %s: %w", command.Dir, err)
	}
	name := command.Argv[0]
	if strings.Contains(name, "/") {
		if err := unix.Access(name, unix.F_OK); err != nil {
			return "", fmt.Errorf("cannot run %s: %w", name, err)
		}
		return name, nil
	}
	for _, dir := range filepath.SplitList(valueOf(command.Env, "PATH")) {
		program := filepath.Join(dir, name)
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on the container's PATH", name)
}

// Run runs a command in its container, on three files. When it returns, all that the command started has been killed,
// which docker exec cannot promise: the command gets a cgroup of its own, inside the container's.
func (e *Engine) Run(ctx context.Context, command agent.Command, stdin, stdout, stderr *os.File) agent.Exit {
	t, err := e.target(ctx, command)
	if err != nil {
		return agent.Exit{NotRun: err.Error()}
	}
	group, err := e.newGroup(t.proc)
	if err != nil {
		return agent.Exit{NotRun: err.Error()}
	}
	defer group.remove(dyingTime)
	var pid int
	err = apart(func() (err error) {
		if err = t.enter(t.proc); err == nil {
			pid, err = t.start(group, []uintptr{stdin.Fd(), stdout.Fd(), stderr.Fd()})
		}
		return err
	})
	if err != nil {
		return agent.Exit{NotRun: err.Error()}
	}
	defer context.AfterFunc(ctx, group.kill)()
	return agent.Exit{Code: wait(pid, stderr)}
}

// wait returns a child's exit code. One whose end cannot be learnt is about to be killed, and has that code.
func wait(pid int, stderr io.Writer) int {
	for {
		var status unix.WaitStatus
		switch _, err := unix.Wait4(pid, &status, 0, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			fmt.Fprintln(stderr, "cb: cannot learn how the command ended:", err)
			return signalled + int(unix.SIGKILL)
		case status.Signaled():
			return signalled + int(status.Signal())
		default:
			return status.ExitStatus()
		}
	}
}

func (t target) start(group cgroup, files []uintptr) (pid int, err error) {
	program, err := locate(t.command)
	if err != nil {
		return 0, err
	}
	user := syscall.Credential{Uid: uint32(t.UID), Gid: uint32(t.GID)}
	for _, gid := range t.Groups {
		user.Groups = append(user.Groups, uint32(gid))
	}
	for _, fd := range files {
		_ = unix.Fchown(int(fd), t.UID, t.GID) // only so that the command can open /dev/stdout
	}
	pid, err = syscall.ForkExec(program, t.command.Argv, &syscall.ProcAttr{Env: t.command.Env, Files: files, Sys: &syscall.SysProcAttr{
		Setsid: true, Setctty: t.command.Terminal != nil, Credential: &user, UseCgroupFD: true, CgroupFD: int(group.dir.Fd()),
	}})
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", t.command.Argv[0], err)
	}
	return pid, nil
}

// A cgroup holds all that one command starts.
type cgroup struct{ dir *os.File }

func (e *Engine) newGroup(proc string) (cgroup, error) {
	parent, err := field(proc+"/cgroup", "0::")
	if err != nil {
		return cgroup{}, err
	}
	name, err := os.MkdirTemp(e.current().root()+"/sys/fs/cgroup"+parent, "command-")
	if err != nil {
		return cgroup{}, fmt.Errorf("cannot make a cgroup in the container: %w", err)
	}
	dir, err := os.Open(name)
	return cgroup{dir}, err
}

func (g cgroup) kill() {
	_ = os.WriteFile(g.dir.Name()+"/cgroup.kill", []byte("1"), 0) // fails only if the container has gone, with all in it
}

// remove returns once the cgroup's processes are dead, or after the limit. What is left goes with the container.
func (g cgroup) remove(limit time.Duration) {
	defer g.dir.Close()
	g.kill()
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(pollTime / 10) {
		if populated, _ := field(g.dir.Name()+"/cgroup.events", "populated"); populated != "1" {
			_ = unix.Rmdir(g.dir.Name()) // fails if it has cgroups of its own
			return
		}
	}
}

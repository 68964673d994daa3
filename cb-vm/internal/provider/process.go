package provider

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"code-browser/cb-vm/internal/tail"
)

// maxLog is how much of the end of a machine's own output is kept, to explain its failure.
const maxLog = 8 << 10

// A Process is a machine's process on the host.
type Process struct {
	cmd  *exec.Cmd
	log  *tail.Buffer
	done chan struct{}
}

// Launch starts cmd, which sees none of this process's environment.
func Launch(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, log: tail.New(maxLog), done: make(chan struct{})}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	dieWithParent(cmd.SysProcAttr)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append([]string{}, cmd.Env...), "/", p.log, p.log, time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Log says more than an exit status can
		close(p.done)
	}()
	return p, nil
}

// LaunchLinked is Launch, and returns the other end of a socket that the process has as descriptor 3.
func LaunchLinked(cmd *exec.Cmd) (*Process, net.Conn, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "link"), os.NewFile(uintptr(pair[1]), "link")
	defer ours.Close()
	defer theirs.Close()
	link, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	cmd.ExtraFiles = []*os.File{theirs}
	p, err := Launch(cmd)
	if err != nil {
		link.Close()
		return nil, nil, err
	}
	return p, link, nil
}

// PID is valid until Done.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop kills the process and waits for it.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // fails only if it has ended
	<-p.done
}

// Log returns the end of what the process has printed, which is foreign text.
func (p *Process) Log() string { return strings.TrimSpace(string(p.log.Bytes())) }

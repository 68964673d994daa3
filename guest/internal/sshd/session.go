//go:build linux

package sshd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"code-browser/lib/api"
)

const (
	// maxVariables bounds a session's environment.
	maxVariables = 1024
	// notRun is the exit status of a command that could not start, as in a shell.
	notRun = 126
)

// A session runs one command. Its requests are those of RFC 4254.
type session struct {
	*server
	channel  ssh.Channel
	env      []string
	terminal *terminal
	cmd      *exec.Cmd
	// ours are closed when the client leaves. As under OpenSSH, that is all that the command hears of it.
	ours []*os.File
	// stdout is among them, unless there is a terminal.
	stdout *os.File
}

func (s *server) runSession(offer ssh.NewChannel) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	session := &session{server: s, channel: channel, env: s.environment()}
	for request := range requests {
		cmd, ok := session.answer(request)
		_ = request.Reply(ok, nil) // fails only if the client has gone
		if cmd != nil {
			session.start(cmd)
		}
	}
	for _, file := range session.ours {
		file.Close()
	}
}

// answer returns the command that a request starts, if it does.
func (s *session) answer(request *ssh.Request) (_ *exec.Cmd, ok bool) {
	var text struct{ Value string }
	hasText, waiting := ssh.Unmarshal(request.Payload, &text) == nil, s.cmd == nil
	switch kind := request.Type; {
	case kind == "env" && waiting:
		var variable struct{ Name, Value string }
		if ok = ssh.Unmarshal(request.Payload, &variable) == nil && acceptsVariable(variable.Name) && len(s.env) < maxVariables; ok {
			s.env = append(s.env, variable.Name+"="+variable.Value)
		}
	case kind == "pty-req" && waiting && s.terminal == nil:
		s.terminal, _ = openTerminal(request.Payload) // the client reports the refusal
		if ok = s.terminal != nil; ok {
			s.env = append(s.env, "TERM="+s.terminal.name, "SSH_TTY="+s.terminal.slave.Name())
			s.ours = append(s.ours, s.terminal.master, s.terminal.slave)
		}
	case kind == "window-change" && s.terminal != nil:
		var size struct{ Columns, Rows, Width, Height uint32 }
		ok = ssh.Unmarshal(request.Payload, &size) == nil && s.terminal.resize(size.Columns, size.Rows) == nil
	case kind == "signal" && hasText && !waiting && s.cmd.Process != nil:
		number := unix.SignalNum("SIG" + text.Value)
		ok = number != 0 && s.cmd.Process.Signal(number) == nil
	case kind == "eow@openssh.com" && s.stdout != nil:
		ok = s.stdout.Close() == nil
	case kind == "shell" && waiting:
		return s.login(), true
	case kind == "exec" && hasText && waiting:
		return atHome(s.shell, "-c", text.Value), true
	case kind == "subsystem" && text.Value == "sftp" && waiting:
		return atHome("/proc/self/exe", ModeSFTP), true
	}
	return nil, ok
}

func (s *session) start(cmd *exec.Cmd) {
	s.cmd, cmd.Env, cmd.SysProcAttr = cmd, s.env, &syscall.SysProcAttr{Setsid: true, Setctty: s.terminal != nil}
	launch := s.onPipes
	if s.terminal != nil {
		launch = s.onTerminal
	}
	drain, err := launch()
	go func() {
		defer s.channel.Close()
		if err != nil {
			fmt.Fprintf(s.channel.Stderr(), "cb-sshd: %v\r\n", err)
			s.report(syscall.WaitStatus(notRun << 8))
			return
		}
		_ = cmd.Wait() // its state says how it ended
		drain()
		if s.synced {
			flush(api.SandboxHome, api.SandboxWorkspace)
		}
		s.report(cmd.ProcessState.Sys().(syscall.WaitStatus))
	}()
}

// onPipes starts the command. The function that it returns waits until all who hold its output have let go.
func (s *session) onPipes() (drain func(), _ error) {
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	errRead, errWrite, errErr := os.Pipe()
	s.ours, s.stdout = append(s.ours, inWrite, outRead, errRead), outRead
	for _, theirs := range []*os.File{inRead, outWrite, errWrite} {
		defer theirs.Close()
	}
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = inRead, outWrite, errWrite
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.Copy(inWrite, s.channel) // a command need not read it all
		inWrite.Close()
		_, _ = io.Copy(io.Discard, s.channel)
	}()
	var output sync.WaitGroup
	output.Go(func() { _, _ = io.Copy(s.channel, outRead) })
	output.Go(func() { _, _ = io.Copy(s.channel.Stderr(), errRead) })
	return output.Wait, nil
}

// onTerminal starts the command. The function that it returns passes on what has been written, and waits for no more.
func (s *session) onTerminal() (drain func(), _ error) {
	t := s.terminal
	defer t.slave.Close()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = t.slave, t.slave, t.slave
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(t.master, s.channel) }()
	return t.relay(s.channel), nil
}

// report tells the client how the command ended. It fails only if the client has gone.
func (s *session) report(status syscall.WaitStatus) {
	_ = s.channel.CloseWrite()
	if !status.Signaled() {
		_, _ = s.channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status.ExitStatus())}))
		return
	}
	_, _ = s.channel.SendRequest("exit-signal", false, ssh.Marshal(struct {
		Signal            string
		Dumped            bool
		Message, Language string
	}{Signal: strings.TrimPrefix(unix.SignalName(status.Signal()), "SIG")}))
}

// flush writes out the file systems that hold some folders. The agent does so too, a moment later.
func flush(dirs ...string) {
	for _, dir := range dirs {
		if fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			_ = unix.Syncfs(fd)
			unix.Close(fd)
		}
	}
}

//go:build linux

package sshd

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// maxLastOutput bounds what is passed on once a command has ended. That is more than a terminal holds, so only a
// background job that keeps writing reaches it.
const maxLastOutput = 256 << 10

type terminal struct {
	name          string
	master, slave *os.File
}

func openTerminal(payload []byte) (*terminal, error) {
	var request struct {
		Name                         string
		Columns, Rows, Width, Height uint32
		Modes                        []byte
	}
	if err := ssh.Unmarshal(payload, &request); err != nil {
		return nil, err
	}
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	// Only a file that does not block can be hung up while it is being read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, err
	}
	err = errors.Join(unix.SetNonblock(fd, true), setModes(fd, request.Modes))
	t := &terminal{knownTerminal(request.Name), os.NewFile(uintptr(fd), "terminal"), slave}
	if err = errors.Join(err, t.resize(request.Columns, request.Rows)); err != nil {
		t.master.Close()
		slave.Close()
		return nil, err
	}
	return t, nil
}

// knownTerminal replaces a name that the box has no description of, with which full-screen programs would refuse to run.
func knownTerminal(name string) string {
	for _, dir := range []string{os.Getenv("HOME") + "/.terminfo", "/etc/terminfo", "/lib/terminfo", "/usr/share/terminfo"} {
		if _, err := os.Stat(dir + "/" + name[:min(1, len(name))] + "/" + name); err == nil && name != "" {
			return name
		}
	}
	return "xterm-256color"
}

// setModes takes the client's editing keys and its echo. The rest stay as Linux has them, but for UTF-8.
func setModes(fd int, modes []byte) error {
	const size, unset = 5, 255 // an opcode and its value; a key that is turned off
	termios, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return err
	}
	keys := map[byte]int{ssh.VINTR: unix.VINTR, ssh.VERASE: unix.VERASE, ssh.VKILL: unix.VKILL, ssh.VEOF: unix.VEOF, ssh.VSUSP: unix.VSUSP}
	for termios.Iflag |= unix.IUTF8; len(modes) >= size && modes[0] != 0; modes = modes[size:] {
		value := binary.BigEndian.Uint32(modes[1:])
		if key, ok := keys[modes[0]]; ok {
			termios.Cc[key] = byte(value % unset)
		} else if modes[0] == ssh.ECHO && value == 0 {
			termios.Lflag &^= unix.ECHO
		}
	}
	return unix.IoctlSetTermios(fd, unix.TCSETS, termios)
}

// control calls f with the master's descriptor, unless that has been closed.
func (t *terminal) control(f func(fd int) error) error {
	raw, err := t.master.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = f(int(fd)) })
	return errors.Join(closed, err)
}

func (t *terminal) resize(columns, rows uint32) error {
	size := unix.Winsize{Col: uint16(min(columns, math.MaxUint16)), Row: uint16(min(rows, math.MaxUint16))}
	return t.control(func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) })
}

// relay copies the terminal's output until finish, which passes on what is left without waiting for background jobs.
func (t *terminal) relay(to io.Writer) (finish func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(to, t.master) // a terminal ends with an error
	}()
	return func() {
		_ = t.master.SetReadDeadline(time.Now()) // fails if the client has gone
		<-done
		buffer := make([]byte, 4<<10)
		for sent, n := 0, 0; sent < maxLastOutput; sent += n {
			err := t.control(func(fd int) (err error) {
				n, err = unix.Read(fd, buffer)
				return err
			})
			if err != nil || n == 0 {
				return
			}
			_, _ = to.Write(buffer[:n]) // fails if the client has gone
		}
	}
}

package harness

import (
	"bytes"
	"cmp"
	"image/color"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Options describe a terminal, and where its command starts.
type Options struct {
	Width, Height int         // 80 and 24 unless set
	Dir           string      // the home unless set
	Env           []string    // KEY=value settings on top of the home's
	Background    color.Color // the answer to OSC 11; black unless set
	Mute          bool        // answer no query at all
}

// A Terminal is a command in a pseudo-terminal, and the screen that it draws. Methods that act return the terminal, so
// that a test reads as a story. Columns and rows count from 0.
type Terminal struct {
	t       T
	cmd     *exec.Cmd
	master  *os.File
	initial term.State

	mu      sync.Mutex
	display *display
	raw     []byte
	shown   int           // how much of raw the display has been given
	updated time.Time     // when the last of that was read
	drained bool          // no process has the terminal open
	exited  bool          // the command has ended
	changed chan struct{} // closed and replaced when any of the above changes
}

// heedTerminals keeps commands from inheriting the deafness of a test that runs under nohup or as a background job.
// A signal that is caught is back to its default in a child, unlike one that is ignored.
var heedTerminals = sync.OnceFunc(func() {
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
})

// Start runs a command as the leader of a new session on a new terminal.
func (h *Home) Start(options Options, program string, args ...string) *Terminal {
	h.t.Helper()
	heedTerminals()
	width, height := cmp.Or(options.Width, 80), cmp.Or(options.Height, 24)
	master, slave, err := openPTY()
	must(h.t, err)
	defer slave.Close()
	t := &Terminal{
		t: h.t, cmd: h.With(options.Env...).Command(program, args...), master: master,
		display: newDisplay(width, height, options.Background), changed: make(chan struct{}),
	}
	t.setSize(width, height)
	t.initial = t.termios()
	t.cmd.Dir = cmp.Or(options.Dir, t.cmd.Dir)
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = slave, slave, slave
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Credential: h.user}
	must(h.t, t.cmd.Start())

	var running sync.WaitGroup
	running.Go(t.pump)
	running.Go(func() { t.answer(options.Mute) })
	running.Go(func() {
		_ = t.cmd.Wait() // ExitCode tells
		t.update(func() { t.exited = true })
	})
	h.t.Cleanup(func() {
		t.Hangup()
		defer time.AfterFunc(2*time.Second, func() { _ = t.cmd.Process.Kill() }).Stop()
		running.Wait()
	})
	return t
}

// openPTY returns a master that does not block, so that closing it interrupts a read and really hangs up.
func openPTY() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	return os.NewFile(uintptr(fd), blocking.Name()), slave, err
}

func (t *Terminal) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	t.announce()
}

func (t *Terminal) announce() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// pump feeds the command's output to the display.
func (t *Terminal) pump() {
	defer t.display.stopReplies()
	buffer := make([]byte, 64<<10)
	for more := true; more; {
		n, err := t.master.Read(buffer)
		more = err == nil
		t.receive(buffer[:n], more, time.Now())
	}
}

func (t *Terminal) receive(output []byte, more bool, at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw, t.drained = append(t.raw, output...), !more
	ready := t.raw[t.shown:]
	if more {
		ready = wholeFrames(ready)
	}
	if len(ready) > 0 {
		t.display.write(ready)
		t.shown, t.updated = t.shown+len(ready), at
	}
	if len(ready) > 0 || !more {
		t.announce()
	}
}

// wholeFrames leaves out a synchronised update that has not ended, so that no test sees half a frame.
func wholeFrames(output []byte) []byte {
	if begin := bytes.LastIndex(output, []byte("\x1b[?2026h")); begin > bytes.LastIndex(output, []byte("\x1b[?2026l")) {
		return output[:begin]
	}
	return output
}

// answer passes the emulator's replies to the command. The emulator blocks until they are read.
func (t *Terminal) answer(mute bool) {
	if !mute {
		_, _ = io.Copy(t.master, t.display.emulator)
	}
	_, _ = io.Copy(io.Discard, t.display.emulator)
}

func (t *Terminal) setSize(width, height int) {
	t.t.Helper()
	size := unix.Winsize{Col: uint16(width), Row: uint16(height)}
	must(t.t, unix.IoctlSetWinsize(int(t.master.Fd()), unix.TIOCSWINSZ, &size))
}

func (t *Terminal) termios() term.State {
	t.t.Helper()
	state, err := term.GetState(int(t.master.Fd()))
	must(t.t, err)
	return *state
}

// Resize changes the terminal's size.
func (t *Terminal) Resize(width, height int) *Terminal {
	t.t.Helper()
	t.update(func() { t.display.emulator.Resize(width, height) })
	t.setSize(width, height)
	return t
}

// PID returns the command's process id.
func (t *Terminal) PID() int { return t.cmd.Process.Pid }

// Signal signals the command alone.
func (t *Terminal) Signal(signal syscall.Signal) *Terminal {
	t.t.Helper()
	must(t.t, t.cmd.Process.Signal(signal))
	return t
}

// Hangup closes the terminal, as when its window is closed.
func (t *Terminal) Hangup() { t.master.Close() }

// Screen returns what the terminal shows now.
func (t *Terminal) Screen() Screen {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.display.snapshot(t.updated)
}

// Raw returns every byte that has been written to the terminal.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.raw)
}

// Unrestored lists the ways in which the terminal differs from a fresh one: "termios", "alternate screen", "mouse"…
func (t *Terminal) Unrestored() []string {
	t.t.Helper()
	t.mu.Lock()
	differences := t.display.unrestored()
	t.mu.Unlock()
	if t.termios() != t.initial {
		differences = append(differences, "termios")
	}
	return differences
}

// AssertRestored fails unless the terminal is fit for a shell.
func (t *Terminal) AssertRestored() *Terminal {
	t.t.Helper()
	if differences := t.Unrestored(); len(differences) > 0 {
		t.t.Fatalf("the terminal was not restored: %q\n%s", differences, t.Screen().framed())
	}
	return t
}

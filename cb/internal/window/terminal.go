package window

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// resetModes undoes whatever a full-screen program may have switched on.
const resetModes = "\x18" + // abandon a half-written sequence
	"\x1b[?2026l" + // synchronised output, which holds back everything below
	"\x1b[<u\x1b[>4;0m\x1b[?9001l" + // the keyboard protocols of kitty, which is kept for each screen, xterm and Windows
	"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l" + // mouse
	"\x1b[?1004l\x1b[?2004l" + // focus reports, bracketed paste
	"\x1b[?1l\x1b>" + // application cursor keys and keypad
	"\x1b[?1049l" + // alternate screen
	"\x1b[m\x1b[?7h" + // colours, autowrap
	"\x1b[0 q\x1b[?25h" // the cursor's shape and visibility

// A terminal remembers the settings that the shell left.
type terminal struct {
	in, out *os.File
	saved   *term.State
}

func saveTerminal(in, out *os.File) (terminal, error) {
	saved, err := term.GetState(int(in.Fd()))
	if err != nil {
		return terminal{}, fmt.Errorf("cannot read the terminal's settings: %w", err)
	}
	return terminal{in, out, saved}, nil
}

// changed reports whether the settings are other than those saved.
func (t terminal) changed() bool {
	now, err := term.GetState(int(t.in.Fd()))
	return err == nil && t.ours() && *now != *t.saved
}

// restore does what it can: a terminal that has hung up needs nothing.
func (t terminal) restore() {
	if t.ours() {
		_, _ = t.out.WriteString(resetModes)
		_ = term.Restore(int(t.in.Fd()), t.saved)
	}
}

// ours is false for a job in the background, when the terminal's settings are some other program's.
func (t terminal) ours() bool {
	foreground, err := unix.IoctlGetInt(int(t.in.Fd()), unix.TIOCGPGRP)
	return err != nil || foreground == unix.Getpgrp()
}

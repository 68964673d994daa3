package harness

import (
	"fmt"
	"regexp"
	"syscall"
	"time"
)

// WaitUntil waits for a screen that satisfies holds, and returns it. It looks again whenever there is output.
func (t *Terminal) WaitUntil(what string, holds func(Screen) bool) Screen {
	t.t.Helper()
	deadline := time.After(Patience)
	for {
		t.mu.Lock()
		screen, over, changed := t.display.snapshot(t.updated), t.drained, t.changed
		t.mu.Unlock()
		if holds(screen) {
			return screen
		}
		if over {
			t.t.Fatalf("the command ended while waiting for %s\n%s", what, screen.framed())
		}
		select {
		case <-changed:
		case <-deadline:
			t.t.Fatalf("gave up waiting for %s\n%s", what, screen.framed())
		}
	}
}

// WaitFor waits until all of the texts are on the screen together.
func (t *Terminal) WaitFor(texts ...string) *Terminal {
	t.t.Helper()
	t.WaitUntil(fmt.Sprintf("%q", texts), func(s Screen) bool {
		for _, text := range texts {
			if !s.Contains(text) {
				return false
			}
		}
		return true
	})
	return t
}

// WaitMatch waits until the screen matches a regular expression, in which ^ and $ match at each row.
func (t *Terminal) WaitMatch(pattern string) *Terminal {
	t.t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	t.WaitUntil("/"+pattern+"/", func(s Screen) bool { return re.MatchString(s.String()) })
	return t
}

// WaitGone waits until a text is not on the screen.
func (t *Terminal) WaitGone(text string) *Terminal {
	t.t.Helper()
	t.WaitUntil(fmt.Sprintf("%q to go", text), func(s Screen) bool { return !s.Contains(text) })
	return t
}

// ExitCode waits until the command has ended and no process has the terminal open. As in a shell, the code for death
// by a signal is 128 and its number.
func (t *Terminal) ExitCode() int {
	t.t.Helper()
	deadline := time.After(Patience)
	for {
		t.mu.Lock()
		exited, drained, changed := t.exited, t.drained, t.changed
		t.mu.Unlock()
		if exited && drained {
			break
		}
		select {
		case <-changed:
		case <-deadline:
			t.t.Fatalf("gave up waiting for the end (exited: %v, terminal closed: %v)\n%s", exited, drained, t.Screen().framed())
		}
	}
	if status, ok := t.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return t.cmd.ProcessState.ExitCode()
}

// WaitExit fails unless ExitCode is the given one.
func (t *Terminal) WaitExit(want int) *Terminal {
	t.t.Helper()
	if code := t.ExitCode(); code != want {
		t.t.Fatalf("exit code %d, want %d\n%s", code, want, t.Screen().framed())
	}
	return t
}

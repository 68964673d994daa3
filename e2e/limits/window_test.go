//go:build linux && limits

package limits

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// shows waits for a text or for a notice, and returns the screen as the error if it is the notice.
func shows(window *harness.Terminal, text, notice string) error {
	screen := window.WaitUntil(text+" or "+notice, func(s harness.Screen) bool { return s.Contains(text) || s.Contains(notice) })
	if screen.Contains(notice) {
		return errors.New(strings.Join(strings.Fields(screen.String()), " "))
	}
	return nil
}

func TestWindows(t *testing.T) {
	tryAll(t, []trial{
		{"a file", 128 * mib, "the limit is 128 MiB", func(w *world, n int) error {
			w.edited("big.log", n)
			window := w.open()
			err := shows(window, "after!", "Too large")
			if err == nil {
				window.Keys("G").WaitFor(fmt.Sprint(n/len(logLine))).Keys("g", "g", "s").WaitFor("before", "after!")
			}
			window.Keys("q").WaitExit(0)
			return err
		}},
		{"a line", 16 * mib, "the limit is 16 MiB", func(w *world, n int) error {
			rest := fill("var a=1;", n-len("before"))
			w.change(files{"a.js": "before" + rest}, files{"a.js": "after!" + rest})
			window := w.open()
			err := shows(window, "after!", "too long")
			window.Keys("$", "d", "s", "q").WaitExit(0)
			return err
		}},
		{"a copy", 4 * mib, "more than the 4 MiB", func(w *world, n int) error {
			w.add("a.log", fill(logLine, n-1)+".")
			window := w.open().WaitFor("the worker")
			err := shows(window.Keys("g", "g", "v", "G", "y"), "Copied", "can be copied")
			window.Keys("q").WaitExit(0)
			return err
		}},
		{"matches in a file", 1_000_000, "of the first 1,000,000", func(w *world, n int) error {
			w.add("a.txt", fill("Q Q Q Q Q\n", 2*n))
			window := w.open().WaitFor("Q Q")
			err := shows(window.Keys("/", "Q", "enter"), "/1000000", "the first")
			window.Keys("q").WaitExit(0)
			return err
		}},
		{"lines from a search", 2000, "the first 2,000 lines", func(w *world, n int) error {
			w.add("a.txt", strings.Repeat("needle\n", n))
			window := w.open().WaitFor("needle")
			return shows(window.Keys("ctrl-f").Type("needle"), "2,000 lines", "the first")
		}},
		{"a pasted comment", 256 * kib, "262,145 bytes is over the limit of 256 KiB", func(w *world, n int) error {
			w.add("a.txt", "a line\n")
			text := fill(logLine, n-3) + "End"
			window := w.open().WaitFor("a line").Keys("c").WaitFor("ctrl-s save").Paste(text).Keys("ctrl-s")
			screen := window.WaitUntil("the save", func(s harness.Screen) bool { return !s.Contains("ctrl-s save") || s.Contains("KiB") })
			if !screen.Contains("KiB") {
				window.Keys("q").WaitExit(0)
				return w.count(`End"`, 1, "cb", "review", "threads")
			}
			window.Keys("esc").WaitGone("ctrl-s save").Keys("q").WaitExit(0)
			state, err := api.ReadReview(w.Context(), w.client(), api.WatchParams{Subject: w.subject()})
			if w.must(err); len(state.Unsent) != 1 || state.Unsent[0].Body != text {
				w.Errorf("the text that was refused is lost")
			}
			return errors.New(screen.String())
		}},
	})
}

//go:build linux && limits

// Package limits tries the limits that the manual states from both sides, and ten times the usual sizes below them, with
// every program under a memory cap. The numbers here are the manual's and not the code's, so each is held to the other.
package limits

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

const kib, mib = 1 << 10, 1 << 20

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	m.Run()
}

// A trial is one stated limit.
type trial struct {
	name  string
	limit int
	// past is part of the error for one more than the limit.
	past string
	// try gives cb an input of size n. It returns nil if all of that was handled, and otherwise what the user is told.
	// Both sizes are tried in one world, the limit first.
	try func(w *world, n int) error
}

func tryAll(t *testing.T, trials []trial) {
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			if err := c.try(w, c.limit); err != nil {
				t.Errorf("at the limit of %d: %.2000v", c.limit, err)
			}
			if err := c.try(w, c.limit+1); err == nil || !strings.Contains(err.Error(), c.past) {
				t.Errorf("past the limit of %d: got %.2000v, want %q", c.limit, err, c.past)
			}
		})
	}
}

// errCut stands for the message where a limit shortens the answer.
var errCut = errors.New("the answer is cut")

// whole passes on an error, or else checks that the output has a part so many times.
func whole(output string, err error, part string, times int) error {
	if got := strings.Count(output, part); err == nil && got != times {
		return fmt.Errorf("%w: it has %.40q %d times, not %d: %.300s", errCut, part, got, times, output)
	}
	return err
}

// fill repeats a unit up to exactly n bytes.
func fill(unit string, n int) string { return strings.Repeat(unit, n/len(unit)+1)[:n] }

// padded is a text followed by lines of comment, n bytes in all.
func padded(text, comment string, n int) string {
	return text + fill(comment+strings.Repeat(" word", 15)+"\n", n-len(text)-80) + "\n" + comment + fill(" ", 78-len(comment)) + "\n"
}

// numbered gives each number from 1 to n to a format.
func numbered(format string, n int) []string {
	return strings.Split(strings.TrimSuffix(harness.Lines(format+"\x00", 1, n), "\x00\n"), "\x00\n")
}

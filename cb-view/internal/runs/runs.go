// Package runs is what a window knows of the commands that it runs: their output, and the places in the code that it names.
package runs

import (
	"slices"
	"time"

	"code-browser/lib/api"
)

// A Run is one command, from the moment that it is asked for.
type Run struct {
	// Number counts the window's runs from 1. It is 0 for one that was read from a review.
	Number int
	// Run is as cb-vm reported it last. It has an ID once the command has started.
	api.Run
	// Token is that of the lease under which it ran.
	Token  string
	Output Output
	// Clipped is set if the start of the output was lost before Output began.
	Clipped bool
	// FellBack is set if the commit has a devcontainer that could not be had.
	FellBack bool
}

// Active reports whether the run is going on, or waits for its sandbox.
func (r *Run) Active() bool { return r.Status == api.RunRunning }

// Passed reports whether the command exited with 0.
func (r *Run) Passed() bool { return r.Status == api.RunRan && r.ExitCode == 0 }

// Elapsed returns how long the run took, or has taken so far, to the precision that is worth showing.
func (r *Run) Elapsed(now time.Time) time.Duration {
	if r.Active() {
		return now.Sub(r.Started).Truncate(time.Second)
	}
	d := time.Duration(r.DurationMS) * time.Millisecond
	if d < time.Second {
		return d
	}
	return d.Round(time.Second / 10)
}

// CitedIn returns the id of the run's citation, or "".
func (r *Run) CitedIn(state *api.ReviewState) string {
	if state == nil || r.ID == "" {
		return ""
	}
	for _, c := range slices.Backward(state.Citations) {
		if c.Run.ID == r.ID {
			return c.ID
		}
	}
	return ""
}

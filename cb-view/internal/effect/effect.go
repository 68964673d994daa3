// Package effect runs the window's slow work. It owns the goroutines, cancels what is superseded and drops stale answers.
//
// A Runner belongs to the window's loop. Only a job's work runs elsewhere; its callbacks run on the loop, so they may
// touch the window's state without locks.
package effect

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"time"
)

// A Job says what a piece of work is for.
type Job struct {
	// Key names it. Starting a job cancels the one that had the same key.
	Key string
	// Urgent marks work that is normally over in milliseconds and that the user's next key depends on. The window
	// holds keys and frames back for a moment while there is any, so typing ahead is safe and nothing flickers.
	Urgent bool
}

// A Runner runs jobs.
type Runner struct {
	ctx       context.Context
	callbacks chan func()
	jobs      map[string]*running
}

type running struct {
	Job
	cancel context.CancelFunc
}

// NewRunner returns a runner whose jobs all end with ctx.
func NewRunner(ctx context.Context) *Runner {
	return &Runner{ctx: ctx, callbacks: make(chan func(), 64), jobs: map[string]*running{}}
}

// Callbacks delivers the functions that the loop must call.
func (r *Runner) Callbacks() <-chan func() { return r.callbacks }

// Idle reports whether no job is in flight.
func (r *Runner) Idle() bool { return len(r.jobs) == 0 }

// Urgent reports whether an urgent job is in flight.
func (r *Runner) Urgent() bool {
	for _, job := range r.jobs {
		if job.Urgent {
			return true
		}
	}
	return false
}

// Hurry makes the jobs whose keys start with prefix urgent.
func (r *Runner) Hurry(prefix string) {
	for key, job := range r.jobs {
		job.Urgent = job.Urgent || strings.HasPrefix(key, prefix)
	}
}

// Running reports whether the job with a key is in flight.
func (r *Runner) Running(key string) bool { return r.jobs[key] != nil }

// Cancel ends the jobs whose keys start with prefix. None of their callbacks runs after it.
func (r *Runner) Cancel(prefix string) {
	r.CancelIf(func(key string) bool { return strings.HasPrefix(key, prefix) })
}

// CancelIf is Cancel for the jobs whose keys are unwanted.
func (r *Runner) CancelIf(unwanted func(key string) bool) {
	for key, job := range r.jobs {
		if unwanted(key) {
			job.cancel()
			delete(r.jobs, key)
		}
	}
}

// Run starts work, and passes its outcome to done unless the job is cancelled first.
func Run[T any](r *Runner, job Job, work func(context.Context) (T, error), done func(T, error)) {
	Stream(r, job, func(ctx context.Context, _ func(struct{}) error) (T, error) { return work(ctx) }, nil, done)
}

// Stream is Run for work that also has things to report on the way. What it sends is passed to each, in order.
func Stream[I, T any](
	r *Runner, job Job, work func(ctx context.Context, send func(I) error) (T, error), each func(I), done func(T, error),
) {
	if old := r.jobs[job.Key]; old != nil {
		old.cancel()
	}
	ctx, cancel := context.WithCancel(r.ctx)
	self := &running{job, cancel}
	r.jobs[job.Key] = self

	post := func(callback func()) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case r.callbacks <- func() {
			if r.jobs[job.Key] == self {
				callback()
			}
		}:
			return nil
		}
	}
	go func() {
		defer r.forwardPanic()
		result, err := work(ctx, func(item I) error { return post(func() { each(item) }) })
		_ = post(func() { // fails only when nobody wants the outcome
			cancel()
			delete(r.jobs, job.Key)
			done(result, err)
		})
	}()
}

// After returns work that only lets time pass.
func After(d time.Duration) func(context.Context) (struct{}, error) {
	return func(ctx context.Context) (struct{}, error) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return struct{}{}, ctx.Err()
	}
}

// forwardPanic moves a job's panic to the loop, whose deferred calls restore the terminal.
func (r *Runner) forwardPanic() {
	if cause := recover(); cause != nil {
		report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
		r.callbacks <- func() { panic(report) }
	}
}

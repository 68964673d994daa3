package review

import (
	"context"
	"fmt"
	"slices"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	writeJob   = "write"
	catchUpJob = within + "catch-up"
	// writeTimeout keeps a store that hangs from holding every later write for ever. A write can be repeated safely.
	writeTimeout = 30 * time.Second
)

// A write waits its turn, so that the store sees writes in the order that the user made them. None is ever cancelled.
type write struct {
	send func(context.Context) (api.Written, error)
	done func(api.Written, error)
	// urgent marks a write whose outcome the user's next key may depend on.
	urgent bool
}

func (d *Desk) newWrite() api.Write {
	w := api.Write{ID: api.NewID(), Subject: d.subject, Writer: d.writer}
	if d.state != nil {
		w.Rev = d.state.Rev
	}
	return w
}

func (d *Desk) enqueue(w write) {
	if d.queue = append(d.queue, w); len(d.queue) == 1 {
		d.sendNext()
	} else if w.urgent {
		d.run.Hurry(writeJob)
	}
}

func (d *Desk) sendNext() {
	w, subject := d.queue[0], d.subject
	urgent := slices.ContainsFunc(d.queue, func(w write) bool { return w.urgent })
	effect.Run(d.run, effect.Job{Key: writeJob, Urgent: urgent},
		func(ctx context.Context) (api.Written, error) {
			ctx, cancel := context.WithTimeout(ctx, writeTimeout)
			defer cancel()
			written, err := w.send(ctx)
			if err != nil && ctx.Err() != nil {
				err = fmt.Errorf("the store did not answer in %v; run cb doctor", writeTimeout)
			}
			return written, err
		},
		func(written api.Written, err error) {
			if d.queue = d.queue[1:]; len(d.queue) > 0 {
				d.sendNext()
			}
			if err == nil && subject == d.subject {
				d.catchUp(written.Rev, w.urgent)
			}
			w.done(written, err)
		})
}

// catchUp makes sure that the watch is alive and, for an urgent write, holds keys back until it shows that write.
func (d *Desk) catchUp(rev int64, urgent bool) {
	if d.trouble != nil {
		d.watch(0)
	}
	if urgent && (d.state == nil || d.state.Rev < rev) {
		d.awaited = rev
		effect.Run(d.run, effect.Job{Key: catchUpJob, Urgent: true}, effect.After(writeTimeout), func(struct{}, error) {})
	}
}

func bind[P any](client *wire.Client, method wire.Unary[P, api.Written], params P) func(context.Context) (api.Written, error) {
	return func(ctx context.Context) (api.Written, error) { return method.Call(ctx, client, params) }
}

// save sends a write that needs nothing more than a word about how it went.
func save[P any](d *Desk, method wire.Unary[P, api.Written], params P, what, success string) {
	d.enqueue(write{
		urgent: true,
		send:   bind(d.client, method, params),
		done: func(_ api.Written, err error) {
			d.space.Say(success)
			d.report(what, err)
		},
	})
}

// saveQuietly sends a call that is no write of the review's, but must keep its place among them.
func saveQuietly[P any](d *Desk, client *wire.Client, method wire.Unary[P, wire.None], params P, done func(error)) {
	d.enqueue(write{
		send: func(ctx context.Context) (api.Written, error) {
			_, err := method.Call(ctx, client, params)
			return api.Written{}, err
		},
		done: func(_ api.Written, err error) { done(err) },
	})
}

func (d *Desk) report(what string, err error) {
	if err != nil {
		d.space.Fail(fmt.Errorf("%s was not saved: %w", what, err))
	}
}

// Flush sends what was being held back. The window may close once Busy is false.
func (d *Desk) Flush() {
	for _, t := range d.texts {
		t.insist()
		d.keep(t)
	}
	d.saveResume()
}

// Busy reports whether a write is on its way.
func (d *Desk) Busy() bool { return len(d.queue) > 0 }

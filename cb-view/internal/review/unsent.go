package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
)

// keepInterval is the least time between two saves of text that is being typed, and so the most that a crash costs.
const keepInterval = 150 * time.Millisecond

// watchLag is longer than the watch takes to show a write.
const watchLag = 2 * time.Second

// A text is something being written, on its way to the store as unsent text.
type text struct {
	api.Unsent
	subject api.Subject
	// replaces is the key of the unsent text that this one goes on from, until the store has this one. Two windows
	// can then go on from the same text and both keep their words.
	replaces string

	// The changes made, sent and saved, counted.
	changes, sent, saved int
	// blank is set while there is nothing worth keeping, and composing while its composer is open, and sending
	// while it is being saved for good, when keeping it again would bring it back.
	blank, composing, sending bool
	// failed is told when it could not be kept.
	failed func(error)
}

// insist has the text saved once more, in case another window or a restore has taken it from the store.
func (t *text) insist() {
	if t.changes > 0 && !t.blank && !t.sending {
		t.changes++
	}
}

func keepJob(t *text) string { return "keep/" + t.Key }

// changed saves a text now, or as soon as keepInterval allows.
func (d *Desk) changed(t *text) {
	if t.changes++; !d.run.Running(keepJob(t)) {
		d.keep(t)
	}
}

func (d *Desk) keep(t *text) {
	if t.sent == t.changes {
		return
	}
	t.sent = t.changes
	change := t.changes
	done := func(err error) {
		if err != nil {
			t.sent = t.saved
			t.failed(err)
			return
		}
		if t.saved = change; t.replaces != "" {
			d.forget(t.replaces)
			t.replaces = ""
		}
		d.release(t)
	}
	if t.blank {
		saveQuietly(d, d.client, api.StoreForget, api.ForgetParams{Key: t.Key}, done)
	} else {
		saveQuietly(d, d.client, api.StoreKeep, api.KeepParams{Subject: t.subject, Unsent: t.Unsent, From: t.replaces}, done)
	}
	effect.Run(d.run, effect.Job{Key: keepJob(t)}, effect.After(keepInterval), func(struct{}, error) {
		if t.changes != change {
			d.keep(t)
		}
	})
}

// release lets go of a text that the store has and nobody is typing. Until the watch shows its last words it is held
// a while longer, or going on with it at once would start from earlier ones.
func (d *Desk) release(t *text) {
	done := func() bool { return !t.composing && t.saved == t.changes && d.texts[t.Key] == t }
	switch {
	case !done():
	case t.changes == 0 || d.shows(t):
		d.drop(t)
	default:
		effect.Run(d.run, effect.Job{Key: "release/" + t.Key}, effect.After(watchLag), func(struct{}, error) {
			if done() {
				d.drop(t)
			}
		})
	}
}

// shows reports whether the store's state has a text as it is now.
func (d *Desk) shows(t *text) bool {
	if d.state == nil {
		return false
	}
	i := slices.IndexFunc(d.state.Unsent, func(u api.Unsent) bool { return u.Key == t.Key })
	return t.blank && i < 0 || i >= 0 && d.state.Unsent[i].Body == t.Body
}

func (d *Desk) drop(t *text) {
	d.run.Cancel(keepJob(t))
	delete(d.texts, t.Key)
	d.rebuild()
}

func (d *Desk) forget(key string) {
	saveQuietly(d, d.client, api.StoreForget, api.ForgetParams{Key: key}, func(err error) { d.report("The deletion", err) })
}

// unsent returns the unsent text to show: the store's, as this window has changed it, less what is being typed.
func (d *Desk) unsent(state *api.ReviewState) []api.Unsent {
	all := slices.Clone(state.Unsent)
	for _, key := range slices.Sorted(maps.Keys(d.texts)) {
		t := d.texts[key]
		all = slices.DeleteFunc(all, func(u api.Unsent) bool { return u.Key == t.Key || u.Key == t.replaces })
		if !t.composing && !t.blank && t.subject == d.subject {
			all = append(all, t.Unsent)
		}
	}
	return all
}

// Stranded returns the text that the store has not taken, each piece under a line that says what it was for.
func (d *Desk) Stranded() string {
	var all strings.Builder
	for _, t := range d.texts {
		if t.saved != t.changes && !t.blank {
			fmt.Fprintf(&all, "## %s, %s: %s\n\n%s\n\n", t.subject.Repo.Name, t.subject.Head.Label,
				cmp.Or(card.Where(t.Anchor), string(t.Purpose)), t.Body)
		}
	}
	return all.String()
}

// Package review is the window's side of a review: what the store holds about the subject, and the writes on their
// way there. It draws nothing.
package review

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/pane/export"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// within starts the key of every job that is about the open subject, and ends with it. Writes are not among them.
	within   = "review/"
	watchJob = within + "watch"
	// rewatchDelay is the wait after the store's service has gone.
	rewatchDelay = time.Second
)

// A Desk belongs to the window's loop.
type Desk struct {
	// client starts a supervisor if there is none. What the user did not ask for goes through quiet, which does not,
	// so that an idle window never undoes cb stop.
	client, quiet *wire.Client
	run           *effect.Runner
	space         *workspace.Workspace
	writer        string

	queue []write
	texts map[string]*text // by key: what is being typed, or has not reached the store
	// exporting is the dialog of the last export that was sent.
	exporting *export.Dialog

	session
}

// A session is everything that is forgotten when the subject changes.
type session struct {
	subject api.Subject
	state   *api.ReviewState // nil until the store has answered
	trouble error            // why it has not
	awaited int64            // the Rev that includes this window's last write
	overlay *api.Overlay

	cards    []*card.Card
	notes    map[api.Path][]code.Note
	marks    changeset.Marks
	expanded map[string]bool
	ticks    map[api.Path]tick

	following
	returning
	resuming
}

// New returns a desk for whatever a workspace has open.
func New(client, quiet *wire.Client, run *effect.Runner, space *workspace.Workspace) *Desk {
	return &Desk{
		client: client, quiet: quiet, run: run, space: space, writer: api.NewID(), texts: map[string]*text{},
	}
}

// State returns what the store holds, or nil if that is not known yet.
func (d *Desk) State() *api.ReviewState { return d.state }

// Cards returns the threads and unsent texts, in reading order.
func (d *Desk) Cards() []*card.Card { return d.cards }

// Update follows the workspace: to another subject, or to another file.
func (d *Desk) Update() {
	if !d.space.IsOpen() {
		return
	}
	if d.space.Reviewed() != d.subject {
		d.saveResume()
		d.run.Cancel(within)
		d.session = session{subject: d.space.Reviewed(), expanded: map[string]bool{}, ticks: map[api.Path]tick{}}
		d.rebuild()
	}
	if slices.ContainsFunc(d.cards, (*card.Card).Stale) {
		d.rebuild()
	}
	d.space.SetNotes(d.notes)
	d.trackResume()
}

// Drawn starts the work that was kept out of a frame's way.
func (d *Desk) Drawn() {
	if !d.space.IsOpen() || d.space.Opening() || d.run.Running(watchJob) {
		return
	}
	d.watch(0)
	d.watchOverlay(0)
	d.follow()
	d.resume()
}

func (d *Desk) watch(delay time.Duration) {
	client, params := d.quiet, api.WatchParams{Subject: d.subject}
	effect.Stream(d.run, effect.Job{Key: watchJob},
		func(ctx context.Context, send func(api.ReviewState) error) (struct{}, error) {
			if _, err := effect.After(delay)(ctx); err != nil {
				return struct{}{}, err
			}
			return struct{}{}, api.WatchReview(ctx, client, params, send)
		},
		d.receive,
		func(_ struct{}, err error) {
			d.trouble = err
			d.watch(rewatchDelay)
		})
}

func (d *Desk) receive(state api.ReviewState) {
	d.state, d.trouble = &state, nil
	if state.Rev >= d.awaited {
		d.run.Cancel(catchUpJob)
	}
	for _, t := range d.texts {
		if d.shows(t) {
			d.release(t)
		}
	}
	d.rebuild()
	d.weighOffer()
	d.weighSince()
}

// rebuild derives the cards and the marks. A card that has not changed is kept, with its layout.
func (d *Desk) rebuild() {
	state := cmp.Or(d.state, &api.ReviewState{})
	old := map[string]*card.Card{}
	for _, c := range d.cards {
		old[c.Place().Note] = c
	}
	d.cards, d.notes = d.deal(state), map[api.Path][]code.Note{}
	for i, c := range d.cards {
		c.Library, c.Compared = d.space.Library(), d.compared[c.ID]
		if was := old[c.Place().Note]; was != nil && !was.Stale() && was.Expanded == c.Expanded && was.Compared == c.Compared &&
			reflect.DeepEqual(was.Thread, c.Thread) && reflect.DeepEqual(was.Unsent, c.Unsent) && reflect.DeepEqual(was.Remote, c.Remote) {
			d.cards[i] = was
		}
		d.notes[c.Path] = append(d.notes[c.Path], d.cards[i])
	}
	d.marks = newMarks(state, d.cards, d.ticks)
}

// deal makes a card of each thread, and gives each unsent text to the thread that it answers or else a card of its own.
func (d *Desk) deal(state *api.ReviewState) (cards []*card.Card) {
	for _, thread := range state.Threads {
		cards = append(cards, &card.Card{Thread: thread, Me: state.Me, Expanded: d.expanded[thread.ID]})
	}
	cards = append(cards, d.remoteCards(owners(cards))...)
	owner := owners(cards)
	for _, u := range d.unsent(state) {
		if c := owner[u.Target]; c != nil {
			c.Unsent = append(c.Unsent, u)
		} else if u.Purpose != api.ForSummary {
			thread := api.Thread{Anchor: u.Anchor, Placement: u.Placement, Original: u.Original, Flag: u.Flag}
			cards = append(cards, &card.Card{Thread: thread, Unsent: []api.Unsent{u}})
		}
	}
	slices.SortStableFunc(cards, func(a, b *card.Card) int {
		return cmp.Or(changeset.Compare(a.Path, b.Path), cmp.Compare(a.EndLine, b.EndLine))
	})
	return cards
}

// owners returns the card that each comment is on.
func owners(cards []*card.Card) map[string]*card.Card {
	owner := map[string]*card.Card{}
	for _, c := range cards {
		for _, comment := range c.Comments {
			owner[comment.ID] = c
		}
	}
	return owner
}

// A target is what a stop of the cursor stands for: a comment, or unsent text.
type target struct {
	*card.Card
	comment *api.Comment
	unsent  *api.Unsent
}

func (d *Desk) find(stop string) (target, bool) {
	for _, c := range d.cards {
		if i := slices.IndexFunc(c.Comments, func(c api.Comment) bool { return c.ID == stop }); i >= 0 {
			return target{Card: c, comment: &c.Comments[i]}, true
		}
		if i := slices.IndexFunc(c.Unsent, func(u api.Unsent) bool { return u.Key == stop }); i >= 0 {
			return target{Card: c, unsent: &c.Unsent[i]}, true
		}
	}
	return target{}, false
}

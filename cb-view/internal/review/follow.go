package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

const (
	followJob = within + "follow"
	dryRunJob = within + "dry-run"
	// followInterval is how often the window looks at whether its branch has moved.
	followInterval = 1500 * time.Millisecond
)

// following is what is known about other versions of the subject.
type following struct {
	moved     *api.Subject // where the branch is now, if not here
	offer     offer
	counts    *api.MoveResult // of the offer, once its dry run has answered
	dismissed string          // the banner that the user has closed
}

// An offer is a draft that could be moved, and where to.
type offer struct {
	draft string
	rev   int64
	to    api.Subject
}

// A Banner is something about the review as a whole that the user should act on.
type Banner struct {
	Text string
	// Command deals with it, and Action says how.
	Command command.ID
	Action  string
	Grave   bool
}

func (d *Desk) follow() {
	client, params := d.quiet, d.space.Following()
	effect.Stream(d.run, effect.Job{Key: followJob},
		func(ctx context.Context, send func(api.Subject) error) (struct{}, error) {
			for last := (api.RangeParams{}); ; {
				if _, err := effect.After(followInterval)(ctx); err != nil {
					return struct{}{}, err
				}
				// In the middle of a rebase, or with the supervisor stopped, there is nothing to tell.
				if now, err := api.GitOpen.Call(ctx, client, params); err == nil && now.Range() != last {
					last = now.Range()
					if err := send(now); err != nil {
						return struct{}{}, err
					}
				}
			}
		},
		func(now api.Subject) {
			if d.moved = &now; now.Head.Commit == d.subject.Head.Commit {
				d.moved = nil
			}
			d.weighOffer()
		},
		func(struct{}, error) {})
}

// weighOffer works out which move makes sense, and asks what it would do.
func (d *Desk) weighOffer() {
	var next offer
	switch {
	case d.state == nil:
	case d.moved != nil && d.state.Draft != nil:
		next = offer{d.state.Draft.ID, d.state.Draft.Rev, *d.moved}
	case d.moved == nil && len(d.state.Earlier) > 0:
		next = offer{d.state.Earlier[0].ID, d.state.Earlier[0].Rev, d.subject}
	}
	if next == d.offer {
		return
	}
	if next.draft != d.offer.draft || next.to != d.offer.to {
		d.counts = nil
	}
	if d.offer = next; next.draft == "" {
		d.run.Cancel(dryRunJob)
		return
	}
	client, params := d.quiet, api.MoveParams{Write: api.Write{Subject: next.to}, From: next.draft, DryRun: true}
	effect.Run(d.run, effect.Job{Key: dryRunJob},
		func(ctx context.Context) (api.MoveResult, error) { return api.StoreMove.Call(ctx, client, params) },
		func(counts api.MoveResult, err error) {
			if err == nil { // otherwise the offer stands without them, and the move itself says what is wrong
				d.counts = &counts
			}
		})
}

// Banner returns what to show above the code, if anything.
func (d *Desk) Banner() (Banner, bool) {
	b := d.banner()
	return b, b.Text != "" && b.Text != d.dismissed
}

// Dismiss closes the banner until it has something else to say.
func (d *Desk) Dismiss() { d.dismissed = d.banner().Text }

func (d *Desk) banner() Banner {
	state := cmp.Or(d.state, &api.ReviewState{Store: api.StoreHealth{Condition: api.StoreOK}})
	switch {
	case state.Store.Condition == api.StoreDamaged:
		return Banner{"Reviews cannot be saved: " + state.Store.Problem + ".", command.Restore, "restores it", true}
	case state.Store.Condition != api.StoreOK:
		return Banner{Text: "Reviews cannot be saved: " + state.Store.Problem + ".", Grave: true}
	case d.state == nil && d.trouble != nil:
		return Banner{Text: "The review cannot be read: " + d.trouble.Error() + ".", Grave: true}
	case d.overlayBanner().Text != "":
		return d.overlayBanner()
	case d.moved != nil:
		text := d.moveNews()
		if state.Draft == nil {
			return Banner{Text: text, Command: command.Reload, Action: "opens it"}
		}
		return Banner{Text: text + describe(d.counts), Command: command.MoveDraft, Action: "moves your draft there"}
	case len(state.Earlier) > 0:
		text := "You have a draft on " + gitid.Short(state.Earlier[0].Head.Commit) + "."
		return Banner{Text: text + describe(d.counts), Command: command.MoveDraft, Action: "moves it here"}
	case len(state.Later) > 0 && state.Draft == nil:
		text := "Your draft is on " + gitid.Short(state.Later[0].Head.Commit) + " now."
		return Banner{Text: text, Command: command.MoveDraft, Action: "opens it"}
	}
	return d.sinceBanner()
}

// describe words a move's counts as a sentence that follows another.
func describe(counts *api.MoveResult) string {
	if counts == nil {
		return ""
	}
	var parts []string
	for _, part := range []struct {
		n    int
		text string
	}{
		{counts.Exact, phrase.Count(counts.Exact, "thread") + " in place"},
		{counts.Moved, phrase.Count(counts.Moved, "thread") + " moved"},
		{counts.Outdated, phrase.Count(counts.Outdated, "thread") + " outdated"},
		{counts.Unsent, fmt.Sprintf("%d unsent", counts.Unsent)},
		{counts.Stale, phrase.Count(counts.Stale, "viewed file") + " changed"},
	} {
		if part.n > 0 {
			parts = append(parts, part.text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " " + strings.Join(parts, ", ") + "."
}

// Move takes up the offer in the banner.
func (d *Desk) Move() {
	switch {
	case !d.known():
	case d.offer.draft != "":
		d.move(d.offer.draft, d.offer.to)
	case len(d.state.Later) > 0:
		d.Open(d.state.Later[0])
	case d.moved != nil:
		d.space.Reload()
	default:
		d.space.Say("There is no draft to move")
	}
}

// Open looks at a review's commits. One that was put away becomes a draft again.
func (d *Desk) Open(review api.Review) {
	d.space.OpenPair(review.Base, review.Head, false, func() {
		if d.Update(); review.Status == api.ReviewDiscarded {
			d.move(review.ID, d.subject)
		}
	})
}

// move asks for the Rev with a dry run of its own. What another window adds meanwhile moves along, and loses nothing.
func (d *Desk) move(draft string, to api.Subject) {
	d.Flush()
	params := api.MoveParams{Write: api.Write{ID: api.NewID(), Subject: to, Writer: d.writer}, From: draft, DryRun: true}
	var counts api.MoveResult
	d.enqueue(write{
		urgent: true,
		send: func(ctx context.Context) (_ api.Written, err error) {
			if counts, err = api.StoreMove.Call(ctx, d.client, params); err == nil {
				params.DryRun, params.Rev = false, counts.Rev
				counts, err = api.StoreMove.Call(ctx, d.client, params)
			}
			return counts.Written, err
		},
		done: func(_ api.Written, err error) {
			tell := func() { d.space.Say("The draft is here." + describe(&counts)) }
			switch {
			case err != nil:
				d.report("The move", err)
			case to == d.subject:
				tell()
				d.resume()
			default:
				d.space.OpenPair(to.Base, to.Head, true, func() {
					d.Update()
					d.Drawn()
					d.catchUp(counts.Rev, true)
					tell()
				})
			}
		},
	})
}

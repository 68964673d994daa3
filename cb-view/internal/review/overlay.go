package review

import (
	"context"
	"slices"
	"time"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/forge"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

const (
	overlayJob = within + "overlay"
	attachJob  = "attach"
	// fetchJob outlasts the subject, which the same key press may replace.
	fetchJob = "fetch-destination"
)

// Overlay returns what is known of the subject's destination, or nil if the store has not said whether it has one.
func (d *Desk) Overlay() *api.Overlay { return d.overlay }

// Attached reports whether the subject is known to have a destination.
func (d *Desk) Attached() bool { return d.overlay != nil && d.overlay.URL != "" }

// Tracks reports whether the subject's head is the destination's own ref, and not a branch that was attached to it.
func (d *Desk) Tracks() bool {
	_, _, _, ok := forge.ParseLabel(d.subject.Head.Label)
	return ok && d.Attached()
}

// NeedDestination is Attached, with a word to the user if it is not.
func (d *Desk) NeedDestination() bool {
	if d.overlay == nil {
		d.space.Say("The review is still being read")
	} else if !d.Attached() {
		d.space.Say("This change has no pull request. " + d.space.Keys.Key(command.Destination) + " attaches one")
	}
	return d.Attached()
}

func (d *Desk) watchOverlay(delay time.Duration) {
	if d.subject.Browsing() {
		d.overlay = &api.Overlay{}
		return
	}
	client, subject := d.quiet, d.subject.Whole()
	effect.Stream(d.run, effect.Job{Key: overlayJob},
		func(ctx context.Context, send func(api.Overlay) error) (struct{}, error) {
			if _, err := effect.After(delay)(ctx); err != nil {
				return struct{}{}, err
			}
			return struct{}{}, api.WatchOverlay(ctx, client, subject, send)
		},
		func(overlay api.Overlay) {
			d.overlay = &overlay
			d.rebuild()
		},
		func(struct{}, error) { d.watchOverlay(rewatchDelay) }) // the review's watch reports a store that has gone
}

// remoteCards returns a card for each of the destination's threads, given the cards of the local comments. One that was exported from
// here and has no answer is only a badge on its local card.
func (d *Desk) remoteCards(owner map[string]*card.Card) (cards []*card.Card) {
	if !d.Attached() || d.overlay.Proposal == nil {
		return nil
	}
	repeats := func(c api.RemoteComment) bool { return owner[c.Local] != nil }
	shown := d.space.Subject
	for _, t := range d.overlay.Threads {
		c := card.FromRemote(d.overlay, t, repeats)
		switch twin := owner[t.Comments[0].Local]; {
		case twin != nil:
			if twin.Remote.There = t.State; !slices.ContainsFunc(t.Comments, func(c api.RemoteComment) bool { return !repeats(c) }) {
				continue
			}
			c.Thread.Anchor, c.Placement, c.Original, c.Elsewhere = twin.Thread.Anchor, twin.Placement, twin.Original, twin.Elsewhere
			c.Earlier = twin.Earlier
		case t.Line > 0 && (shown.Head.Commit != d.overlay.Proposal.Head.Commit || t.Side == api.SideBase && shown.Base.Commit != d.subject.Base.Commit):
			// Its lines are numbered for other commits than these.
			c.Placement, c.Elsewhere, c.Line, c.EndLine = api.Outdated, true, 0, 0
		}
		c.Expanded = d.expanded[c.ID]
		cards = append(cards, c)
	}
	return cards
}

// mayChange reports whether a comment can be edited or deleted from here, and says so if it cannot.
func (d *Desk) mayChange(at target) bool {
	if at.comment != nil && at.IsRemote() && !at.Waits(at.comment.ID) {
		d.space.Say("That comment is on " + at.Remote.System + ", and can only be changed there")
		return false
	}
	return true
}

func (d *Desk) overlayBanner() Banner {
	switch o := d.overlay; {
	case !d.Attached():
	case o.Export != nil && !o.Export.Running:
		return Banner{Text: "The export stopped: " + o.Export.Problem + ".", Command: command.Export, Action: "shows what is left"}
	case d.Tracks() && d.moved == nil && o.Proposal != nil && o.Proposal.Head.Commit != d.subject.Head.Commit && !o.Fetching:
		return Banner{Text: o.Short + " is at " + gitid.Short(o.Proposal.Head.Commit) + " on " + o.System + ".", Command: command.Fetch, Action: "fetches it"}
	}
	return Banner{}
}

// submitted returns what to say once a review has been submitted.
func (d *Desk) submitted() string {
	if !d.Attached() {
		return "Review submitted"
	}
	return "Review submitted here. " + d.space.Keys.Key(command.Export) + " sends it to " + d.overlay.System
}

// Attach ties the change to an address or, given none, unties it.
func (d *Desk) Attach(address string) {
	client, params := d.client, api.AttachParams{Subject: d.subject.Whole(), Address: address}
	effect.Run(d.run, effect.Job{Key: attachJob, Urgent: true},
		func(ctx context.Context) (api.Destination, error) { return api.StoreAttach.Call(ctx, client, params) },
		func(to api.Destination, err error) {
			switch {
			case err != nil:
				d.space.Fail(err)
			case address == "":
				d.space.Say("Detached")
			default:
				d.space.Say("Attached to " + to.URL)
			}
		})
}

// FetchDestination reads the destination now, if there is one.
func (d *Desk) FetchDestination() {
	if !d.Attached() {
		return
	}
	client, subject := d.client, d.subject.Whole()
	effect.Run(d.run, effect.Job{Key: fetchJob},
		func(ctx context.Context) (wire.None, error) { return api.StoreFetch.Call(ctx, client, subject) },
		func(_ wire.None, err error) {
			if err != nil {
				d.space.Fail(err)
			}
		})
}

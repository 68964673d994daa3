package workspace

import (
	"context"
	"fmt"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/command"
)

const listJob = within + "list"

// A stage is how much of a listing is known.
type stage int

const (
	nothingKnown stage = iota
	changesKnown
	treeKnown
	complete
)

// next returns the listing with its next part.
func (l listing) next(ctx context.Context, src source.Source) (_ listing, err error) {
	if l.stage++; l.stage == treeKnown {
		l.tree, err = src.Tree(ctx)
	} else if l.stage == changesKnown || len(l.changes) > 0 {
		l.changes, err = src.Changes(ctx, l.stage == complete)
	} else {
		return l, nil
	}
	l.files = changeset.New(l.changes, l.tree)
	return l, err
}

func (w *Workspace) listMore() {
	if w.stage == complete || w.run.Running(listJob) {
		return
	}
	known, src := w.listing, w.Source
	effect.Run(w.run, effect.Job{Key: listJob, Urgent: known.stage == nothingKnown},
		func(ctx context.Context) (listing, error) { return known.next(ctx, src) },
		func(more listing, err error) {
			if err != nil {
				w.giveUp(err)
				w.Fail(fmt.Errorf("the list of files is incomplete (%s reloads): %w", w.Keys.Key(command.Reload), err))
				return
			}
			w.listing = more
			w.listMore()
		})
}

// HurryListing has keys and frames wait for the listing's next part.
func (w *Workspace) HurryListing() {
	if !w.Opening() {
		w.listMore()
		w.run.Hurry(listJob)
	}
}

// giveUp leaves the listing as it is until the subject is opened again.
func (w *Workspace) giveUp(why error) { w.stage, w.failure = complete, why }

// Incomplete returns why a part of the listing failed, so that the files shown may not be all, or nil.
func (w *Workspace) Incomplete() error { return w.failure }

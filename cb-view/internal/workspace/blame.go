package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

const (
	blameJob = within + "blame/"
	// blameLines is how many lines are blamed by one call. A walk through history costs about the same for a few
	// lines as for one, and the neighbours are usually asked for next.
	blameLines = 64
)

var errNoBlame = errors.New("only the lines of a text file can be blamed")

// Blame returns who last changed the cursor's line. It is nil, with no error, while the answer is on its way.
func (w *Workspace) Blame() (*api.Blame, error) {
	tab := w.Tab()
	if tab.Pane == nil {
		return nil, nil
	}
	place := tab.Place()
	if place.Line == 0 || tab.book.Package != "" || !tab.book.IsText(place.Side) || tab.book.Sides[place.Side].Encoding.IsUTF16() {
		return nil, errNoBlame
	}
	return tab.book.blameOf(place), tab.book.blameErr
}

func (b *book) blameOf(place intent.Place) *api.Blame {
	runs := b.blames[place.Side]
	i := slices.IndexFunc(runs, func(run api.Blame) bool { return place.Line >= run.Line && place.Line < run.Line+run.Lines })
	if i < 0 {
		return nil
	}
	return &runs[i]
}

// blame asks about the cursor's line, if that is wanted and not yet known.
func (w *Workspace) blame() {
	if !w.Options.Blame {
		w.run.Cancel(blameJob)
		return
	}
	b, place := w.Tab().book, w.Tab().Place()
	if known, err := w.Blame(); b == nil || known != nil || err != nil {
		return
	}
	first := (place.Line-1)/blameLines*blameLines + 1
	key := fmt.Sprintf("%s%p/%d/%d", blameJob, b, place.Side, first)
	if w.run.Running(key) {
		return
	}
	w.run.Cancel(blameJob)
	client, params := w.client, api.BlameParams{
		ShowParams: api.ShowParams{RevParams: w.Head(), Path: b.PathOn(place.Side)},
		Line:       first, EndLine: min(first+blameLines-1, b.Len(place.Side)),
	}
	if place.Side == doc.Base {
		params.Rev = w.Subject.Base.Commit
	}
	effect.Run(w.run, effect.Job{Key: key},
		func(ctx context.Context) ([]api.Blame, error) {
			runs, _, err := api.GitBlame.Collect(ctx, client, params)
			return runs, err
		},
		func(runs []api.Blame, err error) {
			if b.blames[place.Side] = append(b.blames[place.Side], runs...); err == nil && b.blameOf(place) == nil {
				err = errNoBlame
			}
			if b.blameErr = err; err != nil {
				w.Fail(err)
			}
		})
}

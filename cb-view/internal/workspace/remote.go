package workspace

import (
	"context"
	"errors"
	"fmt"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
)

const fetchJob = "fetch"

// Transfer returns what is being cloned or fetched and how far that has come, or "" if nothing is.
func (w *Workspace) Transfer() string {
	switch {
	case w.run.Running(fetchJob), w.run.Running(resolveJob):
		return w.transfer
	case w.IsOpen() && w.Subject.Repo.URL != "" && w.run.Running(firstJob):
		return "Fetching the change's files…"
	}
	return ""
}

// CancelTransfer ends a clone or a fetch, and reports whether there was one.
func (w *Workspace) CancelTransfer() bool {
	if w.Transfer() == "" {
		return false
	}
	if w.Say("Cancelled"); w.run.Running(firstJob) {
		w.giveUp(errors.New("its fetch was cancelled"))
	}
	for _, job := range []string{fetchJob, resolveJob, firstJob} {
		w.run.Cancel(job)
	}
	return true
}

// progress returns the function that shows each step of a transfer.
func (w *Workspace) progress(what string) func(api.Progress) {
	w.transfer = what + "…"
	return func(p api.Progress) {
		count := ""
		if p.Total > 0 {
			count = fmt.Sprintf("%d%%", p.Done*100/p.Total)
		} else if p.Done > 0 {
			count = phrase.Number(p.Done)
		}
		w.transfer = fmt.Sprintf("%s: %s %s  %s", what, p.Phase, count, p.Detail)
	}
}

// OpenURL is Open for a repository that may have to be cloned first.
func (w *Workspace) OpenURL(url giturl.URL, opening Opening, done func(error)) {
	client, params := w.client, api.CloneParams{URL: url.Reveal(), Access: api.OwnAccess()}
	effect.Stream(w.run, effect.Job{Key: resolveJob, Urgent: true},
		func(ctx context.Context, send func(api.Progress) error) (api.Clone, error) {
			return api.GitClone.Call(ctx, client, params, send)
		},
		w.progress("Cloning "+url.String()),
		func(clone api.Clone, err error) {
			if opening.Repo = clone.Location; err != nil {
				done(err)
			} else {
				w.Open(opening, done)
			}
		})
}

// Fetch brings the repository's remote branches up to date. The subject stays, and the window then sees it move.
func (w *Workspace) Fetch(remote string) {
	client, params := w.client, api.FetchParams{Repo: w.Subject.Repo.Location, Remote: remote, Access: api.OwnAccess()}
	effect.Stream(w.run, effect.Job{Key: fetchJob},
		func(ctx context.Context, send func(api.Progress) error) (api.Fetched, error) {
			return api.GitFetch.Call(ctx, client, params, send)
		},
		w.progress("Fetching"),
		func(fetched api.Fetched, err error) {
			switch {
			case err != nil:
				w.Fail(err)
			case len(fetched.Updates) == 0:
				w.Say("Fetched: nothing is new")
			default:
				w.Say("Fetched: " + phrase.Count(len(fetched.Updates), "ref") + " changed")
			}
		})
}

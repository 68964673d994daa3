package workspace

import (
	"context"
	"os"

	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
)

// OpenDestination is Open for a change on a forge. It goes to the repository in the parameters, or else the open one,
// or else the working directory's, if that has a remote for it.
func (w *Workspace) OpenDestination(params api.OpenDestinationParams, opening Opening, done func(error)) {
	if params.Access = api.OwnAccess(); params.Repo == "" && w.IsOpen() {
		params.Repo = w.Subject.Repo.Location
	} else if params.Repo == "" {
		dir, _ := os.Getwd() // without one, the change is cloned
		params.Repo = api.Path(dir)
	}
	client := w.client
	effect.Stream(w.run, effect.Job{Key: resolveJob, Urgent: true},
		func(ctx context.Context, send func(api.Progress) error) (api.OpenedDestination, error) {
			return api.StoreOpen.Call(ctx, client, params, send)
		},
		w.progress("Opening "+params.Address),
		func(opened api.OpenedDestination, err error) {
			if err != nil {
				done(err)
				return
			}
			s := opened.Subject
			opening.OpenParams = api.OpenParams{Repo: s.Repo.Location, Base: s.Base.Commit, Head: s.Head.Commit}
			opening.Labels = &[2]string{s.Base.Label, s.Head.Label}
			w.Open(opening, func(err error) {
				if done(err); err == nil && s.Notice != "" {
					w.Say(s.Notice)
				}
			})
		})
}

// Propose opens a change on a forge at its first file, and calls done if that works.
func (w *Workspace) Propose(address string, done func()) {
	w.OpenDestination(api.OpenDestinationParams{Address: address}, Opening{}, w.orFail(done))
}

// ReloadDestination is Reload for a subject that was opened by its address, whose base only the forge knows. With
// fetch, it fetches the commits first.
func (w *Workspace) ReloadDestination(address string, fetch bool) {
	page, report := w.page, w.reportReload()
	w.OpenDestination(api.OpenDestinationParams{Address: address, Known: !fetch}, Opening{Start: w.fileTab().headPlace()}, w.orFail(func() {
		if report(); page != nil {
			w.OpenPage(page)
		}
	}))
}

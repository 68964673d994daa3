package repo

import (
	"cmp"
	"context"
	"strings"

	"code-browser/cb-git/internal/transfer"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

// Remotes implements api.GitRemotes.
func (r *Repo) Remotes(_ context.Context, _ api.RepoParams, send func(api.GitRemote) error) error {
	for _, name := range r.facts.Remotes {
		if u, err := giturl.Parse(r.facts.Remote[name].URL); err == nil && plainName(name) {
			if err := send(api.GitRemote{Name: name, URL: u.String()}); err != nil {
				return err
			}
		}
	}
	return nil
}

// FetchRefs implements api.GitFetchRefs.
func (r *Repo) FetchRefs(ctx context.Context, p api.FetchRefsParams, send func(api.Progress) error) (fetched []api.FetchedRef, err error) {
	if err := cmp.Or(checkWanted(p.Refs), r.checkRemote(p.Remote), r.checkSymbolicRefs(ctx, p.Remote)); err != nil {
		return nil, err
	}
	work := func(link transfer.Link, progress func(api.Progress)) (err error) {
		progress(api.Progress{Phase: "Connecting"})
		fetched, err = r.fetchRefs(ctx, link, p, progress)
		return err
	}
	if r.clone != nil {
		err = r.clone.WithLink(ctx, p.Access, send, work)
		return fetched, err
	}
	link, err := transfer.Checkout{Dirs: r.dirs, Private: r.private}.Link(p.Remote, r.facts.Remote[p.Remote], p.Agent)
	if err == nil {
		err = work(link, func(p api.Progress) { _ = send(p) }) // a client that has gone cancels ctx
	}
	return fetched, err
}

func checkWanted(refs []api.WantedRef) error {
	if len(refs) == 0 || len(refs) > api.MaxFetchRefs {
		return wire.Errorf(wire.Invalid, "name 1 to %d refs to fetch, not %d", api.MaxFetchRefs, len(refs))
	}
	for _, ref := range refs {
		if !gitid.Valid(ref.From) && ref.From != "HEAD" && !strings.HasPrefix(ref.From, "refs/") || !plainName(ref.From) || !plainName(ref.To) {
			return wire.Errorf(wire.Invalid, "%.200q cannot be fetched as %.200q; give a ref's full name or a commit's full id", ref.From, ref.To)
		}
	}
	return nil
}

// fetchRefs asks which refs exist first, because git fetches none if one is missing.
func (r *Repo) fetchRefs(ctx context.Context, link transfer.Link, p api.FetchRefsParams, progress func(api.Progress)) ([]api.FetchedRef, error) {
	var names, refspecs []string
	for _, ref := range p.Refs {
		names = append(names, ref.From)
	}
	advertised, err := link.List(ctx, names)
	if err != nil {
		return nil, err
	}
	fetched := make([]api.FetchedRef, len(p.Refs))
	for i, ref := range p.Refs {
		found := advertised[ref.From]
		if !gitid.Valid(found.Commit) || !plainName(found.Name) || !strings.HasPrefix(found.Name, "refs/") {
			continue
		}
		to, refspec := ref.To, found.Name
		if branch, ok := strings.CutPrefix(found.Name, heads); ok {
			to = cmp.Or(to, branch)
		}
		// A branch called HEAD would be written through the symbolic ref of that name.
		if fetched[i].Commit = found.Commit; to != "" && to != "HEAD" {
			fetched[i].Label = p.Remote + "/" + to
			refspec = "+" + refspec + ":" + remotes + fetched[i].Label
		}
		refspecs = append(refspecs, refspec)
	}
	if len(refspecs) > 0 {
		if err := link.Fetch(ctx, refspecs, progress); err != nil {
			return nil, err
		}
	}
	for i, ref := range p.Refs {
		if fetched[i].Label != "" { // it may have moved since it was listed
			fetched[i].Commit, err = r.resolve(ctx, remotes+fetched[i].Label)
		} else if gitid.Valid(ref.From) {
			fetched[i].Commit, err = r.fetchCommit(ctx, link, ref.From, progress)
		}
		if err != nil {
			return nil, err
		}
	}
	return fetched, nil
}

// fetchCommit returns "" for a commit that the remote does not hand out, which it need not do once no ref reaches it.
func (r *Repo) fetchCommit(ctx context.Context, link transfer.Link, id string, progress func(api.Progress)) (string, error) {
	if _, err := r.resolve(ctx, id); wire.CodeOf(err) != wire.NotFound {
		return id, err
	}
	if link.Fetch(ctx, []string{id}, progress) != nil {
		return "", ctx.Err()
	}
	return id, nil
}

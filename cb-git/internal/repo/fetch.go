package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/transfer"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// Fetch implements api.GitFetch.
func (r *Repo) Fetch(ctx context.Context, p api.FetchParams, send func(api.Progress) error) (api.Fetched, error) {
	watched := []string{heads, remotes, tags}
	before, err := r.listTips(ctx, watched)
	if err != nil {
		return api.Fetched{}, err
	}
	if r.clone != nil {
		err = r.clone.Sync(ctx, p.Access, send)
	} else {
		err = r.fetchCheckout(ctx, p, send)
	}
	if err != nil {
		return api.Fetched{}, err
	}
	after, err := r.listTips(ctx, watched)
	// A remote's HEAD only follows one of its branches.
	return api.Fetched{Updates: slices.DeleteFunc(updates(before, after), func(u api.RefUpdate) bool {
		return strings.HasSuffix(u.Ref, "/HEAD") || r.clone == nil && !strings.HasPrefix(u.Ref, remotes)
	})}, err
}

func (r *Repo) fetchCheckout(ctx context.Context, p api.FetchParams, send func(api.Progress) error) error {
	names := slices.DeleteFunc(slices.Clone(r.sources()), func(name string) bool { return !slices.Contains(r.facts.Remotes, name) })
	switch {
	case len(r.facts.Remotes) == 0:
		return wire.Errorf(wire.NotFound, "this repository has no remote to fetch; add one with git remote add")
	case p.Remote != "":
		names = []string{p.Remote}
	case len(names) == 0:
		return wire.Errorf(wire.Invalid, "none of the remotes (%.200s) is origin or upstream; choose one with the setting repository.primary_remote",
			strings.Join(r.facts.Remotes, ", "))
	}
	progress := func(p api.Progress) { _ = send(p) } // a client that has gone cancels ctx
	for _, name := range names {
		if err := cmp.Or(r.checkRemote(name), r.checkSymbolicRefs(ctx, name)); err != nil {
			return err
		}
		progress(api.Progress{Phase: "Connecting"})
		checkout := transfer.Checkout{Dirs: r.dirs, Private: r.private}
		if err := checkout.Fetch(ctx, name, r.facts.Remote[name], p.Agent, progress); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) checkRemote(name string) error {
	if !slices.Contains(r.facts.Remotes, name) || !plainName(name) {
		return wire.Errorf(wire.NotFound, "there is no remote %.100q; git remote lists them", name)
	}
	return nil
}

// checkSymbolicRefs does for reftable what package transfer does for refs that are files.
func (r *Repo) checkSymbolicRefs(ctx context.Context, remote string) error {
	if r.facts.Refs == "files" {
		return nil
	}
	own := remotes + remote + "/"
	call := git.Call{Command: git.ForEachRef, Flags: []string{"--format=%(refname) %(symref)"}, Paths: []string{own}}
	return r.run(ctx, call, git.Records(" \n", func(fields []string) error {
		if fields[1] != "" && !strings.HasPrefix(fields[1], own) {
			return wire.Errorf(wire.Denied, "%s is a link, through which a fetch would move %s; remove it, or fetch with git", fields[0], fields[1])
		}
		return nil
	}))
}

// updates returns how two lists of refs differ, in order of name.
func updates(before, after []tip) []api.RefUpdate {
	gone := map[string]string{}
	for _, t := range before {
		gone[t.ref] = t.commit
	}
	changed := []api.RefUpdate{}
	for _, t := range after {
		if old := gone[t.ref]; old != t.commit {
			changed = append(changed, api.RefUpdate{Ref: t.ref, Old: old, New: t.commit})
		}
		delete(gone, t.ref)
	}
	for ref, old := range gone {
		changed = append(changed, api.RefUpdate{Ref: ref, Old: old})
	}
	slices.SortFunc(changed, func(a, b api.RefUpdate) int { return strings.Compare(a.Ref, b.Ref) })
	return changed
}

// Keep implements api.GitKeep. It passes over what is no commit of this clone: a review may be shared with a fork.
func (r *Repo) Keep(ctx context.Context, p api.GitKeepParams) (wire.None, error) {
	if len(p.Commits) > api.MaxKeep {
		return wire.None{}, wire.Errorf(wire.Limit, "%d commits are over the limit of %d; keep them in several calls", len(p.Commits), api.MaxKeep)
	}
	var wanted []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(p.Commits))) {
		if !gitid.Valid(id) {
			return wire.None{}, wire.Errorf(wire.Invalid, "%.100q is not a full commit id; take one from git.open", id)
		} else if r.clone == nil {
			continue
		}
		objects, err := r.objects.Info(ctx, id, transfer.KeptRefs+id)
		if err != nil {
			return wire.None{}, r.explain(err)
		}
		if objects[0].Type == "commit" && objects[1].ID != id {
			wanted = append(wanted, id)
		}
	}
	if len(wanted) == 0 {
		return wire.None{}, nil
	}
	return wire.None{}, r.clone.Keep(ctx, wanted)
}

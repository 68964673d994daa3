package repo

import (
	"context"
	"slices"

	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

func (r *Repo) format() object.Format { return object.Format(r.facts.Objects) }

// WithVault returns the repository with a vault that exists, and that its git reads.
func (r *Repo) WithVault() (*Repo, error) {
	if r.vaulted {
		return r, nil
	}
	if err := r.vault.Create(r.dirs.Common); err != nil {
		return nil, err
	}
	return r.set.Open(api.Path(r.dirs.Top))
}

// store puts those of some objects in the vault that git does not find already. Children come before their parents.
func (r *Repo) store(ctx context.Context, objects []object.Object) error {
	ids := make([]string, len(objects))
	for i, o := range objects {
		ids[i] = o.ID
	}
	found, err := r.objects.Info(ctx, ids...)
	for i := 0; i < len(objects) && err == nil; i++ {
		if !found[i].Found() {
			err = r.vault.Put(objects[i])
		}
	}
	return r.explain(err)
}

// Has implements api.GitHas.
func (r *Repo) Has(ctx context.Context, p api.RevParams) (bool, error) {
	if !gitid.Valid(p.Rev) {
		return false, wire.Errorf(wire.Invalid, "%.100q is not a full commit id; take one from git.open", p.Rev)
	}
	found, err := r.native.Info(ctx, p.Rev)
	return err == nil && found[0].Type == "commit", r.explain(err)
}

// Untracked implements api.GitUntracked.
func (r *Repo) Untracked(ctx context.Context, p api.RevParams, send func(api.Path) error) error {
	commit, err := r.resolve(ctx, p.Rev)
	if err != nil {
		return err
	}
	paths, err := r.untracked(ctx, commit)
	return sendAll(paths, err, send)
}

func (r *Repo) untracked(ctx context.Context, commit string) ([]api.Path, error) {
	if !r.vaulted || r.isEmpty(commit) {
		return nil, nil
	}
	if paths, noted := r.vault.Untracked(commit); noted {
		return paths, nil
	}
	header, err := r.commitHeader(ctx, commit)
	if err != nil || !header.own {
		return nil, err
	}
	// The note is lost, so any new file may have been untracked.
	list, err := r.pairedBy(ctx, r.orEmpty(header.firstParent), commit, exactRenames)
	var paths []api.Path
	for _, c := range list.changes {
		if c.Status == api.Added || c.Status == api.Renamed {
			paths = append(paths, c.Path)
		}
	}
	slices.Sort(paths)
	return paths, err
}

// orEmpty returns a parent's id, or the revision with no files where there is no parent.
func (r *Repo) orEmpty(parent string) string {
	if parent == "" {
		return r.facts.EmptyTree()
	}
	return parent
}

// sendAll sends items, unless making them failed.
func sendAll[T any](items []T, err error, send func(T) error) error {
	for i := 0; i < len(items) && err == nil; i++ {
		err = send(items[i])
	}
	return err
}

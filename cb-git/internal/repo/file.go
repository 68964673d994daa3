package repo

import (
	"context"

	"code-browser/lib/api"
)

// File implements api.GitFile.
func (r *Repo) File(ctx context.Context, p api.FileParams) (api.File, error) {
	base, change, err := r.change(ctx, p)
	if err != nil {
		return api.File{}, err
	}
	old, current, err := r.sides(ctx, change)
	if err != nil {
		return api.File{}, err
	}
	generated, err := r.judge(base).generated(ctx, change, func(id string) ([]byte, error) {
		if id == old.id {
			return r.start(ctx, old)
		}
		return r.start(ctx, current)
	})
	return api.File{Change: change, OldSize: old.size, NewSize: current.size, Generated: generated}, err
}

// change returns the base commit, and what became of one path since.
func (r *Repo) change(ctx context.Context, p api.FileParams) (base string, c api.Change, err error) {
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err != nil {
		return "", c, err
	}
	old, err := r.lookup(ctx, base, p.Path)
	if err != nil {
		return "", c, err
	}
	current, err := r.lookup(ctx, head, p.Path)
	if err != nil {
		return "", c, err
	}
	// A path on both sides is never part of a rename, so only the others wait for renames to be found.
	if isLeaf(old.Mode) && isLeaf(current.Mode) {
		c = compare(old, current)
		return base, c, r.needFile(ctx, base, head, c)
	}
	if isLeaf(old.Mode) || isLeaf(current.Mode) {
		if err := r.needFile(ctx, base, head, compare(old, current)); err != nil {
			return "", c, err
		}
		list, err := r.changes(ctx, base, head)
		if err != nil {
			return "", c, err
		}
		for _, c := range list.changes {
			if c.Path == p.Path || c.OldPath == p.Path {
				return base, c, r.needFile(ctx, base, head, c)
			}
		}
	}
	where := r.labelled(p.Head, head).Label
	if base != head {
		where = r.labelled(p.Base, base).Label + " or " + where
	}
	return "", c, noSuchFile(p.Path, where)
}

func isLeaf(mode api.Mode) bool { return mode != "" && mode != modeDir }

func isRegular(mode api.Mode) bool { return mode == api.ModeFile || mode == api.ModeExecutable }

func compare(old, current api.TreeEntry) api.Change {
	c := api.Change{Path: current.Path, OldMode: old.Mode, NewMode: current.Mode, OldBlob: old.Blob, NewBlob: current.Blob}
	switch {
	case old == current:
		c.Status = api.Unchanged
	case old.Mode == current.Mode, isRegular(old.Mode) && isRegular(current.Mode):
		c.Status = api.Modified
	default:
		c.Status = api.TypeChanged
	}
	return c
}

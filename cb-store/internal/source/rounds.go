package source

import (
	"context"

	"code-browser/lib/api"
)

// A Difference is what the author has done to a change between two of its versions.
type Difference struct {
	// Touched holds the files that need another look, by both of their names.
	Touched map[api.Path]bool
	// Renamed gives the present names of the files that upstream has renamed.
	Renamed map[api.Path]api.Path
}

// Since compares a version of a change with an earlier one. All four commits must be given by their full ids.
func (g *Git) Since(ctx context.Context, now api.RangeParams, oldBase, oldHead string) (*Difference, error) {
	key := [2]api.RangeParams{now, {Base: oldBase, Head: oldHead}}
	if d, ok := g.differences.Get(key); ok {
		return d, nil
	}
	baseline, err := api.GitBaseline.Call(ctx, g.client, api.SinceParams{RangeParams: now, From: oldHead, FromBase: oldBase})
	if err != nil {
		return nil, err
	}
	changes, err := g.Changed(ctx, api.RangeParams{Repo: now.Repo, Base: baseline.Commit, Head: now.Head})
	if err != nil {
		return nil, err
	}
	d := &Difference{map[api.Path]bool{}, map[api.Path]api.Path{}}
	for _, c := range changes {
		d.Touched[c.Path], d.Touched[c.BasePath()] = true, true
	}
	for _, names := range baseline.Renamed {
		d.Renamed[names[0]] = names[1]
	}
	g.differences.Put(key, d, 1+len(d.Touched)+len(d.Renamed))
	return d, nil
}

// Reaches reports whether a commit is in the history of another. It is not if either has gone.
func (g *Git) Reaches(ctx context.Context, repo api.Path, later, commit string) (bool, error) {
	pair := api.RangeParams{Repo: repo, Base: commit, Head: later}
	if reaches, ok := g.ancestry.Get(pair); ok {
		return reaches, nil
	}
	fork, err := api.GitMergeBase.Call(ctx, g.client, pair)
	if err != nil && !Gone(err) {
		return false, err
	}
	g.ancestry.Put(pair, fork.Commit == commit, 1)
	return fork.Commit == commit, nil
}

// Hunks compares one path between two commits.
func (g *Git) Hunks(ctx context.Context, r api.RangeParams, path api.Path) ([]api.Hunk, error) {
	hunks, _, err := api.GitHunks.Collect(ctx, g.client, api.HunksParams{FileParams: api.FileParams{RangeParams: r, Path: path}})
	return hunks, err
}

// Steps lists the commits of a change.
func (g *Git) Steps(ctx context.Context, r api.RangeParams) ([]api.Step, error) {
	steps, _, err := api.GitSteps.Collect(ctx, g.client, r)
	return steps, err
}

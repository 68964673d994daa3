package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxForks is how many merge bases are joined. Leaving one out only shows more.
const maxForks = 8

// Baseline implements api.GitBaseline.
func (r *Repo) Baseline(ctx context.Context, p api.SinceParams) (api.Baseline, error) {
	r, err := r.WithVault()
	if err != nil {
		return api.Baseline{}, err
	}
	baseline, _, err := r.baseline(ctx, p)
	return baseline, err
}

// Since implements api.GitSince.
func (r *Repo) Since(ctx context.Context, p api.SinceParams, send func(api.Revisit) error) (api.Baseline, error) {
	r, err := r.WithVault()
	if err != nil {
		return api.Baseline{}, err
	}
	baseline, head, err := r.baseline(ctx, p)
	if err == nil {
		err = r.needChange(ctx, baseline.Commit, head)
	}
	if err != nil {
		return baseline, err
	}
	list, err := r.changes(ctx, baseline.Commit, head)
	if err != nil {
		return baseline, err
	}
	pairs := make([]blobPair, len(list.changes))
	for i, c := range list.changes {
		pairs[i] = blobsIn(c)
	}
	compared, err := r.compareAll(ctx, pairs, asShown)
	for i := 0; i < len(compared) && err == nil; i++ {
		c, found := list.changes[i], compared[i]
		if found.binary {
			if found, err = r.compareDecoded(ctx, c); err != nil {
				break
			}
		}
		_, conflict := slices.BinarySearch(baseline.Conflicts, c.BasePath())
		err = send(api.Revisit{
			Path: c.Path, Hunks: append([]api.Hunk{}, found.hunks...), Status: c.Status, OldPath: c.OldPath, Binary: found.binary, Conflict: conflict,
		})
	}
	return baseline, err
}

// compareDecoded takes a second look at what git calls binary, since it may be UTF-16.
func (r *Repo) compareDecoded(ctx context.Context, c api.Change) (found comparison, err error) {
	old, current, err := r.sides(ctx, c)
	if err != nil || max(old.size, current.size) > api.MaxBlob {
		return comparison{binary: true}, err
	}
	if found.binary, err = r.anyBinary(ctx, old, current); !found.binary && err == nil {
		found.hunks, err = r.diff(ctx, old, current, false)
	}
	return found, err
}

// baseline also returns the head's id. The repository must have its vault.
func (r *Repo) baseline(ctx context.Context, p api.SinceParams) (baseline api.Baseline, head string, err error) {
	at, err := r.resolveRounds(ctx, p)
	if err != nil || at.oldBase == at.base && !p.Partly {
		return api.Baseline{Commit: at.oldHead}, at.head, err
	}
	paths := slices.Sorted(slices.Values(p.Paths))
	scope := fmt.Sprintf("%t %x", p.Partly, sha256.Sum256(fmt.Appendf(nil, "%q", paths)))
	baseline, err = r.caches.baselines.Get(ctx, r.key(at.oldBase, at.oldHead, at.base, at.head, scope), func() (api.Baseline, error) {
		return r.replayAll(ctx, at, func(c api.Change) bool {
			_, reviewed := slices.BinarySearch(paths, c.Path)
			return p.Partly && !reviewed
		})
	})
	return baseline, at.head, err
}

func (r *Repo) resolveRounds(ctx context.Context, p api.SinceParams) (at rounds, err error) {
	if at.base, at.head, err = r.resolvePair(ctx, p.Base, p.Head); err != nil {
		return at, err
	}
	if at.oldBase, at.oldHead, err = r.resolvePair(ctx, cmp.Or(p.FromBase, at.base), p.From); err != nil {
		return at, err
	}
	var oldErr error
	var both sync.WaitGroup
	upstream := at.base
	both.Go(func() { at.oldBase, oldErr = r.startOf(ctx, at.oldHead, at.oldBase, upstream) })
	at.base, err = r.startOf(ctx, at.head, upstream)
	if both.Wait(); cmp.Or(err, oldErr) != nil || r.isEmpty(at.head) {
		return at, cmp.Or(err, oldErr)
	}
	// Under uncommitted work lie the author's own commits, which must not pass for upstream's.
	header, err := r.commitHeader(ctx, at.head)
	if header.own && header.firstParent == at.base {
		at.base = at.oldBase
	}
	return at, err
}

// startOf returns all that a head has of some bases' history, so that upstream's later commits do not count as the
// author's undoing them. Where the history does not say, the first base is taken as it is.
func (r *Repo) startOf(ctx context.Context, head string, bases ...string) (string, error) {
	if r.isEmpty(head) || r.isEmpty(bases[0]) {
		return bases[0], nil
	}
	ids := slices.DeleteFunc(slices.Compact(append([]string{head}, bases...)), r.isEmpty)
	if len(ids) == 1 {
		return head, nil
	}
	forks, err := r.lines(ctx, git.Call{Command: git.MergeBase, Flags: []string{"--all"}, IDs: ids})
	if len(forks) == 0 && (err == nil || wire.CodeOf(err) == wire.NotFound) {
		return bases[0], nil
	} else if err != nil {
		return "", err
	}
	// A head that has merged several of upstream's branches has no one commit to start from. Git too joins them.
	start := forks[0]
	for _, fork := range forks[1:min(len(forks), maxForks)] {
		shared, err := r.mergeBase(ctx, fork, forks[:1])
		if err != nil {
			return "", err
		}
		joined, err := r.replayAll(ctx, rounds{r.orEmpty(shared), fork, start, fork}, nil)
		if start = joined.Commit; err != nil {
			return "", err
		}
	}
	return start, nil
}

// replayAll replays every file of a change but those that are left out.
func (r *Repo) replayAll(ctx context.Context, at rounds, leftOut func(api.Change) bool) (api.Baseline, error) {
	if err := r.needChange(ctx, at.oldBase, at.oldHead); err != nil {
		return api.Baseline{}, err
	}
	list, err := r.changes(ctx, at.oldBase, at.oldHead)
	if err != nil {
		return api.Baseline{}, err
	}
	if leftOut != nil {
		list.changes = slices.DeleteFunc(slices.Clone(list.changes), leftOut)
	}
	return r.replay(ctx, at, list.changes)
}

// Steps implements api.GitSteps.
func (r *Repo) Steps(ctx context.Context, p api.RangeParams, send func(api.Step) error) error {
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err != nil {
		return err
	}
	var commits []api.Commit
	params := api.LogParams{RevParams: api.RevParams{Rev: head}, Not: base, Limit: api.MaxSteps + 1}
	err = r.log(ctx, params, []string{"--topo-order", "--reverse"}, func(c api.Commit) error {
		commits = append(commits, c)
		return nil
	})
	if err == nil && len(commits) > api.MaxSteps {
		err = wire.Errorf(wire.Limit, "the change has over %d commits, which is the limit; compare closer revisions", api.MaxSteps)
	}
	for i := 0; i < len(commits) && err == nil; i++ {
		step := api.Step{Commit: commits[i], Base: r.facts.EmptyTree()}
		if parents := step.Parents; len(parents) == 2 {
			var merged api.Baseline
			merged, err = r.Baseline(ctx, api.SinceParams{RangeParams: api.RangeParams{Base: parents[1], Head: step.Commit.Commit}, From: parents[0]})
			step.Base = merged.Commit
		} else if len(parents) > 0 {
			step.Base = parents[0]
		}
		if err == nil {
			err = send(step)
		}
	}
	return err
}

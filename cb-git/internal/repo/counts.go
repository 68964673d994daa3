package repo

import (
	"context"
	"slices"
	"strconv"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
)

// An end is one side of a count. Only the default branch has more than one commit.
type end struct {
	name    string
	commits []string
}

// Counts implements api.GitCounts.
func (r *Repo) Counts(ctx context.Context, p api.CountsParams, send func(api.Counts) error) error {
	heads, err := r.ends(ctx, p.Heads, r.localEnds)
	if err != nil || len(heads) == 0 {
		return err
	}
	bases, err := r.ends(ctx, p.Bases, r.trunkEnds)
	if err != nil {
		return err
	}
	for _, base := range bases {
		for _, head := range heads {
			counts, err := r.caches.counts.Get(ctx, r.key(slices.Concat(head.commits, base.commits)...),
				func() (api.Counts, error) { return r.count(ctx, head.commits[0], base.commits) })
			if err != nil {
				return err
			}
			counts.Base, counts.Head = base.name, head.name
			if err := send(counts); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Repo) ends(ctx context.Context, revs []string, otherwise func(context.Context) ([]end, error)) ([]end, error) {
	if len(revs) == 0 {
		return otherwise(ctx)
	}
	var ends []end
	for _, rev := range revs {
		commit, err := r.resolve(ctx, rev)
		if err != nil {
			return nil, err
		}
		ends = append(ends, end{rev, []string{commit}})
	}
	return ends, nil
}

func (r *Repo) localEnds(ctx context.Context) (ends []end, err error) {
	err = r.Refs(ctx, api.RepoParams{}, func(ref api.Ref) error {
		if ref.Kind == api.RefBranch {
			ends = append(ends, end{ref.Name, []string{ref.Commit}})
		}
		return nil
	})
	return ends, err
}

func (r *Repo) trunkEnds(ctx context.Context) ([]end, error) {
	trunk, err := r.defaultBranch(ctx)
	if err == nil && len(trunk) == 0 {
		err = errNoDefaultBranch()
	}
	return []end{{trunk.name(), trunk.commits()}}, err
}

func (r *Repo) count(ctx context.Context, head string, bases []string) (counts api.Counts, err error) {
	fork, err := r.mergeBase(ctx, head, bases)
	if err != nil || fork == "" {
		return api.Counts{Unrelated: true}, err
	}
	if len(bases) > 1 || fork != bases[0] {
		if counts.Behind, err = r.countCommits(ctx, slices.Concat(bases, r.excluding(head))); err != nil {
			return counts, err
		}
	}
	if fork == head {
		return counts, nil
	}
	if counts.Ahead, err = r.countCommits(ctx, append(r.excluding(bases...), head)); err != nil {
		return counts, err
	}
	call := git.Call{Command: git.DiffTree, Flags: []string{"--name-only", exactRenames}, IDs: []string{fork, head}}
	err = r.run(ctx, call, git.Records("\x00", func([]string) error {
		counts.Files++
		return nil
	}))
	return counts, err
}

func (r *Repo) countCommits(ctx context.Context, ids []string) (int, error) {
	line, err := r.line(ctx, git.Call{Command: git.RevList, Flags: []string{"--count"}, IDs: ids})
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(line)
}

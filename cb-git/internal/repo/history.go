package repo

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Log implements api.GitLog.
func (r *Repo) Log(ctx context.Context, p api.LogParams, send func(api.Commit) error) error {
	return r.log(ctx, p, nil, send)
}

func (r *Repo) log(ctx context.Context, p api.LogParams, order []string, send func(api.Commit) error) error {
	if p.Limit < 0 {
		return errNegativeLimit()
	}
	head, err := r.resolve(ctx, p.Rev)
	if err != nil || r.isEmpty(head) {
		return err
	}
	call := git.Call{
		Command: git.RevList,
		Flags:   slices.Concat(order, []string{"--no-commit-header", "--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%s%x00%b%x00"}),
		IDs:     []string{head},
	}
	if p.Limit > 0 {
		call.Flags = append(call.Flags, "--max-count="+strconv.Itoa(min(p.Limit, 1<<31-1)))
	}
	if p.Not != "" {
		not, err := r.resolve(ctx, p.Not)
		if err != nil {
			return err
		}
		call.IDs = append(call.IDs, r.excluding(not)...)
	}
	if p.Path != "" {
		if call.Paths, err = pathArguments(p.Path); err != nil {
			return err
		}
	}
	return r.run(ctx, call, git.Records("\x00\x00\x00\x00\x00\x00\x00\n", func(f []string) error {
		return send(api.Commit{
			Commit: f[0], Parents: strings.Fields(f[1]), Author: clip(f[2]), Email: clip(f[3]), Date: parseTime(f[4]),
			Subject: clip(f[5]), Body: clip(strings.TrimRight(f[6], "\n")),
		})
	}))
}

func errNegativeLimit() error {
	return wire.Errorf(wire.Invalid, "the limit is negative; give 0 to list everything")
}

// excluding returns the arguments that leave the history of commits out of a walk.
func (r *Repo) excluding(commits ...string) (ids []string) {
	for _, commit := range commits {
		if !r.isEmpty(commit) {
			ids = append(ids, "^"+commit)
		}
	}
	return ids
}

// MergeBase implements api.GitMergeBase.
func (r *Repo) MergeBase(ctx context.Context, p api.RangeParams) (api.MergeBase, error) {
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err != nil {
		return api.MergeBase{}, err
	}
	commit, err := r.forkPoint(ctx, r.labelled(p.Base, base).Label, r.labelled(p.Head, head), base)
	return api.MergeBase{Commit: commit}, err
}

// forkPoint is mergeBase with an error, which calls the bases baseName, for when there is none.
func (r *Repo) forkPoint(ctx context.Context, baseName string, head api.Revision, bases ...string) (string, error) {
	commit, err := r.mergeBase(ctx, head.Commit, bases)
	switch {
	case commit != "" || err != nil:
		return commit, err
	case r.stamp.Shallow():
		return "", wire.Errorf(wire.NotFound,
			"%s and %s have no merge base in this shallow clone; run git fetch --unshallow, or git fetch --deepen=100", baseName, head.Label)
	}
	return "", wire.Errorf(wire.NotFound,
		"%s and %s have no merge base, as they share no history; compare them exactly with %[1]s..%[2]s", baseName, head.Label)
}

// mergeBase returns the latest commit that head shares with any of bases, or "" if there is none.
func (r *Repo) mergeBase(ctx context.Context, head string, bases []string) (string, error) {
	ids := append([]string{head}, bases...)
	switch {
	case slices.Contains(bases, head):
		return head, nil
	case slices.ContainsFunc(ids, r.isEmpty):
		return "", nil
	}
	return r.caches.bases.Get(ctx, r.key(ids...), func() (string, error) {
		return r.line(ctx, git.Call{Command: git.MergeBase, IDs: ids})
	})
}

// Roots implements api.GitRoot.
func (r *Repo) Roots(ctx context.Context, p api.RevParams) (api.Roots, error) {
	head, err := r.resolve(ctx, p.Rev)
	if err != nil || r.isEmpty(head) {
		return api.Roots{Roots: []string{}}, err
	}
	return r.caches.roots.Get(ctx, r.key(head), func() (api.Roots, error) {
		call := git.Call{Command: git.RevList, Flags: []string{"--max-parents=0"}, IDs: []string{head}}
		all, err := r.lines(ctx, call)
		slices.Sort(all)
		roots := api.Roots{Roots: all, Shallow: r.stamp.Shallow()}
		if len(all) == 1 {
			roots.Root = all[0]
		} else if err == nil {
			call.Flags = append(call.Flags, "--first-parent")
			roots.Root, err = r.line(ctx, call)
		}
		return roots, err
	})
}

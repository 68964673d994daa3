//go:build newgit

package server_test

import (
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
)

const reftable = "--ref-format=reftable"

func TestReftable(t *testing.T) {
	for name, r := range map[string]*gittest.Repo{
		"plain":           forked(t, reftable),
		"SHA-256":         forked(t, reftable, "--object-format=sha256"),
		"clone":           cloneOnFeature(forked(t), reftable),
		"linked worktree": addWorktree(t, forked(t, reftable)),
	} {
		t.Run(name, func(t *testing.T) { reviewFeature(t, r.Dir, checkout(r)) })
	}
}

func TestReftableUnborn(t *testing.T) {
	equal(t, "head", serve(t).open(gittest.Init(t, reftable)).Head, rev("main", emptyTree))
}

func TestReftableRemoteHeadAndReflog(t *testing.T) {
	s, clone := serve(t), forked(t).Clone(reftable)
	equal(t, "default branch", s.open(clone).Repo.DefaultBranch, "feature")
	clone.Commit("feature", "local")
	equal(t, "reflog", s.subjects(api.LogParams{RevParams: at(clone, "feature@{1}"), Limit: 1}), []string{"refine"})
}

func TestReftableRefsAreNeverStale(t *testing.T) { followRefs(t, reftable) }

package reuse

import (
	"cmp"
	"context"

	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// maxBehind is how many commits the trusted branch can have gained since one that is still known to have been its tip.
const maxBehind = 5000

// Trusted reports whether a commit is on the trusted branch's line of first parents. The commits that a merge brought in
// are not: the branch took only their sum. Any failure means no.
func Trusted(ctx context.Context, git *wire.Client, repo api.Path, choice settings.Repository, commit string) bool {
	tip, err := api.GitTrusted.Call(ctx, git, api.TrustedParams{
		Repo: repo, Remote: cmp.Or(choice.TrustedRemote, choice.PrimaryRemote), Branch: choice.TrustedBranch,
	})
	if err != nil {
		return false
	}
	firstParent := map[string]string{}
	since := api.LogParams{RevParams: api.RevParams{Repo: repo, Rev: tip.Commit}, Not: commit, Limit: maxBehind}
	_, err = api.GitLog.Call(ctx, git, since, func(c api.Commit) error {
		if len(c.Parents) > 0 {
			firstParent[c.Commit] = c.Parents[0]
		}
		return nil
	})
	at := tip.Commit
	for range len(firstParent) {
		at = cmp.Or(firstParent[at], at)
	}
	return err == nil && at == commit
}

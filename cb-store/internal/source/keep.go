package source

import (
	"context"
	"log/slog"
	"time"

	"code-browser/lib/api"
)

// keepTimeout bounds a call that nobody waits for.
const keepTimeout = time.Minute

// Keep asks that a subject's commits outlive their branches, if it is in one of the cache's clones. It returns at
// once, so that it can neither slow a save nor fail one. The next save asks again.
func (g *Git) Keep(subject api.Subject) {
	if subject.Repo.URL == "" {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), keepTimeout)
		defer cancel()
		params := api.GitKeepParams{Repo: subject.Repo.Location, Commits: []string{subject.Base.Commit, subject.Head.Commit}}
		if _, err := api.GitKeep.Call(ctx, g.client, params); err != nil {
			slog.Warn("cannot keep a review's commits", "url", subject.Repo.URL, "error", err)
		}
	}()
}

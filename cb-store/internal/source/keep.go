package source

import (
	"context"
	"log/slog"
	"time"

	"code-browser/lib/api"
)

const (
	// keepTimeout bounds a call that nobody waits for.
	keepTimeout = 5 * time.Minute
	// keepPatience is how long the first save on a subject waits, so that a force-push that follows it finds the
	// commits safe.
	keepPatience = 2 * time.Second
)

// Keep asks that a subject's commits outlive their branches. It cannot fail a save: the next save asks again.
func (g *Git) Keep(subject api.Subject) {
	pair, done := subject.Range(), make(chan struct{})
	kept, asked := g.kept.Get(pair)
	// A clone in the cache can be pruned and made again, so it is always asked.
	if subject.Repo.Location == "" || kept && subject.Repo.URL == "" {
		return
	}
	g.kept.Put(pair, true, 1)
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(context.Background(), keepTimeout)
		defer cancel()
		if _, err := api.GitHold.Call(ctx, g.client, pair); err != nil {
			g.kept.Put(pair, false, 1)
			slog.Warn("cannot keep a review's commits", "repository", subject.Repo.Name, "error", err)
		}
	}()
	if !asked {
		select {
		case <-done:
		case <-time.After(keepPatience):
		}
	}
}

package exchange

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// A clocked forge takes a second over each fetch, notes when that began, and fails the second of them.
type clocked struct {
	remote.Adapter
	start   time.Time
	failure func() error
	seconds []int
}

func (c *clocked) Fetch(context.Context, forge.Address) (remote.Snapshot, error) {
	c.seconds = append(c.seconds, int(time.Since(c.start).Seconds()))
	if time.Sleep(time.Second); len(c.seconds) == 2 {
		return remote.Snapshot{}, c.failure()
	}
	return remote.Snapshot{}, nil
}

func TestWatchersShareOneFetchAMinuteForAsLongAsTheyWatch(t *testing.T) {
	for name, c := range map[string]struct {
		failure func() error
		want    []int
	}{
		"no failure":   {func() error { return nil }, []int{0, 60, 120, 180, 240}},
		"a 502":        {func() error { return remote.Fail(remote.Unsure, "502") }, []int{0, 60, 120, 180, 240}},
		"a rate limit": {func() error { return remote.Paused("forge", time.Now().Add(139*time.Second)) }, []int{0, 60, 200, 260}},
		"no token":     {func() error { return remote.Fail(remote.NoToken, "expired") }, []int{0, 60}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, adapter := database.In(t.TempDir()), &clocked{start: time.Now(), failure: c.failure}
				defer store.Close()
				s := New(store, nil, func() <-chan struct{} { return nil }, map[*forge.System]remote.Adapter{forge.GitHub: adapter})
				subject := api.Subject{Base: api.Revision{Commit: "base"}, Head: api.Revision{Commit: "head"}}
				if _, err := s.Attach(t.Context(), api.AttachParams{Subject: subject, Address: "https://forge.invalid/a/b/pull/1"}); err != nil {
					t.Fatal(err)
				}
				ctx, cancel := context.WithTimeout(t.Context(), 290*time.Second)
				defer cancel()
				var watchers sync.WaitGroup
				for range 3 {
					watchers.Go(func() {
						if err := s.Watch(ctx, api.WatchParams{Subject: subject}, io.Discard); !errors.Is(err, context.DeadlineExceeded) {
							t.Error(err)
						}
					})
					time.Sleep(7 * time.Second)
				}
				watchers.Wait()
				time.Sleep(time.Hour)
				if s.Close(); !slices.Equal(adapter.seconds, c.want) {
					t.Errorf("it fetched at %v seconds, want %v", adapter.seconds, c.want)
				}
			})
		})
	}
}

package harness

import (
	"context"
	"path/filepath"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// The harness is of no build, and a request that names none is answered by any.
func init() { build.ID = "" }

// Client starts the home's supervisor, and keeps it running until the test ends.
func (h *Home) Client() *wire.Client {
	h.t.Helper()
	h.Output("cb", "call", "git.recent")
	client := &wire.Client{Dial: profile.Profile{Run: filepath.Join(h.Dir, "data", "run")}.Dial}
	ctx, release := context.WithCancel(context.Background())
	h.t.Cleanup(release)
	held := make(chan error, 2)
	go func() {
		_, err := api.TakeLease.Call(ctx, client, api.Lease{Kind: "command", Title: "harness"}, func(wire.None) error {
			held <- nil
			return nil
		})
		held <- err
	}()
	must(h.t, <-held)
	return client
}

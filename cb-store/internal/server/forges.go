package server

import (
	"context"
	"io"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/exchange"
	"code-browser/cb-store/internal/github"
	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/review"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/profile"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// serveForges registers the methods for forges, and is the one place that knows the adapters.
func serveForges(p profile.Profile, server *wire.Server, store *database.Store, reviews *review.Service) *exchange.Service {
	s := exchange.New(store, &wire.Client{Dial: p.Dial}, reviews.Changed, map[*forge.System]remote.Adapter{
		forge.GitHub: github.New(func() settings.GitHub { return settings.Layers{User: settings.Read(p.Config)}.Resolve().GitHub }),
	})
	api.StoreOpen.Handle(server, s.Open)
	api.StoreOverlay.Handle(server, func(ctx context.Context, p api.WatchParams, w io.Writer) (wire.None, error) {
		return wire.None{}, s.Watch(ctx, p, w)
	})
	api.StoreAttach.Handle(server, s.Attach)
	api.StoreSuggest.Handle(server, each(s.Suggest))
	api.StoreInbox.Handle(server, s.Inbox)
	api.StoreFetch.Handle(server, noResult(s.Fetch))
	api.StorePlan.Handle(server, s.Plan)
	api.StoreExport.Handle(server, s.Export)
	return s
}

// Package server offers package review's methods as cb's store service.
package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"code-browser/cb-store/internal/author"
	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/review"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// Setup registers every store method. It is a service.Setup.
func Setup(p profile.Profile, server *wire.Server) (shutdown func(), err error) {
	store := database.In(p.Reviews())
	s := review.New(store, source.New(&wire.Client{Dial: p.Dial}), author.Name)

	api.StoreWatch.Handle(server, func(ctx context.Context, p api.WatchParams, w io.Writer) (wire.None, error) {
		return wire.None{}, watch(ctx, s, p, w)
	})
	api.StoreList.Handle(server, each(s.List))
	api.StoreWaiting.Handle(server, each(s.Waiting))
	api.StoreCitation.Handle(server, s.Citation)
	api.StoreResume.Handle(server, s.Resume)
	api.StoreLastReview.Handle(server, s.LastReview)
	api.StoreSteps.Handle(server, func(ctx context.Context, subject api.Subject, send func(api.StepProgress) error) (wire.None, error) {
		return wire.None{}, s.Steps(ctx, subject, send)
	})

	api.StoreComment.Handle(server, s.Comment)
	api.StoreReply.Handle(server, s.Reply)
	api.StoreResolve.Handle(server, s.Resolve)
	api.StoreFlag.Handle(server, s.Flag)
	api.StoreEdit.Handle(server, s.Edit)
	api.StoreRetract.Handle(server, s.Retract)
	api.StoreViewed.Handle(server, s.Viewed)
	api.StoreSummary.Handle(server, s.Summary)
	api.StoreSubmit.Handle(server, s.Submit)
	api.StorePost.Handle(server, s.Post)
	api.StoreDiscard.Handle(server, s.Discard)
	api.StoreMove.Handle(server, s.Move)
	api.StoreCite.Handle(server, s.Cite)
	api.StoreUncite.Handle(server, s.Uncite)
	api.StoreKeep.Handle(server, noResult(s.Keep))
	api.StoreForget.Handle(server, noResult(s.Forget))
	api.StoreSaveResume.Handle(server, noResult(s.SaveResume))

	api.StoreStatus.Handle(server, func(context.Context, wire.None) (api.StoreHealth, error) { return s.Health() })
	api.StoreBackups.Handle(server, each(func(context.Context, wire.None) ([]api.Backup, error) { return store.Backups(), nil }))
	api.StoreBackup.Handle(server, func(ctx context.Context, _ wire.None) (api.Backup, error) { return store.Backup(ctx) })

	forges := serveForges(p, server, store, s)
	api.StoreRestore.Handle(server, func(ctx context.Context, p api.RestoreParams) (api.Restored, error) {
		defer forges.Announce()
		return s.Restore(ctx, p)
	})
	return func() {
		forges.Close()
		store.Close()
	}, nil
}

// watch reads the state once for any number of changes that come while it is busy, and sends only what is news.
func watch(ctx context.Context, s *review.Service, p api.WatchParams, w io.Writer) error {
	var sent []byte
	for {
		changed := s.Changed()
		state, err := s.State(ctx, p)
		if err != nil {
			return err
		}
		line, err := json.Marshal(state)
		if err == nil && !bytes.Equal(line, sent) {
			_, err = w.Write(append(line, '\n'))
		}
		if sent = line; err != nil || p.Once {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func each[P, I any](list func(context.Context, P) ([]I, error)) func(context.Context, P, func(I) error) (wire.None, error) {
	return func(ctx context.Context, params P, send func(I) error) (wire.None, error) {
		items, err := list(ctx, params)
		for i := 0; i < len(items) && err == nil; i++ {
			err = send(items[i])
		}
		return wire.None{}, err
	}
}

func noResult[P any](f func(context.Context, P) error) func(context.Context, P) (wire.None, error) {
	return func(ctx context.Context, params P) (wire.None, error) { return wire.None{}, f(ctx, params) }
}

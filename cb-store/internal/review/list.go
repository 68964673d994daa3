package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// List implements api.StoreList.
func (s *Service) List(ctx context.Context, p api.ListParams) ([]api.Timeline, error) {
	opened, err := s.git.Browse(ctx, p.Repo, "")
	if err != nil {
		return nil, err
	}
	var homes []record.Home
	if err := s.read(func(tx record.Tx) { homes = tx.Homes() }); err != nil {
		return nil, err
	}
	roots, err := s.rootsOf(ctx, opened.Repo, homes)
	if err != nil {
		return nil, err
	}
	me := s.author(p.Author)
	var rounds []fold.Round
	err = s.read(func(tx record.Tx) {
		rounds = nil
		for _, r := range tx.ReviewsIn(roots) {
			if r.Status != api.ReviewDiscarded || p.Discarded {
				headline, _, _ := strings.Cut(strings.TrimSpace(r.Summary), "\n")
				r.Summary = cut(headline, api.MaxName)
				rounds = append(rounds, fold.Round{Review: counted(tx, r.Review, me), Key: r.Key})
			}
		}
	})
	return fold.Timelines(rounds), err
}

// Waiting implements api.StoreWaiting. It starts from the few reviews that wait, and not from the repositories.
func (s *Service) Waiting(ctx context.Context, p api.WaitingParams) (found []api.Waiting, err error) {
	var byHome map[record.Home]api.Waiting
	me := s.author("")
	if err := s.read(func(tx record.Tx) { byHome = waitingByHome(tx, me) }); err != nil || len(byHome) == 0 {
		return nil, err
	}
	for _, location := range p.Locations {
		opened, err := s.git.Browse(ctx, location, "")
		if wire.CodeOf(err) == wire.Unavailable {
			return nil, err
		} else if err != nil {
			continue // one repository that is gone or broken must not hide the others
		}
		roots, err := s.rootsOf(ctx, opened.Repo, slices.Collect(maps.Keys(byHome)))
		if err != nil {
			return nil, err
		}
		sum := api.Waiting{Location: location}
		for home, w := range byHome {
			if slices.Contains(roots, home.Root) {
				sum.Drafts, sum.NeedsReply, sum.Pending = sum.Drafts+w.Drafts, sum.NeedsReply+w.NeedsReply, sum.Pending+w.Pending
			}
		}
		if len(roots) > 0 {
			found = append(found, sum)
		}
	}
	return found, nil
}

func waitingByHome(tx record.Tx, me string) map[record.Home]api.Waiting {
	byHome := map[record.Home]api.Waiting{}
	for _, r := range tx.Drafts() {
		w := byHome[r.Home]
		w.Drafts++
		byHome[r.Home] = w
	}
	for _, r := range tx.Lively() {
		if c := counted(tx, r.Review, me).Counts; c.NeedsReply+c.Pending > 0 {
			w := byHome[r.Home]
			w.NeedsReply, w.Pending = w.NeedsReply+c.NeedsReply, w.Pending+c.Pending
			byHome[r.Home] = w
		}
	}
	return byHome
}

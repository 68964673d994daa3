package exchange

import (
	"cmp"
	"context"
	"time"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// fetchInterval is the least time between a fetch and one that nobody asked for.
const fetchInterval = time.Minute

// Fetch implements api.StoreFetch.
func (s *Service) Fetch(ctx context.Context, subject api.Subject) error {
	at, err := s.destination(ctx, subject)
	if err != nil {
		return err
	}
	return s.alone(ctx, at, func() error {
		_, err := s.fetch(ctx, at)
		return err
	})
}

// fetch reads a destination and records the outcome. One that fails changes nothing that was fetched before. The
// caller has the destination's turn.
func (s *Service) fetch(ctx context.Context, at forge.Address) (remote.Snapshot, error) {
	url, started := at.String(), time.Now()
	s.desk(at, func(d *desk) { d.fetching, d.attempted, d.asked = true, started, false })
	s.Announce()
	snapshot, failure := reach(s, at.System, at.Origin, func(a remote.Adapter) (remote.Snapshot, error) { return a.Fetch(ctx, at) })
	defer func() {
		s.desk(at, func(d *desk) { d.fetching = false })
		s.Announce()
	}()
	if ctx.Err() != nil {
		return snapshot, ctx.Err()
	}
	err := s.update(func(tx record.Tx) {
		d := tx.Destination(url)
		d.Attempted, d.Problem, d.NeedsToken = started, "", remote.CauseOf(failure) == remote.NoToken
		if failure != nil {
			d.Problem = failure.Error()
		} else {
			d.Fetched, d.Front = started, record.Front{Proposal: &snapshot.Proposal, Checks: snapshot.Checks, ChecksProblem: snapshot.ChecksProblem}
			absorb(tx, url, snapshot)
		}
		tx.PutDestination(d)
	})
	return snapshot, cmp.Or(failure, err)
}

// absorb records a snapshot, and what it shows to have been sent.
func absorb(tx record.Tx, url string, snapshot remote.Snapshot) {
	tx.PutSnapshot(url, snapshot)
	links := tx.Links(url)
	for c := range snapshot.Published {
		for _, mark := range c.Marker {
			if _, known := links[mark.Key]; !known && mark.Key != "" {
				tx.Link(url, mark, c.URL, c.Created)
			}
		}
	}
	for _, a := range tx.Answers(url) {
		if a.Kind == fold.Comment {
			continue
		}
		if t, _ := tx.RemoteThread(a.Thread); t.State == wanted(a.Kind) || t.Deleted {
			tx.DeleteAnswer(a.ID)
		}
	}
}

func wanted(kind fold.Kind) api.ThreadState {
	if kind == fold.Resolve {
		return api.ThreadResolved
	}
	return api.ThreadOpen
}

// refresh starts a fetch if one is due and the destination is idle, and returns how long until the next may be. After
// a failure for want of a token it starts one only with eager, since looking for a token may open a dialog.
func (s *Service) refresh(at forge.Address, eager bool) (time.Duration, error) {
	var d record.Destination
	var paused time.Time
	if err := s.read(func(tx record.Tx) { d, paused = tx.Destination(at.String()), tx.Pause(at.Origin) }); err != nil {
		return 0, err
	}
	now := s.desk(at, nil)
	wait := fetchInterval - min(time.Since(d.Attempted).Abs(), time.Since(now.attempted))
	if now.asked {
		wait = 0
	}
	if wait = max(wait, time.Until(paused)); wait > 0 || d.NeedsToken && !eager && !now.asked {
		return cmp.Or(max(wait, 0), fetchInterval), nil
	}
	select {
	case now.turn <- struct{}{}:
		s.desk(at, func(d *desk) { d.fetching = true })
		s.background.Go(func() {
			defer func() { <-now.turn }()
			_, _ = s.fetch(s.lifetime, at) // the overlay shows a failure
		})
	default:
	}
	return fetchInterval, nil
}

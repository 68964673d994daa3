package review

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
)

// sightingsKept is the capacity, in bytes, of the cache of sightings. Every write would otherwise find them all again.
const sightingsKept = 16 << 20

// A stray is a thread, or the place of unsent text, that is shown on other commits than those it is recorded on.
type stray struct {
	record.Thread
	// round is set for a thread of another round.
	round *int
}

// A sighting is where a stray is shown.
type sighting struct {
	record.Whereabouts
	earlier api.Earlier
}

type sightingKey struct {
	thread string
	seen   record.Spot
	on     api.RangeParams
}

// addEarlier adds the threads of other rounds that are still open, or that this round has a hand in. It returns the
// strays, by the id of the thread or the key of the unsent text.
func addEarlier(tx record.Tx, subject api.Subject, state *api.ReviewState) map[string]stray {
	listed, answered, numbers := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, t := range state.Threads {
		listed[t.ID] = true
	}
	for _, r := range state.Submitted {
		for _, t := range tx.Answered(r.ID) {
			answered[t.ID] = true
		}
	}
	for _, round := range finishedElsewhere(state.Rounds, subject) {
		entries := tx.EntriesByThread(round.Review)
		numbers[round.Review] = round.Number
		for _, t := range tx.Threads(round.Review) {
			var counts api.ReviewCounts
			fold.Tally(&counts, entries[t.ID], state.Me)
			state.Pending += counts.Pending
			thread := shown(t, round.Status, entries[t.ID], state.Me)
			if !listed[t.ID] && len(thread.Comments) > 0 && (thread.State == api.ThreadOpen || counts.Pending > 0 || answered[t.ID]) {
				state.Threads = append(state.Threads, thread)
			}
		}
	}

	own := map[string]bool{}
	for _, r := range tx.ReviewsOf(subject) {
		own[r.ID] = true
	}
	strays, inPart := map[string]stray{}, subject.Part.Kind != ""
	for _, t := range state.Threads {
		if !own[t.Review] {
			strays[t.ID] = stray{tx.Thread(t.ID), new(numbers[t.Review])}
		} else if inPart {
			strays[t.ID] = stray{Thread: tx.Thread(t.ID)}
		}
	}
	for _, u := range state.Unsent {
		if inPart && u.Anchor.Path != "" {
			strays[u.Key] = stray{Thread: tx.Thread(tx.Unsent(u.Key).Place)}
		}
	}
	return strays
}

// placeStrays gives each stray its place on the commits that are shown.
func (s *Service) placeStrays(ctx context.Context, subject api.Subject, strays map[string]stray, state *api.ReviewState) error {
	for i, thread := range state.Threads {
		t, ok := strays[thread.ID]
		if !ok {
			continue
		}
		if t.round != nil {
			found := s.sight(ctx, subject, t.Thread, s.sightEarlier)
			found.earlier.Round = *t.round
			if subject.Shown().Head != subject.Head || subject.Part.Kind != "" && t.Side == api.SideBase {
				found.earlier.Line, found.earlier.EndLine = 0, 0
			}
			t.Whereabouts, thread.Earlier = found.Whereabouts, &found.earlier
		}
		if subject.Part.Kind != "" {
			lost := t.Placement == api.Outdated
			t.Whereabouts = s.sight(ctx, subject.Shown(), t.Thread, s.sightInPart).Whereabouts
			thread.Elsewhere = !lost && t.Placement == api.Outdated
		}
		thread.Anchor, thread.Placement = t.Anchor(), t.Placement
		state.Threads[i] = thread
	}
	for i, u := range state.Unsent {
		if t, ok := strays[u.Key]; ok {
			t.Whereabouts = s.sight(ctx, subject.Shown(), t.Thread, s.sightInPart).Whereabouts
			state.Unsent[i].Anchor, state.Unsent[i].Placement = t.Anchor(), t.Placement
		}
	}
	slices.SortStableFunc(state.Threads, func(a, b api.Thread) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return ctx.Err()
}

// sight remembers what find answers. If that fails, as it may without the network, the thread is shown as outdated.
func (s *Service) sight(
	ctx context.Context, on api.Subject, t record.Thread, find func(context.Context, api.Subject, record.Thread) (sighting, error),
) sighting {
	key := sightingKey{t.ID, t.Seen, on.Range()}
	if on.Part.Kind == "" && t.Seen.Commit == on.Head.Commit && t.Placement != api.Outdated && t.Path == t.Seen.Path {
		return sighting{Whereabouts: t.Whereabouts}
	} else if found, ok := s.sightings.Get(key); ok {
		return found
	}
	found, err := find(ctx, on, t)
	if err != nil {
		if ctx.Err() == nil {
			slog.Warn("cannot place a thread", "thread", t.ID, "error", err)
		}
		t.Placement = api.Outdated
		return sighting{t.Whereabouts, api.Earlier{Changed: true}}
	}
	s.sightings.Put(key, found, 512+len(found.Context)+len(*cmp.Or(found.earlier.Now, new(""))))
	return found
}

// sightInPart starts from where a thread was written if that is in the part, and otherwise from where it is now.
func (s *Service) sightInPart(ctx context.Context, part api.Subject, t record.Thread) (found sighting, err error) {
	if side, _ := spotOn(part, api.Change{}, t.Side); side.Commit == t.Origin.Commit {
		t.Seen = t.Origin
	}
	found.Whereabouts, err = s.followText(ctx, part, t)
	return found, err
}

// sightEarlier also says whether a thread's lines have changed, and to what.
func (s *Service) sightEarlier(ctx context.Context, subject api.Subject, t record.Thread) (found sighting, err error) {
	if found.Whereabouts, err = s.follow(ctx, subject, t); err != nil {
		return found, err
	}
	at, lost := found.Seen, found.Placement == api.Outdated
	switch {
	case t.Kind == api.AnchorFile:
		found.earlier.Changed = lost || at.Blob != t.Origin.Blob
		return found, nil
	case lost:
		found.earlier.Changed = true
		if at, err = s.replacement(ctx, subject, t, found.Path); at.Blob == "" {
			return found, err
		}
	}
	current, err := s.text(ctx, subject.Repo.Location, at.Blob)
	if current == nil || at.EndLine > current.Lines.Len() {
		return found, err
	}
	now := excerpt(current.Lines, at.Line, at.EndLine)
	if found.earlier.Changed = at.Line > at.EndLine || now != t.Excerpt; found.earlier.Changed {
		found.earlier.Line, found.earlier.EndLine = min(at.Line, at.EndLine), at.EndLine
		if at.Line <= at.EndLine {
			found.earlier.Now = &now
		}
	} else if lost { // the lines could not be told from a copy by their text, but git's hunks have led to them
		found.Seen, found.Placement = at, placement(t, at)
	}
	return found, nil
}

// replacement returns what stands in the place of a thread's lines. It has no blob if their file has gone.
func (s *Service) replacement(ctx context.Context, subject api.Subject, t record.Thread, path api.Path) (record.Spot, error) {
	file, err := s.git.File(ctx, subject.Range(), path)
	spot, _ := spotOn(subject, file.Change, t.Side)
	var hunks []api.Hunk
	if err == nil && spot.Blob != "" {
		hunks, err = s.git.Hunks(ctx, api.RangeParams{Repo: subject.Repo.Location, Base: t.Seen.Commit, Head: spot.Commit}, t.Seen.Path)
	}
	if source.Gone(err) {
		return record.Spot{}, nil
	} else if err != nil {
		return record.Spot{}, err
	}
	spot.Line, spot.EndLine = fold.Across(hunks, t.Seen.Line, t.Seen.EndLine)
	return spot, nil
}

package review

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
)

// State returns what api.StoreWatch sends.
func (s *Service) State(ctx context.Context, p api.WatchParams) (state api.ReviewState, err error) {
	if err := checkSubject(p.Subject); err != nil {
		return state, err
	}
	l, err := s.lineageOf(ctx, p.Subject)
	if err != nil {
		return state, err
	}
	rounds, err := s.rounds(ctx, p.Subject, l)
	if err != nil {
		return state, err
	}
	me := s.author(p.Author)
	var marks []fold.Mark
	var strays map[string]stray
	if err := s.read(func(tx record.Tx) {
		state = api.ReviewState{Rev: tx.Rev(), Me: me, Rounds: rounds}
		addReviews(tx, p.Subject, &state)
		strays = addEarlier(tx, p.Subject, &state)
		addOtherDrafts(tx, p.Subject, tx.Rounds(l.key, l.roots, maxRounds), &state)
		marks = tx.Marks(lenders(tx, p.Subject, l.key, l.roots)...)
	}); err != nil {
		return state, err
	}
	if last, found := fold.LastRound(rounds, me, p.Subject.Head.Commit); found && last.Head.Commit != p.Subject.Head.Commit {
		state.LastRound = &last
	}
	c, err := s.covered(ctx, p.Subject, marks)
	if state.Viewed, state.Stale, state.Carried = c.viewed, c.stale, c.carried; err == nil && p.Subject.Part.Kind != "" {
		err = s.coverPart(ctx, p.Subject, l, &state)
	}
	if err = cmp.Or(err, s.placeStrays(ctx, p.Subject, strays, &state)); err != nil {
		return state, err
	}
	state.Store, err = s.Health()
	return state, err
}

// addReviews adds the subject's own reviews, with their threads and unsent text.
func addReviews(tx record.Tx, subject api.Subject, state *api.ReviewState) {
	here := map[string]bool{}
	for _, r := range tx.ReviewsOf(subject) {
		here[r.ID], r.Counts = true, tx.Counts(r.ID)
		entries, places := tx.EntriesByThread(r.ID), map[string]record.Thread{}
		for _, t := range tx.Threads(r.ID) {
			if len(entries[t.ID]) == 0 {
				places[t.ID] = t
				continue
			}
			fold.Tally(&r.Counts, entries[t.ID], state.Me)
			state.Threads = append(state.Threads, shown(t, r.Status, entries[t.ID], state.Me))
		}
		state.Pending += r.Counts.Pending
		if r.Counts.Runs > 0 {
			state.Citations = append(state.Citations, tx.Citations(r.ID)...)
		}
		if r.Status != api.ReviewDraft {
			state.Submitted = append(state.Submitted, r.Review)
			continue
		}
		state.Draft = &r.Review
		for _, u := range tx.UnsentOf(r.ID) {
			if t, ok := places[u.Place]; ok {
				u.Anchor, u.Placement, u.Original = t.Anchor(), t.Placement, t.Original()
			}
			state.Unsent = append(state.Unsent, u.Unsent)
		}
		for _, t := range tx.Answered(r.ID) {
			if !here[t.Review] {
				state.Threads = append(state.Threads, shown(t, tx.Review(t.Review).Status, tx.Entries(t.ID), state.Me))
			}
		}
	}
}

func shown(t record.Thread, status api.ReviewStatus, entries []fold.Entry, me string) api.Thread {
	return fold.Thread(api.Thread{
		ID: t.ID, Review: t.Review, Draft: status != api.ReviewSubmitted, Anchor: t.Anchor(), Placement: t.Placement, Original: t.Original(),
	}, entries, me)
}

// addOtherDrafts adds the drafts that the change has at other commits.
func addOtherDrafts(tx record.Tx, subject api.Subject, rounds []record.Review, state *api.ReviewState) {
	left, seen := tx.MovedFrom(subject), map[string]bool{}
	for i, r := range slices.Concat(left, rounds) {
		if r.Status != api.ReviewDraft || r.At(subject) || seen[r.ID] {
			continue
		}
		seen[r.ID] = true
		follows := slices.ContainsFunc(state.Submitted, func(s api.Review) bool { return !s.Submitted.After(r.Created) })
		if i < len(left) || follows {
			state.Later = append(state.Later, counted(tx, r.Review, state.Me))
		} else {
			state.Earlier = append(state.Earlier, counted(tx, r.Review, state.Me))
		}
	}
}

// counted fills in a review's counts without reading what its threads say.
func counted(tx record.Tx, r api.Review, me string) api.Review {
	r.Counts = tx.Counts(r.ID)
	for _, entries := range tx.Notable(r.ID) {
		fold.Tally(&r.Counts, entries, me)
	}
	return r
}

// lenders returns the reviews whose viewed marks apply to a subject: its own, and its change's submitted rounds.
func lenders(tx record.Tx, subject api.Subject, key string, roots []string) (ids []string) {
	own := tx.ReviewsOf(subject)
	for _, r := range slices.Concat(own, tx.Rounds(key, roots, maxRounds)) {
		if r.At(subject) || r.Status == api.ReviewSubmitted && r.Audit() == subject.Browsing() {
			ids = append(ids, r.ID)
		}
	}
	// The rounds before may have had another key, if the branch was renamed.
	for _, r := range own {
		for n := 0; n < maxRounds && r.Supersedes != "" && !slices.Contains(ids, r.Supersedes); n++ {
			ids, r = append(ids, r.Supersedes), tx.Review(r.Supersedes)
		}
	}
	return ids
}

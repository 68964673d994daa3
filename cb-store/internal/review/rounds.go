package review

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A lineage is the reviews that may be rounds of a subject's change.
type lineage struct {
	key   string
	roots []string
}

func (s *Service) lineageOf(ctx context.Context, subject api.Subject) (l lineage, err error) {
	if l.key, err = s.changeKey(ctx, subject); err == nil {
		l.roots, err = s.rootsOfChange(ctx, subject, l.key)
	}
	return l, err
}

// rounds returns those of a subject's change, oldest first. An audit has none.
func (s *Service) rounds(ctx context.Context, subject api.Subject, l lineage) (rounds []api.Round, err error) {
	if subject.Browsing() {
		return nil, nil
	}
	if err := s.read(func(tx record.Tx) { rounds = roundsOf(tx, subject, l) }); err != nil {
		return nil, err
	}
	// A branch's name gets used again. A round that the base has taken in was about another change, as were those before it.
	_, uncommitted := subject.Head.Uncommitted()
	for i := len(rounds) - 1; i >= 0 && !uncommitted; i-- {
		if rounds[i].Base.Commit == subject.Base.Commit {
			continue
		}
		if merged, err := s.git.Reaches(ctx, subject.Repo.Location, subject.Base.Commit, rounds[i].Head.Commit); err != nil || merged {
			return renumbered(rounds[i+1:]), err
		}
	}
	return renumbered(rounds), nil
}

func roundsOf(tx record.Tx, subject api.Subject, l lineage) (rounds []api.Round) {
	ids := lenders(tx, subject, l.key, l.roots)
	for _, r := range tx.Rounds(l.key, l.roots, maxRounds) {
		ids = append(ids, r.ID)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		r := tx.Review(id)
		if r.Audit() {
			continue
		}
		for _, d := range tx.Departures(id) {
			left := roundOf(r.Review)
			left.Status, left.Verdict, left.Base.Commit, left.Head.Commit, left.Time = api.ReviewDraft, "", d.Base, d.Head, d.Moved
			rounds = append(rounds, left)
		}
		rounds = append(rounds, roundOf(r.Review))
	}
	slices.SortStableFunc(rounds, func(a, b api.Round) int { return a.Time.Compare(b.Time) })
	return rounds
}

func roundOf(r api.Review) api.Round {
	return api.Round{
		Review: r.ID, Status: r.Status, Verdict: r.Verdict, Author: r.Author, Base: r.Base, Head: r.Head, Time: cmp.Or(r.Submitted, r.Updated),
	}
}

// renumbered counts submitted reviews first, so that a draft that is left lying about does not change their numbers.
func renumbered(rounds []api.Round) []api.Round {
	numbers := map[string]int{}
	for _, status := range []api.ReviewStatus{api.ReviewSubmitted, api.ReviewDraft} {
		for _, r := range rounds {
			if r.Status == status && numbers[r.Review] == 0 {
				numbers[r.Review] = len(numbers) + 1
			}
		}
	}
	for i, r := range rounds {
		rounds[i].Number = numbers[r.Review]
	}
	return rounds
}

// finishedElsewhere returns the rounds whose open threads are shown on a subject.
func finishedElsewhere(rounds []api.Round, subject api.Subject) []api.Round {
	return slices.DeleteFunc(slices.Clone(rounds), func(r api.Round) bool {
		return r.Status != api.ReviewSubmitted || r.Base.Commit == subject.Base.Commit && r.Head.Commit == subject.Head.Commit
	})
}

// otherRounds is finishedElsewhere for a write.
func (s *Service) otherRounds(ctx context.Context, subject api.Subject) ([]api.Round, error) {
	if err := checkSubject(subject); err != nil {
		return nil, err
	}
	l, err := s.lineageOf(ctx, subject)
	if err != nil {
		return nil, err
	}
	rounds, err := s.rounds(ctx, subject, l)
	return finishedElsewhere(rounds, subject), err
}

// LastReview implements api.StoreLastReview.
func (s *Service) LastReview(ctx context.Context, p api.LastReviewParams) (last api.LastReview, err error) {
	subject, me := p.Subject.Whole(), s.author(p.Author)
	if err := checkSubject(subject); err != nil {
		return last, err
	}
	l, err := s.lineageOf(ctx, subject)
	if err != nil {
		return last, err
	}
	rounds, err := s.rounds(ctx, subject, l)
	if err != nil {
		return last, err
	}
	if p.From != "" {
		return s.reviewAt(ctx, subject, p.From, rounds)
	}
	round, found := fold.LastRound(rounds, me, subject.Head.Commit)
	if !found {
		if round, err = s.lastAlike(ctx, subject, me); err != nil {
			return last, err
		}
	}
	last = api.LastReview{Round: round, Since: api.SinceParams{RangeParams: subject.Range(), From: round.Head.Commit, FromBase: round.Base.Commit}}
	if round.Status == api.ReviewSubmitted {
		return last, nil
	}
	// A draft vouches only for the files that it has marked as viewed.
	var marks []fold.Mark
	if err := s.read(func(tx record.Tx) { marks = tx.Marks(round.Review) }); err != nil {
		return last, err
	}
	then, err := s.covered(ctx, api.Subject{Repo: subject.Repo, Base: round.Base, Head: round.Head}, marks)
	last.Since.Partly, last.Since.Paths = true, then.viewed
	return last, err
}

// reviewAt takes the base from a review of the head if there is one, since the history may no longer tell.
func (s *Service) reviewAt(ctx context.Context, subject api.Subject, from string, rounds []api.Round) (api.LastReview, error) {
	old, err := s.git.Browse(ctx, subject.Repo.Location, from)
	last := api.LastReview{Since: api.SinceParams{RangeParams: subject.Range(), From: old.Head.Commit}}
	for _, r := range rounds {
		if r.Head.Commit == old.Head.Commit {
			last.Round, last.Since.FromBase = r, r.Base.Commit
		}
	}
	return last, err
}

// lastAlike is for a change that no branch ties to its rounds, as when heads are named by their ids. It takes the
// user's latest review that has a changed file in common. A wrong guess only shows more.
func (s *Service) lastAlike(ctx context.Context, subject api.Subject, me string) (api.Round, error) {
	timelines, err := s.List(ctx, api.ListParams{Repo: subject.Repo.Location})
	if err != nil {
		return api.Round{}, err
	}
	var mine []api.Review
	for _, t := range timelines {
		mine = append(mine, t.Reviews...)
	}
	mine = slices.DeleteFunc(mine, func(r api.Review) bool { return r.Author != me || r.Status != api.ReviewSubmitted || r.Audit() })
	slices.SortFunc(mine, func(a, b api.Review) int { return b.Submitted.Compare(a.Submitted) })
	now, err := s.git.Changed(ctx, subject.Range())
	changed := map[api.Path]bool{}
	for _, c := range now {
		changed[c.Path] = true
	}
	for i := 0; i < min(len(mine), maxWitnesses) && (err == nil || source.Gone(err)); i++ {
		var then []api.Change
		r := mine[i]
		then, err = s.git.Changed(ctx, api.RangeParams{Repo: subject.Repo.Location, Base: r.Base.Commit, Head: r.Head.Commit})
		if slices.ContainsFunc(then, func(c api.Change) bool { return changed[c.Path] }) {
			return roundOf(r), nil
		}
	}
	if err == nil || source.Gone(err) {
		err = wire.Errorf(wire.NotFound, "you have no earlier review of %s; name the head that you read with cb review since --from", subject.Head.Label)
	}
	return api.Round{}, err
}

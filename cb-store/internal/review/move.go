package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// moveAttempts bounds how often a move is planned again because the draft changed meanwhile.
const moveAttempts = 3

var errReplan = wire.Errorf(wire.Conflict, "the draft keeps changing while it is being moved; try again")

// A plan is a move, worked out from a snapshot of the draft.
type plan struct {
	draft   record.Review
	threads []record.Thread // as they will be
	resume  api.Resume
	result  api.MoveResult
}

// Move implements api.StoreMove.
func (s *Service) Move(ctx context.Context, p api.MoveParams) (result api.MoveResult, err error) {
	if p.DryRun {
		if err := checkSubject(p.Subject); err != nil {
			return result, err
		}
		plan, err := s.plan(ctx, p.From, p.Subject)
		return plan.result, err
	}
	if err := checkWrite(p.Write); err != nil {
		return result, err
	}
	self, err := s.identify(ctx, p.Subject)
	if err != nil {
		return result, err
	}
	for range moveAttempts {
		// A repeat must get its answer although its draft has gone by now, so a failure to plan waits its turn.
		plan, unplanned := s.plan(ctx, p.From, p.Subject)
		err = s.edit(ctx, p.Write, self, func(e *edit) error {
			return once(e, substance(p.Write, "move", p.From), &result, func() (api.MoveResult, error) {
				if unplanned != nil {
					return api.MoveResult{}, unplanned
				}
				err := e.move(plan)
				e.forget(p.Unsent)
				plan.result.Written = e.written()
				return plan.result, err
			})
		})
		if !errors.Is(err, errReplan) {
			break
		}
	}
	return result, err
}

func (s *Service) plan(ctx context.Context, from string, to api.Subject) (p plan, err error) {
	var marks []fold.Mark
	var unsent []record.Unsent
	if err := s.read(func(tx record.Tx) {
		p = plan{draft: tx.Review(from), threads: tx.Threads(from), resume: tx.Resume(from)}
		marks, unsent = tx.Marks(from), tx.UnsentOf(from)
		p.result.Review, p.result.Rev, p.result.Unsent = from, tx.Rev(), len(unsent)
	}); err != nil {
		return p, err
	}
	switch {
	case !p.draft.Exists():
		return p, wire.Errorf(wire.NotFound, "there is no draft %.80q; cb review list shows them", from)
	case p.draft.Status == api.ReviewSubmitted:
		return p, wire.Errorf(wire.Conflict, "the review %s has been submitted and stays where it is; start a new one", from)
	case p.draft.Status == api.ReviewDraft && p.draft.At(to):
		return p, wire.Errorf(wire.Conflict, "the draft is at %s already; name another head", to.Head.Label)
	}
	// A repository whose whole history was rewritten has a new root, and is still where the draft was written.
	if owns, err := s.owns(ctx, to.Repo, p.draft.Home); err != nil || !owns && p.draft.Location != to.Repo.Location {
		return p, cmp.Or(err, invalid("the draft %s belongs to another repository; move it there", from))
	}

	counts := map[api.Placement]int{}
	for i, t := range p.threads {
		if p.threads[i].Whereabouts, err = s.follow(ctx, to, t); err != nil {
			return p, err
		}
		if !slices.ContainsFunc(unsent, func(u record.Unsent) bool { return u.Place == t.ID }) {
			counts[p.threads[i].Placement]++
		}
	}
	p.result.Exact, p.result.Moved, p.result.Outdated = counts[api.Exact], counts[api.Moved], counts[api.Outdated]
	c, err := s.covered(ctx, to, marks)
	if p.result.Viewed, p.result.Stale = len(c.viewed), len(c.stale); err == nil {
		p.resume, err = s.followTabs(ctx, api.Subject{Repo: to.Repo, Base: p.draft.Base, Head: p.draft.Head}, to, p.resume)
	}
	return p, err
}

func (e *edit) move(p plan) error {
	draft := e.Review(p.draft.ID)
	if e.Overtaken(e.Write.Rev, e.Writer, touchedContent, p.draft.ID) {
		return stale("the draft")
	}
	sameThread := func(a, b record.Thread) bool { return a.ID == b.ID }
	if draft.Rev != p.draft.Rev || !slices.EqualFunc(e.Threads(draft.ID), p.threads, sameThread) {
		return errReplan
	}
	for _, t := range p.threads {
		e.Relocate(t.ID, t.Whereabouts)
	}
	e.PutResume(draft.ID, p.resume)
	if !draft.At(e.Subject) {
		e.NoteMove(draft, e.now)
	}
	if there := e.Draft(e.Subject); there.Exists() {
		e.Absorb(there.ID, draft.ID)
		draft.Review = merge(draft.Review, there.Review)
	}
	if e.settle(&draft); draft.Audit() {
		draft.Verdict = ""
	}
	e.PutReview(draft)
	e.touch(draft.ID, touchedContent, touchedSummary, touchedVerdict)
	return nil
}

// merge joins the summary and the verdict of a draft that was begun at the destination to those of one that arrives.
func merge(arriving, there api.Review) api.Review {
	if arriving.Summary == "" || arriving.Summary == there.Summary {
		arriving.Summary = there.Summary
	} else if there.Summary != "" {
		arriving.Summary += "\n\n" + there.Summary
	}
	arriving.GeneratedBy = cmp.Or(arriving.GeneratedBy, there.GeneratedBy)
	arriving.Verdict, arriving.Supersedes = cmp.Or(there.Verdict, arriving.Verdict), cmp.Or(there.Supersedes, arriving.Supersedes)
	return arriving
}

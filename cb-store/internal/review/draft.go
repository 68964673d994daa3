package review

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Viewed implements api.StoreViewed.
func (s *Service) Viewed(ctx context.Context, p api.ViewedParams) (api.Written, error) {
	if err := checkWrite(p.Write); err != nil {
		return api.Written{}, err
	}
	if len(p.Paths) == 0 {
		return api.Written{}, invalid("no file is named; give a path")
	}
	changes, err := s.git.Changes(ctx, p.Subject.Shown().Range(), p.Paths)
	if err != nil {
		return api.Written{}, err
	}
	var marks []fold.Mark
	for _, path := range p.Paths {
		c, ok := changes[path]
		if !ok {
			return api.Written{}, wire.Errorf(wire.NotFound, "there is no file %s at the base or the head; check the path", path.Quoted())
		}
		marks = append(marks, markOf(p.Subject, c, p.Viewed))
	}
	var carried []api.Carried
	if !p.Viewed {
		state, err := s.State(ctx, api.WatchParams{Subject: p.Subject.Whole()})
		if carried = state.Carried; err != nil {
			return api.Written{}, err
		}
	}
	what := api.ViewedParams{Paths: p.Paths, Viewed: p.Viewed}
	whole := changes
	if p.Subject.Part.Kind != "" {
		if whole, err = s.git.Changes(ctx, p.Subject.Range(), p.Paths); err != nil {
			return api.Written{}, err
		}
	}
	return write(ctx, s, p.Write, "viewed", what, func(e *edit) (err error) {
		finished := marks
		if p.Subject.Part.Kind != "" {
			if finished, err = e.markPart(marks, whole, p.Viewed); err != nil {
				return err
			}
		}
		return e.mark(finished, p.Viewed, carried)
	})
}

// mark records that a file is not viewed only where that has to override another round.
func (e *edit) mark(marks []fold.Mark, viewed bool, carried []api.Carried) error {
	if !viewed && e.self == nil {
		return errNeedsIdentity
	}
	draft, err := e.draft()
	if err != nil {
		return err
	}
	e.touch(draft.ID)
	inherited := map[api.Path]bool{}
	for _, file := range carried { // its mark may be under another name
		inherited[file.Path] = true
	}
	if !viewed {
		others := slices.DeleteFunc(lenders(e.Tx, e.Subject, e.self.key, e.self.roots), func(id string) bool { return id == draft.ID })
		for _, m := range e.Marks(others...) {
			inherited[m.Path] = true
		}
		e.emptied = append(e.emptied, draft.ID)
	}
	for _, m := range marks {
		if viewed || inherited[m.Path] {
			e.PutMark(draft.ID, m, e.rev)
		} else {
			e.DeleteMark(draft.ID, m.Path)
		}
	}
	return nil
}

// Summary implements api.StoreSummary.
func (s *Service) Summary(ctx context.Context, p api.SummaryParams) (api.Written, error) {
	return s.conclude(ctx, "summary", p, func(e *edit, draft record.Review) error {
		e.PutReview(draft)
		e.emptied = append(e.emptied, draft.ID)
		return nil
	})
}

// Submit implements api.StoreSubmit.
func (s *Service) Submit(ctx context.Context, p api.SummaryParams) (api.Written, error) {
	earlier, err := s.otherRounds(ctx, p.Subject)
	if err != nil {
		return api.Written{}, err
	}
	return s.conclude(ctx, "submit", p, func(e *edit, draft record.Review) error {
		if err := e.fresh(touchedContent, "the draft"); err != nil {
			return err
		}
		counts := e.Counts(draft.ID)
		switch {
		case draft.Verdict == "" && !draft.Audit():
			return invalid("the review has no verdict; give approve, request-changes or comment")
		case draft.Audit() && draft.Summary == "" && counts.Threads+counts.Viewed+counts.Runs+len(e.Answered(draft.ID)) == 0:
			return invalid("the audit is empty; comment, mark a file as viewed or write a summary first")
		}
		draft.Status, draft.Submitted, draft.Author = api.ReviewSubmitted, e.now, e.Author
		e.PutReview(draft)
		for _, round := range earlier {
			e.AdoptLoose(round.Review, draft.ID)
		}
		e.PostDraft(draft.ID, e.now)
		e.touch(draft.ID, touchedContent, touchedSummary, touchedVerdict)
		if counts.Unsent == 0 {
			return nil
		}
		next, err := e.draft()
		if err == nil {
			e.PassUnsent(draft.ID, next.ID)
		}
		return err
	})
}

// conclude gives the draft its summary and verdict, and passes it to save.
func (s *Service) conclude(ctx context.Context, verb string, p api.SummaryParams, save func(*edit, record.Review) error) (api.Written, error) {
	what := api.SummaryParams{Summary: p.Summary, GeneratedBy: p.GeneratedBy, Verdict: p.Verdict}
	return write(ctx, s, p.Write, verb, what, func(e *edit) error {
		draft, err := e.draft()
		if err != nil {
			return err
		}
		e.touch(draft.ID)
		if p.Summary != nil {
			err = cmp.Or(checkSize("summary", *p.Summary, api.MaxBody), checkSize("generator's name", p.GeneratedBy, api.MaxName),
				e.fresh(touchedSummary, "the summary"))
			draft.Summary, draft.GeneratedBy = *p.Summary, p.GeneratedBy
			e.touch(draft.ID, touchedSummary, touchedContent)
		}
		if p.Verdict != nil {
			err = cmp.Or(err, checkChoice("verdict", *p.Verdict, api.Verdicts()), e.fresh(touchedVerdict, "the verdict"))
			draft.Verdict = *p.Verdict
			e.touch(draft.ID, touchedVerdict, touchedContent)
		}
		if err == nil && draft.Verdict != "" && draft.Audit() {
			err = invalid("the base is the head, so this is an audit and takes no verdict; leave it out, or name a base")
		}
		if err != nil {
			return err
		}
		return save(e, draft)
	})
}

// Discard implements api.StoreDiscard.
func (s *Service) Discard(ctx context.Context, w api.Write) (api.Written, error) {
	return write(ctx, s, w, "discard", wire.None{}, func(e *edit) error {
		draft := e.Draft(e.Subject)
		if !draft.Exists() {
			return wire.Errorf(wire.NotFound, "there is no draft of this change; cb review list shows the others")
		}
		draft.Status = api.ReviewDiscarded
		err := e.fresh(touchedContent, "the draft")
		e.PutReview(draft)
		e.touch(draft.ID, touchedContent)
		return err
	})
}

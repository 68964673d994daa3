package review

import (
	"context"
	"slices"

	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/transcript"
	"code-browser/lib/wire"
)

// Cite implements api.StoreCite. The caller only names the run, so it cannot make one up or change what one printed.
func (s *Service) Cite(ctx context.Context, p api.CiteParams) (api.Written, error) {
	if err := checkWrite(p.Write); err != nil {
		return api.Written{}, err
	}
	// A repeat must get its answer although the lease has gone by now, so a failure waits its turn.
	run, unfit := s.git.Run(ctx, p.Token, p.Run)
	if unfit == nil {
		unfit = checkEvidence(run.Run, p.Subject)
	}
	tail, cut := transcript.Tail(run.Output, api.MaxTail)
	return write(ctx, s, p.Write, "cite", p.Run, func(e *edit) error {
		if unfit != nil {
			return unfit
		}
		draft, err := e.draft()
		if err != nil {
			return err
		}
		switch cited := e.Citations(draft.ID); {
		case slices.ContainsFunc(cited, func(c api.Citation) bool { return c.Run.ID == run.ID }):
			return wire.Errorf(wire.Conflict, "the draft cites that run already")
		case len(cited) >= api.MaxCitations:
			return wire.Errorf(wire.Limit, "the draft cites %d runs, which is the limit; remove one first", api.MaxCitations)
		}
		e.AddCitation(api.Citation{
			ID: e.ID, Review: draft.ID, Author: e.Author, Cited: e.now, Run: run.Run,
			Tail: tail, TailCut: cut || run.OutputBytes > int64(len(run.Output)), OutputBytes: run.OutputBytes,
		}, run.Output)
		e.touch(draft.ID, touchedContent)
		return nil
	})
}

// checkEvidence goes by the repository's location, since a fork shares its root and can share its commits.
func checkEvidence(run api.Run, subject api.Subject) error {
	switch {
	case run.Repo != subject.Repo.Location:
		return wire.Errorf(wire.Denied, "that run was in another repository, %s; cite it in a review there", run.Repo.Quoted())
	case run.Status == api.RunRunning || run.Status == api.RunNotRun:
		return invalid("only a command that has run and ended can be cited")
	}
	return nil
}

// Uncite implements api.StoreUncite.
func (s *Service) Uncite(ctx context.Context, p api.UnciteParams) (api.Written, error) {
	return write(ctx, s, p.Write, "uncite", p.Citation, func(e *edit) error {
		switch r := e.Review(e.Citation(p.Citation).Review); {
		case !r.At(e.Subject) || r.Status == api.ReviewDiscarded:
			return noCitation(p.Citation)
		case r.Status == api.ReviewSubmitted:
			return wire.Errorf(wire.Conflict, "the review that cites that run has been submitted, so the citation stays")
		default:
			e.DeleteCitation(p.Citation)
			e.touch(r.ID, touchedContent)
			e.emptied = append(e.emptied, r.ID)
			return nil
		}
	})
}

// Citation implements api.StoreCitation.
func (s *Service) Citation(_ context.Context, p api.CitationParams) (run api.RunRecord, err error) {
	var c api.Citation
	err = s.read(func(tx record.Tx) {
		c = tx.Citation(p.Citation)
		run = api.RunRecord{Run: c.Run, Output: tx.CitedOutput(c.ID), OutputBytes: c.OutputBytes}
	})
	if err == nil && c.ID == "" {
		err = noCitation(p.Citation)
	}
	return run, err
}

func noCitation(id string) error {
	return wire.Errorf(wire.NotFound, "there is no citation %.80q in this change; cb review runs lists them", id)
}

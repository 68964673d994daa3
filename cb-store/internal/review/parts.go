package review

import (
	"context"
	"maps"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
)

// markPart marks files as they are in the part that is shown, and returns the marks that follow for the whole change.
// Since a review, that is all of them. Commit by commit, a file counts once the last of its commits is viewed.
func (e *edit) markPart(marks []fold.Mark, whole map[api.Path]api.Change, viewed bool) (finished []fold.Mark, err error) {
	if e.self == nil {
		return nil, errNeedsIdentity
	}
	draft, err := e.draft()
	if err != nil {
		return nil, err
	}
	reviews := lenders(e.Tx, e.Subject, e.self.key, e.self.roots)
	inherited := fold.Standing(e.PartMarks(slices.DeleteFunc(slices.Clone(reviews), func(id string) bool { return id == draft.ID })...))
	for _, m := range marks {
		if viewed || inherited[fold.Mark{Path: m.Path, Sides: m.Sides}] {
			e.PutPartMark(draft.ID, m, e.rev)
		} else {
			e.DeletePartMark(draft.ID, m)
		}
	}
	standing := fold.Standing(e.PartMarks(reviews...))
	for _, m := range marks {
		c, exists := whole[m.Path]
		if exists && (!viewed || e.Subject.Part.Kind == api.PartSince || fold.Chained(standing, c)) {
			finished = append(finished, markOf(e.Subject, c, viewed))
		}
	}
	return finished, nil
}

func markOf(subject api.Subject, c api.Change, viewed bool) fold.Mark {
	return fold.Mark{Path: c.Path, Viewed: viewed, Sides: fold.SidesOf(c), Base: subject.Base.Commit, Head: subject.Head.Commit}
}

// standing returns the changes to files that have been viewed, in a part or in the whole.
func (s *Service) standing(ctx context.Context, subject api.Subject, l lineage) (standing map[fold.Mark]bool, err error) {
	var marks []fold.Mark
	if err := s.read(func(tx record.Tx) {
		reviews := lenders(tx, subject, l.key, l.roots)
		standing, marks = fold.Standing(tx.PartMarks(reviews...)), tx.Marks(reviews...)
	}); err != nil {
		return nil, err
	}
	maps.Copy(standing, fold.Standing(marks))
	c, err := s.covered(ctx, subject, marks)
	if err != nil {
		return nil, err
	}
	var carried []api.Path
	for _, file := range c.carried {
		carried = append(carried, file.Path)
	}
	changes, err := s.git.Changes(ctx, subject.Range(), carried)
	for _, c := range changes {
		standing[fold.Mark{Path: c.Path, Sides: fold.SidesOf(c)}] = true
	}
	return standing, err
}

// viewedIn returns those of a part's changed files that have been viewed, and how many files it changes.
func (s *Service) viewedIn(ctx context.Context, subject api.Subject, standing map[fold.Mark]bool) (viewed []api.Path, files int, err error) {
	changes, err := s.git.Changed(ctx, subject.Shown().Range())
	for _, c := range changes {
		if standing[fold.Mark{Path: c.Path, Sides: fold.SidesOf(c)}] {
			viewed = append(viewed, c.Path)
		}
	}
	return viewed, len(changes), err
}

// coverPart turns the viewed marks of a state into those of the subject's part.
func (s *Service) coverPart(ctx context.Context, subject api.Subject, l lineage, state *api.ReviewState) error {
	standing, err := s.standing(ctx, subject, l)
	if err != nil {
		return err
	}
	viewed, _, err := s.viewedIn(ctx, subject, standing)
	if state.Stale = nil; subject.Part.Kind != api.PartSince {
		state.Viewed, state.Carried = nil, nil
	}
	state.Viewed = slices.Compact(slices.Sorted(slices.Values(append(state.Viewed, viewed...))))
	return err
}

// Steps implements api.StoreSteps.
func (s *Service) Steps(ctx context.Context, subject api.Subject, send func(api.StepProgress) error) error {
	if err := checkSubject(subject); err != nil {
		return err
	}
	l, err := s.lineageOf(ctx, subject)
	if err != nil {
		return err
	}
	standing, err := s.standing(ctx, subject, l)
	if err != nil {
		return err
	}
	steps, err := s.git.Steps(ctx, subject.Range())
	for i := 0; i < len(steps) && err == nil; i++ {
		var viewed []api.Path
		progress := api.StepProgress{Step: steps[i]}
		subject.Part = steps[i].Part()
		if viewed, progress.Files, err = s.viewedIn(ctx, subject, standing); err == nil {
			progress.Viewed = len(viewed)
			err = send(progress)
		}
	}
	return err
}

// locateInPart is locate for an anchor in the part that is shown. The thread belongs to the whole change, where it is
// outdated from the start if a later commit rewrites its lines.
func (s *Service) locateInPart(ctx context.Context, subject api.Subject, a api.Anchor) (record.Thread, error) {
	t, err := s.locate(ctx, subject.Shown(), a)
	if err == nil {
		t.Whereabouts, err = s.followText(ctx, subject, t)
	}
	return t, err
}

package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// A Part is some of a change, shown in place of the whole. The zero value is the whole.
type Part struct {
	api.Part
	// Since is set for what is new since a round.
	Since
	// Steps holds the change's commits, and Step is the index of the one that is shown.
	Steps []api.Step
	Step  int
}

// Since is what the author has done since a round.
type Since struct {
	Round api.Round
	api.Baseline
	// Files counts those that need another look.
	Files int
}

// Name says which round it is, in words that can follow "since".
func (s Since) Name() string {
	switch at := gitid.Short(s.Round.Head.Commit); {
	case s.Round.Status == api.ReviewDraft:
		return "your draft at " + at
	case s.Round.Number == 0:
		return "your review of " + at
	default:
		return fmt.Sprintf("round %d (%s)", s.Round.Number, at)
	}
}

// A remark is an answer that leaves the window as it is, and is no failure.
type remark string

func (r remark) Error() string { return string(r) }

// A narrowing picks a part of a change. It runs as an effect.
type narrowing func(context.Context, *wire.Client, api.Subject) (Part, error)

// Reviewed returns the change that the review is of, with the part that is shown. Subject is only that part.
func (w *Workspace) Reviewed() api.Subject { return w.reviewed }

// Part returns what is shown of the change.
func (w *Workspace) Part() Part { return w.part }

// narrow shows another part of the same commits.
func (w *Workspace) narrow(pick narrowing, start intent.Place) {
	client, whole, remembered := w.client, resolved{subject: w.reviewed.Whole(), following: w.params}, w.remembered
	effect.Run(w.run, effect.Job{Key: resolveJob, Urgent: true},
		func(ctx context.Context) (Part, error) { return pick(ctx, client, whole.subject) },
		func(part Part, err error) {
			if said, ok := errors.AsType[remark](err); ok {
				w.Say(string(said))
			} else if err != nil {
				w.Fail(err)
			} else {
				whole.part, whole.subject.Notice = part, ""
				w.begin(whole, Opening{Start: start})
				w.remembered = remembered
				w.showFirst(nil, Opening{Start: start}, w.orFail(func() {}))
			}
		})
}

// Widen shows the whole change again, from the same place, and reports whether only a part was shown.
func (w *Workspace) Widen() bool {
	if w.part.Kind == "" {
		return false
	}
	w.narrow(func(context.Context, *wire.Client, api.Subject) (Part, error) { return Part{}, nil }, w.Tab().headPlace())
	return true
}

// ReadSince works out what is new in a change since the user's last review.
func ReadSince(ctx context.Context, client *wire.Client, subject api.Subject) (Since, error) {
	last, err := api.StoreLastReview.Call(ctx, client, api.LastReviewParams{Subject: subject})
	if err != nil {
		return Since{}, err
	}
	return readSince(ctx, client, last)
}

func readSince(ctx context.Context, client *wire.Client, last api.LastReview) (since Since, err error) {
	since.Round = last.Round
	if since.Baseline, err = api.GitBaseline.Call(ctx, client, last.Since); err != nil {
		return since, err
	}
	between := api.ChangedParams{RangeParams: api.RangeParams{Repo: last.Since.Repo, Base: since.Commit, Head: last.Since.Head}}
	_, err = api.GitChanged.Call(ctx, client, between, func(api.Change) error {
		since.Files++
		return nil
	})
	return since, err
}

func (s Since) part(subject api.Subject, err error) (Part, error) {
	if err == nil && s.Files == 0 {
		err = remark("The author has changed no file since " + s.Name())
	}
	base := api.Revision{Label: gitid.Short(s.Round.Head.Commit), Commit: s.Commit}
	return Part{Part: api.Part{Kind: api.PartSince, Base: base, Head: subject.Head}, Since: s}, err
}

// ToggleSince shows what is new since the user's last review, or the whole change again.
func (w *Workspace) ToggleSince() {
	switch {
	case w.reviewed.Browsing():
		w.Say("Nothing is being compared")
	case w.part.Kind == api.PartSince:
		w.Widen()
	default:
		w.narrow(func(ctx context.Context, client *wire.Client, subject api.Subject) (Part, error) {
			last, err := api.StoreLastReview.Call(ctx, client, api.LastReviewParams{Subject: subject})
			if wire.CodeOf(err) == wire.NotFound {
				return Part{}, remark("You have not reviewed an earlier version of this change")
			} else if err != nil {
				return Part{}, err
			}
			since, err := readSince(ctx, client, last)
			return since.part(subject, err)
		}, intent.Place{})
	}
}

// CompareRounds shows what the author did between one round and another, in the review of the second.
func (w *Workspace) CompareRounds(from, to api.Round) {
	compare := func() {
		w.narrow(func(ctx context.Context, client *wire.Client, subject api.Subject) (Part, error) {
			params := api.SinceParams{RangeParams: subject.Range(), From: from.Head.Commit, FromBase: from.Base.Commit}
			since, err := readSince(ctx, client, api.LastReview{Round: from, Since: params})
			return since.part(subject, err)
		}, intent.Place{})
	}
	if to.Base.Commit == w.reviewed.Base.Commit && to.Head.Commit == w.reviewed.Head.Commit {
		compare()
	} else {
		w.OpenPair(to.Base, to.Head, false, compare)
	}
}

// StepCommit goes some commits on, or back. The whole change comes before the first and after the last.
func (w *Workspace) StepCommit(by int) {
	if w.reviewed.Browsing() {
		w.Say("Nothing is being compared")
		return
	}
	known := w.part
	if next := known.Step + by; known.Kind == api.PartCommit && (next < 0 || next >= len(known.Steps)) {
		w.Widen()
		w.Say("Back to the whole change")
		return
	}
	w.showCommit(func(steps []api.Step) int {
		switch {
		case known.Kind == api.PartCommit:
			return known.Step + by
		case by < 0:
			return max(len(steps)+by, 0)
		}
		return min(by, len(steps)) - 1
	})
}

// ShowCommit shows one of the change's commits.
func (w *Workspace) ShowCommit(id string) {
	w.showCommit(func(steps []api.Step) int {
		return slices.IndexFunc(steps, func(s api.Step) bool { return s.Commit.Commit == id })
	})
}

func (w *Workspace) showCommit(choose func([]api.Step) int) {
	steps := w.part.Steps
	w.narrow(func(ctx context.Context, client *wire.Client, subject api.Subject) (_ Part, err error) {
		if steps == nil {
			if steps, _, err = api.GitSteps.Collect(ctx, client, subject.Range()); err != nil {
				return Part{}, err
			}
		}
		i := choose(steps)
		if i < 0 || i >= len(steps) {
			return Part{}, remark("The head has no commit that the base lacks")
		}
		return Part{Part: steps[i].Part(), Steps: steps, Step: i}, nil
	}, intent.Place{})
}

// Onward says what to do once every file that is shown has been viewed.
func (w *Workspace) Onward() string {
	if w.part.Kind == api.PartCommit && w.part.Step+1 < len(w.part.Steps) {
		return w.Keys.Key(command.NextCommit) + " goes to the next commit"
	}
	return w.Keys.Key(command.Submit) + " submits the review"
}

// Conflicted reports whether the author had to resolve a conflict in a file since the round that is compared with.
func (w *Workspace) Conflicted(path api.Path) bool { return slices.Contains(w.part.Conflicts, path) }

// OpenUncommitted reviews the working tree.
func (w *Workspace) OpenUncommitted() {
	w.Open(Opening{OpenParams: api.OpenParams{Repo: w.Subject.Repo.Location, Uncommitted: true}}, w.orFail(func() {}))
}

// followWork returns what to open to see a working tree as it is later. The base stays where it is, so that what gets
// committed meanwhile stays in view, and the review can follow it onto its commit.
func followWork(asked api.OpenParams, subject api.Subject) api.OpenParams {
	if asked.Base == "" && !asked.Browse {
		asked.Base = subject.Base.Commit
	}
	return asked
}

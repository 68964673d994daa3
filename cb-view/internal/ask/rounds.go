package ask

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// Rounds returns the dialog that picks two versions of the change to compare.
func (a Asker) Rounds(rounds []api.Round) *picker.Picker {
	subject := a.Workspace.Reviewed()
	here := func(r api.Round) bool { return r.Head.Commit == subject.Head.Commit }
	if rounds = slices.Clone(rounds); !slices.ContainsFunc(rounds, here) {
		rounds = append(rounds, api.Round{Base: subject.Base, Head: subject.Head})
	}
	slices.Reverse(rounds)

	s := newSieve("Compare rounds: since which?", "round", "submitted only")
	offer := func(choices []api.Round, choose func(api.Round) intent.Intent) {
		s.items, s.urgent = nil, nil
		for _, r := range choices {
			item := roundItem(r, here(r))
			item.Choose = func(bool) intent.Intent { return choose(r) }
			s.add(item, r.Status == api.ReviewSubmitted)
		}
		s.SetQuery("")
	}
	// The latest has nothing after it, so it goes last.
	offer(append(slices.Clone(rounds[1:]), rounds[0]), func(from api.Round) intent.Intent {
		compare := func(to api.Round) intent.Intent {
			a.Workspace.CompareRounds(from, to)
			return intent.Dismiss{}
		}
		others := slices.DeleteFunc(slices.Clone(rounds), func(r api.Round) bool { return r.Head.Commit == from.Head.Commit })
		switch len(others) {
		case 0:
			return intent.Dismiss{Then: intent.Say("This change has been read at one head only")}
		case 1:
			return compare(others[0])
		}
		s.Title = "Compare " + roundItem(from, false).Label + " with which?"
		offer(others, compare)
		return nil
	})
	return s.Picker
}

func roundItem(r api.Round, here bool) picker.Item {
	if r.Review == "" {
		return picker.Item{Label: "now", Detail: facts(gitid.Short(r.Head.Commit), "not reviewed"), Aside: "open"}
	}
	status := string(r.Status)
	if r.Status == api.ReviewSubmitted {
		status = strings.ReplaceAll(string(r.Verdict), "-", " ")
	}
	return picker.Item{
		Label: fmt.Sprint("round ", r.Number), Detail: facts(gitid.Short(r.Head.Commit), status, r.Author),
		Aside: facts(when(here, "open"), phrase.Ago(r.Time, time.Now())),
	}
}

// Commits returns the dialog that lists the change's commits, with how much of each has been viewed. It reads them
// again whenever the review's state is another, since a mark may still have been on its way to the store.
func (a Asker) Commits(state func() *api.ReviewState) *picker.Picker {
	s, read := newSieve("Commits of "+a.Workspace.Reviewed().Head.Label, "commit", "unfinished only"), state()
	s.SetQuery("")
	s.Waiting, s.Note = true, "Reading…"
	s.OnPoll = func() {
		if now := state(); now != read {
			read = now
			a.listCommits(s)
		}
	}
	a.listCommits(s)
	return s.Picker
}

func (a Asker) listCommits(s *sieve) {
	client, subject, listed := a.Workspace.Client, a.Workspace.Reviewed(), 0
	effect.Stream(a.Run, effect.Job{Key: Jobs + "commits", Urgent: s.Waiting},
		func(ctx context.Context, send func(api.StepProgress) error) (wire.None, error) {
			return api.StoreSteps.Call(ctx, client, subject.Whole(), send)
		},
		func(step api.StepProgress) {
			if listed == len(s.items) {
				s.add(picker.Item{}, false)
			}
			s.items[listed], s.urgent[listed] = a.commitItem(listed+1, step), step.Viewed < step.Files
			listed++
			s.sift(s.Query())
		},
		func(_ wire.None, err error) {
			s.Waiting = false
			if s.sift(s.Query()); err != nil {
				s.Note = err.Error()
			}
		})
}

func (a Asker) commitItem(number int, step api.StepProgress) picker.Item {
	id, part := step.Commit.Commit, a.Workspace.Part()
	return picker.Item{
		Label: fmt.Sprintf("%d %s", number, gitid.Short(id)), Detail: step.Subject,
		Aside: facts(when(part.Kind == api.PartCommit && part.Head.Commit == id, "shown"), when(len(step.Parents) > 1, "merge"),
			fmt.Sprintf("%sviewed %d/%d", when(step.Viewed == step.Files, "✓ "), step.Viewed, step.Files)),
		Choose: func(bool) intent.Intent {
			a.Workspace.ShowCommit(id)
			return intent.Dismiss{}
		},
	}
}

package ask

import (
	"context"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

// A sieve is a list that the query narrows, and that tab narrows to the items that want attention.
type sieve struct {
	*picker.Picker
	noun, urgentOnly string
	items            []picker.Item
	urgent           []bool
	narrowed         bool
}

func newSieve(title, noun, urgentOnly string) *sieve {
	s := &sieve{Picker: &picker.Picker{Title: title, Placeholder: "filter"}, noun: noun, urgentOnly: urgentOnly}
	s.OnQuery = s.sift
	s.OnTab = func() {
		s.narrowed = !s.narrowed
		s.SetQuery(s.Query())
	}
	return s
}

func (s *sieve) add(item picker.Item, urgent bool) {
	s.items, s.urgent = append(s.items, item), append(s.urgent, urgent)
}

func (s *sieve) sift(query string) {
	var shown []picker.Item
	for i, item := range s.items {
		text := item.Label + " " + item.Detail + " " + item.Aside
		lacks := func(word string) bool { return len(slices.Collect(match.Literal(text, word))) == 0 }
		if (s.urgent[i] || !s.narrowed) && !slices.ContainsFunc(strings.Fields(query), lacks) {
			shown = append(shown, item)
		}
	}
	other := s.urgentOnly
	if s.Note = phrase.Count(len(shown), s.noun); s.narrowed {
		s.Note, other = s.Note+", "+s.urgentOnly, "all"
	}
	s.Keys = [][2]string{{"enter", "open"}, {"tab", other}, {"esc", "close"}}
	s.SetItems(shown)
}

// facts joins those of some words that are not empty.
func facts(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), " · ")
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

// Threads returns the dialog that lists the subject's threads and unsent texts.
func (a Asker) Threads(cards []*card.Card) *picker.Picker {
	s := newSieve("Threads", "thread", "open only")
	for _, c := range cards {
		resolved := c.State == api.ThreadResolved
		s.add(picker.Item{
			Label: card.Where(c.Thread.Anchor), Path: true, Detail: c.Gist(),
			// A long aside loses its start.
			Aside: facts(c.History(), when(c.IsRemote(), "remote"), string(c.Flag), when(c.NeedsReply, "needs your reply"),
				when(len(c.Unsent) > 0, "unsent"), when(resolved, "resolved")),
			Choose: open(c.Place()),
		}, !resolved)
	}
	s.SetQuery("")
	return s.Picker
}

// Reviews returns the dialog that lists the repository's reviews, each change's earlier rounds under its latest.
func (a Asker) Reviews() *picker.Picker {
	src := a.Workspace.Source
	s := newSieve("Reviews of "+src.Subject.Repo.Name, "review", "needs my reply")
	s.SetQuery("")
	s.Waiting, s.Note = true, "Reading…"
	effect.Run(a.Run, effect.Job{Key: Jobs + "reviews", Urgent: true},
		func(ctx context.Context) ([]api.Timeline, error) {
			timelines, _, err := api.StoreList.Collect(ctx, src.Client, api.ListParams{Repo: src.Subject.Repo.Location, Discarded: true})
			return timelines, err
		},
		func(timelines []api.Timeline, err error) {
			for _, timeline := range timelines {
				for i, review := range timeline.Reviews {
					s.add(reviewItem(review, i > 0), review.Counts.NeedsReply > 0)
				}
			}
			s.Waiting = false
			if s.sift(s.Query()); err != nil {
				s.Note = err.Error()
			}
		})
	return s.Picker
}

func reviewItem(review api.Review, earlier bool) picker.Item {
	label := review.Base.Label + " ← " + review.Head.Label
	if review.Audit() {
		label = "audit of " + review.Head.Label
	}
	if earlier {
		label = "╰ " + label
	}
	status := string(review.Status)
	if review.Status == api.ReviewSubmitted && review.Verdict != "" {
		status = strings.ReplaceAll(string(review.Verdict), "-", " ")
	}
	return picker.Item{
		Label:  label,
		Detail: facts(status, phrase.Count(review.Counts.Threads, "thread"), gitid.Short(review.Head.Commit), review.Summary),
		Aside:  facts(when(review.Counts.NeedsReply > 0, "needs your reply"), phrase.Ago(review.Updated, time.Now())),
		Choose: then(intent.Review{Review: review}),
	}
}

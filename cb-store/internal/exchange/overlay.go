package exchange

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// Watch implements api.StoreOverlay.
func (s *Service) Watch(ctx context.Context, p api.WatchParams, w io.Writer) error {
	var sent []byte
	for first := true; ; first = false {
		changed := s.nextChange()
		at, attached, err := s.attached(ctx, p.Subject)
		var due <-chan time.Time
		if attached && !p.Once {
			var wait time.Duration
			wait, err = s.refresh(at, first)
			due = time.After(wait)
		}
		if err != nil {
			return err
		}
		var overlay api.Overlay
		var rev int64
		if err := s.read(func(tx record.Tx) {
			if rev = tx.Rev(); attached {
				overlay = s.overlay(tx, at, p.Subject)
			}
		}); err != nil {
			return err
		}
		line, err := json.Marshal(overlay)
		if err == nil && !bytes.Equal(line, sent) {
			_, err = w.Write(append(line, '\n'))
		}
		if sent = line; err != nil || p.Once {
			return err
		}
		if err := s.await(ctx, rev, changed, due); err != nil {
			return err
		}
	}
}

// await returns at the next change that could show. Unsent text is saved at almost every key, and is no such change.
func (s *Service) await(ctx context.Context, rev int64, changed <-chan struct{}, due <-chan time.Time) error {
	for {
		reviewed, now := s.reviewed(), rev
		if err := s.read(func(tx record.Tx) { now = tx.Rev() }); err != nil || now != rev {
			return err
		}
		select {
		case <-reviewed:
		case <-changed:
			return nil
		case <-due:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Service) overlay(tx record.Tx, at forge.Address, subject api.Subject) api.Overlay {
	url, now := at.String(), s.desk(at, nil)
	d, fetched, links := tx.Destination(url), tx.Fetched(url), tx.Links(url)
	o := api.Overlay{
		Destination: at.Destination(), Checks: d.Checks, ChecksProblem: d.ChecksProblem,
		Conversation: shown(fetched.Conversation), Threads: threads(fetched.Threads, tx.Answers(url), links),
		Fetched: d.Fetched, Fetching: now.fetching, Problem: d.Problem, NeedsToken: d.NeedsToken,
	}
	// A review that is only the envelope of some comments says nothing that their threads do not.
	o.Reviews = slices.DeleteFunc(shown(fetched.Reviews), func(r api.RemoteComment) bool { return r.Verdict == api.VerdictComment && r.Body == "" })
	if d.Proposal != nil {
		o.Proposal, o.Account = &d.Proposal.Proposal, d.Proposal.Account
	}
	if until := tx.Pause(at.Origin); time.Now().Before(until) {
		o.Paused = until
	}
	if problem, unfinished := tx.Unfinished(url); unfinished {
		if o.Export = (&api.ExportStatus{Running: now.exporting, Problem: problem}); !now.exporting && problem == "" {
			o.Export.Problem = "it was interrupted"
		}
	}
	o.Waiting = waiting(gather(tx, subject, url, links), links)
	return o
}

func shown(comments []remote.Comment) []api.RemoteComment {
	all := make([]api.RemoteComment, len(comments))
	for i, c := range comments {
		if all[i] = c.RemoteComment; len(c.Vouched()) > 0 {
			all[i].Local = c.Marker[0].Key
		}
	}
	return all
}

// threads adds to each what is waiting to be sent to it. What cb has put in a review that is not submitted yet is left
// out, since that shows as waiting too.
func threads(fetched []remote.Thread, answers []record.Answer, links map[string]string) (all []api.RemoteThread) {
	byThread := map[string][]record.Answer{}
	for _, a := range answers {
		if _, sent := links[a.ID]; !sent {
			byThread[a.Thread] = append(byThread[a.Thread], a)
		}
	}
	for _, t := range fetched {
		t.Comments = slices.DeleteFunc(shown(t.Messages), func(c api.RemoteComment) bool {
			_, sent := links[c.Local]
			return c.Local != "" && !sent
		})
		for _, a := range byThread[t.ID] {
			if a.Kind != fold.Comment {
				t.Wanted = wanted(a.Kind)
				continue
			}
			t.Comments = append(t.Comments, api.RemoteComment{ID: a.ID, Author: a.Author, Created: a.Created, Content: a.Content, Mine: true, Waiting: true})
		}
		if len(t.Comments) > 0 {
			all = append(all, t.RemoteThread)
		}
	}
	return all
}

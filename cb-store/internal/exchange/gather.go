package exchange

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/plan"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/report"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

const (
	// After a review's id, these make the key of its verdict, and of the link that says its export was confirmed.
	verdictSuffix, agreedSuffix = ".v", ".agreed"
	// maxUnsentRounds is how many of a change's latest reviews are looked at for one that was never exported.
	maxUnsentRounds = 10
)

// A loader fills a cargo from the store.
type loader struct {
	record.Tx
	plan.Cargo
	links map[string]string
	// ours holds the ids of the reviews, and reviewer is the author of the newest.
	ours     map[string]bool
	reviewer string
	unposted int
}

// gather returns what a subject has for a destination: the reviews for it, with what has been posted on their
// threads since, and the answers to the destination's own threads.
func gather(tx record.Tx, subject api.Subject, url string, links map[string]string) plan.Cargo {
	l := loader{Tx: tx, links: links, ours: map[string]bool{}}
	var threads []record.Thread
	for _, r := range l.reviews(subject) {
		l.ours[r.ID], l.reviewer, l.Reviews = true, r.Author, append(l.Reviews, r.ID)
		l.Reviewed, l.Verdict, l.VerdictKey = r.Head.Commit, r.Verdict, r.ID+verdictSuffix
		threads = slices.Concat(threads, tx.Threads(r.ID), tx.Answered(r.ID))
		l.addSummary(r)
	}
	l.noteUnsentRounds(subject)
	slices.SortStableFunc(threads, func(a, b record.Thread) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Anchor().Line, b.Anchor().Line))
	})
	seen := map[string]bool{}
	for _, t := range threads {
		if !seen[t.ID] {
			seen[t.ID] = true
			l.addThread(t)
		}
	}
	if l.unposted > 0 {
		l.Losses = append(l.Losses, "What is pending on "+report.Count(l.unposted, "thread")+" stays here until it is posted.")
	}
	for _, a := range tx.Answers(url) {
		l.addAnswer(a)
	}
	return l.Cargo
}

// reviews returns the subject's submitted reviews, and any other that the user has agreed to send here, oldest first.
// So an export that a moved head has stopped can be finished from the new head.
func (l *loader) reviews(subject api.Subject) (reviews []record.Review) {
	for key := range l.links {
		id, _, _ := strings.Cut(key, ".")
		if key != id+agreedSuffix && (key != id+verdictSuffix || l.sent(id+agreedSuffix)) {
			continue
		}
		if r := l.Review(id); r.Status == api.ReviewSubmitted && !r.At(subject) {
			reviews = append(reviews, r)
		}
	}
	for _, r := range l.ReviewsOf(subject) {
		if r.Status == api.ReviewSubmitted {
			reviews = append(reviews, r)
		} else if l.Counts(r.ID).Threads > 0 || r.Summary != "" {
			l.Losses = append(l.Losses, "Your draft stays here until it is submitted.")
		}
	}
	slices.SortFunc(reviews, func(a, b record.Review) int { return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID)) })
	return reviews
}

// noteUnsentRounds speaks of the change's other reviews, which may never have been meant for the destination.
func (l *loader) noteUnsentRounds(subject api.Subject) {
	key := fold.ChangeKey(subject)
	var roots []string
	for _, home := range l.HomesOf(key) {
		if home.Location == subject.Repo.Location {
			roots = append(roots, home.Root)
		}
	}
	for _, r := range l.Rounds(key, roots, maxUnsentRounds) {
		if r.Status == api.ReviewSubmitted && !r.Audit() && !l.ours[r.ID] {
			l.Losses = append(l.Losses, "Your review of "+gitid.Short(r.Head.Commit)+" has not been exported. To send it, open it from the list of reviews and export there.")
		}
	}
}

func (l *loader) sent(key string) bool { _, ok := l.links[key]; return ok }

func (l *loader) addSummary(r record.Review) {
	if strings.TrimSpace(r.Summary) != "" {
		l.Items = append(l.Items, plan.Item{Key: r.ID, Content: api.Content{Body: r.Summary, GeneratedBy: r.GeneratedBy}})
	}
	for _, c := range l.Citations(r.ID) {
		blocks := slices.DeleteFunc(report.CitationBlocks(c, r.Head.Commit), func(b string) bool { return b == "" })
		l.Items = append(l.Items, plan.Item{
			Key: c.ID, Fold: c.Run.Outcome() + ": " + c.Run.CommandLine(), Content: api.Content{Body: strings.Join(blocks, "\n\n")},
		})
		if c.TailCut && !l.sent(c.ID) {
			l.Losses = append(l.Losses, "Only the end of the output of the cited run "+gitid.Short(c.ID)+" is sent.")
		}
	}
	if viewed := l.Counts(r.ID).Viewed; viewed > 0 && !l.sent(r.ID+verdictSuffix) {
		l.Losses = append(l.Losses, "The viewed marks on "+report.Count(viewed, "file")+" stay here.")
	}
}

func (l *loader) addThread(t record.Thread) {
	all := l.Entries(t.ID)
	entries := slices.DeleteFunc(slices.Clone(all), fold.Entry.Pending)
	if len(entries) < len(all) {
		l.unposted++
	}
	// Of a thread from another round that never went there, only what this round says goes.
	whole := l.ours[t.Review] || l.sent(t.ID)
	ofThisRound := func(id string) bool {
		return slices.ContainsFunc(entries, func(e fold.Entry) bool { return e.ID == id && l.ours[e.Review] })
	}
	folded, in := fold.Thread(api.Thread{}, entries, ""), plan.Thread{Place: placeOf(t)}
	for _, c := range folded.Comments {
		switch {
		case c.Retracted && l.sent(c.ID):
			l.Losses = append(l.Losses, "A comment on "+report.Place(in.Place.Anchor)+" was retracted after it was sent, and stays there.")
		case c.Retracted:
			continue
		case whole || ofThisRound(c.ID):
			item := plan.Item{Key: c.ID, Content: c.Content, Thread: in}
			if in.Follows == "" {
				item.Flag, item.Resolved = folded.Flag, folded.State == api.ThreadResolved
			}
			if c.Author != cmp.Or(l.reviewer, folded.Comments[0].Author) {
				item.From = c.Author
			}
			l.Items = append(l.Items, item)
		}
		in.Follows = cmp.Or(in.Follows, c.ID)
	}
	for _, e := range slices.Backward(entries) {
		if e.Kind == fold.Resolve || e.Kind == fold.Reopen {
			l.Wishes = append(l.Wishes, plan.Wish{Key: e.ID, Thread: in, State: folded.State})
			break
		}
	}
}

// placeOf gives a thread that has lost its lines the ones that it was written on.
func placeOf(t record.Thread) plan.Place {
	spot, anchor := t.Seen, t.Anchor()
	if t.Placement == api.Outdated {
		spot = t.Origin
	}
	anchor.Line, anchor.EndLine = spot.Line, spot.EndLine
	return plan.Place{Anchor: anchor, Commit: spot.Commit, Blob: spot.Blob, PathThere: spot.Path, Excerpt: t.Excerpt}
}

func (l *loader) addAnswer(a record.Answer) {
	t, _ := l.RemoteThread(a.Thread)
	in := plan.Thread{Ref: t.Ref, Place: plan.Place{Anchor: t.Anchor, PathThere: t.Path, Excerpt: t.Original.Excerpt}}
	in.Place.Line, in.Place.EndLine = t.Original.Line, t.Original.EndLine
	if t.Side == api.SideHead {
		in.Place.Commit = t.Original.Commit
	}
	if a.Kind == fold.Comment {
		l.Items = append(l.Items, plan.Item{Key: a.ID, Content: a.Content, Thread: in})
	} else {
		l.Wishes = append(l.Wishes, plan.Wish{Key: a.ID, Thread: in, State: wanted(a.Kind)})
	}
}

// waiting counts what of a cargo has not been sent. A verdict counts only if it is alone.
func waiting(cargo plan.Cargo, links map[string]string) (n int) {
	count := func(key string) {
		if _, sent := links[key]; !sent && key != "" {
			n++
		}
	}
	for _, it := range cargo.Items {
		count(it.Key)
	}
	if n == 0 {
		count(cargo.VerdictKey)
	}
	for _, w := range cargo.Wishes {
		if _, there := links[w.Follows]; there || w.Ref != "" {
			count(w.Key)
		}
	}
	return n
}

// diff works out the destination's own change. It fetches no commit, since the user has not asked for that.
func (s *Service) diff(ctx context.Context, subject api.Subject, proposal api.Proposal, items []plan.Item) (plan.Diff, error) {
	r := api.RangeParams{Repo: subject.Repo.Location, Base: proposal.Base.Commit, Head: proposal.Head.Commit}
	fork, err := api.GitMergeBase.Call(ctx, s.git, r)
	switch r.Base = fork.Commit; {
	case source.Gone(err) && r.Head == subject.Head.Commit:
		// The base branch has moved on since it was fetched, which rarely moves the merge base.
		r.Base = subject.Base.Commit
	case source.Gone(err):
		return plan.Diff{}, nil
	case err != nil:
		return plan.Diff{}, err
	}
	paths := map[api.Path]bool{}
	for _, it := range items {
		paths[it.Place.Path] = true
	}
	diff := plan.Diff{Known: true, Files: map[api.Path]plan.File{}}
	changes, _, err := api.GitChanged.Collect(ctx, s.git, api.ChangedParams{RangeParams: r})
	for _, c := range changes {
		if !paths[c.Path] && !paths[c.BasePath()] {
			continue
		}
		// A file whose hunks cannot be had can still take comments as a whole.
		hunks, _, _ := api.GitHunks.Collect(ctx, s.git, api.HunksParams{FileParams: api.FileParams{RangeParams: r, Path: c.Path}})
		diff.Files[c.Path] = plan.File{Change: c, Hunks: hunks}
		if _, taken := diff.Files[c.BasePath()]; !taken {
			diff.Files[c.BasePath()] = diff.Files[c.Path]
		}
	}
	return diff, cmp.Or(err, ctx.Err())
}

package tools

import (
	"cmp"
	"fmt"
	"slices"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

// What a list of threads shows of each, and what one thread that is asked for shows of a comment. Texts are in characters.
const (
	listedComments = 6
	listedText     = 2000
	wholeText      = 30_000
)

type message struct {
	Author      string  `json:"author"`
	GeneratedBy string  `json:"generated_by,omitempty" jsonschema:"Set if a model wrote it"`
	Body        string  `json:"body"`
	Suggestion  *string `json:"suggestion,omitempty"`
	Retracted   bool    `json:"retracted,omitempty"`
}

func said(author string, content api.Content) message {
	return message{Author: author, GeneratedBy: content.GeneratedBy, Body: content.Body, Suggestion: content.Suggestion}
}

func (m message) cut(limit int) message {
	if m.Body = clip.Start(safetext.Block(m.Body), limit); m.Suggestion != nil {
		m.Suggestion = new(clip.Start(safetext.Block(*m.Suggestion), limit))
	}
	return m
}

type thread struct {
	ID        string          `json:"id"`
	Path      api.Path        `json:"path"`
	Side      api.Side        `json:"side,omitempty"`
	Line      int             `json:"line,omitempty" jsonschema:"Absent for a whole file, and once the lines have changed"`
	EndLine   int             `json:"end_line,omitempty"`
	Placement api.Placement   `json:"placement" jsonschema:"exact, moved or outdated"`
	Commit    string          `json:"commit,omitempty" jsonschema:"Set if the lines are counted in this earlier head, not the present one"`
	Excerpt   string          `json:"excerpt,omitempty" jsonschema:"The lines that it was written on"`
	State     api.ThreadState `json:"state" jsonschema:"open or resolved"`
	Flag      api.Flag        `json:"flag,omitempty"`
	Remote    bool            `json:"remote,omitempty" jsonschema:"It is on the pull request, where strangers can write"`
	Comments  []message       `json:"comments,omitempty"`
	Omitted   int             `json:"comments_omitted,omitempty" jsonschema:"How many after the first are left out; ask for the thread to read them"`
}

func placed(id string, a api.Anchor, placement api.Placement, origin api.Origin, state api.ThreadState) thread {
	return thread{
		ID: id, Path: a.Path, Side: a.Side, Line: a.Line, EndLine: a.EndLine, Placement: placement, State: state,
		Excerpt: clip.Start(safetext.Block(origin.Excerpt), listedText),
	}
}

// brief keeps the first comment and the latest.
func (t thread) brief() thread {
	t.Omitted = max(len(t.Comments)-listedComments, 0)
	if t.Omitted > 0 {
		t.Comments = slices.Delete(t.Comments, 1, 1+t.Omitted)
	}
	for i, m := range t.Comments {
		t.Comments[i] = m.cut(listedText)
	}
	return t
}

type threadsIn struct {
	Open   bool     `json:"open,omitempty" jsonschema:"Leave out resolved threads"`
	Path   api.Path `json:"path,omitempty" jsonschema:"Only those on this file or directory"`
	Thread string   `json:"thread,omitempty" jsonschema:"Only the one with this id, with long comments whole. offset and limit then count its comments"`
	page.Request
}

type threadsOut struct {
	Summary *message `json:"summary,omitempty" jsonschema:"What the latest review says of the change as a whole"`
	Threads []thread `json:"threads"`
	Notice  string   `json:"notice,omitempty"`
	page.Info
}

var threads = tool[threadsIn, threadsOut]{
	name: "threads", title: "Read the review",
	description: "List the change's comment threads: the draft's, the open ones of earlier rounds, and those of its pull request. " +
		"Read them before you comment, so as not to repeat one.",
	run: func(c *call, in threadsIn) (out threadsOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		if out, err = c.review(subject); err != nil {
			return out, err
		}
		if in.Thread != "" {
			return oneThread(out.Threads, in)
		}
		var chosen []thread
		for _, t := range out.Threads {
			if within(t.Path, relative(subject, in.Path)) && (!in.Open || t.State == api.ThreadOpen) {
				chosen = append(chosen, t.brief())
			}
		}
		out.Threads, out.Info, err = page.Of(chosen, in.Request)
		return out, err
	},
}

func oneThread(all []thread, in threadsIn) (out threadsOut, err error) {
	i := slices.IndexFunc(all, func(t thread) bool { return t.ID == in.Thread })
	if i < 0 {
		return out, noThread(in.Thread)
	}
	t := all[i]
	for i, m := range t.Comments {
		t.Comments[i] = m.cut(wholeText)
	}
	t.Comments, out.Info, err = page.Of(t.Comments, in.Request)
	out.Threads = []thread{t}
	return out, err
}

func noThread(id string) error {
	return fmt.Errorf("this change has no thread %.80q; the threads tool lists them", id)
}

// review returns all that has been said about the change, and never the text that the user is still typing. It takes
// in the drafts at earlier heads, since an agent that commits a fix leaves behind the draft that asked for it.
func (c *call) review(subject api.Subject) (out threadsOut, err error) {
	state, err := api.ReadReview(c.ctx, c.Services, api.WatchParams{Subject: subject})
	if err != nil {
		return out, err
	}
	out.Notice = state.Store.Problem
	out.add(state, "")
	for _, draft := range state.Earlier {
		earlier, err := api.ReadReview(c.ctx, c.Services, api.WatchParams{Subject: api.Subject{Repo: subject.Repo, Base: draft.Base, Head: draft.Head}})
		if err != nil {
			return out, err
		}
		out.add(earlier, draft.Head.Commit)
	}
	overlay, err := api.ReadOverlay(c.ctx, c.Services, subject)
	for _, remote := range overlay.Threads {
		t := placed(remote.ID, remote.Anchor, remote.Placement, remote.Original, remote.State)
		if t.Remote = true; overlay.Proposal != nil && overlay.Proposal.Head.Commit != subject.Head.Commit {
			t.Commit = overlay.Proposal.Head.Commit
		}
		for _, comment := range remote.Comments {
			t.Comments = append(t.Comments, said(comment.Author, comment.Content))
		}
		out.Threads = append(out.Threads, t)
	}
	return out, err
}

// add takes what a state has that those before it lacked.
func (out *threadsOut) add(state api.ReviewState, commit string) {
	if state.Draft != nil {
		state.Submitted = append(state.Submitted, *state.Draft)
	}
	for _, r := range slices.Backward(state.Submitted) {
		if r.Summary != "" {
			out.Summary = cmp.Or(out.Summary, new(said(r.Author, api.Content{Body: r.Summary, GeneratedBy: r.GeneratedBy}).cut(2*listedText)))
		}
	}
	known := map[string]bool{}
	for _, t := range out.Threads {
		known[t.ID] = true
	}
	for _, local := range state.Threads {
		if known[local.ID] {
			continue
		}
		t := placed(local.ID, local.Anchor, local.Placement, local.Original, local.State)
		t.Commit, t.Flag = commit, local.Flag
		for _, comment := range local.Comments {
			m := said(comment.Author, comment.Content)
			m.Retracted = comment.Retracted
			t.Comments = append(t.Comments, m)
		}
		out.Threads = append(out.Threads, t)
	}
}

package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

type words struct {
	Body       string  `json:"body" jsonschema:"Markdown"`
	Suggestion *string `json:"suggestion,omitempty" jsonschema:"Text to replace the thread's lines at the head. An empty one proposes deleting them"`
}

// content is the only way from an agent's words to the store, so none arrive unmarked.
func (c *call) content(w words) api.Content {
	return api.Content{Body: w.Body, Suggestion: w.Suggestion, GeneratedBy: c.agent()}
}

func (c *call) write(subject api.Subject) api.Write {
	return api.Write{ID: api.NewID(), Subject: subject, Author: c.Author}
}

type commentIn struct {
	place
	Line    int `json:"line,omitempty" jsonschema:"The first line, from 1. Leave out for the file as a whole"`
	EndLine int `json:"end_line,omitempty" jsonschema:"The last line. Default: line"`
	words
	Flag api.Flag `json:"flag,omitempty"`
}

type commentOut struct {
	Thread string `json:"thread"`
	Commit string `json:"commit"`
	On     string `json:"on,omitempty" jsonschema:"The first of the lines that it is on"`
}

var comment = tool[commentIn, commentOut]{
	name: "comment", title: "Comment on code", effect: adds,
	description: "Start a thread in the user's draft review, on lines of any file or on a whole file. For a removed line, give side base " +
		"and its number there. The comment is marked as generated, and you cannot change or withdraw it.",
	run: func(c *call, in commentIn) (out commentOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		v, err := c.find(subject, in.place)
		if err != nil {
			return out, err
		}
		if in.Line > 0 {
			lines, _, err := c.lines(v.Repo, v.mode, v.blob)
			if err != nil {
				return out, err
			} else if in.Line <= lines.Len() { // the store words the other case
				out.On = glimpse(lines.Range(in.Line, in.Line+1))
			}
		}
		written, err := api.StoreComment.Call(c.ctx, c.Services, api.CommentParams{
			Write: c.write(subject), Content: c.content(in.words), Flag: in.Flag,
			Anchor: api.Anchor{Path: relative(subject, in.Path), Side: v.side, Line: in.Line, EndLine: in.EndLine},
		})
		out.Thread, out.Commit = written.ID, v.Rev
		return out, err
	},
}

type replyIn struct {
	Thread string `json:"thread" jsonschema:"Its id, from threads or comment"`
	words
}

type replyOut struct {
	Comment string `json:"comment"`
}

var reply = tool[replyIn, replyOut]{
	name: "reply", title: "Reply to a thread", effect: adds,
	description: "Add a comment to a thread. It is marked as generated, and nobody but the user sees it until they submit or export it.",
	run: func(c *call, in replyIn) (out replyOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		// The store would take the id of any repository's thread.
		review, err := c.review(subject)
		if err != nil {
			return out, err
		} else if !slices.ContainsFunc(review.Threads, func(t thread) bool { return t.ID == in.Thread }) {
			return out, noThread(in.Thread)
		}
		written, err := api.StoreReply.Call(c.ctx, c.Services, api.ReplyParams{Write: c.write(subject), Content: c.content(in.words), Thread: in.Thread})
		return replyOut{written.ID}, err
	},
}

type citeIn struct {
	Run string `json:"run" jsonschema:"From run_in_repository"`
}

type citeOut struct {
	Citation string `json:"citation"`
}

var citeRun = tool[citeIn, citeOut]{
	name: "cite_run", title: "Cite a run", effect: adds,
	description: "Attach one of your last 32 runs to the draft review as evidence: its command, commit, exit code and output, as cb recorded them.",
	run: func(c *call, in citeIn) (out citeOut, err error) {
		if strings.TrimSpace(in.Run) == "" {
			return out, errors.New("give the run that run_in_repository returned")
		}
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		token, err := c.sandboxes.Token()
		if err != nil {
			return out, err
		}
		written, err := api.StoreCite.Call(c.ctx, c.Services, api.CiteParams{Write: c.write(subject), Token: token, Run: in.Run})
		if wire.CodeOf(err) == wire.NotFound {
			err = fmt.Errorf("%.40q is not among your last %d runs; run the command again, and cite that", in.Run, api.MaxRuns)
		}
		return citeOut{written.ID}, err
	},
}

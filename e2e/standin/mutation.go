package standin

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

const maxBody = 65536

func (s *Server) mutation() object {
	with := func(f func(args) any) resolver {
		return func(a args) any {
			input, _ := a["input"].(map[string]any)
			if utf8.RuneCountInString(args(input).text("body")) > maxBody {
				return unprocessable("Body is too long (maximum is 65536 characters)")
			}
			return f(input)
		}
	}
	inReview := func(f func(*Pull, *Review, args) any) resolver {
		return with(func(in args) any {
			for _, p := range s.pulls {
				if r := find(p.Reviews, func(r *Review) bool { return r.ID == in.text("pullRequestReviewId") }); r != nil && r.State == "PENDING" {
					return f(p, r, in)
				} else if r != nil {
					return unprocessable("The review is not pending.")
				}
			}
			return notFound(in.text("pullRequestReviewId"))
		})
	}
	return object{
		"addPullRequestReview":            with(s.begin),
		"addPullRequestReviewThread":      inReview((*Pull).start),
		"addPullRequestReviewThreadReply": inReview((*Pull).reply),
		"submitPullRequestReview":         inReview((*Pull).submit),
		"deletePullRequestReview":         inReview((*Pull).discard),
		"deletePullRequestReviewComment":  with(s.remove),
		"resolveReviewThread":             with(func(in args) any { return s.resolve(in, true) }),
		"unresolveReviewThread":           with(func(in args) any { return s.resolve(in, false) }),
	}
}

func (s *Server) begin(in args) any {
	p := s.pull(in.text("pullRequestId"))
	switch {
	case p == nil:
		return notFound(in.text("pullRequestId"))
	case p.Pending() != nil:
		return unprocessable("User can only have one pending review per pull request")
	case in.text("commitOID") != p.Head && s.repo.Git("rev-list", "--count", p.Head+".."+in.text("commitOID")) != "0":
		return unprocessable("The commit is not part of the pull request")
	}
	r := p.AddReview(Account, "PENDING", in.text("body"))
	r.Commit = in.text("commitOID")
	return object{"pullRequestReview": p.reviewObject(r)}
}

// start anchors a thread to the current head, whichever commit its review is about.
func (p *Pull) start(r *Review, in args) any {
	t := &Thread{
		ID: p.server.newID("T"), Path: in.text("path"), Side: cmp.Or(in.text("side"), "RIGHT"), StartLine: in.number("startLine"), Line: in.number("line"),
		Comments: []*Comment{p.NewComment(Account, in.text("body"))},
	}
	t.Comments[0].Review = r
	switch {
	case p.diff(t.Path) == "":
		return unprocessable("Path could not be resolved")
	case (in.text("subjectType") == "FILE") != (t.Line == 0), t.StartLine != 0 && (t.StartLine >= t.Line || in.text("startSide") != t.Side):
		return unprocessable("The lines make no sense")
	case t.Line > 0 && p.server.HugeDiff:
		return unprocessable("The diff is too large")
	case t.Line > 0 && !p.inHunk(t):
		outside := cmp.Or(p.server.Outside, NullThread)
		if outside == NullThread {
			return object{"thread": nil}
		}
		t.Hidden, t.doomed = outside == NeverShown, outside == DroppedAtSubmit
	}
	p.Threads = append(p.Threads, t)
	return object{"thread": p.threadObject(t)}
}

func (p *Pull) reply(r *Review, in args) any {
	_, t := p.server.thread(in.text("pullRequestReviewThreadId"))
	if t == nil {
		return notFound(in.text("pullRequestReviewThreadId"))
	}
	c := p.NewComment(Account, in.text("body"))
	c.Review, t.Comments = r, append(t.Comments, c)
	return object{"comment": p.commentObject(c)}
}

func (p *Pull) submit(r *Review, in args) any {
	switch event := in.text("event"); {
	case event != "COMMENT" && p.Author == Account:
		return unprocessable("Can not approve or request changes on your own pull request")
	case event != "APPROVE" && in.text("body") == "":
		return unprocessable("A review needs a body")
	default:
		r.Body, r.State = in.text("body"), map[string]string{"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[event]
	}
	p.Threads = slices.DeleteFunc(p.Threads, func(t *Thread) bool { return t.doomed && t.Comments[0].Review == r })
	return object{"pullRequestReview": p.reviewObject(r)}
}

// discard leaves the review's comments to linger, still pending, until the test ends.
func (p *Pull) discard(r *Review, _ args) any {
	p.Reviews = slices.DeleteFunc(p.Reviews, func(other *Review) bool { return other == r })
	return object{"clientMutationId": nil}
}

func (s *Server) remove(in args) any {
	for _, p := range s.pulls {
		for _, t := range p.Threads {
			if c := find(t.Comments, func(c *Comment) bool { return c.ID == in.text("id") }); c != nil {
				t.Comments = slices.DeleteFunc(t.Comments, func(other *Comment) bool { return other == c })
				p.Threads = slices.DeleteFunc(p.Threads, func(t *Thread) bool { return len(t.Comments) == 0 })
				return object{"clientMutationId": nil}
			}
		}
	}
	return notFound(in.text("id"))
}

func (s *Server) resolve(in args, resolved bool) any {
	p, t := s.thread(in.text("threadId"))
	if t == nil {
		return notFound(in.text("threadId"))
	} else if s.NoResolving {
		return problem{Type: "FORBIDDEN", Message: "Resource not accessible by personal access token"}
	}
	t.Resolved = resolved
	return object{"thread": p.threadObject(t)}
}

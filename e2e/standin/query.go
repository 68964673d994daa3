package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// then is when everything happened.
var then = time.Now().Add(-3 * time.Hour).UTC().Truncate(time.Second)

func (s *Server) query() object {
	return object{
		"viewer": actor(Account),
		"repository": func(a args) any {
			if name := a.text("owner") + "/" + a.text("name"); name != Project {
				return problem{Type: "NOT_FOUND", Message: "Could not resolve to a Repository with the name '" + name + "'."}
			}
			return s.repository()
		},
		"node": func(a args) any {
			if p := s.pull(a.text("id")); p != nil {
				return p.object()
			} else if p, t := s.thread(a.text("id")); t != nil {
				return p.threadObject(t)
			}
			return notFound(a.text("id"))
		},
		"search": func(a args) any {
			wanted := strings.Contains(a.text("query"), "review-requested:@me")
			return paged(s.open(func(p *Pull) bool { return p.AwaitsReview || !wanted }), (*Pull).object)(a)
		},
	}
}

func (s *Server) open(wanted func(*Pull) bool) []*Pull {
	return slices.DeleteFunc(slices.Clone(s.pulls), func(p *Pull) bool { return p.State != "OPEN" || !wanted(p) })
}

func (s *Server) pull(id string) *Pull {
	return find(s.pulls, func(p *Pull) bool { return p.id() == id })
}

func (s *Server) thread(id string) (*Pull, *Thread) {
	for _, p := range s.pulls {
		if t := find(p.Threads, func(t *Thread) bool { return t.ID == id }); t != nil {
			return p, t
		}
	}
	return nil, nil
}

func (s *Server) repository() object {
	return object{
		"pullRequest": func(a args) any {
			if p := s.pull(fmt.Sprint("PR_", a.number("number"))); p != nil {
				return p.object()
			}
			return problem{Type: "NOT_FOUND", Message: fmt.Sprintf("Could not resolve to a PullRequest with the number of %d.", a.number("number"))}
		},
		"pullRequests": func(a args) any {
			return paged(s.open(func(p *Pull) bool { return a["headRefName"] == nil || a["headRefName"] == p.HeadRef }), (*Pull).object)(a)
		},
		"object": func(a args) any {
			p := find(s.pulls, func(p *Pull) bool { return p.Head == a.text("oid") && len(p.Checks) > 0 })
			switch {
			case s.NoChecks:
				return object{"statusCheckRollup": problem{Type: "FORBIDDEN", Message: "Resource not accessible by personal access token"}}
			case p == nil:
				return object{"statusCheckRollup": nil}
			}
			return object{"statusCheckRollup": object{"contexts": paged(p.Checks, Check.object)}}
		},
	}
}

func (c Check) object() object {
	if c.Status == "" {
		return object{isA: []string{"StatusContext"}, "context": c.Name, "state": c.Conclusion, "description": nil, "targetUrl": orNull(c.URL)}
	}
	return object{isA: []string{"CheckRun"}, "name": c.Name, "status": c.Status, "conclusion": orNull(c.Conclusion), "title": nil, "url": c.URL}
}

func actor(login string) object {
	if login == "" {
		return nil
	}
	return object{"login": login}
}

func (p *Pull) object() object {
	threads := slices.DeleteFunc(slices.Clone(p.Threads), func(t *Thread) bool { return t.Hidden })
	return object{
		isA: []string{"PullRequest"}, "id": p.id(), "number": p.Number, "repository": object{"nameWithOwner": Project},
		"title": p.Title, "body": p.Body, "author": actor(p.Author), "viewerDidAuthor": p.Author == Account,
		"state": p.State, "isDraft": p.Draft, "createdAt": then, "updatedAt": then,
		"baseRefName": p.BaseRef, "baseRefOid": p.Base, "headRefName": p.HeadRef, "headRefOid": p.Head,
		"reviews": paged(p.Reviews, p.reviewObject), "comments": paged(p.Conversation, p.commentObject),
		"reviewThreads": paged(threads, p.threadObject),
	}
}

func (p *Pull) commentObject(c *Comment) object {
	return object{
		"id": c.ID, "author": actor(c.Author), "viewerDidAuthor": c.Author == Account, "body": c.Body,
		"createdAt": then, "lastEditedAt": nil, "url": p.URL() + "#" + c.ID,
	}
}

func (p *Pull) reviewObject(r *Review) object {
	o := p.commentObject(&r.Comment)
	if o["state"], o["commit"], o["submittedAt"] = r.State, (object{"oid": r.Commit}), then; r.State == "PENDING" {
		o["submittedAt"] = nil
	}
	return o
}

func (p *Pull) threadObject(t *Thread) object {
	o := object{
		isA: []string{"PullRequestReviewThread"}, "id": t.ID, "path": t.Path, "subjectType": "LINE", "diffSide": t.Side, "startDiffSide": nil,
		"line": orNull(t.Line), "startLine": orNull(t.StartLine), "originalLine": orNull(t.Line), "originalStartLine": orNull(t.StartLine),
		"isOutdated": t.Outdated, "isResolved": t.Resolved,
		"viewerCanResolve": !t.Resolved && !p.server.NoResolving, "viewerCanUnresolve": t.Resolved && !p.server.NoResolving,
		"comments": paged(t.Comments, func(c *Comment) object {
			o := p.commentObject(c)
			o["state"], o["pullRequestReview"], o["originalCommit"] = "SUBMITTED", nil, object{"oid": p.Head}
			o["diffHunk"] = fmt.Sprintf("@@ -1,2 +1,2 @@\n above\n-removed\n+what line %d was", cmp.Or(t.Line, 1))
			if c.Review != nil {
				o["pullRequestReview"] = object{"id": c.Review.ID}
			}
			if c.pending() {
				o["state"] = "PENDING"
			}
			return o
		}),
	}
	if t.StartLine > 0 {
		o["startDiffSide"] = t.Side
	}
	if t.Outdated {
		o["line"], o["startLine"] = nil, nil
	} else if t.Line == 0 && !p.server.Old {
		o["subjectType"], o["line"], o["originalLine"] = "FILE", 1, 1 // a line that means nothing
	}
	return o
}

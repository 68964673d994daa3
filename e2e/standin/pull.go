package standin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Pull is a pull request. An empty author, here and below, is a deleted account.
type Pull struct {
	Number              int
	Title, Body, Author string
	// State is OPEN, CLOSED or MERGED.
	State                        string
	Draft, AwaitsReview          bool
	BaseRef, Base, HeadRef, Head string
	Reviews                      []*Review
	Conversation                 []*Comment
	Threads                      []*Thread
	Checks                       []Check

	server *Server
	diffs  map[string]string
}

// A Comment is a message. Review is set on one in a thread, unless it is older than the test.
type Comment struct {
	ID, Author, Body string
	Review           *Review
}

// A Review has the State PENDING, COMMENTED, APPROVED, CHANGES_REQUESTED or DISMISSED.
type Review struct {
	Comment
	State, Commit string
}

// A Thread is on a file if it has no Line. Side is LEFT or RIGHT.
type Thread struct {
	ID, Path, Side     string
	StartLine, Line    int
	Outdated, Resolved bool
	Comments           []*Comment
	// Hidden keeps it out of the list of threads.
	Hidden bool
	doomed bool
}

// A Check is a CheckRun if it has a Status, and otherwise a StatusContext whose state is Conclusion.
type Check struct{ Name, Status, Conclusion, URL string }

// Propose opens a pull request from a branch, which it deletes, so that the head could as well be in a fork.
func (s *Server) Propose(title, base, head string) (p *Pull) {
	s.With(func() {
		p = &Pull{Number: len(s.pulls) + 1, Title: title, Author: "contributor", State: "OPEN", BaseRef: base, HeadRef: head, server: s}
		s.pulls, p.Base = append(s.pulls, p), s.repo.Rev(base)
		p.Push(head)
		s.repo.Git("update-ref", "-d", "refs/heads/"+head)
	})
	return p
}

// URL returns the pull request's page.
func (p *Pull) URL() string { return fmt.Sprintf("%s/pull/%d", p.server.CloneURL(), p.Number) }

func (p *Pull) id() string { return fmt.Sprint("PR_", p.Number) }

// Push moves the head to a revision.
func (p *Pull) Push(rev string) {
	p.Head, p.diffs = p.server.repo.Rev(rev), nil
	p.server.repo.Git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.Number), p.Head)
}

// NewComment returns a comment with an id of its own.
func (p *Pull) NewComment(author, body string) *Comment {
	return &Comment{ID: p.server.newID("C"), Author: author, Body: body}
}

// AddThread starts a thread on a line of the head.
func (p *Pull) AddThread(path string, line int, author, body string) *Thread {
	t := &Thread{ID: p.server.newID("T"), Path: path, Side: "RIGHT", Line: line, Comments: []*Comment{p.NewComment(author, body)}}
	p.Threads = append(p.Threads, t)
	return t
}

// AddReview adds a review of the head.
func (p *Pull) AddReview(author, state, body string) *Review {
	r := &Review{Comment: *p.NewComment(author, body), State: state, Commit: p.Head}
	p.Reviews = append(p.Reviews, r)
	return r
}

// Pending returns the review that Account has not submitted, or nil.
func (p *Pull) Pending() *Review {
	return find(p.Reviews, func(r *Review) bool { return r.State == "PENDING" && r.Author == Account })
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func (c *Comment) pending() bool { return c.Review != nil && c.Review.State == "PENDING" }

// A Post is something that Account has published.
type Post struct {
	// Where is "review STATE", or else a thread's PATH[:LINE[-LINE]], then " LEFT" and " reply" if they apply.
	Where, Body string
}

// Published returns what everybody else can see of Account's.
func (p *Pull) Published() (posts []Post) {
	for _, r := range p.Reviews {
		if r.Author == Account && r.State != "PENDING" {
			posts = append(posts, Post{"review " + r.State, r.Body})
		}
	}
	for _, t := range p.Threads {
		for i, c := range t.Comments {
			if c.Author == Account && !c.pending() && !t.Hidden {
				posts = append(posts, Post{t.where() + map[bool]string{true: " reply"}[i > 0], c.Body})
			}
		}
	}
	return posts
}

func (t *Thread) where() string {
	switch side := map[string]string{"LEFT": " LEFT"}[t.Side]; {
	case t.Line == 0:
		return t.Path
	case t.StartLine == 0:
		return fmt.Sprintf("%s:%d%s", t.Path, t.Line, side)
	default:
		return fmt.Sprintf("%s:%d-%d%s", t.Path, t.StartLine, t.Line, side)
	}
}

// diff returns git's own diff of a file, which goes by its new name, or "" if it has not changed.
func (p *Pull) diff(path string) string {
	if p.diffs == nil {
		context := map[bool]string{false: "-U3", true: "-U0"}[p.server.NoContext]
		p.diffs = map[string]string{}
		for _, part := range strings.Split("\n"+p.server.repo.Git("diff", "-M", context, p.Base+"..."+p.Head), "\ndiff --git ")[1:] {
			names, _, _ := strings.Cut(part, "\n")
			_, name, _ := strings.Cut(names, " b/")
			p.diffs[strings.TrimSuffix(name, "\t")] = part
		}
	}
	return p.diffs[path]
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@`)

func (p *Pull) inHunk(t *Thread) bool {
	return slices.ContainsFunc(hunkHeader.FindAllStringSubmatch(p.diff(t.Path), -1), func(header []string) bool {
		if t.Side == "RIGHT" {
			header = header[2:]
		}
		start, _ := strconv.Atoi(header[1])
		lines, err := strconv.Atoi(header[2])
		if err != nil {
			lines = 1
		}
		return start <= cmp.Or(t.StartLine, t.Line) && t.Line < start+lines
	})
}

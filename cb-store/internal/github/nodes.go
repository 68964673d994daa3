package github

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/forge"
)

// The types in this file are what the queries select. Where a field may be null, its zero value stands for that.

type actor struct{ Login string }

// name calls a deleted account what GitHub does.
func (a actor) name() string { return short(cmp.Or(a.Login, "ghost")) }

func short(name string) string { return bounded.Text(name, api.MaxName) }

// onHost returns a fetched URL if it leads to the destination's own host, and otherwise the fallback.
func onHost(at forge.Address, link, fallback string) string {
	if u, err := url.Parse(link); err == nil && u.User == nil && u.Scheme+"://"+u.Host == at.Origin && len(link) <= api.MaxName {
		return u.String()
	}
	return fallback
}

type pullRequest struct {
	ID, Title, Body, State                           string
	Number                                           int
	Repository                                       struct{ NameWithOwner string }
	Author                                           actor
	ViewerDidAuthor, IsDraft                         bool
	BaseRefName, BaseRefOid, HeadRefName, HeadRefOid string
	CreatedAt, UpdatedAt                             time.Time
}

func (pr pullRequest) proposal() api.Proposal {
	state := api.ProposalOpen
	switch {
	case pr.State == "MERGED":
		state = api.ProposalMerged
	case pr.State == "CLOSED":
		state = api.ProposalClosed
	case pr.IsDraft:
		state = api.ProposalDraft
	}
	return api.Proposal{
		Title: short(pr.Title), Body: pr.Body, Author: pr.Author.name(), State: state, Mine: pr.ViewerDidAuthor,
		Base:    api.Revision{Label: short(pr.BaseRefName), Commit: short(pr.BaseRefOid)},
		Head:    api.Revision{Label: short(pr.HeadRefName), Commit: short(pr.HeadRefOid)},
		Created: pr.CreatedAt, Updated: pr.UpdatedAt,
	}
}

func listings(origin string, nodes []*pullRequest) (all []api.Listing) {
	for _, pr := range nodes {
		if at, ok := forge.Parse(fmt.Sprintf("%s/%s/pull/%d", origin, pr.Repository.NameWithOwner, pr.Number)); ok {
			all = append(all, api.Listing{Destination: at.Destination(), Proposal: pr.proposal()})
		}
	}
	return all
}

// A comment is also a review.
type comment struct {
	ID, Body, URL, State                 string
	Author                               actor
	ViewerDidAuthor                      bool
	CreatedAt, LastEditedAt, SubmittedAt time.Time
	PullRequestReview                    struct{ ID string }
	Commit                               struct{ Oid string }
}

var verdicts = map[string]api.Verdict{
	"APPROVED": api.VerdictApprove, "CHANGES_REQUESTED": api.VerdictRequestChanges, "COMMENTED": api.VerdictComment,
}

func mapComments(at forge.Address, nodes []*comment) []remote.Comment {
	comments := make([]remote.Comment, len(nodes))
	for i, c := range nodes {
		body, marker := remote.CutMarker(c.Body)
		comments[i] = remote.Comment{Ref: c.ID, Review: c.PullRequestReview.ID, Marker: marker, RemoteComment: api.RemoteComment{
			Author: c.Author.name(), Created: cmp.Or(c.SubmittedAt, c.CreatedAt), Content: api.Content{Body: body},
			URL: onHost(at, c.URL, at.String()), Edited: !c.LastEditedAt.IsZero(), Mine: c.ViewerDidAuthor, Pending: c.State == "PENDING",
			Verdict: verdicts[c.State], Dismissed: c.State == "DISMISSED", Commit: short(c.Commit.Oid),
		}}
	}
	return comments
}

type thread struct {
	ID, Path, SubjectType, DiffSide, StartDiffSide               string
	Line, StartLine, OriginalLine, OriginalStartLine             int
	IsOutdated, IsResolved, ViewerCanResolve, ViewerCanUnresolve bool
	Opening                                                      connection[struct {
		DiffHunk       string
		OriginalCommit struct{ Oid string }
	}]
	Comments connection[comment]
}

func (t thread) thread() remote.Thread {
	mapped := remote.Thread{Ref: t.ID, CanToggle: t.ViewerCanResolve, RemoteThread: api.RemoteThread{
		Anchor:    api.Anchor{Kind: api.AnchorLines, Path: api.Path(t.Path), Side: api.SideHead},
		Placement: api.Exact, Original: api.Origin{Path: api.Path(t.Path)}, State: api.ThreadOpen,
	}}
	if t.IsResolved {
		mapped.State, mapped.CanToggle = api.ThreadResolved, t.ViewerCanUnresolve
	}
	// A comment on a file may carry a line all the same. An old server does not say which it is.
	if t.SubjectType == "FILE" || t.SubjectType == "" && t.Line == 0 && t.OriginalLine == 0 {
		mapped.Kind = api.AnchorFile
		return mapped
	}
	if t.DiffSide == "LEFT" {
		mapped.Side = api.SideBase
	}
	mapped.Original.Line, mapped.Original.EndLine = t.lines(t.OriginalStartLine, t.OriginalLine)
	if mapped.Line, mapped.EndLine = t.lines(t.StartLine, t.Line); t.IsOutdated || mapped.Line == 0 {
		mapped.Placement, mapped.Line, mapped.EndLine = api.Outdated, 0, 0
	}
	for _, first := range present(t.Opening.Nodes) {
		mapped.Original.Commit = short(first.OriginalCommit.Oid)
		mapped.Original.Excerpt = hunkEnd(first.DiffHunk, mapped.Side, mapped.Original.EndLine-mapped.Original.Line+1)
	}
	return mapped
}

// lines keeps only the last line of a range that starts on the other side.
func (t thread) lines(start, end int) (int, int) {
	if end = max(end, 0); start < 1 || start > end || t.StartDiffSide != t.DiffSide {
		return end, end
	}
	return start, end
}

// hunkEnd returns the last n lines of one side of a hunk, which GitHub ends at the comment's line.
func hunkEnd(hunk string, side api.Side, n int) string {
	own := " +"
	if side == api.SideBase {
		own = " -"
	}
	var lines []string
	for line := range strings.Lines(hunk) {
		if strings.Contains(own, line[:1]) {
			lines = append(lines, strings.TrimRight(line[1:], "\r\n"))
		}
	}
	excerpt := strings.Join(lines[max(len(lines)-n, 0):], "\n")
	return bounded.Text(excerpt, api.MaxExcerpt)
}

// A check is a CheckRun or a StatusContext.
type check struct {
	Name, Status, Conclusion, Title, URL   string
	Context, State, Description, TargetURL string
}

func (c check) check(at forge.Address) api.Check {
	state := api.CheckFailed
	switch outcome := cmp.Or(c.Conclusion, c.State); {
	case c.Status != "" && c.Status != "COMPLETED", outcome == "PENDING", outcome == "EXPECTED":
		state = api.CheckRunning
	case outcome == "SUCCESS":
		state = api.CheckPassed
	case slices.Contains([]string{"SKIPPED", "NEUTRAL", "STALE"}, outcome):
		state = api.CheckSkipped
	}
	return api.Check{
		Name: short(c.Name + c.Context), State: state, Detail: short(c.Title + c.Description),
		URL: onHost(at, c.URL+c.TargetURL, at.String()+"/checks"),
	}
}

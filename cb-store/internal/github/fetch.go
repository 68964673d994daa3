package github

import (
	"context"
	"errors"
	"slices"
	"strings"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/gitid"
)

// maxItems bounds one list, so that a server that never ends its pages cannot fill the memory.
const maxItems = 50_000

// variables are those of every query. Each leaves out the ones that it does not declare.
type variables struct {
	Owner  string  `json:"owner,omitempty"`
	Name   string  `json:"name,omitempty"`
	Number int     `json:"number,omitempty"`
	Branch *string `json:"branch,omitempty"`
	Head   string  `json:"head,omitempty"`
	ID     string  `json:"id,omitempty"`
	Size   int     `json:"size,omitempty"`
	After  string  `json:"after,omitempty"`
}

func naming(project forge.Project) variables {
	owner, name, _ := strings.Cut(project.Path, "/")
	return variables{Owner: owner, Name: name}
}

type connection[N any] struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []*N
}

// pages reads a list to its end. The function finds the page in a reply, or returns nil if what holds it has gone.
func pages[D, N any](ctx context.Context, h *host, operation string, v variables, page func(D) *connection[N]) (nodes []*N, err error) {
	for seen := map[string]bool{}; !seen[v.After] && len(nodes) <= maxItems && len(seen) <= maxItems/minPage; {
		seen[v.After], v.Size = true, h.pageSize()
		data, err := call[D](ctx, h, operation, v)
		if err != nil {
			return nil, err
		}
		p := page(data)
		if p == nil {
			return nil, remote.Fail(remote.Unsure, "the pull request changed while %s was being read; fetch again", h.name)
		}
		if nodes, v.After = append(nodes, present(p.Nodes)...), p.PageInfo.EndCursor; !p.PageInfo.HasNextPage {
			return nodes, nil
		}
	}
	return nil, remote.Fail(remote.Unsure, "a list on %s has over %d items, or no end", h.name, maxItems)
}

func present[N any](nodes []*N) []*N {
	return slices.DeleteFunc(nodes, func(n *N) bool { return n == nil })
}

// under reads a list that hangs from a node.
func under[N any](ctx context.Context, h *host, operation, id, after string) ([]*N, error) {
	type data struct{ Node struct{ Page *connection[N] } }
	return pages(ctx, h, operation, variables{ID: id, After: after}, func(d data) *connection[N] { return d.Node.Page })
}

// Describe implements remote.Adapter.
func (a *Adapter) Describe(ctx context.Context, at forge.Address) (remote.Proposal, error) {
	v := naming(at.Project)
	v.Number = at.Number
	data, err := call[struct {
		Viewer     actor
		Repository struct{ PullRequest pullRequest }
	}](ctx, a.host(at.Origin), "Proposal", v)
	pr := data.Repository.PullRequest
	if err == nil && (pr.ID == "" || !gitid.Valid(pr.HeadRefOid) || !gitid.Valid(pr.BaseRefOid)) {
		err = remote.Fail(remote.Missing, "there is no pull request at %s; check the address, and that the token can see it", at)
	}
	return remote.Proposal{Proposal: pr.proposal(), Ref: pr.ID, Account: data.Viewer.name()}, err
}

// Fetch implements remote.Adapter.
func (a *Adapter) Fetch(ctx context.Context, at forge.Address) (s remote.Snapshot, err error) {
	h := a.host(at.Origin)
	if s.Proposal, err = a.Describe(ctx, at); err != nil {
		return s, err
	}
	if s.Reviews, err = h.comments(ctx, at, "Reviews", s.Ref, ""); err != nil {
		return s, err
	}
	if s.Conversation, err = h.comments(ctx, at, "Conversation", s.Ref, ""); err != nil {
		return s, err
	}
	if s.Threads, err = h.threads(ctx, at, s.Ref); err != nil {
		return s, err
	}
	// A fine-grained token may be refused the checks alone.
	s.Checks, err = h.checks(ctx, at, s.Head.Commit)
	if failure, ok := errors.AsType[*remote.Failure](err); ok && failure.Cause != remote.RateLimited {
		s.ChecksProblem, err = failure.Message, nil
	}
	return s, err
}

func (h *host) comments(ctx context.Context, at forge.Address, operation, id, after string) ([]remote.Comment, error) {
	nodes, err := under[comment](ctx, h, operation, id, after)
	return mapComments(at, nodes), err
}

func (h *host) threads(ctx context.Context, at forge.Address, id string) ([]remote.Thread, error) {
	nodes, err := under[thread](ctx, h, "Threads", id, "")
	threads := make([]remote.Thread, len(nodes))
	for i, node := range nodes {
		threads[i] = node.thread()
		threads[i].Messages = mapComments(at, present(node.Comments.Nodes))
		if page := node.Comments.PageInfo; page.HasNextPage {
			rest, err := h.comments(ctx, at, "ThreadComments", node.ID, page.EndCursor)
			if err != nil {
				return nil, err
			}
			threads[i].Messages = append(threads[i].Messages, rest...)
		}
	}
	return threads, err
}

func (h *host) checks(ctx context.Context, at forge.Address, head string) (checks []api.Check, err error) {
	type data struct {
		Repository struct {
			Object struct {
				StatusCheckRollup struct{ Page connection[check] } // null for a commit with no checks
			}
		}
	}
	v := naming(at.Project)
	v.Head = head
	nodes, err := pages(ctx, h, "Checks", v, func(d data) *connection[check] { return &d.Repository.Object.StatusCheckRollup.Page })
	for _, node := range nodes {
		checks = append(checks, node.check(at))
	}
	return checks, err
}

// Candidates implements remote.Adapter.
func (a *Adapter) Candidates(ctx context.Context, project forge.Project, branch string) ([]api.Listing, error) {
	v := naming(project)
	v.Branch = &branch
	data, err := call[struct {
		Repository struct{ FromBranch, Latest connection[pullRequest] }
	}](ctx, a.host(project.Origin), "Candidates", v)
	return listings(project.Origin, present(append(data.Repository.FromBranch.Nodes, data.Repository.Latest.Nodes...))), err
}

// Inbox implements remote.Adapter.
func (a *Adapter) Inbox(ctx context.Context, origin string) ([]api.Listing, error) {
	type data struct{ Page *connection[pullRequest] }
	nodes, err := pages(ctx, a.host(origin), "Inbox", variables{}, func(d data) *connection[pullRequest] { return d.Page })
	return listings(origin, nodes), err
}

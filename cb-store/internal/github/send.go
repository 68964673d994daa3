package github

import (
	"context"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// An input is that of every mutation. Each leaves out the fields that it does not have.
type input struct {
	ID          string `json:"id,omitempty"`
	PullRequest string `json:"pullRequestId,omitempty"`
	Review      string `json:"pullRequestReviewId,omitempty"`
	ReplyTo     string `json:"pullRequestReviewThreadId,omitempty"`
	Thread      string `json:"threadId,omitempty"`
	Commit      string `json:"commitOID,omitempty"`
	Body        string `json:"body,omitempty"`
	Event       string `json:"event,omitempty"`
	Path        string `json:"path,omitempty"`
	SubjectType string `json:"subjectType,omitempty"`
	Line        int    `json:"line,omitempty"`
	Side        string `json:"side,omitempty"`
	StartLine   int    `json:"startLine,omitempty"`
	StartSide   string `json:"startSide,omitempty"`
}

var (
	events = map[api.Verdict]string{api.VerdictApprove: "APPROVE", api.VerdictRequestChanges: "REQUEST_CHANGES", api.VerdictComment: "COMMENT"}
	sides  = map[api.Side]string{api.SideBase: "LEFT", api.SideHead: "RIGHT"}
)

// mutation returns the operation that carries out a step, and its input.
func mutation(step remote.Step) (string, input) {
	switch step.Action {
	case remote.Begin:
		return "Begin", input{PullRequest: step.Proposal, Commit: step.Head, Body: step.Body}
	case remote.Start:
		return "Start", newThread(step)
	case remote.Reply:
		return "Reply", input{Review: step.Batch, ReplyTo: step.Target, Body: step.Body}
	case remote.Remove:
		return "Remove", input{ID: step.Target}
	case remote.Submit:
		return "Submit", input{Review: step.Batch, Event: events[step.Verdict], Body: step.Body}
	case remote.Discard:
		return "Discard", input{Review: step.Batch}
	case remote.Resolve:
		return "Resolve", input{Thread: step.Target}
	case remote.Reopen:
		return "Reopen", input{Thread: step.Target}
	}
	panic("no mutation for " + step.Action)
}

// newThread leaves a thread on lines to the default of subjectType, which an old server does not know.
func newThread(step remote.Step) input {
	in, at := input{Review: step.Batch, Body: step.Body, Path: string(step.Anchor.Path)}, step.Anchor
	if at.Line == 0 {
		in.SubjectType = "FILE"
		return in
	}
	if in.Line, in.Side = at.EndLine, sides[at.Side]; at.Line < at.EndLine {
		in.StartLine, in.StartSide = at.Line, in.Side
	}
	return in
}

// Send implements remote.Adapter.
func (a *Adapter) Send(ctx context.Context, at forge.Address, step remote.Step) (remote.Receipt, error) {
	type node struct{ ID string }
	type data struct {
		Done struct {
			Review, Comment node
			Thread          struct {
				ID       string
				Comments connection[node]
			}
		}
	}
	h := a.host(at.Origin)
	if err := h.pace(ctx); err != nil {
		return remote.Receipt{}, err
	}
	operation, in := mutation(step)
	reply, err := call[data](ctx, h, operation, map[string]input{"input": in})
	receipt := remote.Receipt{Batch: reply.Done.Review.ID, Thread: reply.Done.Thread.ID, Comment: reply.Done.Comment.ID}
	for _, first := range present(reply.Done.Thread.Comments.Nodes) {
		receipt.Comment = first.ID
	}
	// For a line that it will not hold, GitHub may answer with no thread and no error.
	if err == nil && receipt == (remote.Receipt{}) && step.Action != remote.Remove && step.Action != remote.Discard {
		err = remote.Fail(remote.Refused, "%s refused it without saying why", h.name)
	}
	return receipt, err
}

// Package remote is the contract between the engines and a forge's adapter. An adapter never sees the store: it is
// given plain values and returns plain values.
package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// An Adapter speaks to one kind of forge. It repeats no write, and what goes wrong there is a *Failure.
type Adapter interface {
	Dialect() Dialect
	// Origins lists the hosts that the user has named as theirs.
	Origins() []string
	// Inbox lists the changes on a host that await the user's review.
	Inbox(ctx context.Context, origin string) ([]api.Listing, error)
	// Candidates lists a project's open changes: those from a branch, and the latest.
	Candidates(ctx context.Context, project forge.Project, branch string) ([]api.Listing, error)
	Describe(ctx context.Context, at forge.Address) (Proposal, error)
	// Fetch reads everything, or fails.
	Fetch(ctx context.Context, at forge.Address) (Snapshot, error)
	Send(ctx context.Context, at forge.Address, step Step) (Receipt, error)
}

// A Dialect is what a plan has to know of a forge.
type Dialect struct {
	// MaxBody bounds a comment, in characters.
	MaxBody int
	// Context is how many unchanged lines beside a change can hold a comment.
	Context int
	// Suggestion is the word that makes a fenced block one.
	Suggestion string
	// AuthorsJudge is set if the author of a change may give it a verdict.
	AuthorsJudge bool
	// Permalink returns the URL of some lines at a commit, or of the file if line is 0.
	Permalink func(project forge.Project, commit string, path api.Path, line, endLine int) string
}

// A Proposal is a change as a whole. Here and below, a Ref is the forge's own id.
type Proposal struct {
	api.Proposal
	Ref     string `json:"ref"`
	Account string `json:"account"`
}

// A Snapshot is all that a destination holds. Its IDs are for the engines to fill in.
type Snapshot struct {
	Proposal
	Checks        []api.Check
	ChecksProblem string
	Reviews       []Comment
	Conversation  []Comment
	Threads       []Thread
}

// A Comment is a message or a review.
type Comment struct {
	api.RemoteComment
	Ref string `json:"ref"`
	// Review is the Ref of the review that a thread's comment belongs to.
	Review string `json:"review,omitempty"`
	// Marker has been cut from the body.
	Marker Marker `json:"marker,omitempty"`
}

// A Thread has its comments in Messages.
type Thread struct {
	api.RemoteThread
	Ref string `json:"ref"`
	// CanToggle is set if the user may resolve it or, if it is resolved, reopen it.
	CanToggle bool      `json:"can_toggle,omitempty"`
	Messages  []Comment `json:"-"`
}

// LocalID returns cb's id for something on a forge.
func LocalID(destination, ref string) string {
	sum := sha256.Sum256([]byte(destination + "\n" + ref))
	return hex.EncodeToString(sum[:10])
}

// An Action is a kind of write.
type Action string

// The actions. A batch is a review that only its author sees until it is submitted, and an account has at most one on
// a change. All text goes through a batch, so whatever was sent twice can be removed before anybody has seen it.
const (
	Begin   Action = "begin"   // a batch
	Start   Action = "start"   // a thread, in the batch
	Reply   Action = "reply"   // to the thread Target, in the batch
	Remove  Action = "remove"  // the comment Target, from the batch
	Submit  Action = "submit"  // the batch
	Discard Action = "discard" // the batch
	Resolve Action = "resolve" // the thread Target
	Reopen  Action = "reopen"
)

// A Step is one write.
type Step struct {
	Action Action
	// Proposal, Batch and Target are Refs.
	Proposal, Batch, Target string
	// Head is the commit that a new batch is about.
	Head    string
	Anchor  api.Anchor
	Body    string
	Verdict api.Verdict
}

// A Receipt holds the Refs of what a step made.
type Receipt struct{ Batch, Thread, Comment string }

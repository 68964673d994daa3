package api

import (
	"context"
	"encoding/json"
	"time"

	"code-browser/lib/wire"
)

// cb-store's methods for forges. An address is a change's URL, or its number as in "#12". All text that comes from a
// forge is untrusted. A missing or refused token is wire.Denied, and a rate limit is wire.Limit.
//
// StoreReply and StoreResolve also take a RemoteThread, and StoreEdit and StoreRetract a reply to one that is Waiting.
var (
	// StoreOpen fetches a change's head and base, and attaches the subject that they make to it.
	StoreOpen = wire.Stream[OpenDestinationParams, Progress, OpenedDestination]{Name: "store.open", Retry: true}
	// StoreOverlay sends an Overlay as a line of JSON, and another whenever it changes. WatchOverlay and ReadOverlay
	// decode them. While it watches, the destination is fetched once a minute.
	StoreOverlay = wire.Raw[WatchParams, wire.None]{Name: "store.overlay", Retry: true}
	// StoreAttach ties a subject's change to an address or, given none, unties it.
	StoreAttach = wire.Unary[AttachParams, Destination]{Name: "store.attach", Retry: true}
	// StoreSuggest lists the open changes of a repository's remotes, the likeliest to be the subject's first.
	StoreSuggest = wire.Stream[Subject, Listing, wire.None]{Name: "store.suggest", Retry: true}
	// StoreInbox lists the changes that await the user's review, on their hosts and on those of Repo, if that is set.
	StoreInbox = wire.Stream[RepoParams, Listing, Inbox]{Name: "store.inbox", Retry: true}
	// StoreFetch reads all of a subject's destination now.
	StoreFetch = wire.Unary[Subject, wire.None]{Name: "store.fetch"}
	// StorePlan fetches, and says what an export would send. It sends nothing.
	StorePlan = wire.Unary[Subject, Plan]{Name: "store.plan"}
	// StoreExport carries out a plan. If the plan would now be another, it sends nothing and fails as wire.Conflict.
	StoreExport = wire.Stream[ExportParams, Progress, Exported]{Name: "store.export"}
)

// A Destination names a proposed change on a forge, in the forge's own words.
type Destination struct {
	URL     string `json:"url"`
	System  string `json:"system"`  // GitHub
	Noun    string `json:"noun"`    // pull request
	Kind    string `json:"kind"`    // PR
	Project string `json:"project"` // cli/cli
	Short   string `json:"short"`   // #12
}

// OpenDestinationParams are the parameters of StoreOpen.
type OpenDestinationParams struct {
	Address string `json:"address"`
	// Repo is a checkout to use if it has a remote for the change's project. It need not be a repository.
	Repo Path `json:"repo,omitempty"`
	// Known uses no network if the change has been opened there before.
	Known bool `json:"known,omitempty"`
	Access
}

// An OpenedDestination is a change and its commits.
type OpenedDestination struct {
	Destination Destination `json:"destination"`
	Subject     Subject     `json:"subject"`
}

// AttachParams are the parameters of StoreAttach.
type AttachParams struct {
	Subject Subject `json:"subject"`
	Address string  `json:"address"`
}

// ProposalState says how far a proposed change has come.
type ProposalState string

// The states of a proposal.
const (
	ProposalOpen   ProposalState = "open"
	ProposalDraft  ProposalState = "draft"
	ProposalMerged ProposalState = "merged"
	ProposalClosed ProposalState = "closed"
)

// A Proposal is what a forge says of a change as a whole.
type Proposal struct {
	Title  string        `json:"title"`
	Body   string        `json:"body,omitempty"`
	Author string        `json:"author"`
	State  ProposalState `json:"state"`
	// The labels are the branches' names on the forge. The base's commit is where its branch stood when the forge last
	// compared the two.
	Base    Revision  `json:"base"`
	Head    Revision  `json:"head"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Mine is set if the user is its author.
	Mine bool `json:"mine,omitempty"`
}

// A Listing is a row in a list of changes. It has no Body.
type Listing struct {
	Destination
	Proposal
	// Matches is set if its head is the subject's.
	Matches bool `json:"matches,omitempty"`
}

// An Inbox ends StoreInbox.
type Inbox struct {
	// Problems says why some hosts are left out.
	Problems []string `json:"problems,omitempty"`
}

// An Overlay is what is known of a subject's destination. With nothing attached, its URL is empty.
type Overlay struct {
	Destination
	// Proposal is nil until a fetch has worked.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Account is whom the token belongs to.
	Account string  `json:"account,omitempty"`
	Checks  []Check `json:"checks,omitempty"`
	// ChecksProblem says why the checks could not be read with the rest.
	ChecksProblem string `json:"checks_problem,omitempty"`
	// Reviews and Conversation are oldest first.
	Reviews      []RemoteComment `json:"reviews,omitempty"`
	Conversation []RemoteComment `json:"conversation,omitempty"`
	Threads      []RemoteThread  `json:"threads,omitempty"`

	// Fetched is when the last complete fetch was. Problem is why a later one failed.
	Fetched    time.Time `json:"fetched,omitzero"`
	Fetching   bool      `json:"fetching,omitempty"`
	Problem    string    `json:"problem,omitempty"`
	NeedsToken bool      `json:"needs_token,omitempty"`
	// Paused is when the host's rate limit ends, if one has been met.
	Paused time.Time `json:"paused,omitzero"`

	// Waiting counts the submitted reviews, comments, replies and resolves that an export has yet to send.
	Waiting int `json:"waiting,omitempty"`
	// Export is the last one, if it has not finished.
	Export *ExportStatus `json:"export,omitempty"`
}

// An ExportStatus is an export that is under way, or has stopped.
type ExportStatus struct {
	Running bool `json:"running"`
	// Problem is why it stopped.
	Problem string `json:"problem,omitempty"`
}

// CheckState says how a check has turned out.
type CheckState string

// The states of a check.
const (
	CheckFailed  CheckState = "failed"
	CheckRunning CheckState = "running"
	CheckPassed  CheckState = "passed"
	CheckSkipped CheckState = "skipped"
)

// A Check is a job that ran on the proposal's head. Like every fetched URL, its own is on the destination's host.
type Check struct {
	Name   string     `json:"name"`
	State  CheckState `json:"state"`
	Detail string     `json:"detail,omitempty"`
	URL    string     `json:"url"`
}

// A RemoteComment is a message on a forge, or a review there.
type RemoteComment struct {
	// ID is cb's, and the same at every fetch.
	ID      string    `json:"id"`
	Author  string    `json:"author"`
	Created time.Time `json:"created"`
	Content
	URL    string `json:"url,omitempty"`
	Edited bool   `json:"edited,omitempty"`
	Mine   bool   `json:"mine,omitempty"`
	// Pending marks what only its author sees, as part of a review that is not submitted there.
	Pending bool `json:"pending,omitempty"`
	// Waiting marks a reply that was written here and has not been exported.
	Waiting bool `json:"waiting,omitempty"`
	// Local is the id of what was exported to make it.
	Local string `json:"local,omitempty"`

	// These belong to a review.
	Verdict   Verdict `json:"verdict,omitempty"`
	Dismissed bool    `json:"dismissed,omitempty"`
	Commit    string  `json:"commit,omitempty"`
}

// A RemoteThread is a conversation on a forge about one place. Its anchor holds for the proposal's head.
type RemoteThread struct {
	ID string `json:"id"`
	Anchor
	Placement Placement   `json:"placement"`
	Original  Origin      `json:"original"`
	State     ThreadState `json:"state"`
	// Wanted is the state that the next export will give it, if that is another.
	Wanted ThreadState `json:"wanted,omitempty"`
	// Deleted marks a thread that is gone from the forge, and is shown only for a reply that is Waiting.
	Deleted  bool            `json:"deleted,omitempty"`
	Comments []RemoteComment `json:"comments"`
}

// A Plan is what an export would do.
type Plan struct {
	// ID is a digest of all of it, for StoreExport.
	ID          string      `json:"id"`
	Destination Destination `json:"destination"`
	Title       string      `json:"title"`
	Account     string      `json:"account"`
	Head        string      `json:"head"`
	// Verdict is empty if there is none to give.
	Verdict Verdict    `json:"verdict,omitempty"`
	Items   []PlanItem `json:"items"`
	// Sent counts what is there already, and will not be sent again.
	Sent int `json:"sent"`
	// Discards is set if an unsubmitted review that a stopped export has left is to be deleted.
	Discards bool `json:"discards,omitempty"`
	// Losses says what else will not arrive as it is here.
	Losses []string `json:"losses,omitempty"`
}

// Empty reports whether there is nothing to do.
func (p Plan) Empty() bool { return p.Verdict == "" && len(p.Items) == 0 && !p.Discards }

// A Route is how something reaches a destination.
type Route string

// The routes.
const (
	RouteLines   Route = "lines"
	RouteFile    Route = "file"
	RouteReply   Route = "reply"
	RouteBody    Route = "body" // of the review
	RouteResolve Route = "resolve"
	RouteReopen  Route = "reopen"
)

// A PlanItem is one thing to send.
type PlanItem struct {
	// Key is the id of what it is locally. The later parts of something long have .2, .3 and so on after that.
	Key   string `json:"key"`
	Route Route  `json:"route"`
	// Place is PATH:LINE, or what else it is about.
	Place string `json:"place"`
	// Text is the Markdown that will be sent, less its marker. Gist is the start of what its author wrote.
	Text string `json:"text,omitempty"`
	Gist string `json:"gist,omitempty"`
	// Loss says why it will not arrive as it is here, if it will not.
	Loss string `json:"loss,omitempty"`
	// Staged is set if an export that stopped has already put it in a review that is yet to be submitted.
	Staged bool `json:"staged,omitempty"`
}

// ExportParams are the parameters of StoreExport.
type ExportParams struct {
	Subject Subject `json:"subject"`
	Plan    string  `json:"plan"`
}

// Exported is the outcome of an export that finished: all of it has been read back from the destination.
type Exported struct {
	URL  string `json:"url"`
	Sent int    `json:"sent"`
	// Losses says what the destination would not take as it was planned, and where that went instead.
	Losses []string `json:"losses,omitempty"`
}

// WatchOverlay is WatchReview for a subject's destination.
func WatchOverlay(ctx context.Context, c *wire.Client, subject Subject, each func(Overlay) error) error {
	_, err := StoreOverlay.Call(ctx, c, WatchParams{Subject: subject}, &lineWriter[Overlay]{each: each})
	return err
}

// ReadOverlay returns what the store holds about a subject's destination. It uses no network.
func ReadOverlay(ctx context.Context, c *wire.Client, subject Subject) (overlay Overlay, err error) {
	line, _, err := StoreOverlay.Collect(ctx, c, WatchParams{Subject: subject, Once: true}, 0)
	if err == nil {
		err = json.Unmarshal(line, &overlay)
	}
	return overlay, err
}

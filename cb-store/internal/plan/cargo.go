// Package plan decides how a review maps onto a destination, and which writes come next. It is pure, and knows a forge
// only by its remote.Dialect.
//
// A plan is the difference between what is here and what is there, so the same function plans a first export, resumes
// one that stopped, and finds nothing to do after a backup has been restored.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// An Input is all that a plan depends on.
type Input struct {
	Cargo
	At       forge.Address
	Dialect  remote.Dialect
	Snapshot remote.Snapshot
	Diff     Diff
	// Links holds the digest of each item that has ever been seen published there, by its key.
	Links map[string]string
	// Attempts holds the last attempt to send each item, by its key.
	Attempts map[string]Attempt
}

// A Cargo is what the store holds for a destination, sent or not.
type Cargo struct {
	// Reviews holds the ids of the reviews that it comes from.
	Reviews []string
	// Reviewed and Verdict are the newest review's head and verdict. VerdictKey stands for that in a marker.
	Reviewed   string
	Verdict    api.Verdict
	VerdictKey string
	// Items is in the order to send: each after the one that it follows.
	Items  []Item
	Wishes []Wish
	// Losses is what stays here whatever the destination.
	Losses []string
}

// An Item is a summary, a cited run, a comment or a reply.
type Item struct {
	Key string
	api.Content
	Flag api.Flag
	// From is its author, if that is not the reviewer.
	From string
	Thread
	// Resolved is set on the first comment of a thread that was resolved here.
	Resolved bool
	// Fold, if set, is the title that the body is folded away under, as a cited run's is.
	Fold string
}

// A Thread says which conversation something belongs to. That of a summary or a run is the zero value.
type Thread struct {
	Place Place
	// Follows is the key of the item that starts it, and Ref is the forge's id if it was started there.
	Follows, Ref string
}

// A Wish is a state that a thread should have.
type Wish struct {
	Key string
	Thread
	State api.ThreadState
}

// A Place is some lines of a blob, or all of it.
type Place struct {
	api.Anchor
	// Commit has the blob under the name PathThere.
	Commit, Blob string
	PathThere    api.Path
	Excerpt      string
}

// AttemptState says how far an attempt got.
type AttemptState string

// The states of an attempt.
const (
	Planned AttemptState = "planned"
	Sending AttemptState = "sending" // it may or may not have arrived
	Sent    AttemptState = "sent"
	Refused AttemptState = "refused"
)

// An Attempt is the record of a step.
type Attempt struct {
	Key, Head string
	Route     api.Route
	State     AttemptState
	// Batch and Ref are the forge's ids for what it went into, and for what it made.
	Batch, Ref string
	// Reason is why this route, or a better one, was given up.
	Reason string
}

func digest[T any](value T) string {
	encoded, _ := json.Marshal(value) // plain data always can be
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// mark stands for what an item says, and not for where it is.
func (it Item) mark() remote.Mark { return remote.Mark{Key: it.Key, Digest: digest(it.Content)[:6]} }

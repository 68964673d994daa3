package api

import (
	"bytes"
	"context"
	"encoding/json"

	"code-browser/lib/wire"
)

// cb-store's methods for reading. None of them creates a store.
var (
	// StoreWatch sends a ReviewState as a line of JSON, and another whenever it changes. The lines travel as raw bytes,
	// so that no review is too large for the wire. WatchReview and ReadReview decode them.
	StoreWatch = wire.Raw[WatchParams, wire.None]{Name: "store.watch", Retry: true}
	// StoreList lists a repository's reviews, the timeline that was written last first.
	StoreList = wire.Stream[ListParams, Timeline, wire.None]{Name: "store.list", Retry: true}
	// StoreWaiting answers for those of the locations where something waits. It walks no history.
	StoreWaiting = wire.Stream[WaitingParams, Waiting, wire.None]{Name: "store.waiting", Retry: true}
	// StoreResume returns what StoreSaveResume was last given, or no tabs.
	StoreResume = wire.Unary[Subject, Resume]{Name: "store.resume", Retry: true}
	// StoreStatus describes the store.
	StoreStatus = wire.Unary[wire.None, StoreHealth]{Name: "store.status", Retry: true}
	// StoreBackups lists the backups, newest first.
	StoreBackups = wire.Stream[wire.None, Backup, wire.None]{Name: "store.backups", Retry: true}
)

// cb-store's methods for writing. An answer means that the write is on disk. They fail as wire.Denied on a store that
// is not StoreOK, and as wire.Unavailable on a full disk.
//
// What is added to a submitted review is pending: until the subject's draft is submitted or, if the subject had no
// draft, until StorePost or the next round is submitted.
var (
	// StoreComment starts a thread, whose id is the write's.
	StoreComment = wire.Unary[CommentParams, Written]{Name: "store.comment", Retry: true}
	// StoreReply adds a comment, whose id is the write's.
	StoreReply = wire.Unary[ReplyParams, Written]{Name: "store.reply", Retry: true}
	// StoreResolve resolves or reopens a thread.
	StoreResolve = wire.Unary[ResolveParams, Written]{Name: "store.resolve", Retry: true}
	// StoreFlag sets or clears a thread's flag.
	StoreFlag = wire.Unary[FlagParams, Written]{Name: "store.flag", Retry: true}
	// StoreEdit rewords a comment; a posted one only for its author. It checks Rev against changes to that comment.
	StoreEdit = wire.Unary[EditParams, Written]{Name: "store.edit", Retry: true}
	// StoreRetract withdraws a comment, with the checks of StoreEdit. One that was never posted is deleted, and so is a
	// thread that this leaves empty.
	StoreRetract = wire.Unary[RetractParams, Written]{Name: "store.retract", Retry: true}
	// StoreViewed marks files as viewed, or takes the mark back.
	StoreViewed = wire.Unary[ViewedParams, Written]{Name: "store.viewed", Retry: true}
	// StoreSummary sets the draft's summary, its verdict or both. It checks Rev against changes to what it sets.
	StoreSummary = wire.Unary[SummaryParams, Written]{Name: "store.summary", Retry: true}
	// StoreSubmit does what StoreSummary does, then finishes the draft. A change needs a verdict and an audit takes none.
	// It checks Rev against all but viewed marks and unsent text. Unsent text passes to a new draft.
	StoreSubmit = wire.Unary[SummaryParams, Written]{Name: "store.submit", Retry: true}
	// StorePost posts the entries that ReviewState.Pending counts.
	StorePost = wire.Unary[Write, Written]{Name: "store.post", Retry: true}
	// StoreDiscard puts the draft away, with the checks of StoreSubmit. StoreMove brings it back.
	StoreDiscard = wire.Unary[Write, Written]{Name: "store.discard", Retry: true}
	// StoreMove brings a draft, or a discarded one, to the write's subject, with the checks of StoreSubmit. If the subject
	// has a draft already, the two become one and nothing of either is lost.
	StoreMove = wire.Unary[MoveParams, MoveResult]{Name: "store.move", Retry: true}

	// StoreKeep saves unsent text, in place of any with the same key. A client waits for it before it sends that text.
	StoreKeep = wire.Unary[KeepParams, wire.None]{Name: "store.keep", Retry: true}
	// StoreForget deletes unsent text, if it exists.
	StoreForget = wire.Unary[ForgetParams, wire.None]{Name: "store.forget", Retry: true}
	// StoreSaveResume records where a window is. It does nothing for a subject that has no review.
	StoreSaveResume = wire.Unary[ResumeParams, wire.None]{Name: "store.save-resume", Retry: true}

	// StoreBackup makes a backup that is never rotated away.
	StoreBackup = wire.Unary[wire.None, Backup]{Name: "store.backup"}
	// StoreRestore sets the store aside, whatever its condition, and puts a backup in its place.
	StoreRestore = wire.Unary[RestoreParams, Restored]{Name: "store.restore"}
)

// WatchParams are the parameters of StoreWatch.
type WatchParams struct {
	Subject Subject `json:"subject"`
	// Once ends the call after the first state.
	Once bool `json:"once,omitempty"`
	// Author stands in for the user, as in Write.
	Author string `json:"author,omitempty"`
}

// WatchReview passes each state of a subject to each, until ctx ends or something fails. If the service dies it fails
// as wire.Unavailable, and calling it again misses nothing.
func WatchReview(ctx context.Context, c *wire.Client, p WatchParams, each func(ReviewState) error) error {
	_, err := StoreWatch.Call(ctx, c, p, &lineWriter[ReviewState]{each: each})
	return err
}

// ReadReview returns the state of a subject.
func ReadReview(ctx context.Context, c *wire.Client, p WatchParams) (state ReviewState, err error) {
	p.Once = true
	line, _, err := StoreWatch.Collect(ctx, c, p, 0)
	if err == nil {
		err = json.Unmarshal(line, &state)
	}
	return state, err
}

// A lineWriter decodes the lines that are written to it, however they are cut up.
type lineWriter[T any] struct {
	each func(T) error
	line []byte
}

func (w *lineWriter[T]) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if w.line = append(w.line, part...); part[len(part)-1] != '\n' {
			break
		}
		var state T
		if err := json.Unmarshal(w.line, &state); err != nil {
			return 0, err
		}
		if err := w.each(state); err != nil {
			return 0, err
		}
		w.line = w.line[:0]
	}
	return len(p), nil
}

// ListParams are the parameters of StoreList.
type ListParams struct {
	Repo Path `json:"repo"`
	// Discarded includes discarded drafts.
	Discarded bool `json:"discarded,omitempty"`
	// Author stands in for the user, as in Write.
	Author string `json:"author,omitempty"`
}

// WaitingParams are the parameters of StoreWaiting.
type WaitingParams struct {
	Locations []Path `json:"locations"`
}

// A Write is what every change to a review says.
type Write struct {
	// ID makes the write safe to repeat: the same write again changes nothing, and a different one with the same ID is a
	// wire.Conflict. A write that failed has not used up its ID.
	ID string `json:"id"`
	// Subject is as GitOpen returned it.
	Subject Subject `json:"subject"`
	// Writer is an id for the window or the command. A writer never conflicts with itself, so it need not wait for the
	// watch between writes.
	Writer string `json:"writer,omitempty"`
	// Rev is that of the ReviewState in which the author saw what the write overwrites. If another writer has changed
	// that since, the write is a wire.Conflict. Writes that only add ignore it.
	Rev int64 `json:"rev,omitempty"`
	// Author defaults to the user.name in the user's global git settings, or else to the login name.
	Author string `json:"author,omitempty"`
	// Unsent is the key of unsent text to delete if, and only if, the write is saved.
	Unsent string `json:"unsent,omitempty"`
}

// Written is the answer to a write.
type Written struct {
	// ID is the write's.
	ID string `json:"id"`
	// Review is the id of the review that it changed. StorePost names none.
	Review string `json:"review,omitempty"`
	// Rev is the first ReviewState.Rev that includes the write.
	Rev int64 `json:"rev"`
}

// CommentParams are the parameters of StoreComment.
type CommentParams struct {
	Write
	Content
	Anchor Anchor `json:"anchor"`
	Flag   Flag   `json:"flag,omitempty"`
}

// ReplyParams are the parameters of StoreReply.
type ReplyParams struct {
	Write
	Content
	Thread string `json:"thread"`
}

// ResolveParams are the parameters of StoreResolve.
type ResolveParams struct {
	Write
	Thread string `json:"thread"`
	Reopen bool   `json:"reopen,omitempty"`
}

// FlagParams are the parameters of StoreFlag.
type FlagParams struct {
	Write
	Thread string `json:"thread"`
	Flag   Flag   `json:"flag"`
}

// EditParams are the parameters of StoreEdit. The content replaces all of the comment's.
type EditParams struct {
	Write
	Content
	Comment string `json:"comment"`
}

// RetractParams are the parameters of StoreRetract.
type RetractParams struct {
	Write
	Comment string `json:"comment"`
}

// ViewedParams are the parameters of StoreViewed.
type ViewedParams struct {
	Write
	Paths  []Path `json:"paths"`
	Viewed bool   `json:"viewed"`
}

// SummaryParams are the parameters of StoreSummary and StoreSubmit. What is nil stays as it is.
type SummaryParams struct {
	Write
	Summary *string `json:"summary,omitempty"`
	// GeneratedBy goes with Summary.
	GeneratedBy string   `json:"generated_by,omitempty"`
	Verdict     *Verdict `json:"verdict,omitempty"`
}

// MoveParams are the parameters of StoreMove.
type MoveParams struct {
	Write
	// From is the id of the draft.
	From string `json:"from"`
	// DryRun only counts. It needs no ID and ignores Rev.
	DryRun bool `json:"dry_run,omitempty"`
}

// A MoveResult says what a move did or would do. The Rev of a dry run is the one to pass to the move itself.
type MoveResult struct {
	Written
	// The draft's threads, by their new placement.
	Exact    int `json:"exact"`
	Moved    int `json:"moved"`
	Outdated int `json:"outdated"`
	// Its viewed files: those that still count, and those that have changed.
	Viewed int `json:"viewed"`
	Stale  int `json:"stale"`
	Unsent int `json:"unsent"`
}

// KeepParams are the parameters of StoreKeep.
type KeepParams struct {
	Subject Subject `json:"subject"`
	Unsent  Unsent  `json:"unsent"`
	// From is the key of unsent text that this goes on from, and whose place it takes a copy of.
	From string `json:"from,omitempty"`
}

// ForgetParams are the parameters of StoreForget.
type ForgetParams struct {
	Key string `json:"key"`
}

// ResumeParams are the parameters of StoreSaveResume.
type ResumeParams struct {
	Subject Subject `json:"subject"`
	Resume  Resume  `json:"resume"`
}

// RestoreParams are the parameters of StoreRestore.
type RestoreParams struct {
	// Backup is an absolute path. It defaults to the newest good backup.
	Backup Path `json:"backup,omitempty"`
	// Empty starts afresh instead, for when there is no good backup.
	Empty bool `json:"empty,omitempty"`
}

// Restored says what StoreRestore did.
type Restored struct {
	From Path `json:"from,omitempty"`
	// SetAside is where the old store now is, if there was one. It can be restored in its turn.
	SetAside Path `json:"set_aside,omitempty"`
}

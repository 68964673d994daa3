package api

import (
	"crypto/rand"
	"strings"
	"time"
)

// The limits of what a review holds, in bytes unless they count something.
const (
	// MaxBody bounds a comment, a suggestion and a summary, each. Whatever GitHub takes in a comment fits.
	MaxBody = 256 << 10
	// MaxUnsent bounds half-typed text. It is above MaxBody, so that text that is too long to send is still kept.
	MaxUnsent = 1 << 20
	// MaxName bounds an author, a generator, a label, and a symbol's name and kind.
	MaxName = 1 << 10
	// MaxExcerpt is where an excerpt is cut. The thread still covers all of its lines.
	MaxExcerpt = 16 << 10
	// MaxID bounds an id, which is made of ASCII letters, digits, - and _.
	MaxID = 64
	// MaxTabs is how many tabs a Resume may hold.
	MaxTabs = 1000
)

// NewID returns a random id for a write, a writer or unsent text.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// A ReviewState is everything that the store holds about one subject.
type ReviewState struct {
	// Rev counts the store's writes. A write that overwrites something says which Rev its author was looking at.
	Rev int64 `json:"rev"`
	// Me is the author of writes that name none.
	Me    string      `json:"me"`
	Store StoreHealth `json:"store"`
	// Draft is nil until the first mark, and again once the last mark is taken back.
	Draft *Review `json:"draft,omitempty"`
	// Submitted holds the subject's finished reviews, oldest first.
	Submitted []Review `json:"submitted,omitempty"`
	// Threads holds those of the draft and of Submitted, by path and line. So are the threads of other rounds that
	// are open or that this round has answered, with Earlier set.
	Threads []Thread `json:"threads,omitempty"`
	// Citations holds the runs that Submitted and the draft cite, oldest first.
	Citations []Citation `json:"citations,omitempty"`
	// Viewed lists the files that were viewed just as they are now, in this round or another of the same change. Stale
	// lists those that were viewed and have changed since. Both are sorted.
	Viewed []Path `json:"viewed,omitempty"`
	Stale  []Path `json:"stale,omitempty"`
	// Carried lists those of Viewed that only upstream has changed since.
	Carried []Carried `json:"carried,omitempty"`
	// Rounds holds the versions of the change that have been read, this one included, oldest first.
	Rounds []Round `json:"rounds,omitempty"`
	// LastRound is the one that StoreLastReview would find among them, if it is at another head.
	LastRound *Round `json:"last_round,omitempty"`
	// Pending counts the entries on these threads that belong to no draft, and so wait for StorePost.
	Pending int `json:"pending,omitempty"`
	// Unsent is the draft's half-typed text, oldest first.
	Unsent []Unsent `json:"unsent,omitempty"`
	// Earlier holds the drafts of the same change at other commits, newest first: what StoreMove could bring here.
	Earlier []Review `json:"earlier,omitempty"`
	// Later holds the drafts of the same change that were moved away from here, or begun after a review was submitted
	// here. They are worth opening rather than moving.
	Later []Review `json:"later,omitempty"`
}

// ReviewStatus says how far a review has come.
type ReviewStatus string

// The stages of a review.
const (
	ReviewDraft     ReviewStatus = "draft"
	ReviewSubmitted ReviewStatus = "submitted"
	ReviewDiscarded ReviewStatus = "discarded"
)

// A Verdict is a review's conclusion. It is empty in an audit, and in a draft that has none yet.
type Verdict string

// The verdicts.
const (
	VerdictApprove        Verdict = "approve"
	VerdictRequestChanges Verdict = "request-changes"
	VerdictComment        Verdict = "comment"
)

// Verdicts lists every verdict.
func Verdicts() []Verdict { return []Verdict{VerdictApprove, VerdictRequestChanges, VerdictComment} }

// A Review is one reading of one subject.
type Review struct {
	ID     string       `json:"id"`
	Status ReviewStatus `json:"status"`
	// Rev is that of the last write to the review.
	Rev    int64    `json:"rev"`
	Author string   `json:"author"`
	Base   Revision `json:"base"`
	Head   Revision `json:"head"`
	// Summary is untrusted Markdown, and GeneratedBy names the model that wrote it, if one did.
	Summary     string  `json:"summary"`
	GeneratedBy string  `json:"generated_by,omitempty"`
	Verdict     Verdict `json:"verdict"`
	// Supersedes is the id of the round before.
	Supersedes string       `json:"supersedes,omitempty"`
	Created    time.Time    `json:"created"`
	Updated    time.Time    `json:"updated"`
	Submitted  time.Time    `json:"submitted,omitzero"`
	Counts     ReviewCounts `json:"counts"`
}

// Audit reports whether the review is of one commit's code, with findings and no verdict.
func (r Review) Audit() bool { return r.Base.Commit == r.Head.Commit }

// ReviewCounts says how much a review holds.
type ReviewCounts struct {
	Threads int `json:"threads"`
	Open    int `json:"open"`
	// NeedsReply counts the threads with NeedsReply set.
	NeedsReply int `json:"needs_reply"`
	// Pending counts the entries on its threads that wait for StorePost.
	Pending int `json:"pending"`
	Viewed  int `json:"viewed"`
	Unsent  int `json:"unsent"`
	// Runs counts its citations.
	Runs int `json:"runs,omitempty"`
}

// A Side is one of a subject's two commits.
type Side string

// The sides. Where a side is asked for, an empty one is the head, or the base for a file that the change deletes.
const (
	SideHead Side = "head"
	SideBase Side = "base"
)

// AnchorKind says what a thread is about.
type AnchorKind string

// What a thread can be about.
const (
	AnchorLines  AnchorKind = "lines"
	AnchorFile   AnchorKind = "file"
	AnchorSymbol AnchorKind = "symbol"
)

// An Anchor is a place in a subject. In a write, Kind may be left out, and EndLine defaults to Line.
type Anchor struct {
	Kind AnchorKind `json:"kind"`
	// Path is as in Change, whichever the side. A write may use either name of a renamed file.
	Path Path `json:"path"`
	Side Side `json:"side"`
	// Line and EndLine are inclusive. They are 0 for a file, and for whatever is Outdated.
	Line    int `json:"line"`
	EndLine int `json:"end_line"`
	// Symbol is the qualified name of what the lines define.
	Symbol     string `json:"symbol,omitempty"`
	SymbolKind string `json:"symbol_kind,omitempty"`
}

// Placement says how an anchor has fared since it was written.
type Placement string

// The placements.
const (
	Exact    Placement = "exact"    // the same text, at the same path and lines
	Moved    Placement = "moved"    // the same text, elsewhere
	Outdated Placement = "outdated" // changed, gone, or not to be told from a copy
)

// An Origin is the place that a thread was written on. It never changes.
type Origin struct {
	Commit  string `json:"commit"`
	Path    Path   `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Excerpt is the lines joined by "\n", with no ending after the last, cut at MaxExcerpt.
	Excerpt string `json:"excerpt"`
}

// A Flag says how much a thread matters. Most have none.
type Flag string

// The flags.
const (
	FlagBlocker  Flag = "blocker"
	FlagQuestion Flag = "question"
	FlagNit      Flag = "nit"
	FlagPraise   Flag = "praise"
)

// Flags lists every flag, gravest first.
func Flags() []Flag { return []Flag{FlagBlocker, FlagQuestion, FlagNit, FlagPraise} }

// ThreadState says whether a thread is settled.
type ThreadState string

// The states of a thread.
const (
	ThreadOpen     ThreadState = "open"
	ThreadResolved ThreadState = "resolved"
)

// A Thread is a conversation about one place, as it stands with its pending entries applied.
type Thread struct {
	ID     string `json:"id"`
	Review string `json:"review"`
	// Draft is set until that review is submitted.
	Draft bool `json:"draft"`
	Anchor
	Placement Placement   `json:"placement"`
	Original  Origin      `json:"original"`
	Flag      Flag        `json:"flag,omitempty"`
	State     ThreadState `json:"state"`
	// Earlier is set for a thread of another round.
	Earlier *Earlier `json:"earlier,omitempty"`
	// Elsewhere marks a thread that is Outdated only because its lines are not in the subject's Part.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Pending is set while anything in the thread is yet to be submitted or posted.
	Pending bool `json:"pending,omitempty"`
	// NeedsReply marks an open thread that the user has commented on and whose last comment is someone else's.
	NeedsReply bool `json:"needs_reply,omitempty"`
	// Comments is never empty. The first has the thread's id.
	Comments []Comment `json:"comments"`
}

// Content is what a comment says.
type Content struct {
	// Body is untrusted Markdown. It may be empty beside a suggestion or a flag.
	Body string `json:"body"`
	// Suggestion is text to replace the thread's lines, which must be at the head. An empty one deletes them. The
	// last line needs its newline only if it is empty.
	Suggestion *string `json:"suggestion,omitempty"`
	// GeneratedBy names the model that wrote the content. It says nothing about the author.
	GeneratedBy string `json:"generated_by,omitempty"`
}

// A Comment is one message of a thread, in its latest wording.
type Comment struct {
	ID      string    `json:"id"`
	Author  string    `json:"author"`
	Created time.Time `json:"created"`
	Content
	// Pending is set while the comment, or a change to it, is yet to be submitted or posted.
	Pending bool `json:"pending,omitempty"`
	// Edited is set if it was reworded after it was posted.
	Edited bool `json:"edited,omitempty"`
	// Retracted comments have no content.
	Retracted bool `json:"retracted,omitempty"`
}

// Purpose says what unsent text was going to be.
type Purpose string

// The purposes of unsent text.
const (
	ForThread  Purpose = "thread"
	ForReply   Purpose = "reply"
	ForEdit    Purpose = "edit"
	ForSummary Purpose = "summary"
)

// Unsent is half-typed text. It is a mark, so it starts a draft, and it outlives what it answers.
type Unsent struct {
	// Key is an id that the client chooses.
	Key     string  `json:"key"`
	Purpose Purpose `json:"purpose"`
	// Anchor is where a new thread will go. A reply or an edit may have one too, for if its thread is deleted.
	// If a move leaves it Outdated, it can still be passed, just as it is, to
	// StoreKeep, and to StoreComment along with Key.
	Anchor Anchor `json:"anchor,omitzero"`
	// Target is the thread that is being answered, or the comment that is being edited.
	Target     string  `json:"target,omitempty"`
	Body       string  `json:"body"`
	Suggestion *string `json:"suggestion,omitempty"`
	Flag       Flag    `json:"flag,omitempty"`
	// Rev is kept for the client: the one at which it read the text that is being edited.
	Rev int64 `json:"rev,omitempty"`

	// The store sets the rest.
	Placement Placement `json:"placement,omitempty"`
	Original  Origin    `json:"original,omitzero"`
	Updated   time.Time `json:"updated,omitzero"`
}

// A Resume is where a window was.
type Resume struct {
	Tabs []Tab `json:"tabs,omitempty"`
	// Current is an index into Tabs.
	Current int `json:"current"`
}

// A Tab is an open file and its cursor.
type Tab struct {
	Path   Path `json:"path"`
	Side   Side `json:"side"`
	Line   int  `json:"line"`
	Column int  `json:"column"`
}

// A Timeline is the rounds of one change.
type Timeline struct {
	// Reviews is newest first. Of each summary it holds the first line, cut at MaxName.
	Reviews []Review `json:"reviews"`
}

// Waiting is what a repository's reviews want from the user.
type Waiting struct {
	Location   Path `json:"location"`
	Drafts     int  `json:"drafts"`
	NeedsReply int  `json:"needs_reply"`
	Pending    int  `json:"pending"`
}

// StoreCondition says what can be done with the store. Only one that is StoreOK takes writes.
type StoreCondition string

// The conditions of a store.
const (
	StoreOK      StoreCondition = "ok"
	StoreNewer   StoreCondition = "newer"   // a later version of cb has written it
	StoreForeign StoreCondition = "foreign" // another program, or another branch of cb, has written it
	StoreDamaged StoreCondition = "damaged"
)

// StoreHealth says which store is in use, and what is wrong with it.
type StoreHealth struct {
	// Path need not exist: the first mark creates it.
	Path        Path           `json:"path"`
	Development bool           `json:"development,omitempty"`
	Condition   StoreCondition `json:"condition"`
	// Problem gives the cause and the next step, unless the condition is StoreOK.
	Problem string `json:"problem,omitempty"`
	// Backup is the newest good one. It is looked for only when the store is damaged.
	Backup *Backup `json:"backup,omitempty"`
}

// A Backup is a whole copy of the store.
type Backup struct {
	Path Path `json:"path"`
	// Kind is "daily", "quit", "manual", or "before-" and the number of a migration.
	Kind string    `json:"kind"`
	Time time.Time `json:"time"`
	Size int64     `json:"size"`
}

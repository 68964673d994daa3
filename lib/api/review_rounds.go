package api

import (
	"time"

	"code-browser/lib/wire"
)

// cb-store's methods for reading a change again, or a commit at a time.
var (
	// StoreLastReview finds the version of a change that the user has read: that of their last submitted review, or
	// else the viewed files of a draft at another head.
	StoreLastReview = wire.Unary[LastReviewParams, LastReview]{Name: "store.last-review", Retry: true}
	// StoreSteps is GitSteps with the user's progress.
	StoreSteps = wire.Stream[Subject, StepProgress, wire.None]{Name: "store.steps", Retry: true}
)

// PartKind says how a part of a change was picked.
type PartKind string

// The kinds of part.
const (
	PartSince  PartKind = "since"  // what the author has done since a review; its head is the subject's
	PartCommit PartKind = "commit" // one commit
)

// A Part is two commits that show some of a change. The review stays that of the whole change, but the store takes and
// gives anchors and viewed marks as they are in the part.
type Part struct {
	Kind PartKind `json:"kind"`
	Base Revision `json:"base"`
	Head Revision `json:"head"`
}

// Shown returns the subject's part as a subject of its own, or the subject if it has none.
func (s Subject) Shown() Subject {
	if s.Part.Kind == "" {
		return s
	}
	return Subject{Repo: s.Repo, Base: s.Part.Base, Head: s.Part.Head}
}

// Whole returns the subject without its part.
func (s Subject) Whole() Subject {
	s.Part = Part{}
	return s
}

// A Round is a version of a change that somebody has read.
type Round struct {
	// Number counts the change's reviews from 1. A draft that was moved has a round, with its number, at each place.
	Number  int          `json:"number"`
	Review  string       `json:"review"`
	Status  ReviewStatus `json:"status"`
	Verdict Verdict      `json:"verdict"`
	Author  string       `json:"author"`
	Base    Revision     `json:"base"`
	Head    Revision     `json:"head"`
	// Time is when it was submitted, moved away or last written to.
	Time time.Time `json:"time"`
}

// Carried is a file that counts as viewed although its content is new, because the author's change to it is not.
type Carried struct {
	Path Path `json:"path"`
	// From is the head at which it was viewed.
	From string `json:"from"`
}

// Earlier says what has become of the lines of an earlier round's thread.
type Earlier struct {
	Round   int  `json:"round"`
	Changed bool `json:"changed"`
	// Line and EndLine are the lines that stand in the place of changed ones, or the line before if none does. They are
	// 0 if that is not known.
	Line    int `json:"line,omitempty"`
	EndLine int `json:"end_line,omitempty"`
	// Now is their text, in the form of Origin.Excerpt. It is nil if the lines are gone, or have not changed.
	Now *string `json:"now,omitempty"`
}

// LastReviewParams are the parameters of StoreLastReview.
type LastReviewParams struct {
	Subject Subject `json:"subject"`
	// From names the head that was reviewed, which need have no review in the store.
	From string `json:"from,omitempty"`
	// Author stands in for the user, as in Write.
	Author string `json:"author,omitempty"`
}

// A LastReview is what to ask GitSince or GitBaseline.
type LastReview struct {
	Since SinceParams `json:"since"`
	// Round is zero if From has no review.
	Round Round `json:"round,omitzero"`
}

// StepProgress is how far the reading of one commit has come.
type StepProgress struct {
	Step
	Files  int `json:"files"`
	Viewed int `json:"viewed"`
}

// Part returns the part of a change that the commit is.
func (s Step) Part() Part {
	const short = 8
	return Part{Kind: PartCommit, Base: Revision{s.Base[:short], s.Base}, Head: Revision{s.Commit.Commit[:short], s.Commit.Commit}}
}

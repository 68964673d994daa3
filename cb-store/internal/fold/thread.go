// Package fold derives what a review shows from what the store records. It is pure.
package fold

import (
	"slices"
	"time"

	"code-browser/lib/api"
)

// A Kind says what an entry does.
type Kind string

// The kinds of entry. One that a later format adds is passed over.
const (
	Comment Kind = "comment"
	Edit    Kind = "edit"
	Retract Kind = "retract"
	Resolve Kind = "resolve"
	Reopen  Kind = "reopen"
	Flag    Kind = "flag"
)

// An Entry is one act in a thread. Once it is posted it never changes.
type Entry struct {
	ID     string
	Thread string
	// Review is the one that it is, or will be, posted with; empty for an entry that is posted on its own.
	Review string
	Kind   Kind
	// Target is the comment that an Edit or a Retract applies to.
	Target  string
	Author  string
	Created time.Time
	Posted  time.Time
	// Flag belongs to a Flag entry, and to a thread's first comment.
	Flag api.Flag
	api.Content
}

// Pending reports whether the entry is yet to be posted.
func (e Entry) Pending() bool { return e.Posted.IsZero() }

// Loose reports whether the entry is pending and no draft will post it.
func (e Entry) Loose() bool { return e.Pending() && e.Review == "" }

// Thread fills in t from its entries, which are in the order they were written, for the user called me.
func Thread(t api.Thread, entries []Entry, me string) api.Thread {
	t.State = api.ThreadOpen
	for _, e := range entries {
		t.Pending = t.Pending || e.Pending()
		switch e.Kind {
		case Comment:
			if len(t.Comments) == 0 {
				t.Flag = e.Flag
			}
			t.Comments = append(t.Comments,
				api.Comment{ID: e.ID, Author: e.Author, Created: e.Created, Content: e.Content, Pending: e.Pending()})
		case Edit, Retract:
			if i := slices.IndexFunc(t.Comments, func(c api.Comment) bool { return c.ID == e.Target }); i >= 0 {
				amend(&t.Comments[i], e)
			}
		case Resolve:
			t.State = api.ThreadResolved
		case Reopen:
			t.State = api.ThreadOpen
		case Flag:
			t.Flag = e.Flag
		}
	}
	t.NeedsReply = t.State == api.ThreadOpen && awaits(t.Comments, me)
	return t
}

func amend(c *api.Comment, e Entry) {
	switch {
	case c.Retracted:
		return
	case e.Kind == Retract:
		c.Content, c.Retracted = api.Content{}, true
	default:
		c.Content, c.Edited = e.Content, true
	}
	c.Pending = c.Pending || e.Pending()
}

// awaits reports whether I took part and somebody else has the last word that still stands.
func awaits(comments []api.Comment, me string) bool {
	tookPart, last := false, me
	for _, c := range comments {
		tookPart = tookPart || c.Author == me
		if !c.Retracted {
			last = c.Author
		}
	}
	return tookPart && last != me
}

// Tally adds a thread to the counts that depend on folding. They must start with every thread counted as open.
func Tally(counts *api.ReviewCounts, entries []Entry, me string) {
	t := Thread(api.Thread{}, entries, me)
	if t.State == api.ThreadResolved {
		counts.Open--
	}
	if t.NeedsReply {
		counts.NeedsReply++
	}
	for _, e := range entries {
		if e.Loose() {
			counts.Pending++
		}
	}
}

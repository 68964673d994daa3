package card

import (
	"cmp"
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// Remote is what a card has to do with a forge. It is the zero value for a thread that is only here.
type Remote struct {
	// System is set if the thread is the forge's, and none of the review's.
	System string
	// Waiting holds the ids of its replies that are yet to be exported.
	Waiting []string
	// Wished is set if its state is yet to be exported, and Gone if the forge no longer has it.
	Wished, Gone bool
	// There is set on a local thread that has been exported, to its state on the forge.
	There api.ThreadState
}

// FromRemote returns the card of a forge's thread. It leaves out the words of comments for which repeats holds, since
// a local card shows those.
func FromRemote(o *api.Overlay, t api.RemoteThread, repeats func(api.RemoteComment) bool) *Card {
	c := &Card{
		Me: o.Account, Remote: Remote{System: o.System, Wished: t.Wanted != "", Gone: t.Deleted},
		Thread: api.Thread{ID: t.ID, Anchor: t.Anchor, Placement: t.Placement, Original: t.Original, State: cmp.Or(t.Wanted, t.State)},
	}
	tookPart := false
	for i, said := range t.Comments {
		comment := api.Comment{ID: said.ID, Author: said.Author, Created: said.Created, Content: said.Content, Edited: said.Edited, Pending: said.Pending}
		if tookPart = tookPart || said.Mine; said.Mine {
			comment.Author = c.Me
		}
		switch {
		case said.Waiting:
			c.Remote.Waiting = append(c.Remote.Waiting, said.ID)
		case repeats(said) && i > 0:
			continue
		case repeats(said):
			comment.Content = api.Content{}
		case t.Kind == api.AnchorLines:
			comment.Body, comment.Suggestion = markdown.CutSuggestion(said.Body)
		}
		c.NeedsReply = c.State == api.ThreadOpen && tookPart && !said.Mine
		c.Comments = append(c.Comments, comment)
	}
	// A thread's id names its first stop. One that is gone may have nothing left but replies that wait.
	if t.Comments[0].Waiting {
		c.Comments = slices.Insert(c.Comments, 0, api.Comment{Author: "deleted", Created: t.Comments[0].Created})
	}
	c.Comments[0].ID = t.ID
	return c
}

// IsRemote reports whether the thread is a forge's.
func (c *Card) IsRemote() bool { return c.Remote.System != "" }

// Waits reports whether a comment is a reply to a forge's thread that can still be changed here.
func (c *Card) Waits(comment string) bool { return slices.Contains(c.Remote.Waiting, comment) }

func (c *Card) remoteBadges(t *theme.Theme) (spans []canvas.Span) {
	add := func(holds bool, text string, style canvas.Style) {
		if holds {
			spans = append(spans, canvas.Span{Text: " " + text, Style: style})
		}
	}
	add(c.Remote.Wished || len(c.Remote.Waiting) > 0, "to export", t.Warning)
	add(c.Remote.Gone, "deleted there", t.Warning)
	add(c.Remote.There == api.ThreadOpen, "sent", t.Renamed)
	add(c.Remote.There == api.ThreadResolved, "resolved there", t.Renamed)
	add(c.IsRemote(), "remote", t.Renamed)
	return spans
}

// foldedRemote is the one line of a forge's thread that is resolved or outdated.
func (c *Card) foldedRemote() markdown.Line {
	state := markdown.Run{Text: c.History(), Role: markdown.Warning}
	if c.State == api.ThreadResolved {
		state = markdown.Run{Text: "✓ resolved", Role: markdown.Added}
	}
	if c.Remote.Wished {
		state.Text += ", to export"
	}
	return markdown.Line{{Text: "remote ", Role: markdown.Muted}, state, {Text: "  " + c.Comments[0].Author + ": " + c.Gist(), Role: markdown.Muted}}
}

func (c *Card) remoteHints(t *theme.Theme, resolve string) []canvas.Span {
	spans := slices.Concat([]canvas.Span{{Text: " "}}, t.Offer(command.Reply, "reply"), t.Offer(command.Resolve, resolve))
	return append(spans, canvas.Span{Text: t.Keys.Key(command.Export), Style: t.Key}, canvas.Span{Text: " send to " + c.Remote.System + " ", Style: t.Muted})
}

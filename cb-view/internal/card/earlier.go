package card

import (
	"fmt"

	"code-browser/cb-view/internal/markdown"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

// Comparable reports whether the card is an earlier round's, and its lines have a before and an after.
func (c *Card) Comparable() bool {
	return c.Earlier != nil && c.Earlier.Changed && c.Kind != api.AnchorFile
}

// History says in a few words what has become of the thread's lines, if that is news.
func (c *Card) History() string {
	switch {
	case c.Elsewhere:
		return "not in this view"
	case c.Earlier == nil && c.Placement == api.Outdated:
		return "outdated"
	case c.Earlier == nil:
		return ""
	}
	what, round := "lines", "an earlier round"
	if c.Kind == api.AnchorFile {
		what = "file"
	}
	if c.Earlier.Round > 0 {
		round = fmt.Sprint("round ", c.Earlier.Round)
	}
	if c.Earlier.Changed {
		return what + " changed since " + round
	}
	return what + " unchanged since " + round
}

// history is about for a thread that was written on other commits than those that are shown.
func (c *Card) history(width int) []markdown.Line {
	text, role := c.History(), markdown.Muted
	if c.Comparable() {
		role = markdown.Warning
	}
	if was := c.Original; c.Placement == api.Outdated && (c.Earlier == nil || c.Earlier.Line == 0) {
		text += "; written on " + Where(api.Anchor{Path: was.Path, Line: was.Line, EndLine: was.EndLine}) + " at " + gitid.Short(was.Commit)
	}
	lines := markdown.Wrap(markdown.Run{}, markdown.Line{{Text: string(text[0]-'a'+'A') + text[1:], Role: role}}, width)
	if !c.Compared || !c.Comparable() {
		return lines
	}
	after := ""
	if c.Earlier.Now != nil {
		after = *c.Earlier.Now + "\n"
	}
	return append(lines, replacement(c.Original.Excerpt+"\n", after, width)...)
}

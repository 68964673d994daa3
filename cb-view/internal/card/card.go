// Package card draws a thread, or text that is not sent yet, as a box among a file's lines.
package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

// maxExcerpt is how many of an outdated thread's original lines are shown.
const maxExcerpt = 12

// A Card is a thread with any unsent answers to it. For unsent text that would start a thread, it has no Comments.
type Card struct {
	api.Thread
	Unsent []api.Unsent
	// Me is the user's name.
	Me string
	// Expanded shows a resolved thread in full.
	Expanded bool
	// Compared shows what the lines of an earlier round's thread have become.
	Compared bool
	// Library renders the bodies.
	Library *markdown.Library
	Remote  Remote

	width   int
	lines   []line
	stops   []string
	gallery markdown.Gallery
	// waiting is set if a body had images or had not been parsed when it was laid out, at that version of the library.
	waiting bool
	version int
}

type edge int

const (
	body edge = iota
	top
	divider
	bottom
	folded
)

type line struct {
	edge edge
	markdown.Row
}

// Where says in a few words what an anchor is on.
func Where(a api.Anchor) string {
	where := string(a.Path)
	if a.Line > 0 {
		where += fmt.Sprintf(":%d", a.Line)
	}
	if a.EndLine > a.Line {
		where += fmt.Sprintf("-%d", a.EndLine)
	}
	if a.Line > 0 && a.Side == api.SideBase {
		where += " (base)"
	}
	return where
}

// Anchor returns the lines that the card goes under. A symbol's thread goes under its first line.
func (c *Card) Anchor() (doc.Side, doc.Range) {
	switch {
	case c.Line == 0 && c.Earlier != nil && c.Earlier.Line > 0:
		return doc.SideOf(c.Side), doc.Range{Start: c.Earlier.Line, End: c.Earlier.EndLine + 1}
	case c.Line == 0:
		return doc.Head, doc.Range{}
	case c.Kind == api.AnchorSymbol:
		return doc.SideOf(c.Side), doc.Range{Start: c.Line, End: c.Line + 1}
	}
	return doc.SideOf(c.Side), doc.Range{Start: c.Line, End: max(c.EndLine, c.Line) + 1}
}

// Place returns where the card is.
func (c *Card) Place() intent.Place {
	place := intent.Place{Path: c.Path, Side: doc.SideOf(c.Side), Line: c.Line, Note: c.ID}
	if len(c.Comments) == 0 {
		place.Note = c.Unsent[0].Key
	}
	return place
}

// Gist returns the start of what the card says, on one line.
func (c *Card) Gist() string {
	content := api.Content{}
	switch {
	case c.IsRemote() && len(c.Comments) > 1 && c.Comments[0].Content == content: // the first is shown elsewhere, or gone
		content = c.Comments[1].Content
	case len(c.Comments) > 0:
		content = c.Comments[0].Content
	default:
		content.Body = c.Unsent[0].Body
	}
	switch gist := Gist(content.Body, 400); {
	case gist != "":
		return gist
	case content.Suggestion != nil:
		return "(a suggestion)"
	case len(c.Comments) > 0 && c.Comments[0].Retracted:
		return "(retracted)"
	}
	return "(" + string(c.Flag) + ")"
}

// Gist returns at most size bytes of a body, on one line.
func Gist(body string, size int) string {
	return strings.ToValidUTF8(strings.Join(strings.Fields(body[:min(len(body), size)]), " "), "")
}

// Folded reports whether the card takes one line.
func (c *Card) Folded() bool {
	astray := c.IsRemote() && c.Placement == api.Outdated && !c.NeedsReply && len(c.Remote.Waiting) == 0
	return (c.State == api.ThreadResolved || astray) && !c.Expanded && len(c.Unsent) == 0
}

// Stops returns, for each line at a width, the id of the comment or the key of the unsent text that it shows.
func (c *Card) Stops(width int) []string {
	if width != c.width {
		c.width, c.lines, c.stops, c.gallery = width, nil, nil, c.Library.Gallery()
		c.layOut(max(width-4, 1))
	}
	return c.stops
}

// Links returns the targets of the links in a comment, as it was last laid out.
func (c *Card) Links(comment string) []string {
	var lines []markdown.Line
	for i, stop := range c.stops {
		if stop == comment {
			lines = append(lines, c.lines[i].Line)
		}
	}
	return markdown.Targets(lines...)
}

// Stale reports whether a new card for the same thread might look better.
func (c *Card) Stale() bool { return c.waiting && c.version != c.Library.Version() }

// Wants returns what the card's pictures are waiting for. It lays the card out only if it may have any.
func (c *Card) Wants(width int) markdown.Wants {
	if slices.ContainsFunc(c.Comments, func(comment api.Comment) bool { return mayHaveImages(comment.Body) }) ||
		slices.ContainsFunc(c.Unsent, func(u api.Unsent) bool { return mayHaveImages(u.Body) }) {
		c.Stops(width)
	}
	return c.gallery.Wants
}

func mayHaveImages(text string) bool {
	return strings.Contains(text, "![") || strings.Contains(text, "<")
}

func (c *Card) render(stop, text string, width int) {
	rows, settled := c.gallery.Render(text, width)
	if !settled && !c.waiting {
		c.waiting, c.version = true, c.Library.Version()
	}
	for _, row := range rows {
		c.lines, c.stops = append(c.lines, line{body, row}), append(c.stops, stop)
	}
}

func (c *Card) add(stop string, e edge, lines ...markdown.Line) {
	for _, text := range lines {
		c.lines, c.stops = append(c.lines, line{e, markdown.Row{Line: text}}), append(c.stops, stop)
	}
}

func (c *Card) layOut(width int) {
	if c.Folded() && c.IsRemote() {
		c.add(c.ID, folded, c.foldedRemote())
		return
	} else if c.Folded() {
		c.add(c.ID, folded, markdown.Line{{Text: "✓ resolved  ", Role: markdown.Added}, {Text: c.Gist(), Role: markdown.Muted}})
		return
	}
	heading := func(stop string, text markdown.Line) {
		if len(c.lines) > 0 {
			c.add(stop, divider, text)
			return
		}
		c.add(stop, top, text)
		c.add(stop, body, c.about(width)...)
	}
	for _, comment := range c.Comments {
		heading(comment.ID, c.byline(comment))
		c.render(comment.ID, comment.Body, width)
		if comment.Suggestion != nil {
			c.add(comment.ID, body, markdown.Line{{Text: "Suggestion:", Role: markdown.Muted}})
			c.add(comment.ID, body, replacement(c.Original.Excerpt+"\n", *comment.Suggestion, width)...)
		}
	}
	for _, unsent := range c.Unsent {
		title := "unsent"
		if unsent.Purpose != api.ForThread {
			title += " " + string(unsent.Purpose)
		}
		heading(unsent.Key, markdown.Line{{Text: title, Role: markdown.Warning}})
		c.render(unsent.Key, unsent.Body, width)
	}
	c.add(c.stops[len(c.stops)-1], bottom, nil)
}

// about says what the card is on, where its position does not.
func (c *Card) about(width int) []markdown.Line {
	note := func(text string, role markdown.Role) []markdown.Line {
		return markdown.Wrap(markdown.Run{}, markdown.Line{{Text: text, Role: role}}, width)
	}
	switch was := c.Original; {
	case c.Earlier != nil || c.Elsewhere:
		return c.history(width)
	case c.Placement == api.Outdated:
		where := Where(api.Anchor{Path: was.Path, Line: was.Line, EndLine: was.EndLine})
		lines := note("Outdated: written on "+where+" at "+gitid.Short(was.Commit), markdown.Warning)
		excerpt := quote("▎ ", was.Excerpt, markdown.Muted, width)
		if len(excerpt) > maxExcerpt {
			excerpt = append(excerpt[:maxExcerpt], markdown.Line{{Text: "▎ …", Role: markdown.Muted}})
		}
		return append(lines, excerpt...)
	case c.Kind == api.AnchorSymbol:
		return note("On "+c.SymbolKind+" "+c.Symbol, markdown.Muted)
	case c.Kind == api.AnchorFile:
		return note("On the whole file", markdown.Muted)
	}
	return nil
}

// replacement shows a suggestion as a patch, in which the lines that it keeps at either end are plain.
func replacement(before, after string, width int) []markdown.Line {
	if after != "" && !strings.HasSuffix(after, "\n") {
		after += "\n"
	}
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	part := func(prefix string, lines []string, role markdown.Role) []markdown.Line {
		return quote(prefix, strings.Join(lines, ""), role, width)
	}
	return slices.Concat(part("  ", old[:head], markdown.Muted), part("− ", old[head:len(old)-tail], markdown.Removed),
		part("+ ", now[head:len(now)-tail], markdown.Added), part("  ", old[len(old)-tail:], markdown.Muted))
}

func quote(prefix, text string, role markdown.Role, width int) (lines []markdown.Line) {
	for source := range strings.Lines(text) {
		code := markdown.Line{{Text: strings.TrimRight(source, "\r\n"), Role: role}}
		lines = append(lines, markdown.Wrap(markdown.Run{Text: prefix, Role: role}, code, width)...)
	}
	return lines
}

func (c *Card) byline(comment api.Comment) markdown.Line {
	author := markdown.Run{Text: comment.Author, Role: markdown.Strong}
	if comment.Author == c.Me {
		author = markdown.Run{Text: "you", Role: markdown.Link}
	}
	byline := markdown.Line{author}
	fact := func(holds bool, text string, role markdown.Role) {
		if holds {
			byline = append(byline, markdown.Run{Text: " · ", Role: markdown.Muted}, markdown.Run{Text: text, Role: role})
		}
	}
	fact(comment.GeneratedBy != "", "generated by "+comment.GeneratedBy, markdown.Warning)
	fact(comment.Retracted, "retracted", markdown.Warning)
	fact(comment.Pending, "pending", markdown.Muted)
	fact(c.Waits(comment.ID), "to export", markdown.Warning)
	fact(comment.Edited, "edited", markdown.Muted)
	fact(true, phrase.Ago(comment.Created, time.Now()), markdown.Muted)
	return byline
}

// Badges returns what a thread's state is worth saying, each after a space.
func (c *Card) Badges(t *theme.Theme) (spans []canvas.Span) {
	for _, badge := range []struct {
		holds bool
		canvas.Span
	}{
		{c.Flag != "", canvas.Span{Text: " " + string(c.Flag), Style: t.Flag(c.Flag)}},
		{c.NeedsReply, canvas.Span{Text: " needs your reply", Style: t.Warning}},
		{c.State == api.ThreadResolved, canvas.Span{Text: " resolved", Style: t.Added}},
	} {
		if badge.holds {
			spans = append(spans, badge.Span)
		}
	}
	return append(spans, c.remoteBadges(t)...)
}

// DrawLine draws one of the lines that Stops last counted.
func (c *Card) DrawLine(r canvas.Region, t *theme.Theme, i int, cursor string) {
	l, border, focused := c.lines[i], t.Faint, slices.Contains(c.stops, cursor)
	if cursor == c.stops[i] {
		border = t.Accent
	}
	inside, text, gap := r.Sub(2, 0, r.W-4, 1), l.Spans(t), canvas.Span{Text: " "}
	switch l.edge {
	case folded:
		r.Text(0, "▸", border)
		inside.Fit(text...)
	case body:
		r.Text(0, "│", border)
		r.Text(r.W-1, "│", border)
		inside.Spans(0, text...)
		l.DrawPicture(inside, t)
	case top:
		r.Rule(0, "╭", "╮", border)
		if badges := c.Badges(t); badges != nil {
			inside = inside.Right(append(badges, gap)...)
		}
		inside.Fit(slices.Concat([]canvas.Span{gap}, text, []canvas.Span{gap})...)
	case divider:
		r.Rule(0, "├", "┤", border)
		inside.Fit(slices.Concat([]canvas.Span{gap}, text, []canvas.Span{gap})...)
	case bottom:
		if r.Rule(0, "╰", "╯", border); focused {
			inside.Spans(0, c.hints(t, cursor)...)
		}
	}
}

func (c *Card) hints(t *theme.Theme, cursor string) []canvas.Span {
	resolve := "resolve"
	if c.State == api.ThreadResolved {
		resolve = "reopen"
	}
	spans := slices.Concat(t.Offer(command.Reply, "reply"), t.Offer(command.Edit, "edit"),
		t.Offer(command.Resolve, resolve), t.Offer(command.Flag, "flag"))
	if c.IsRemote() && !c.Waits(cursor) && !slices.ContainsFunc(c.Unsent, func(u api.Unsent) bool { return u.Key == cursor }) {
		return c.remoteHints(t, resolve)
	} else if c.IsRemote() {
		spans = t.Offer(command.Edit, "edit")
	}
	if c.Comparable() {
		spans = append(t.Offer(command.BeforeAndAfter, "before and after"), spans...)
	}
	if slices.ContainsFunc(c.Unsent, func(u api.Unsent) bool { return u.Key == cursor }) {
		spans = t.Offer(command.Activate, "go on writing")
	}
	return slices.Concat([]canvas.Span{{Text: " "}}, spans,
		[]canvas.Span{{Text: t.Keys.Key(command.Delete), Style: t.Key}, {Text: " delete ", Style: t.Muted}})
}

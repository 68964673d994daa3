// Package panel is the pane that sums up the review: its state, its summary and its threads.
package panel

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

// A Pane is a list of lines, some of which lead somewhere.
type Pane struct {
	// Library renders the summaries.
	Library *markdown.Library
	gallery markdown.Gallery
	version int

	state *api.ReviewState
	cards []*card.Card
	// attachable is set for a change that has no destination.
	attachable bool

	// The rows depend on these too, and are built again when any of the four changes.
	width int
	theme *theme.Theme
	rows  []row
	list  scroll.List
}

type row struct {
	spans []canvas.Span
	does  intent.Intent
	// body is set on a row of a summary, for its picture.
	body markdown.Row
	// continues marks the second line of a thread, which the cursor takes together with the first.
	continues bool
}

// Show sets the review and its cards.
func (p *Pane) Show(state *api.ReviewState, cards []*card.Card) {
	if state != p.state || !slices.Equal(cards, p.cards) || p.version != p.Library.Version() {
		p.state, p.cards, p.version, p.theme = state, cards, p.Library.Version(), nil
	}
}

// OfferAttach says whether the change could be attached to a destination.
func (p *Pane) OfferAttach(attachable bool) {
	if attachable != p.attachable {
		p.attachable, p.theme = attachable, nil
	}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	if len(p.rows) == 0 {
		return nil, false
	}
	if call.ID == command.Activate {
		return p.rows[p.list.Cursor].does, true
	}
	moved := p.list.Do(call)
	if moved && p.rows[p.list.Cursor].continues && call.ID == command.Down {
		p.list.MoveTo(p.list.Cursor + 1)
	}
	if p.rows[p.list.Cursor].continues {
		p.list.Cursor--
	}
	return nil, moved
}

// Chosen returns what the row under the cursor does.
func (p *Pane) Chosen() intent.Intent {
	if len(p.rows) == 0 {
		return nil
	}
	return p.rows[p.list.Cursor].does
}

// Stop returns the id of the thread that the cursor is on, or "".
func (p *Pane) Stop() string {
	open, _ := p.Chosen().(intent.Open)
	return open.Note
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m) {
		return nil
	}
	return p.rows[p.list.Cursor].does
}

// Wants returns what the summaries' pictures are waiting for.
func (p *Pane) Wants() markdown.Wants { return p.gallery.Wants }

// Draw shows the review in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	if t != p.theme || r.W != p.width {
		p.theme, p.width, p.rows, p.gallery = t, r.W, nil, p.Library.Gallery()
		p.build(t, max(r.W-2, 1))
		p.list.SetRows(len(p.rows))
	}
	for i, line := range p.list.Rows(r) {
		if focused && (i == p.list.Cursor || i == p.list.Cursor+1 && p.rows[i].continues) {
			line.Fill(" ", t.Chosen)
		}
		line = line.Sub(1, 0, line.W-2, 1)
		line.Fit(p.rows[i].spans...)
		p.rows[i].body.DrawPicture(line, t)
	}
}

func (p *Pane) add(does intent.Intent, spans ...canvas.Span) {
	p.rows = append(p.rows, row{spans: spans, does: does})
}

func (p *Pane) offer(t *theme.Theme, id command.ID, text string) {
	p.add(intent.Run(id), canvas.Span{Text: t.Keys.Key(id), Style: t.Key}, canvas.Span{Text: " " + text, Style: t.Muted})
}

func (p *Pane) build(t *theme.Theme, width int) {
	if p.state == nil {
		p.add(nil, canvas.Span{Text: "Reading the review…", Style: t.Muted})
		return
	}
	if draft := p.state.Draft; draft != nil {
		p.review(t, *draft, width)
		p.offer(t, command.Submit, "summary and submit")
	} else if len(p.state.Submitted) == 0 {
		text := "No review yet"
		if p.state.LastRound != nil {
			text = "No review of this head yet"
		}
		p.add(nil, canvas.Span{Text: text, Style: t.Muted})
		p.offer(t, command.Comment, "comment on a line")
		p.offer(t, command.Viewed, "mark the file viewed")
	}
	if p.state.Pending > 0 {
		p.offer(t, command.Post, fmt.Sprintf("%d pending", p.state.Pending))
	}
	for _, review := range slices.Backward(p.state.Submitted) {
		if len(p.rows) > 0 {
			p.add(nil)
		}
		p.review(t, review, width)
	}
	if p.attachable {
		p.offer(t, command.Destination, "attach a pull request")
	}
	p.threads(t, false)
	p.threads(t, true)
}

// threads lists the review's own, or else the destination's under its name.
func (p *Pane) threads(t *theme.Theme, remote bool) {
	for i, c := range slices.DeleteFunc(slices.Clone(p.cards), func(c *card.Card) bool { return c.IsRemote() != remote }) {
		if i == 0 {
			p.add(nil)
		}
		if i == 0 && remote {
			p.add(nil, canvas.Span{Text: "On " + c.Remote.System, Style: canvas.Style{}.Bold()})
		}
		p.thread(t, c)
	}
}

func (p *Pane) review(t *theme.Theme, review api.Review, width int) {
	title, about := "Draft", phrase.Count(review.Counts.Threads, "thread")
	if review.Audit() {
		title, about = "Draft audit", phrase.Count(review.Counts.Threads, "finding")
	}
	if review.Status == api.ReviewSubmitted {
		title = strings.Replace(title, "Draft", "Submitted", 1)
		about = review.Author + ", " + phrase.Ago(review.Submitted, time.Now())
	}
	p.add(nil, canvas.Span{Text: title + "  ", Style: canvas.Style{}.Bold()}, t.Verdict(review.Verdict))
	p.add(nil, canvas.Span{Text: about, Style: t.Muted})
	if review.GeneratedBy != "" {
		p.add(nil, canvas.Span{Text: "generated by " + review.GeneratedBy, Style: t.Warning})
	}
	summary, _ := p.gallery.Render(review.Summary, width)
	for _, line := range summary {
		p.rows = append(p.rows, row{spans: line.Spans(t), does: line.Follow(), body: line})
	}
	for _, c := range p.state.Citations {
		if c.Review == review.ID {
			p.citation(t, c, review.Head.Commit)
		}
	}
}

func (p *Pane) citation(t *theme.Theme, c api.Citation, head string) {
	spans := []canvas.Span{{Text: c.Run.Outcome(), Style: t.Removed}}
	if c.Run.ExitCode == 0 {
		spans[0].Style = t.Added
	}
	if c.Run.Commit != head {
		spans = append(spans, canvas.Span{Text: " at " + gitid.Short(c.Run.Commit), Style: t.Warning})
	}
	p.add(intent.ShowCitation(c.ID), append(spans, canvas.Span{Text: " $ ", Style: t.Muted}, canvas.Span{Text: c.Run.CommandLine()})...)
}

func (p *Pane) thread(t *theme.Theme, c *card.Card) {
	anchor := c.Thread.Anchor
	anchor.Path = api.Path(path.Base(string(c.Path)))
	spans := append([]canvas.Span{{Text: card.Where(anchor), Style: t.Accent}}, c.Badges(t)...)
	switch {
	case c.Earlier != nil && c.Earlier.Changed:
		spans = append(spans, canvas.Span{Text: " changed", Style: t.Warning})
	case c.Earlier != nil:
		spans = append(spans, canvas.Span{Text: " unchanged", Style: t.Muted})
	case c.Placement == api.Outdated && !c.Elsewhere:
		spans = append(spans, canvas.Span{Text: " outdated", Style: t.Warning})
	}
	if len(c.Unsent) > 0 {
		spans = append(spans, canvas.Span{Text: " unsent", Style: t.Warning})
	}
	gist := canvas.Span{Text: "  " + c.Gist()}
	if c.State == api.ThreadResolved {
		gist.Style = t.Faint
	}
	open := intent.Open{Place: c.Place()}
	p.rows = append(p.rows, row{spans: spans, does: open}, row{spans: []canvas.Span{gist}, does: open, continues: true})
}

// Package welcome is the screen that offers the recent repositories.
package welcome

import (
	"cmp"
	"slices"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

const maxWidth = 90

// A Pane is the list of recent repositories.
type Pane struct {
	recent  []api.Recent
	list    scroll.List
	listTop int
	waiting map[api.Path]api.Waiting
}

// SetRecent replaces the list.
func (p *Pane) SetRecent(recent []api.Recent) {
	p.recent = recent
	p.list.SetRows(len(recent))
}

// SetWaiting says what a repository's reviews want from the user.
func (p *Pane) SetWaiting(waiting api.Waiting) {
	if p.waiting == nil {
		p.waiting = map[api.Path]api.Waiting{}
	}
	p.waiting[waiting.Location] = waiting
}

func describe(waiting api.Waiting) (text string) {
	if waiting.Drafts > 0 {
		text += "  " + phrase.Count(waiting.Drafts, "draft")
	}
	if waiting.NeedsReply > 0 {
		text += "  " + phrase.Number(waiting.NeedsReply) + " to answer"
	}
	if waiting.Pending > 0 {
		text += "  " + phrase.Number(waiting.Pending) + " to post"
	}
	return text
}

func (p *Pane) open() intent.Intent {
	repo := p.recent[p.list.Cursor]
	return intent.Subject{OpenParams: api.OpenParams{Repo: repo.Location}, URL: repo.URL}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	if call.ID == command.Activate && len(p.recent) > 0 {
		return p.open(), true
	}
	return nil, p.list.Do(call)
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m.From(0, p.listTop)) {
		return nil
	}
	return p.open()
}

// Draw shows the screen in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, _ bool) {
	const above, below = 4, 2 // rows around the list
	page := r.Centre(min(r.W-4, maxWidth), max(len(p.recent), 1)+above+below)
	page.Row(0).Spans(1, canvas.Span{Text: "cb", Style: t.Key}, canvas.Span{Text: "  read a change in whole files", Style: t.Muted})
	page.Rule(1, "─", "─", t.Border)
	page.Row(3).Text(1, "Recent repositories", canvas.Style{}.Bold())

	list := page.Sub(0, above, page.W, page.H-above-below)
	p.listTop = list.Y - r.Y
	hints := slices.Concat(t.Offer(command.Omnibar, "type a path or a URL"), t.Offer(command.Inbox, "inbox"), t.Offer(command.Quit, "quit"))
	if len(p.recent) == 0 {
		list.Text(1, "None yet. Run cb open . in a git repository.", t.Muted)
	} else {
		hints = slices.Concat(t.Offer(command.Activate, "open"), hints)
	}
	page.Row(page.H-1).Spans(1, hints...)

	nameWidth := 0
	for _, repo := range p.recent {
		nameWidth = min(max(nameWidth, canvas.Width(canvas.Span{Text: repo.Name + "  " + repo.Head})), page.W/2)
	}
	for i, line := range p.list.Rows(list) {
		if i == p.list.Cursor {
			line.Fill(" ", t.Chosen)
		}
		repo := p.recent[i]
		line = line.Sub(1, 0, line.W-2, 1).Right(canvas.Span{Text: "  " + phrase.Ago(repo.Opened, time.Now()), Style: t.Muted})
		line = line.Right(canvas.Span{Text: describe(p.waiting[repo.Location]), Style: t.Warning})
		line.Sub(0, 0, nameWidth, 1).Fit(canvas.Span{Text: repo.Name + "  "}, canvas.Span{Text: repo.Head, Style: t.Accent})
		line.From(nameWidth + 3).FitEnd(canvas.Span{Text: cmp.Or(repo.URL, string(repo.Location)), Style: t.Muted})
	}
}

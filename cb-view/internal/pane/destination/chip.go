package destination

import (
	"slices"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

// checkStates is in order of how much attention each wants.
var checkStates = []api.CheckState{api.CheckFailed, api.CheckRunning, api.CheckPassed, api.CheckSkipped}

// State returns a proposal's state, in its style.
func State(t *theme.Theme, state api.ProposalState) canvas.Span {
	styles := map[api.ProposalState]canvas.Style{
		api.ProposalOpen: t.Added, api.ProposalDraft: t.Muted, api.ProposalMerged: t.Renamed, api.ProposalClosed: t.Removed,
	}
	return canvas.Span{Text: string(state), Style: styles[state]}
}

func mark(t *theme.Theme, state api.CheckState) canvas.Span {
	return map[api.CheckState]canvas.Span{
		api.CheckFailed: {Text: "✕", Style: t.Error}, api.CheckRunning: {Text: "●", Style: t.Warning},
		api.CheckPassed: {Text: "✓", Style: t.Added}, api.CheckSkipped: {Text: "–", Style: t.Muted},
	}[state]
}

// count returns the mark of a state and how many checks have it, or nothing if none has.
func count(t *theme.Theme, checks []api.Check, state api.CheckState) []canvas.Span {
	n := 0
	for _, check := range checks {
		if check.State == state {
			n++
		}
	}
	if n == 0 {
		return nil
	}
	span := mark(t, state)
	span.Text += phrase.Number(n)
	return []canvas.Span{{Text: " "}, span}
}

func tally(t *theme.Theme, checks []api.Check) (spans []canvas.Span) {
	for _, state := range checkStates {
		spans = append(spans, count(t, checks, state)...)
	}
	return spans
}

// Chip sums a destination up for the top of the screen, beside the head that is being read.
func Chip(t *theme.Theme, o *api.Overlay, head string, narrow bool) []canvas.Span {
	chip, news := []canvas.Span{{Text: o.Short, Style: canvas.Style{}.Bold()}}, newsOf(t, o, head)
	if !narrow {
		chip = slices.Insert(chip, 0, canvas.Span{Text: o.System + " ", Style: t.Muted})
	}
	// Where room is short, that it is open is the least of the news.
	if o.Proposal != nil && (!narrow || news.Text == "" || o.Proposal.State != api.ProposalOpen) {
		chip = append(chip, canvas.Span{Text: " "}, State(t, o.Proposal.State))
	}
	if chip = append(chip, count(t, o.Checks, api.CheckFailed)...); news.Text != "" {
		chip = append(chip, canvas.Span{Text: " · ", Style: t.Muted}, news)
	}
	return chip
}

func newsOf(t *theme.Theme, o *api.Overlay, head string) canvas.Span {
	news := canvas.Span{Style: t.Warning}
	switch {
	case o.Export != nil && o.Export.Running:
		news.Text = "exporting…"
	case o.Fetching:
		news = canvas.Span{Text: "fetching…", Style: t.Muted}
	case time.Now().Before(o.Paused):
		news.Text = "paused to " + o.Paused.Local().Format("15:04")
	case o.NeedsToken:
		news.Text = "no token"
	case o.Problem != "":
		news = canvas.Span{Text: "fetch failed", Style: t.Error}
	case o.Proposal != nil && o.Proposal.Head.Commit != head:
		news.Text = "other head"
	case o.Waiting > 0:
		news.Text = phrase.Number(o.Waiting) + " to export"
	}
	return news
}

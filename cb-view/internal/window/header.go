package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// drawHeader says what is being compared and how large the change is.
func (w *Window) drawHeader(r canvas.Region, t *theme.Theme) {
	r.Fill(" ", t.Bar)
	r = w.drawChip(w.drawBadge(r.Sub(1, 0, r.W-2, 1), t), t)
	subject, files := w.space.Reviewed(), w.space.Files()

	var facts []canvas.Span
	switch {
	case subject.Browsing():
		facts = []canvas.Span{{Text: "browsing", Style: t.Muted}}
	case w.space.Listed():
		facts = append([]canvas.Span{{Text: phrase.Count(len(files.Changed), "file") + "  "}}, t.Counts(files.Root.Added, files.Root.Deleted)...)
	}
	progress := w.progress(t)
	if w.space.Incomplete() != nil {
		progress = append(progress, canvas.Span{Text: "   list incomplete", Style: t.Error})
	}
	if w.space.Options.IgnoreWhitespace {
		r = r.Right(canvas.Span{Text: "  ignoring whitespace", Style: t.Warning})
	}

	title := []canvas.Span{{Text: subject.Repo.Name + "   ", Style: canvas.Style{}.Bold()}}
	if !subject.Browsing() {
		title = append(title, canvas.Span{Text: subject.Base.Label, Style: t.Accent}, canvas.Span{Text: " ← ", Style: t.Muted})
	}
	title = append(title, canvas.Span{Text: subject.Head.Label, Style: t.Accent})
	// Once a review has begun, how far it has come matters more than how large the change is.
	if len(progress) > 0 && canvas.Width(slices.Concat(title, facts, progress)...) > r.W-3 {
		facts, progress[0].Text = nil, strings.TrimSpace(progress[0].Text)
	}
	facts = append(facts, progress...)
	names := r.Sub(0, 0, min(canvas.Width(title...), max(r.W-canvas.Width(facts...)-3, r.W/4)), 1)
	names.Fit(title...)
	w.onClick(names, func() { w.do(command.Call{ID: command.Compare}) })
	r.From(names.W + 3).Fit(facts...)
}

// progress says how far the review has come, once it has begun.
func (w *Window) progress(t *theme.Theme) (spans []canvas.Span) {
	add := func(style canvas.Style, text string) {
		spans = append(spans, canvas.Span{Text: "   " + text, Style: style})
	}
	state := cmp.Or(w.desk.State(), &api.ReviewState{})
	if viewed := w.desk.Coverage(); viewed > 0 && w.space.Subject.Browsing() {
		add(t.Muted, fmt.Sprintf("viewed %d", viewed))
	} else if viewed > 0 {
		add(t.Muted, fmt.Sprintf("viewed %d/%d", viewed, len(w.space.Files().Changed)))
	}
	if len(state.Threads) > 0 {
		add(t.Muted, phrase.Count(len(state.Threads), "thread"))
	}
	if len(state.Unsent) > 0 && w.composer() == nil {
		add(t.Warning, fmt.Sprintf("%d unsent", len(state.Unsent)))
	}
	if state.Pending > 0 {
		add(t.Warning, fmt.Sprintf("%d to post", state.Pending))
	}
	if n := len(state.Submitted); n > 0 && state.Draft == nil {
		verdict := t.Verdict(state.Submitted[n-1].Verdict)
		add(verdict.Style, "✓ "+cmp.Or(verdict.Text, "submitted"))
	}
	return spans
}

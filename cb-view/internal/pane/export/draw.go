package export

import (
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

const (
	maxWidth = 104
	// indent is the width of the column of routes.
	indent = "         "
)

// Draw shows the dialog over the screen.
func (d *Dialog) Draw(screen canvas.Region, t *theme.Theme) {
	const chrome = 4 // borders, a rule and the footer
	width := min(screen.W, maxWidth)
	if t != d.theme || width != d.width {
		d.theme, d.width, d.rows = t, width, nil
		d.build(t)
	}
	d.height = max(min(len(d.rows), screen.H-2-chrome), 1)
	d.top, d.seen = max(min(d.top, len(d.rows)-d.height), 0), true
	box := screen.Centre(width, d.height+chrome)
	inside := box.Box("Export to "+d.To.Project+d.To.Short, t.Accent, t.Key)
	box.Rule(box.H-3, "├", "┤", t.Accent)
	inside = inside.Sub(1, 0, inside.W-2, inside.H)
	for y, row := range d.rows[d.top:min(d.top+d.height, len(d.rows))] {
		inside.Row(y).Fit(row...)
	}
	footer := inside.Row(inside.H - 1)
	if below := len(d.rows) - d.top - d.height; below > 0 {
		footer = footer.Right(canvas.Span{Text: "j", Style: t.Key}, canvas.Span{Text: " " + phrase.Count(below, "more line"), Style: t.Warning})
	}
	footer.Spans(0, d.hints(t)...)
}

func (d *Dialog) hints(t *theme.Theme) []canvas.Span {
	switch {
	case d.stage == asking && !d.plan.Empty():
		return slices.Concat(t.Hint("y", "send"), t.Hint("t", map[bool]string{false: "full text", true: "less"}[d.fullText]), t.Hint("esc", "not now"))
	case d.stage == sending:
		return slices.Concat(t.Hint("esc", "go on reading"), t.Hint("s", "stop"))
	case d.stage == done:
		return slices.Concat(t.Hint("o", "open on "+d.To.System), t.Hint("esc", "close"))
	case d.stage == failed:
		return slices.Concat(t.Hint("r", "plan again"), t.Hint("esc", "close"))
	}
	return t.Hint("esc", "close")
}

func (d *Dialog) add(spans ...canvas.Span) { d.rows = append(d.rows, spans) }

func (d *Dialog) text(prefix, text string, role markdown.Role) {
	for _, line := range markdown.Wrap(markdown.Run{Text: prefix, Role: role}, markdown.Line{{Text: text, Role: role}}, d.width-4) {
		d.add(line.Spans(d.theme)...)
	}
}

func (d *Dialog) build(t *theme.Theme) {
	switch d.stage {
	case planning:
		d.text("", "Reading the "+d.To.Noun+"…", markdown.Muted)
	case asking:
		d.buildPlan(t)
	case sending:
		phase := d.progress.Phase
		if d.progress.Total > 1 {
			phase += fmt.Sprintf(", step %d of %d", d.progress.Done+1, d.progress.Total)
		}
		d.text("", phase+"…", markdown.Plain)
		d.text("", "It is safe to stop. Exporting again sends only the rest.", markdown.Muted)
	case done:
		d.text("✓ ", "Everything is at "+d.outcome.URL, markdown.Added)
		d.losses(d.outcome.Losses)
	case failed:
		d.text("✕ ", d.problem, markdown.Removed)
	}
}

func (d *Dialog) losses(losses []string) {
	for _, loss := range losses {
		d.text("! ", loss, markdown.Warning)
	}
}

// buildPlan puts what concerns the whole export first, where it cannot be scrolled past unseen.
func (d *Dialog) buildPlan(t *theme.Theme) {
	p, muted := d.plan, func(text string) canvas.Span { return canvas.Span{Text: text, Style: t.Muted} }
	d.add(canvas.Span{Text: p.Title, Style: canvas.Style{}.Bold()})
	d.add(muted("As "), canvas.Span{Text: p.Account}, muted(", at "+gitid.Short(p.Head)+", to "+p.Destination.URL))
	if p.Sent > 0 {
		d.add(muted("Already there, and not sent again: " + phrase.Count(p.Sent, "item") + "."))
	}
	if lossy := len(slices.DeleteFunc(slices.Clone(p.Items), func(it api.PlanItem) bool { return it.Loss == "" })); lossy > 0 {
		d.losses([]string{fmt.Sprintf("%d of %s will not arrive as it is here. Each is marked below.", lossy, phrase.Count(len(p.Items), "item"))})
	}
	d.losses(p.Losses)
	if d.add(); p.Empty() {
		d.add(canvas.Span{Text: "There is nothing to send."})
	}
	column := func(word string) canvas.Span { return muted(fmt.Sprintf("%-*s", len(indent), word)) }
	if p.Verdict != "" {
		d.add(column("verdict"), t.Verdict(p.Verdict))
	}
	for _, item := range p.Items {
		row := []canvas.Span{column(string(item.Route)), {Text: item.Place, Style: t.Accent}}
		if item.Staged {
			row = append(row, muted(" staged"))
		}
		if !d.fullText {
			row = append(row, canvas.Span{Text: "  " + item.Gist})
		}
		if d.add(row...); item.Loss != "" {
			d.text(indent+"! ", item.Loss, markdown.Warning)
		}
		for line := range strings.Lines(item.Text) {
			if d.fullText {
				d.text(indent+"▎ ", strings.TrimSuffix(line, "\n"), markdown.Plain)
			}
		}
	}
}

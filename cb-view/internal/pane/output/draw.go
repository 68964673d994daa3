package output

import (
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/gitid"
	"code-browser/lib/images"
)

const (
	// margin is the bar to the left of the output, which no output can draw without, and its padding.
	margin = 2
	// These keep the heading from pushing the output off the screen.
	maxCommandRows, maxReasonRows, maxPorts = 3, 5, 4
)

// Style returns the style of a run's Sign.
func Style(t *theme.Theme, run *runs.Run) canvas.Style {
	switch {
	case run.Active():
		return t.Accent
	case run.Passed():
		return t.Added.Bold()
	}
	return t.Error
}

// layOut wraps the lines that are new, or all of them at a new width.
func (p *Pane) layOut(width int) {
	now, was := p.Run.Output, p.output
	if width == p.width && now.Dropped == was.Dropped && len(now.Lines) == len(was.Lines) && now.Rest == was.Rest {
		return
	}
	following, cursor := p.list.Cursor >= len(p.rows)-1, row{}
	if !following {
		cursor = p.rows[p.list.Cursor]
	}
	next := max(was.Dropped+len(was.Lines), now.Dropped)
	if width != p.width {
		next = now.Dropped
	}
	p.output, p.width = now, width
	p.rows = slices.DeleteFunc(p.rows, func(r row) bool { return r.line < now.Dropped || r.line >= next })
	for line := next; line < now.Dropped+now.Len(); line++ {
		start := 0
		for piece := range canvas.Pieces(now.Line(line-now.Dropped), width) {
			p.rows, start = append(p.rows, row{line, start, start + len(piece)}), start+len(piece)
		}
	}
	at, top := len(p.rows), len(p.rows)
	if !following {
		at = slices.IndexFunc(p.rows, func(r row) bool { return r.line > cursor.line || r.line == cursor.line && r.end >= cursor.end })
		top = p.list.Top + at - p.list.Cursor
	}
	p.list.Cursor = at
	p.list.SetRows(len(p.rows))
	p.list.Top = top
	p.list.Scroll(0)
}

// Draw shows the run in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	r = r.Sub(1, 0, r.W-2, r.H)
	p.top = p.drawHeading(r, t)
	r.Rule(p.top, "╭", "─", t.Border)
	p.top++
	r = r.Below(p.top)
	p.layOut(max(r.W-margin, 1))
	if len(p.rows) == 0 && p.Run.Status == api.RunRan {
		r.Text(margin, "It printed nothing", t.Faint)
	}
	if len(p.rows) == 0 && p.Awaited != "" {
		r.Row(0).From(margin).Fit(canvas.Span{Text: p.Step, Style: t.Faint})
	}
	link := t.Accent
	link.Attr |= tcell.AttrUnderline
	for i, line := range p.list.Rows(r) {
		if focused && i == p.list.Cursor {
			line.Fill(" ", t.Chosen)
		}
		row := p.rows[i]
		if line.Text(0, "│", t.Border); row.start > 0 {
			line.Text(0, "↳", t.Faint)
		}
		text, x, done := p.text(row), margin, row.start
		for _, m := range p.links(text) {
			start, end := min(max(m.Start, done), row.end), min(max(m.End, done), row.end)
			x, done = line.Spans(x, canvas.Span{Text: text[done:start]}, canvas.Span{Text: text[start:end], Style: link}), end
		}
		line.Text(x, text[done:row.end], canvas.Style{})
	}
}

// drawHeading returns its height.
func (p *Pane) drawHeading(r canvas.Region, t *theme.Theme) (y int) {
	r.Text(0, "$", t.Key)
	pieces := slices.Collect(canvas.Pieces(p.Run.CommandLine(), r.W-2))
	for ; y < min(len(pieces), maxCommandRows); y++ {
		if y == maxCommandRows-1 && len(pieces) > maxCommandRows {
			pieces[y] += pieces[y+1]
		}
		r.Row(y).From(2).Fit(canvas.Span{Text: pieces[y], Style: canvas.Style{}.Bold()})
	}
	x := 0
	for _, fact := range p.facts(t) {
		if x > 0 && x+canvas.Width(fact) > r.W {
			x, y = 0, y+1
		}
		x = r.Row(y).Spans(x, fact) + 3
	}
	if y++; p.Run.Reason != "" {
		y += r.Sub(0, y, r.W, maxReasonRows).Paragraph(p.Run.Reason, t.Warning)
	}
	return y
}

// where names the container that a run was in.
func where(run *runs.Run) string {
	if run.Place == api.PlaceImage {
		return images.Short(run.Image)
	}
	return run.Container()
}

func (p *Pane) facts(t *theme.Theme) (facts []canvas.Span) {
	add := func(holds bool, style canvas.Style, text string) {
		if holds {
			facts = append(facts, canvas.Span{Text: text, Style: style})
		}
	}
	run, outcome := p.Run, p.Run.Outcome()
	if run.Active() && run.Sandbox == "" {
		outcome = "starting the sandbox"
	} else if p.Awaited != "" {
		outcome = "starting " + p.Awaited
	}
	add(true, Style(t, run), Sign(run)+" "+outcome)
	add(run.Status != api.RunNotRun && run.Sandbox != "", t.Muted, run.Elapsed(time.Now()).String())
	add(run.Commit == p.Head, t.Muted, "at "+gitid.Short(run.Commit))
	add(run.Commit != p.Head, t.Warning, "at "+gitid.Short(run.Commit)+", not this head")
	add(run.Container() != "", t.Muted, "in "+where(run))
	add(run.Container() == "" && run.Isolation == api.IsolationVM, t.Muted, "in a vm")
	add(run.Isolation == api.IsolationNamespace, t.Muted, "shared kernel")
	add(run.Provider == "remote", t.Muted, "remote")
	add(run.FellBack && run.Place != api.PlaceDevcontainer, t.Warning, "not in the devcontainer")
	add(len(p.Ports) > 0, t.Accent, "serving on "+strings.Join(p.Ports[:min(len(p.Ports), maxPorts)], ", "))
	blocked := 0
	for _, host := range run.Hosts {
		if host.Verdict == egress.Blocked {
			blocked++
		}
	}
	add(len(run.Hosts) > blocked, t.Muted, phrase.Count(len(run.Hosts)-blocked, "host")+" reached")
	add(blocked > 0, t.Warning, phrase.Count(blocked, "host")+" blocked")
	add(run.Clipped || run.Output.Dropped > 0, t.Warning, "only the end of the output")
	add(p.Cited, t.Added, "cited")
	return facts
}

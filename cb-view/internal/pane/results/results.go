// Package results is the pane that lists places in the repository by file, such as a search's matches.
package results

import (
	"cmp"
	"strconv"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// A Pane is a list of matches, one of which was opened last.
type Pane struct {
	intent.Results
	rows  []row
	rowOf []int // by match
	list  scroll.List
}

// A row shows a match, or is the heading of the file that the match is the first in.
type row struct {
	match   int
	heading bool
}

// New returns a pane for results that hold at least one match.
func New(results intent.Results) *Pane {
	p := &Pane{Results: results}
	for i, m := range results.Matches {
		if i == 0 || m.Path != results.Matches[i-1].Path || p.remark(i) != p.remark(i-1) {
			p.rows = append(p.rows, row{i, true})
		}
		p.rowOf, p.rows = append(p.rowOf, len(p.rows)), append(p.rows, row{i, false})
	}
	p.list.SetRows(len(p.rows))
	p.list.MoveTo(p.rowOf[p.Chosen])
	return p
}

func (p *Pane) remark(match int) intent.Remark {
	if p.Remarks == nil {
		return intent.Remark{Side: p.Side}
	}
	return p.Remarks[match]
}

// Step chooses the match that is some steps after the chosen one, going round at the ends, and opens it.
func (p *Pane) Step(steps int, newTab bool) intent.Intent {
	n := len(p.Matches)
	p.Chosen = ((p.Chosen+steps)%n + n) % n
	p.list.MoveTo(p.rowOf[p.Chosen])
	m := p.Matches[p.Chosen]
	return intent.Open{Place: intent.Place{Path: m.Path, Side: p.remark(p.Chosen).Side, Line: m.Line, Column: m.Column}, NewTab: newTab, Find: p.Find}
}

func (p *Pane) activate(newTab bool) intent.Intent {
	return p.Step(p.rows[p.list.Cursor].match-p.Chosen, newTab)
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	if call.ID == command.Activate || call.ID == command.Right || call.ID == command.NewTab {
		return p.activate(call.ID == command.NewTab), true
	}
	return nil, p.list.Do(call)
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m.From(0, 1)) {
		return nil
	}
	return p.activate(m.Action == input.MiddleClick)
}

// Draw shows the list in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	position := " " + strconv.Itoa(p.Chosen+1) + "/" + strconv.Itoa(len(p.Matches))
	r.Sub(1, 0, r.W-2, 1).Right(canvas.Span{Text: position, Style: t.Muted}).FitEnd(canvas.Span{Text: p.Title, Style: t.Muted})
	for i, line := range p.list.Rows(r.Below(1)) {
		if focused && i == p.list.Cursor || !focused && i == p.rowOf[p.Chosen] {
			line.Fill(" ", t.Current(focused))
		}
		line, m := line.Sub(1, 0, line.W-2, 1), p.Matches[p.rows[i].match]
		if p.rows[i].heading {
			remark, style := p.remark(p.rows[i].match), t.Faint
			if remark.Warn {
				style = t.Warning
			}
			if remark.Text != "" {
				line = line.Right(canvas.Span{Text: " " + remark.Text, Style: style})
			}
			line.FitEnd(canvas.Span{Text: cmp.Or(remark.Package, string(m.Path)), Style: t.Accent})
			continue
		}
		number := strconv.Itoa(m.Line)
		line = line.From(line.Text(max(4-len(number), 0), number, t.Faint) + 1)
		text, offsets := match.Excerpt(m.Text, p.Find, line.W)
		line.Fit(canvas.Marked(text, offsets, canvas.Style{}, t.Hit)...)
	}
}

// Package output is the page of one run: its command, how it went, and what it printed.
package output

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/scroll"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/safetext"
)

// maxPlaces bounds the list of places that a jump leaves in the sidebar.
const maxPlaces = 2000

// A Pane follows the end of the output for as long as its cursor is there.
type Pane struct {
	Run *runs.Run
	// Index, Head and Cited say how the run stands to the subject. The window keeps them current.
	Index *runs.Index
	Head  string
	Cited bool
	// Ports are those on which its sandbox serves. Awaited is the container that it waits for, which has come to Step.
	Ports         []string
	Awaited, Step string

	output runs.Output // what rows was made from
	width  int
	rows   []row
	list   scroll.List
	top    int // the height of the heading
}

// A row is a part of a line, which is numbered from the start of the run.
type row struct{ line, start, end int }

// New returns the page of a run.
func New(run *runs.Run) *Pane { return &Pane{Run: run, width: 80} }

// Title names the tab, and shows how the run went.
func (p *Pane) Title() string { return Sign(p.Run) + " " + p.Run.CommandLine() }

// Sign stands for a run's outcome.
func Sign(run *runs.Run) string {
	switch {
	case run.Active():
		return "▸"
	case run.Passed():
		return "✓"
	}
	return "✕"
}

func (p *Pane) text(r row) string { return p.output.Line(r.line - p.output.Dropped) }

// addresses returns those in a line, for as long as the server that printed them can be running.
func (p *Pane) addresses(line string) []runs.Address {
	if !p.Run.Active() {
		return nil
	}
	return runs.Addresses(line)
}

// links returns the parts of a line that lead somewhere: its addresses, or else its places.
func (p *Pane) links(line string) []runs.Mention {
	var links []runs.Mention
	for _, a := range p.addresses(line) {
		links = append(links, runs.Mention{Start: a.Start, End: a.End})
	}
	if links == nil {
		return p.Index.Mentions(line)
	}
	return links
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	switch p.layOut(p.width); call.ID {
	case command.Activate:
		return p.jump(p.list.Cursor, -1), true
	case command.NextChange:
		return p.seek(1), true
	case command.PreviousChange:
		return p.seek(-1), true
	case command.Copy:
		if len(p.rows) == 0 {
			return nil, true
		}
		return intent.Copy{Text: safetext.Line(p.text(p.rows[p.list.Cursor])), What: "the line"}, true
	}
	return nil, p.list.Do(call)
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m.From(1, p.top)) {
		if m.Scroll() < 0 && p.list.Cursor == len(p.rows)-1 {
			p.list.Cursor = p.list.Top // to stop following
		}
		return nil
	}
	r := p.rows[p.list.Cursor]
	for text, at, x := p.text(r), r.start, 1+margin; at < r.end; {
		g := safetext.Next(text[at:])
		if x += g.Width; x > m.X {
			return p.jump(p.list.Cursor, at)
		}
		at += g.Size
	}
	return nil
}

// seek moves to the nearest line in a direction that names a place, round at the ends.
func (p *Pane) seek(step int) intent.Intent {
	for n := range p.rows {
		i := (p.list.Cursor + step*(n+1) + len(p.rows)) % len(p.rows)
		if r := p.rows[i]; r.start == 0 && len(p.links(p.text(r))) > 0 {
			p.list.MoveTo(i)
			return nil
		}
	}
	return intent.Say("The output names no line of this repository")
}

// jump opens the address or the place that a row's line names, at an offset unless that is -1. It lists the others, to be stepped through.
func (p *Pane) jump(at, offset int) intent.Intent {
	if at < len(p.rows) {
		for _, a := range p.addresses(p.text(p.rows[at])) {
			if offset < 0 || a.Start <= offset && offset < a.End {
				return intent.Preview{Sandbox: p.Run.Sandbox, Port: a.Port, Path: a.Path}
			}
		}
	}
	var here []runs.Mention
	if at < len(p.rows) {
		here = p.Index.Mentions(p.text(p.rows[at]))
	}
	which := slices.IndexFunc(here, func(m runs.Mention) bool { return offset < 0 || m.Start <= offset && offset < m.End })
	if which < 0 && offset >= 0 {
		return nil
	} else if which < 0 {
		return intent.Say("This line names no line of this repository")
	}
	results, line := intent.Results{Title: p.Run.CommandLine(), Side: doc.Head}, p.rows[at].line-p.output.Dropped
	for i := range p.output.Len() {
		if len(results.Matches) >= maxPlaces && i != line {
			continue
		}
		text := p.output.Line(i)
		for j, m := range p.Index.Mentions(text) {
			paths := runs.Narrow(m.Paths, p.output, i)
			if i == line && j == which {
				results.Chosen, results.Stay = len(results.Matches), len(paths) > 1
			}
			for _, path := range paths {
				gist := cmp.Or(strings.TrimLeft(text[m.End:], ":, "), text)
				results.Matches = append(results.Matches, api.Match{Path: path, Line: m.Line, Column: m.Column, Text: gist})
			}
		}
	}
	return results
}

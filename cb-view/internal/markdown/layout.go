package markdown

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/picture"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/markup"
	"code-browser/lib/text"
)

// measure is the width of prose, which is hard to read in longer lines. Tables, code and figures may be wider.
const measure = 100

// A Row is one line of a rendered text.
type Row struct {
	Line
	// Source is the lines of the block that it shows. A row between blocks has those of the next.
	Source doc.Range
	// At is the one of them that it is nearest to.
	At int
	// Number is set on a block's first row.
	Number bool
	// Picture, if set, has its row with the index Slice drawn after the Line.
	Picture *picture.View
	Slice   int
}

// DrawPicture draws the row's part of a picture, if it has one. The Line starts where r does.
func (row Row) DrawPicture(r canvas.Region, t *theme.Theme) {
	if row.Picture != nil {
		row.Picture.DrawRow(r.From(row.width()), t, row.Slice)
	}
}

// A setter turns entries into rows.
type setter struct {
	parsed  [2]*markup.Document
	sources [2]text.Lines
	width   int
	// revealAll shows in every block what otherwise shows only in changed ones.
	revealAll bool
	// cannotPan says that there is no scrolling sideways, so a drawing that is too wide would be cut.
	cannotPan bool
	// illustrate, if set, returns the pictures of a block.
	illustrate func(side doc.Side, b *markup.Block, width int) (views []*picture.View, note string)

	started [2][]bool // the containers that have had a row
	table   table
	codeBox int   // the width of the present run of code, or 0
	rows    []Row // of the present block
	store   Line  // room for the rows' runs
	stored  int
}

func newSetter(parsed [2]*markup.Document, sources [2]text.Lines, width int) *setter {
	s := &setter{parsed: parsed, sources: sources, width: max(width, 8)}
	for side, d := range parsed {
		s.started[side] = make([]bool, len(d.Containers)+1)
	}
	return s
}

// join returns lines end to end. It takes its memory in large pieces, since a page has thousands of short lines.
func (s *setter) join(parts ...Line) Line {
	const chunk = 512
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if cap(s.store) < size {
		s.store = make(Line, 0, max(size, min(2*s.stored+16, chunk)))
	}
	line := s.store
	for _, part := range parts {
		line = append(line, part...)
	}
	s.store, s.stored = line[size:], s.stored+size
	return line[:size:size]
}

var alertRoles = [...]Role{
	markup.Quote: faint, markup.Note: Link, markup.Tip: Added, markup.Important: important, markup.Warning: Warning,
	markup.Caution: Removed,
}

// margins holds what a block's containers put before its lines.
type margins struct {
	first, rest, above Line
	// spilt is the markers that there was no room for, such as a footnote's long label.
	spilt Line
	// role is that of its text.
	role  Role
	width int // what is left
}

func (s *setter) margins(e *entry) (m margins) {
	side := e.side()
	containers := s.parsed[side].Containers
	for at := e.block().Within; at != 0; at = containers[at-1].Within {
		c, started := containers[at-1], s.started[side][at]
		first := Run{Text: "▎ ", Role: alertRoles[c.Shape]}
		rest := first
		switch {
		case c.Marker != "":
			first, rest = Run{Text: c.Marker + " ", Role: Muted}, Run{Text: spaces(widthOf(c.Marker) + 1)}
		case c.Shape == markup.Quote:
			m.role = Muted
		case !started:
			m.role = first.Role // an alert's title
		}
		if started {
			first, m.above = rest, append(m.above, rest)
		}
		m.first, m.rest = append(m.first, first), append(m.rest, rest)
	}
	for _, line := range [...]Line{m.first, m.rest, m.above} {
		slices.Reverse(line)
	}
	for m.width = s.width - m.rest.width(); m.width < s.width/2; m.width = s.width - m.rest.width() {
		if m.first[0] != m.rest[0] {
			m.spilt = append(m.spilt, m.first[0])
		}
		m.first, m.rest, m.above = m.first[1:], m.rest[1:], nil
	}
	return m
}

// set returns the rows of the first entry, which last until the next call, and the line to put above them, if any.
func (s *setter) set(entries []entry) (rows []Row, above Line, spaced bool) {
	e := &entries[0]
	b, m := e.block(), s.margins(e)
	s.rows, above, spaced = s.rows[:0], m.above, b.Spaced
	if b.Kind < markup.Fence || b.Kind > markup.FenceEnd || spaced && !e.changed() {
		s.codeBox = 0
	}
	switch reveal := s.revealAll || e.changed(); {
	case e.asSource:
		m = margins{}
		s.plain(s.sources[e.side()].Range(int(b.Line), int(b.EndLine)+1), Run{Role: Muted}, s.width)
	case b.Kind == markup.Paragraph || b.Kind == markup.Heading:
		s.prose(e, m, reveal)
	case b.Kind == markup.Rule:
		s.add(Line{{Text: strings.Repeat("─", min(m.width, measure)), Role: faint}})
	case b.Kind == markup.Header || b.Kind == markup.Row:
		if rule, divided := s.tableRow(entries, m.width); divided && !spaced {
			above, spaced = s.join(m.rest, rule), true
		}
		s.pictures(e, m.width)
	case b.Kind == markup.Source:
		s.add(flow(runsOf(b.Text, Run{Role: Muted}, true, e.editedIn(0)), m.width)...)
	case b.Kind == markup.Formula || b.Kind == markup.Diagram:
		s.figure(e, m.width, reveal)
	default:
		s.code(entries, m.width)
	}
	for i := range s.rows {
		if row := &s.rows[i]; len(m.first) > 0 {
			row.Line, m.first = s.join(m.first, row.Line), m.rest
		}
	}
	if len(m.spilt) > 0 && len(s.rows) > 0 {
		for i, line := range flow(m.spilt, s.width) {
			s.rows = slices.Insert(s.rows, i, Row{Line: line})
		}
	}
	for side, b := range e.blocks {
		if b != nil && len(s.rows) > 0 {
			for at := b.Within; at != 0; at = s.parsed[side].Containers[at-1].Within {
				s.started[side][at] = true
			}
		}
	}
	return s.rows, above, spaced
}

func (s *setter) add(lines ...Line) {
	for _, line := range lines {
		s.rows = append(s.rows, Row{Line: line})
	}
}

func (s *setter) plain(source string, style Run, width int) {
	for line := range strings.Lines(source) {
		s.add(flow(runsOf(markup.Plain(strings.TrimRight(line, "\r\n"), 0), style, true, nil), width)...)
	}
}

// indent returns the space that aligns something in some spare room.
func indent(align markup.Align, spare int) Line {
	return Line{{Text: spaces(spare * int(align) / 2)}}
}

func (s *setter) prose(e *entry, m margins, reveal bool) {
	b, width := e.block(), min(m.width, measure)
	base := Run{Role: m.role}
	if b.Kind == markup.Heading {
		base.Role = heading
	}
	runs := runsOf(b.Text, base, reveal, e.editedIn(0))
	if b.Text.Text != "" && !slices.ContainsFunc(runs, func(r Run) bool { return strings.TrimSpace(r.Text) != "" }) && !reveal {
		return
	}
	if b.Level > 2 {
		runs = slices.Insert(runs, 0, Run{Text: "######"[:min(b.Level, 6)] + " ", Role: faint})
	}
	for _, line := range flow(runs, width) {
		if b.Text.Align != markup.Left {
			line = s.join(indent(b.Text.Align, width-line.width()), line)
		}
		s.add(line)
	}
	if len(b.Images) > 0 {
		s.pictures(e, width)
	}
	if b.Level == 1 || b.Level == 2 {
		s.add(Line{{Text: strings.Repeat([...]string{"━", "─"}[b.Level-1], width), Role: faint}})
	}
}

// pictures sets the block's pictures, and returns them.
func (s *setter) pictures(e *entry, width int) []*picture.View {
	if s.illustrate == nil {
		return nil
	}
	views, note := s.illustrate(e.side(), e.block(), width)
	for _, view := range views {
		for y := range view.Cells.H {
			s.rows = append(s.rows, Row{Line: indent(e.block().Text.Align, width-view.Cells.W), Picture: view, Slice: y})
		}
	}
	s.plain(note, Run{Role: faint}, width)
	return views
}

// code sets a line of code, or one of the marks around it, on a ground that is as wide as the longest of them needs.
func (s *setter) code(entries []entry, width int) {
	if s.codeBox == 0 {
		s.codeBox = measure
		for i := 0; i < len(entries) && width > measure; i++ {
			b := entries[i].block()
			if b.Kind < markup.Fence || b.Kind > markup.FenceEnd || i > 0 && b.Spaced {
				break
			}
			s.codeBox = max(s.codeBox, widthOf(b.Text.Text)+3*strings.Count(b.Text.Text, "\t")+2)
		}
	}
	e := &entries[0]
	style := Run{shaded: !e.changed()}
	if e.block().Kind == markup.Fence {
		style.Role = faint
	}
	s.boxed(e.block().Text, style, min(s.codeBox, width))
}

func (s *setter) boxed(line markup.Text, style Run, width int) {
	lead := Run{Text: " ", Role: faint, shaded: style.shaded}
	for _, piece := range flow(runsOf(line, style, true, nil), width-2) {
		s.add(s.join(Line{lead}, piece, Line{{Text: spaces(width - 1 - piece.width()), shaded: style.shaded}}))
		lead.Text = "↪"
	}
}

// figure sets a formula or a diagram: drawn if it can be, and as source if not or if that must be seen too.
func (s *setter) figure(e *entry, width int, reveal bool) {
	b := e.block()
	fits := slices.IndexFunc(b.Drawings, func(d markup.Drawing) bool {
		return !slices.ContainsFunc(d, func(line markup.Text) bool { return widthOf(line.Text) > width })
	})
	if fits < 0 && !s.cannotPan {
		fits = len(b.Drawings) - 1
	}
	drawn := fits >= 0
	if drawn {
		spare := len(tab)
		for _, line := range b.Drawings[fits] {
			spare = min(spare, width-widthOf(line.Text))
		}
		for _, line := range b.Drawings[fits] {
			s.add(s.join(indent(markup.Right, spare), runsOf(line, Run{}, true, nil)))
		}
	} else if b.Kind == markup.Diagram {
		views := s.pictures(e, width)
		drawn = len(views) > 0
		reveal = reveal || drawn && !views[0].Sharp() // words cannot be read in half-blocks
	}
	if drawn && !reveal {
		return
	}
	style, title := Run{shaded: !e.changed()}, "mermaid"
	if b.Kind == markup.Formula {
		title = "math"
	}
	if !drawn && b.Note != "" {
		title += ": " + b.Note
	}
	width = min(width, measure)
	s.boxed(markup.Plain(title, 0), Run{Role: faint, shaded: style.shaded}, width)
	for line := range strings.SplitSeq(b.Text.Text, "\n") {
		s.boxed(markup.Plain(line, 0), style, width)
	}
}

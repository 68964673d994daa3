package code

import (
	"cmp"
	"maps"
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

// maxNoteWidth keeps prose at a width that is easy to read.
const maxNoteWidth = 100

// A Note is something that is shown among a file's lines, such as a thread.
type Note interface {
	// Anchor returns the lines that it goes under. With none, it heads the file.
	Anchor() (doc.Side, doc.Range)
	// Stops has an element for each line that it takes at a width: the id of the part that the line belongs to.
	// The cursor stops once on each part.
	Stops(width int) []string
	// Wants returns what its pictures are waiting for, at a width.
	Wants(width int) markdown.Wants
	// DrawLine draws one of those lines in r. The cursor is on the stop given, which may be another note's.
	DrawLine(r canvas.Region, t *theme.Theme, line int, cursor string)
}

type notes struct {
	all     []Note
	heading []Note
	under   map[int][]Note // by row
	pinned  map[int]bool   // the hunks whose removed lines always show, as when they have notes
	laidOut map[int][]noteLine
}

type noteLine struct {
	note  Note
	line  int
	stop  string
	leads bool // it belongs to a note that heads the file
}

// SetNotes replaces the notes, and keeps the cursor where it is on the screen.
func (p *Pane) SetNotes(all []Note) {
	if !slices.Equal(all, p.all) {
		p.rearrange(func() { p.all = all })
	}
}

// anchorOf returns no lines for a note that has none in this document, as when a notice stands in for it.
func (p *Pane) anchorOf(n Note) (doc.Side, doc.Range) {
	side, lines := n.Anchor()
	if lines.End > p.file.Len(side)+1 {
		return side, doc.Range{}
	}
	if p.page != nil && lines.Len() > 0 {
		lines = p.page.Covering(side, lines)
	}
	return side, lines
}

// pinLines makes sure that the lines with notes will have rows, and returns those that must stay out of folds.
func (p *Pane) pinLines() (keep []doc.Range) {
	p.pinned = map[int]bool{}
	for _, hunk := range p.doc.Conflicts {
		p.pinned[hunk] = true
	}
	// The last line can bear only one hunk's mark, so a second hunk after it shows its lines.
	above, marked := p.doc.DroppedBefore(p.doc.Len(doc.Head))
	if below, ok := p.doc.DroppedBefore(p.doc.Len(doc.Head) + 1); ok && marked && below != above {
		p.pinned[below] = true
	}
	for _, n := range p.all {
		side, lines := p.anchorOf(n)
		if lines.Len() > 0 && side == doc.Base {
			for hunk, _ := p.doc.HunkAt(side, lines.Start); hunk < len(p.doc.Hunks) && p.doc.Hunks[hunk][side].Start < lines.End; hunk++ {
				p.pinned[hunk] = true
			}
			lines = doc.Range{Start: p.doc.Across(side, lines.Start), End: p.doc.Across(side, lines.End-1) + 1}
		}
		if lines.Len() > 0 {
			keep = append(keep, lines)
		}
	}
	slices.SortFunc(keep, func(a, b doc.Range) int { return cmp.Compare(a.Start, b.Start) })
	return keep
}

func (p *Pane) attachNotes() {
	p.heading, p.under, p.laidOut = nil, map[int][]Note{}, nil
	for _, n := range p.all {
		if side, lines := p.anchorOf(n); lines.Len() == 0 {
			p.heading = append(p.heading, n)
		} else {
			row, _ := p.layout.Find(side, lines.End-1)
			p.under[row] = append(p.under[row], n)
		}
	}
}

func (p *Pane) noteX() int     { return p.column(doc.Base).gutter - 2 }
func (p *Pane) noteWidth() int { return max(min(p.width-p.noteX(), maxNoteWidth), 10) }

// noteLines returns the lines of a row's notes. The first row's start with those that head the file.
func (p *Pane) noteLines(row int) []noteLine {
	attached := p.under[row]
	if row == 0 {
		attached = slices.Concat(p.heading, attached)
	}
	lines, ok := p.laidOut[row]
	if ok || len(attached) == 0 {
		return lines
	}
	for i, n := range attached {
		for line, stop := range n.Stops(p.noteWidth()) {
			lines = append(lines, noteLine{n, line, stop, row == 0 && i < len(p.heading)})
		}
	}
	if p.laidOut == nil {
		p.laidOut = map[int][]noteLine{}
	}
	p.laidOut[row] = lines
	return lines
}

// lead returns how many screen lines of a row come before its text.
func (p *Pane) lead(row int) (lines int) {
	for all := p.noteLines(row); lines < len(all) && all[lines].leads; {
		lines++
	}
	return lines
}

func (p *Pane) noteAt(at position) (noteLine, bool) {
	lines, i := p.noteLines(at.row), at.piece
	if len(lines) == 0 {
		return noteLine{}, false
	}
	if lead := p.lead(at.row); i >= lead {
		if i -= p.textHeight(at.row); i < lead {
			return noteLine{}, false
		}
	}
	return lines[i], true
}

// findStop returns the piece of a row at which a stop starts, and how many lines it has: 0 if it is not there.
func (p *Pane) findStop(row int, stop string) (start, length int) {
	lines := p.noteLines(row)
	first := slices.IndexFunc(lines, func(l noteLine) bool { return l.stop == stop })
	for first >= 0 && first+length < len(lines) && lines[first+length].stop == stop {
		length++
	}
	if length > 0 && !lines[first].leads {
		first += p.textHeight(row)
	}
	return first, length
}

// enterNote puts the cursor on a position of its row, if that is in a note.
func (p *Pane) enterNote(at position) bool {
	line, ok := p.noteAt(at)
	if ok {
		start, _ := p.findStop(at.row, line.stop)
		p.cursor.stop, p.cursor.within = line.stop, at.piece-start
	}
	return ok
}

// noteRoom returns how many lines under the cursor should be in view: the rest of its stop, or its line's notes.
func (p *Pane) noteRoom() int {
	row := p.cursor.row
	below := len(p.noteLines(row)) - p.lead(row)
	if _, length := p.findStop(row, p.cursor.stop); length > 0 {
		below = length - 1 - p.cursor.within
	}
	return max(min(below, p.height-1-p.margin()), 0)
}

// stops lists where the cursor can be in a row, in order. The text is "".
func (p *Pane) stops(row int) (stops []string) {
	for _, line := range p.noteLines(row) {
		stops = append(stops, line.stop)
	}
	return slices.Compact(slices.Insert(stops, p.lead(row), ""))
}

// stepOverNotes moves the cursor up or down by one line or stop.
func (p *Pane) stepOverNotes(step int) {
	stops := p.stops(p.cursor.row)
	i := slices.Index(stops, p.Stop()) + step
	if i < 0 || i == len(stops) {
		if next := p.cursor.row + step; next < 0 || next >= p.layout.Len() {
			return
		}
		p.moveToRow(p.cursor.row + step)
		if stops, i = p.stops(p.cursor.row), 0; step < 0 {
			i = len(stops) - 1
		}
	}
	p.cursor.stop, p.cursor.within = stops[i], 0
}

// moveAmongNotes is all the motion that there is in a file with no rows.
func (p *Pane) moveAmongNotes(call command.Call) bool {
	step := map[command.ID]int{command.Down: 1, command.Up: -1}[call.ID]
	if step != 0 {
		p.stepOverNotes(step)
	}
	return step != 0
}

func (p *Pane) gotoStop(stop string) bool {
	for _, n := range p.all {
		if !slices.Contains(n.Stops(p.noteWidth()), stop) {
			continue
		}
		p.cursor = cursor{stop: stop}
		if side, lines := p.anchorOf(n); lines.Len() > 0 {
			p.cursor.row, _ = p.layout.Find(side, lines.End-1)
			p.cursor.side = side
		}
		p.present(1)
		return true
	}
	return false
}

// Stop returns the id of the part of a note that the cursor is on, or "".
func (p *Pane) Stop() string {
	if _, length := p.findStop(p.cursor.row, p.cursor.stop); length == 0 {
		return ""
	}
	return p.cursor.stop
}

// NearestStop is Stop, or else the first stop under the cursor's line.
func (p *Pane) NearestStop() string {
	stops := append(p.stops(p.cursor.row), "")
	return cmp.Or(p.Stop(), stops[slices.Index(stops, "")+1])
}

// NextNote returns the first stop of the note after the cursor, or before it, or "".
func (p *Pane) NextNote(backward bool) string {
	current, _ := p.findStop(p.cursor.row, p.cursor.stop)
	if p.Stop() == "" {
		current = p.lead(p.cursor.row)
	}
	here, found := position{p.cursor.row, current}, ""
	for _, row := range slices.Compact(append([]int{0}, slices.Sorted(maps.Keys(p.under))...)) {
		for _, line := range p.noteLines(row) {
			if line.line > 0 {
				continue
			}
			switch start, _ := p.findStop(row, line.stop); {
			case backward && (position{row, start}).before(here):
				found = line.stop
			case !backward && here.before(position{row, start}):
				return line.stop
			}
		}
	}
	return found
}

func (p *Pane) noted(id lineID) bool {
	return slices.ContainsFunc(p.all, func(n Note) bool {
		side, lines := p.anchorOf(n)
		return side == id.side && id.n >= lines.Start && id.n < lines.End
	})
}

func (p *Pane) drawNoteLine(r canvas.Region, t *theme.Theme, line noteLine) {
	line.note.DrawLine(r.Sub(p.noteX(), 0, p.noteWidth(), 1), t, line.line, p.Stop())
}

// drawNotesAlone draws the notes of a file with no rows, and returns what is left of r.
func (p *Pane) drawNotesAlone(r canvas.Region, t *theme.Theme) canvas.Region {
	lines := p.noteLines(0)
	if start, length := p.findStop(0, p.cursor.stop); length > 0 {
		lines = lines[max(min(start+length-r.H, start), 0):]
	}
	for y, line := range lines[:min(len(lines), r.H)] {
		p.drawNoteLine(r.Row(y), t, line)
	}
	return r.Below(len(lines))
}

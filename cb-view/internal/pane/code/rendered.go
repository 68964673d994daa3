package code

import (
	"cmp"
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/lib/markup"
)

// rendering is the state of a pane that may show its file as a page. While it does, the pane's doc is the page's, and
// all that it takes from or gives to the window is turned into lines of the file.
type rendering struct {
	file *doc.Doc
	page *markdown.Page // nil while the source shows
	// What the page was made for.
	made struct{ width, version int }
	// trouble is why there is no page, or why a link led nowhere.
	trouble string
	// fragment is where to go once the file has been parsed.
	fragment string
	// departed is the place in the source that was turned into the row arrived, so that looking and coming back is exact.
	departed intent.Place
	arrived  lineID
}

// CanRender reports whether the file has a rendered form.
func (p *Pane) CanRender() bool {
	return markup.IsMarkdown(p.file.Path) && p.file.Notice == nil && p.file.IsText(p.file.Shown()) && p.opts.Library != nil
}

// Rendered reports whether that is what shows.
func (p *Pane) Rendered() bool { return p.page != nil }

// Changes returns how many changes the cursor can step through.
func (p *Pane) Changes() int { return len(p.doc.Hunks) }

// Wants returns what the pictures of the page and of the notes are waiting for.
func (p *Pane) Wants() (wants markdown.Wants) {
	if p.page != nil {
		wants = p.page.Wants
	}
	for _, n := range p.all {
		wants = wants.And(n.Wants(p.noteWidth()))
	}
	return wants
}

// wraps is false for a page, which is as wide as the pane already but for drawings that must not be broken.
func (p *Pane) wraps() bool { return p.opts.Wrap && p.page == nil }

// Prepare lays a page out for a room of about the size that it will be drawn in, so that Wants is up to date.
func (p *Pane) Prepare(room canvas.Rect) {
	if p.opts.Rendered {
		p.resize(room.W-1, cmp.Or(p.height, room.H-1))
		p.render()
	}
}

// render brings the page up to date with the options, the width and what the library has.
func (p *Pane) render() {
	if !p.opts.Rendered || !p.CanRender() {
		if p.trouble = ""; p.page != nil {
			p.turnTo(nil)
		}
		return
	}
	made := p.made
	made.width, made.version = p.column(doc.Base).text-1, p.opts.Library.Version()
	if p.page != nil && made == p.made && p.fragment == "" {
		return
	}
	parsed, err := p.opts.Library.Parsed(p.file)
	if err != nil {
		p.trouble = "not rendered: " + err.Error()
	}
	if parsed[doc.Head] == nil || p.width == 0 {
		return
	}
	if p.page == nil || made != p.made {
		p.made, p.trouble = made, ""
		p.turnTo(p.opts.Library.Page(p.file, parsed, made.width))
	}
	if fragment := p.fragment; fragment != "" {
		line, found := p.page.Anchors.Find(fragment)
		if p.fragment, p.trouble = "", ""; !found && fragment != "top" && fragment != "readme" {
			p.trouble = "no heading is named #" + fragment
			return
		}
		p.Goto(intent.Place{Side: p.file.Shown(), Line: max(line, 1)})
		p.placeAt(p.margin())
	}
}

// turnTo shows a page, or with nil the source, and keeps the place.
func (p *Pane) turnTo(page *markdown.Page) {
	p.settle()
	place, y, stop, waiting := p.Place(), p.screenRow(), p.Stop(), p.aim
	// Another form of the same page keeps the cursor's row within its block, and the selection.
	same, below, offset, anchor := page != nil && p.page != nil && p.layout.Len() > 0, 0, p.cursor.offset, lineID{}
	if same {
		below = p.cursorLine().n - p.page.Find(place.Side, place.Line)
		if p.Selecting() {
			anchor = p.lineOf(p.anchor, p.cursor.side)
			anchor.n = p.page.Row(anchor.side, anchor.n).At
		}
	} else {
		clear(p.flipped)
		clear(p.unfolded)
	}
	if p.page, p.doc = page, p.file; page != nil {
		p.doc = page.Doc
	}
	p.measured, p.anchor, p.cursor, p.top, p.aim, p.left = nil, -1, cursor{}, position{}, nil, 0
	if p.layOut(); p.layout.Len() == 0 {
		return
	}
	p.Goto(intent.Place{Side: place.Side, Line: max(place.Line, 1), Column: place.Column})
	if p.departed, p.arrived = place, p.cursorLine(); same {
		p.moveToRow(p.cursor.row + below)
		p.moveToOffset(offset)
	}
	if anchor.n > 0 {
		p.anchor, _ = p.layout.Find(anchor.side, page.Find(anchor.side, anchor.n))
	}
	if stop != "" {
		p.gotoStop(stop)
	}
	if waiting == nil {
		p.placeAt(y)
	}
}

// inFile turns the place of the cursor on a page into one in the file.
func (p *Pane) inFile(at lineID) intent.Place {
	if at == p.arrived && p.departed.Line > 0 {
		return p.departed
	}
	if p.file.Len(at.side) == 0 {
		return intent.Place{Path: p.file.Path}
	}
	return intent.Place{Path: p.file.Path, Side: at.side, Line: p.page.Row(at.side, at.n).At, Column: 1}
}

// onPage turns a place in the file into one on the page.
func (p *Pane) onPage(place intent.Place) intent.Place {
	if p.doc.Len(place.Side) == 0 {
		place.Side = place.Side.Other()
	}
	if place.ChangeBefore > 0 {
		place.ChangeBefore = p.page.Covering(place.Side, doc.Range{Start: place.Line, End: place.ChangeBefore}).End
	}
	place.Line, place.Column = p.page.Find(place.Side, place.Line), 0
	return place
}

// blockLines returns the lines of the blocks that some rows of the page show.
func (p *Pane) blockLines(side doc.Side, rows doc.Range) doc.Range {
	if rows.Len() == 0 || p.file.Len(side) == 0 {
		return doc.Range{}
	}
	return doc.Range{Start: p.page.Row(side, rows.Start).Source.Start, End: p.page.Row(side, rows.End-1).Source.End}
}

// Link returns the target of the link under the cursor, or "".
func (p *Pane) Link() string {
	under, _ := p.links()
	return under
}

// links returns the target under the cursor, and the nearest one in its row.
func (p *Pane) links() (under, nearest string) {
	if p.page == nil || p.layout.Len() == 0 || p.Stop() != "" || p.layout.Row(p.cursor.row).Folded > 0 {
		return "", ""
	}
	at, start := p.cursorLine(), 0
	for _, run := range p.page.Row(at.side, at.n).Line {
		if end := start + len(run.Text); run.Target != "" && end > p.cursor.offset {
			if start <= p.cursor.offset {
				under = run.Target
			}
			return under, run.Target
		}
		start, nearest = start+len(run.Text), cmp.Or(run.Target, nearest)
	}
	return "", nearest
}

// follows returns what enter does on a link. Elsewhere in a change, it is left to show the removed blocks.
func (p *Pane) follows() intent.Intent {
	target, nearest := p.links()
	if hunk, ok := p.cursorHunk(); !ok || p.doc.Hunks[hunk][doc.Base].Len() == 0 {
		target = nearest
	}
	if target == "" {
		return nil
	}
	return intent.Follow{From: p.file.PathOn(p.cursorLine().side), Target: target}
}

// pageText draws a row of the page.
func (p painter) pageText(r canvas.Region, at position, id lineID, look look) {
	row, line := p.page.Row(id.side, id.n), p.measure(id)
	pos, runs, end := line.AtCell(p.left), row.Line, 0
	matches := p.matchesIn(at.row, id, pos.Offset, len(line.Text()))
	var style canvas.Style
	for pos.Offset < len(line.Text()) && pos.Cell-p.left < r.W {
		for ; end <= pos.Offset; runs = runs[1:] {
			if end, style = end+len(runs[0].Text), runs[0].Style(p.t); runs[0].Edited {
				style = look.emphasis.On(style)
			} else if p.selected(at.row) {
				style.BG = look.ground.BG
			}
		}
		glyph, next := line.Step(pos)
		switch {
		case touches(&matches, pos.Offset, next.Offset):
			r.Glyph(pos.Cell-p.left, glyph, p.t.Match)
		case glyph.StandIn:
			r.Glyph(pos.Cell-p.left, glyph, p.t.Warning)
		default:
			r.Glyph(pos.Cell-p.left, glyph, style)
		}
		pos = next
	}
	if row.Picture != nil && p.left == 0 {
		row.Picture.DrawRow(r.From(pos.Cell), p.t, row.Slice)
	}
	if p.left > 0 && line.Text() != "" {
		r.Text(0, "‹", p.t.Key)
	}
	if pos.Offset < len(line.Text()) {
		r.Text(r.W-1, "›", p.t.Key)
	}
}

// labels returns what the title says about the file.
func (p *Pane) labels() []string {
	if p.trouble == "" {
		return p.file.Labels
	}
	return append(slices.Clip(p.file.Labels), p.trouble)
}

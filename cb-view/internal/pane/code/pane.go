// Package code is the pane that shows one whole file with its change marked.
package code

import (
	"iter"

	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/rows"
)

// maxMeasured is how many lines' measurements are kept before they are all dropped.
const maxMeasured = 2000

// Options are the ways to look at a file.
type Options struct {
	Removed, Fold, Split, Wrap bool
	TabWidth                   int
	// Find is highlighted wherever it occurs.
	Find Query
	// Rendered shows Markdown as it reads. That, and images, need a Library.
	Rendered bool
	Library  *markdown.Library
}

// A Pane is a position in a document.
type Pane struct {
	// Remark follows the document's labels in the title.
	Remark string

	doc    *doc.Doc
	opts   Options
	layout *rows.Layout
	// The user's exceptions to the options: hunks whose removed lines are the other way, and opened stretches.
	flipped, unfolded map[int]bool

	cursor cursor
	anchor int // the row at the other end of the selection, or -1
	view
	notes
	rendering
	exhibits [2]exhibit

	measured  map[lineID]*cells.Line
	found     *matches // nil until needed
	foundMore bool     // there are more than maxMatches
}

type cursor struct {
	row    int
	side   doc.Side // the column that it prefers when side by side
	offset int
	cell   int // where it wants to be on lines that are long enough
	// stop is set while it is on one of the row's notes and not on its text, and within says how many lines into it.
	stop   string
	within int
}

type lineID struct {
	side doc.Side
	n    int
}

// New returns a pane at the top of a document.
func New(d *doc.Doc, opts Options) *Pane {
	p := &Pane{doc: d, opts: opts, anchor: -1, flipped: map[int]bool{}, unfolded: map[int]bool{}}
	p.file = d
	p.layOut()
	p.render()
	return p
}

// Doc returns the document.
func (p *Pane) Doc() *doc.Doc { return p.file }

// SetOptions changes the view and keeps the cursor's line where it is on the screen.
func (p *Pane) SetOptions(opts Options) {
	old := p.opts
	if old.Find != opts.Find {
		old.Find, p.opts.Find, p.found = opts.Find, opts.Find, nil
	}
	if old == opts {
		return
	}
	p.rearrange(func() {
		if opts.Removed != old.Removed {
			clear(p.flipped)
		}
		if opts.Fold != old.Fold {
			clear(p.unfolded)
		}
		p.opts, p.measured, p.left = opts, nil, 0
	})
	p.render()
}

// rearrange lays the file out again after a change to what is shown.
func (p *Pane) rearrange(change func()) {
	if p.layout.Len() == 0 {
		change()
		p.layOut()
		return
	}
	p.settle()
	at, y, waiting := p.cursorLine(), p.screenRow(), p.aim
	var anchor lineID
	if p.Selecting() {
		anchor = p.lineOf(p.anchor, p.cursor.side)
	}
	change()
	if p.layOut(); p.Selecting() {
		p.anchor, _ = p.layout.Find(anchor.side, anchor.n)
	}
	row, shown := p.layout.Find(at.side, at.n)
	if p.cursor.row = row; !shown {
		p.cursor.offset = 0
	}
	p.top = position{row, 0}
	if p.aim = waiting; waiting == nil {
		p.placeAt(y)
	}
}

func (p *Pane) layOut() {
	keep := p.pinLines()
	p.layout = rows.New(p.doc.Hunks, p.doc.Len(doc.Head), rows.Options{
		Split:   p.split(),
		Removed: p.showsRemoved,
		Folded:  func(stretch int) bool { return p.opts.Fold && !p.unfolded[stretch] },
		Keep:    keep,
	})
	p.found = nil
	p.attachNotes()
}

// split reports whether there are two columns. A file with one side, or no change, has nothing to put in a second.
func (p *Pane) split() bool {
	return p.opts.Split && len(p.doc.Hunks) > 0 && p.file.Len(doc.Head) > 0 && p.file.Len(doc.Base) > 0
}

func (p *Pane) showsRemoved(hunk int) bool {
	return p.split() || p.doc.Len(doc.Head) == 0 || p.pinned[hunk] || p.opts.Removed != p.flipped[hunk]
}

// lineOf returns the line that a row shows, on the preferred side if it has one there.
func (p *Pane) lineOf(row int, prefer doc.Side) lineID {
	r := p.layout.Row(row)
	if !p.split() {
		prefer = doc.Head
	}
	if r.Line[prefer] == 0 {
		prefer = prefer.Other()
	}
	return lineID{prefer, r.Line[prefer]}
}

func (p *Pane) cursorLine() lineID { return p.lineOf(p.cursor.row, p.cursor.side) }

// cursorText returns the line under the cursor, which is empty on a fold.
func (p *Pane) cursorText() *cells.Line {
	if p.layout.Row(p.cursor.row).Folded > 0 {
		return cells.New("", p.opts.TabWidth)
	}
	return p.measure(p.cursorLine())
}

func (p *Pane) measure(id lineID) *cells.Line {
	line := p.measured[id]
	if line == nil {
		if p.measured == nil || len(p.measured) >= maxMeasured {
			p.measured = map[lineID]*cells.Line{}
		}
		line = cells.New(p.doc.Line(id.side, id.n), p.opts.TabWidth)
		p.measured[id] = line
	}
	return line
}

// Place returns where the cursor is. It has no line in a file that shows none.
func (p *Pane) Place() intent.Place {
	if p.layout.Len() == 0 {
		return intent.Place{Path: p.doc.Path}
	}
	at := p.cursorLine()
	if p.page != nil {
		return p.inFile(at)
	}
	return intent.Place{Path: p.doc.Path, Side: at.side, Line: at.n, Column: p.cursorText().AtOffset(p.cursor.offset).Char + 1}
}

// Change returns how many of the file's changes start at or before the cursor.
func (p *Pane) Change() int { return p.layout.HunksThrough(p.cursor.row) }

// Lines yields the lines of source on the screen, then those within a screen of it.
func (p *Pane) Lines() iter.Seq2[doc.Side, int] {
	return func(yield func(doc.Side, int) bool) {
		if p.page != nil {
			return
		}
		top, height := p.top.row, p.height
		for _, span := range [...][2]int{{top, top + 2*height}, {top - height, top}} {
			for i := max(span[0], 0); i < min(span[1], p.layout.Len()); i++ {
				row := p.layout.Row(i)
				for side, n := range row.Line {
					shown := doc.Side(side) == doc.Head || row.Changed || p.split()
					if n != 0 && row.Folded == 0 && shown && !yield(doc.Side(side), n) {
						return
					}
				}
			}
		}
	}
}

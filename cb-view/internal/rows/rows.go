// Package rows lays a file's lines and hunks out as the rows of a pane.
//
// A layout costs time and memory for each hunk, and nothing for each line. Rows are worked out when they are asked for.
package rows

import (
	"sort"

	"code-browser/cb-view/internal/doc"
)

const (
	// Context is how many unchanged lines stay beside a change when the rest are folded.
	Context = 3
	// minFold is the fewest lines worth folding.
	minFold = 4
)

// Options choose what a layout shows. Stretches of unchanged lines are numbered by the hunk that follows them.
type Options struct {
	// Split puts a hunk's two sides on the same rows. Otherwise its removed lines come first.
	Split bool
	// Removed says whether a hunk's removed lines get rows. Split implies it.
	Removed func(hunk int) bool
	// Folded says whether a stretch is folded.
	Folded func(stretch int) bool
	// Keep holds head lines that no fold may hide, in order of their starts.
	Keep []doc.Range
}

// A Row is what one row of the pane holds.
type Row struct {
	// Line is the line on each side, or 0 where there is none. For a fold it is the first line in it.
	Line [2]int
	// Changed is set on the rows of a hunk.
	Changed bool
	// Index numbers the hunk, or else the stretch, that the row belongs to.
	Index int
	// Folded is how many lines a fold stands for, and 0 on other rows.
	Folded int
}

// A Block is consecutive rows that show consecutive lines.
type Block struct {
	// Lines are the lines on each side. A side that is not shown has an empty range.
	Lines   [2]doc.Range
	Changed bool
	Fold    bool
	index   int
	row     int
}

func (b Block) height() int {
	if b.Fold {
		return 1
	}
	return max(b.Lines[doc.Head].Len(), b.Lines[doc.Base].Len())
}

// A Layout is the rows of one file.
type Layout struct {
	blocks   []Block
	hunkRows []doc.Range
	rows     int
}

// New lays out a file whose head has the given number of lines.
func New(hunks []doc.Hunk, headLines int, opts Options) *Layout {
	l := &Layout{hunkRows: make([]doc.Range, len(hunks))}
	next := [2]int{1, 1}
	for i, h := range hunks {
		l.addStretch(i, next, h[doc.Head].Start-next[doc.Head], opts, false)
		start := l.rows
		removed, added := h, h
		removed[doc.Head].End, added[doc.Base].Start = h[doc.Head].Start, h[doc.Base].End
		switch {
		case opts.Split:
			l.add(Block{Lines: h, Changed: true, index: i})
		case opts.Removed(i):
			l.add(Block{Lines: removed, Changed: true, index: i})
			fallthrough
		default:
			l.add(Block{Lines: added, Changed: true, index: i})
		}
		l.hunkRows[i] = doc.Range{Start: start, End: l.rows}
		next = [2]int{h[0].End, h[1].End}
	}
	l.addStretch(len(hunks), next, headLines+1-next[doc.Head], opts, true)
	return l
}

// addStretch adds n unchanged lines that start at the given line on each side.
func (l *Layout) addStretch(index int, start [2]int, n int, opts Options, last bool) {
	part := func(from, to int, fold bool) {
		l.add(Block{
			Lines: [2]doc.Range{{Start: start[0] + from, End: start[0] + to}, {Start: start[1] + from, End: start[1] + to}},
			Fold:  fold, index: index,
		})
	}
	from, to := Context, n-Context
	if index == 0 {
		from = 0
	}
	if last {
		to = n
	}
	done := 0
	fold := func(from, to int) {
		if to-from >= minFold {
			part(done, from, false)
			part(from, to, true)
			done = to
		}
	}
	if opts.Folded(index) && (index > 0 || !last) {
		for _, keep := range opts.Keep {
			fold(from, min(keep.Start-start[doc.Head]-Context, to))
			from = max(from, keep.End-start[doc.Head]+Context)
		}
		fold(from, to)
	}
	part(done, n, false)
}

func (l *Layout) add(b Block) {
	if b.height() > 0 {
		b.row = l.rows
		l.blocks, l.rows = append(l.blocks, b), l.rows+b.height()
	}
}

// Len returns the number of rows.
func (l *Layout) Len() int { return l.rows }

// Blocks returns the rows in blocks, in order.
func (l *Layout) Blocks() []Block { return l.blocks }

// Row returns row i, counting from 0.
func (l *Layout) Row(i int) Row {
	b := l.blocks[sort.Search(len(l.blocks), func(n int) bool { return l.blocks[n].row > i })-1]
	row := Row{Changed: b.Changed, Index: b.index}
	for side, lines := range b.Lines {
		if i-b.row < lines.Len() {
			row.Line[side] = lines.Start + i - b.row
		}
	}
	if b.Fold {
		row.Folded = b.Lines[doc.Head].Len()
	}
	return row
}

// Find returns the row of a line. For a line that has none it returns the nearest row, or 0 if there are no rows.
func (l *Layout) Find(side doc.Side, line int) (row int, shown bool) {
	n := sort.Search(len(l.blocks), func(n int) bool { return l.blocks[n].Lines[side].End > line })
	if n == len(l.blocks) {
		return max(l.rows-1, 0), false
	}
	b := l.blocks[n]
	if b.Fold || line < b.Lines[side].Start {
		return b.row, false
	}
	return b.row + line - b.Lines[side].Start, true
}

// HunkRows returns the rows of a hunk. One that only removes lines, which are hidden, gets the row that bears its mark.
func (l *Layout) HunkRows(hunk int) doc.Range {
	rows := l.hunkRows[hunk]
	if rows.Len() == 0 {
		rows.Start = max(min(rows.Start, l.rows-1), 0)
		rows.End = rows.Start + 1
	}
	return rows
}

// HunksThrough returns how many hunks start at or before a row.
func (l *Layout) HunksThrough(row int) int {
	return sort.Search(len(l.hunkRows), func(i int) bool { return l.HunkRows(i).Start > row })
}

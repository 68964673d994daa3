package code

import (
	"cmp"
	"strconv"

	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/doc"
)

// scrollMargin is how many rows stay visible beyond the cursor.
const scrollMargin = 3

// A view is the part of the file that is on the screen.
type view struct {
	width, height int // of the rows, without the title and the scroll bar; 0 until the first draw
	crumbs        []crumb
	titleHeight   int
	top           position
	left          int  // cells scrolled off, when not wrapping
	onBar         bool // the last click was on the scroll bar, so a drag moves it
	// aim scrolls to the cursor. It waits until the pane's size is known.
	aim func()
}

// A position is one line of the screen: a row, and which piece of it when it wraps.
type position struct{ row, piece int }

func (a position) before(b position) bool {
	return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.piece, b.piece)) < 0
}

// A column is where one side's gutter and text go.
type column struct{ x, gutter, text int }

func (p *Pane) column(side doc.Side) column {
	digits := max(len(strconv.Itoa(max(p.file.Len(doc.Head), p.file.Len(doc.Base)))), 3)
	c := column{gutter: digits + len("  ~ ")}
	width := p.width
	if p.split() {
		if width = (p.width - 1) / 2; side == doc.Head {
			c.x, width = width+1, p.width-width-1
		}
	}
	c.text = max(width-c.gutter, 1)
	return c
}

var unwrapped = []cells.Pos{{}}

// pieces returns where each screen line of a line starts.
func (p *Pane) pieces(id lineID) []cells.Pos {
	if !p.wraps() {
		return unwrapped
	}
	return p.measure(id).Wrap(p.column(id.side).text)
}

// origin returns the cell of a line that would be at the left edge of its text column, for one of its pieces.
func (p *Pane) origin(id lineID, piece int) int {
	if piece == 0 {
		return p.left
	}
	return p.pieces(id)[piece].Cell - p.measure(id).Hang(p.column(id.side).text)
}

// rowHeight counts a row's notes too. Its text starts after those that head the file.
func (p *Pane) rowHeight(row int) int { return p.textHeight(row) + len(p.noteLines(row)) }

func (p *Pane) textHeight(row int) int {
	if !p.wraps() || p.layout.Row(row).Folded > 0 {
		return 1
	}
	return max(len(p.pieces(p.lineOf(row, doc.Head))), len(p.pieces(p.lineOf(row, doc.Base))))
}

// advance moves n screen lines down, or up if n is negative, stopping at the ends of the file.
func (p *Pane) advance(at position, n int) position {
	at.piece += n
	for at.piece < 0 && at.row > 0 {
		at.row--
		at.piece += p.rowHeight(at.row)
	}
	for at.piece >= p.rowHeight(at.row) && at.row < p.layout.Len()-1 {
		at.piece -= p.rowHeight(at.row)
		at.row++
	}
	return position{at.row, max(min(at.piece, p.rowHeight(at.row)-1), 0)}
}

func (p *Pane) cursorPosition() position {
	at := position{p.cursor.row, p.lead(p.cursor.row)}
	if start, length := p.findStop(at.row, p.cursor.stop); length > 0 {
		at.piece = start + min(p.cursor.within, length-1)
	} else if p.layout.Row(at.row).Folded == 0 {
		at.piece += cells.Piece(p.pieces(p.cursorLine()), p.cursor.offset)
	}
	return at
}

// screenRow returns how far down the screen the cursor is.
func (p *Pane) screenRow() (y int) {
	if p.height == 0 || p.layout.Len() == 0 {
		return 0
	}
	for at, target := p.top, p.cursorPosition(); at.before(target) && y < p.height-1; y++ {
		at = p.advance(at, 1)
	}
	return y
}

func (p *Pane) margin() int { return min(scrollMargin, (p.height-1)/2) }

// scrollTo makes a position the top of the screen, but leaves no blank space that the file could fill.
func (p *Pane) scrollTo(top position) {
	if last := p.layout.Len() - 1; top.row+p.height > last {
		if limit := p.advance(position{last, p.rowHeight(last) - 1}, 1-p.height); limit.before(top) {
			top = limit
		}
	}
	p.top = top
}

// settle does any scrolling that is waiting.
func (p *Pane) settle() {
	if aim := p.aim; aim != nil && p.height > 0 && p.layout.Len() > 0 {
		p.aim = nil
		aim()
		p.followSideways()
	}
}

// follow scrolls as little as it takes to keep the cursor off the edges.
func (p *Pane) follow() {
	if p.aim != nil {
		return
	}
	p.aim = func() {
		at := p.cursorPosition()
		if highest := p.advance(at, -p.margin()); highest.before(p.top) {
			p.scrollTo(highest)
		} else if lowest := p.advance(at, max(p.margin(), p.noteRoom())+1-p.height); p.top.before(lowest) {
			p.scrollTo(lowest)
		}
	}
}

// placeAt scrolls the cursor to y lines from the top.
func (p *Pane) placeAt(y int) {
	p.aim = func() { p.scrollTo(p.advance(p.cursorPosition(), -min(y, p.height-1-p.noteRoom()))) }
}

// present scrolls so that some rows from the cursor down are comfortable to read, unless they already are.
func (p *Pane) present(rows int) {
	p.aim = func() {
		at := p.cursorPosition()
		end := position{min(at.row+rows-1, p.layout.Len()-1), 0}
		if below := p.advance(at, p.noteRoom()); end.before(below) {
			end = below
		}
		if at.before(p.advance(p.top, p.margin())) || !end.before(p.advance(p.top, p.height-p.margin())) {
			p.scrollTo(p.advance(at, -max(min(p.height/3, (p.height-rows-p.noteRoom())/2), p.margin())))
		}
	}
}

func (p *Pane) followSideways() {
	if p.wraps() {
		return
	}
	width := p.column(p.cursorLine().side).text
	cell := p.cursorText().AtOffset(p.cursor.offset).Cell
	switch {
	case cell < width-2 && cell <= p.left:
		p.left = 0
	case cell <= p.left || cell >= p.left+width-2:
		p.left = max(cell-width/2, 0)
	}
}

// scroll moves the view by n screen lines, and the cursor only if it would leave the screen.
func (p *Pane) scroll(n int) {
	p.scrollTo(p.advance(p.top, n))
	if at, bottom := p.cursorPosition(), p.advance(p.top, p.height-1); at.before(p.top) {
		p.moveToPosition(p.top)
	} else if bottom.before(at) {
		p.moveToPosition(bottom)
	} else {
		return
	}
	p.followSideways()
}

// turnPage moves the view and the cursor together.
func (p *Pane) turnPage(n int) {
	p.moveToPosition(p.advance(p.cursorPosition(), n))
	p.scrollTo(p.advance(p.top, n))
	p.follow()
}

// moveToPosition puts the cursor on a screen line.
func (p *Pane) moveToPosition(to position) {
	p.moveToRow(to.row)
	if !p.enterNote(to) && p.cursorPosition().piece != to.piece {
		pieces := p.pieces(p.cursorLine())
		p.cursor.offset = pieces[min(to.piece-p.lead(to.row), len(pieces)-1)].Offset
	}
}

func (p *Pane) resize(width, height int) {
	if width == p.width && height == p.height {
		return
	}
	if p.aim == nil && p.layout.Len() > 0 {
		p.placeAt(p.screenRow())
	}
	p.width, p.height, p.top.piece, p.laidOut = width, height, 0, nil
}

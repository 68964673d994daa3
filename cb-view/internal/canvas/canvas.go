// Package canvas is a frame of cells that panes draw into, each through a region that clips it.
//
// Text gets into a frame only as safetext glyphs, so nothing drawn can act on the terminal.
package canvas

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/lib/safetext"
)

// A Style is how a cell looks. A colour that is left out shows what is underneath.
type Style struct {
	FG, BG tcell.Color
	Attr   tcell.AttrMask
}

// On returns s laid over under.
func (s Style) On(under Style) Style {
	if s.FG == tcell.ColorDefault {
		s.FG = under.FG
	}
	if s.BG == tcell.ColorDefault {
		s.BG = under.BG
	}
	s.Attr |= under.Attr
	return s
}

// Bold returns s in bold.
func (s Style) Bold() Style {
	s.Attr |= tcell.AttrBold
	return s
}

// A Cell is one position on the screen. The cell after a wide glyph has no Text.
type Cell struct {
	Text  string
	Style Style
}

// Blank is a cell that nothing was drawn in.
var Blank = Cell{Text: " "}

// A Frame is one picture of the whole screen.
type Frame struct {
	W, H  int
	Cells []Cell
	// CursorX and CursorY place the terminal's cursor. It is hidden at -1.
	CursorX, CursorY int

	overlays []overlay
}

// Reset blanks the frame at a size and returns all of it.
func (f *Frame) Reset(w, h int) Region {
	if w*h != len(f.Cells) {
		f.Cells = make([]Cell, w*h)
	}
	f.W, f.H, f.CursorX, f.CursorY, f.overlays = w, h, -1, -1, nil
	for i := range f.Cells {
		f.Cells[i] = Blank
	}
	return Region{f, Rect{0, 0, w, h}}
}

// String returns the frame's text, without the spaces that end each line.
func (f *Frame) String() string {
	lines := make([]string, f.H)
	for y := range lines {
		var line strings.Builder
		for _, cell := range f.Cells[y*f.W:][:f.W] {
			line.WriteString(cell.Text)
		}
		lines[y] = strings.TrimRight(line.String(), " ")
	}
	return strings.Join(lines, "\n")
}

// A Rect is a rectangle on the screen.
type Rect struct{ X, Y, W, H int }

// Contains reports whether a point of the screen is inside r.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// A Region is a part of a frame. Its methods take positions from its own corner and draw nothing outside it.
type Region struct {
	frame *Frame
	Rect
}

// Sub returns the part of a rectangle that lies inside r.
func (r Region) Sub(x, y, w, h int) Region {
	left, top := min(max(x, 0), r.W), min(max(y, 0), r.H)
	right, bottom := min(max(x+w, left), r.W), min(max(y+h, top), r.H)
	return Region{r.frame, Rect{r.X + left, r.Y + top, right - left, bottom - top}}
}

// Row returns one row of r.
func (r Region) Row(y int) Region { return r.Sub(0, y, r.W, 1) }

// From returns what is to the right of column x, and x itself.
func (r Region) From(x int) Region { return r.Sub(x, 0, r.W-x, r.H) }

// Below returns what is under row y, and y itself.
func (r Region) Below(y int) Region { return r.Sub(0, y, r.W, r.H-y) }

// Fill covers r with one narrow character, replacing what was there.
func (r Region) Fill(char string, style Style) {
	cell := Cell{safetext.Next(char).Text, style}
	for y := range r.H {
		row := r.claim(0, y, r.W)
		for x := range row {
			row[x] = cell
		}
	}
}

// claim returns n cells of a row, and blanks the halves of wide glyphs that overwriting them would leave behind.
func (r Region) claim(x, y, n int) []Cell {
	row := r.frame.Cells[(r.Y+y)*r.frame.W:][:r.frame.W]
	start, end := r.X+x, r.X+x+n
	if n > 0 && start > 0 && row[start].Text == "" {
		row[start-1].Text = " "
	}
	if n > 0 && end < len(row) && row[end].Text == "" {
		row[end].Text = " "
	}
	return row[start:end]
}

// Glyph draws g on the first row at x, which may be outside r. A stand-in is drawn in reverse, so that no text can
// pass for one.
func (r Region) Glyph(x int, g safetext.Glyph, style Style) {
	left, right := max(x, 0), min(x+g.Width, r.W)
	if left >= right || r.H == 0 {
		return
	}
	if g.StandIn {
		style.Attr |= tcell.AttrReverse
	}
	cells := r.claim(left, 0, right-left)
	for i := range cells {
		text := ""
		switch {
		case len(g.Text) == g.Width && g.Text[0] < 0x80: // a cell for each byte
			text = g.Text[left-x+i:][:1]
		case len(cells) < g.Width:
			text = " "
		case i == 0:
			text = g.Text
		}
		cells[i] = Cell{text, style.On(cells[i].Style)}
	}
}

// ShowCursor puts the terminal's cursor on the first row at x.
func (r Region) ShowCursor(x int) {
	if x >= 0 && x < r.W && r.H > 0 {
		r.frame.CursorX, r.frame.CursorY = r.X+x, r.Y
	}
}

// Cursor returns where in r the terminal's cursor has been put, or else r's middle.
func (r Region) Cursor() (x, y int) {
	if !r.Contains(r.frame.CursorX, r.frame.CursorY) {
		return r.W / 2, r.H / 2
	}
	return r.frame.CursorX - r.X, r.frame.CursorY - r.Y
}

// Box clears r, draws a border with a title around it, and returns the inside.
func (r Region) Box(title string, border, heading Style) Region {
	r.frame.CursorX, r.frame.CursorY = -1, -1
	r.Fill("│", border)
	r.Rule(0, "╭", "╮", border)
	r.Rule(r.H-1, "╰", "╯", border)
	label := r.Sub(2, 0, min(safetext.Width(title)+2, r.W-4), 1)
	label.Fill(" ", Style{})
	label.Sub(1, 0, label.W-2, 1).Fit(Span{title, heading})
	inside := r.Sub(1, 1, r.W-2, r.H-2)
	inside.Fill(" ", Style{})
	return inside
}

// Rule draws a line across row y, between two end pieces.
func (r Region) Rule(y int, left, right string, style Style) {
	row := r.Row(y)
	row.Fill("─", style)
	row.Text(0, left, style)
	row.Text(r.W-1, right, style)
}

// Centre returns a rectangle of at most the given size in the middle of r.
func (r Region) Centre(w, h int) Region {
	w, h = min(w, r.W), min(h, r.H)
	return r.Sub((r.W-w)/2, (r.H-h)/2, w, h)
}

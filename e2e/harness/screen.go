package harness

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
)

// A Screen is what a terminal showed at one moment.
type Screen struct {
	Width, Height int
	Cursor        image.Point
	CursorVisible bool
	Alternate     bool
	Title         string
	Clipboard     string    // what OSC 52 copied last
	Time          time.Time // when the last output that it shows was read

	cells []Cell
}

// A Cell is one place on the screen. Cells can be compared with ==.
type Cell struct {
	// Text is empty in the second cell of a wide character.
	Text string
	// Fg and Bg are nil for the terminal's own colours, a color.RGBA for 24 bits, and else an index from package ansi.
	Fg, Bg                                        color.Color
	Bold, Dim, Italic, Underline, Reverse, Struck bool
}

func newCell(c *uv.Cell) Cell {
	has := func(attribute uint8) bool { return c.Style.Attrs&attribute != 0 }
	return Cell{
		Text: c.Content, Fg: c.Style.Fg, Bg: c.Style.Bg,
		Bold: has(uv.AttrBold), Dim: has(uv.AttrFaint), Italic: has(uv.AttrItalic),
		Underline: c.Style.Underline != uv.UnderlineNone, Reverse: has(uv.AttrReverse), Struck: has(uv.AttrStrikethrough),
	}
}

// Cell returns the cell in column x of row y.
func (s Screen) Cell(x, y int) Cell { return s.row(y)[x] }

func (s Screen) row(y int) []Cell { return s.cells[y*s.Width:][:s.Width] }

func join(cells []Cell) string {
	var text strings.Builder
	for _, cell := range cells {
		text.WriteString(cell.Text)
	}
	return text.String()
}

// Row returns a row's text, without spaces at its end. Row -1 is the last.
func (s Screen) Row(y int) string {
	return strings.TrimRight(join(s.row((y+s.Height)%s.Height)), " ")
}

// String returns the rows, each with a newline.
func (s Screen) String() string {
	var text strings.Builder
	for y := range s.Height {
		text.WriteString(s.Row(y) + "\n")
	}
	return text.String()
}

// Contains reports whether one row holds a text.
func (s Screen) Contains(text string) bool {
	_, _, found := s.Find(text)
	return found
}

// Find returns the cell where a text first starts.
func (s Screen) Find(text string) (x, y int, found bool) {
	for y := range s.Height {
		offset := strings.Index(join(s.row(y)), text)
		for x := 0; offset >= 0 && x < s.Width; x++ {
			if offset -= len(s.Cell(x, y).Text); offset < 0 {
				return x, y, true
			}
		}
	}
	return 0, 0, false
}

// CellOf returns the first cell of a text, or the zero Cell if the text is not on the screen.
func (s Screen) CellOf(text string) Cell {
	if x, y, found := s.Find(text); found {
		return s.Cell(x, y)
	}
	return Cell{}
}

// framed draws the screen for a failure's message.
func (s Screen) framed() string {
	var text strings.Builder
	edge := strings.Repeat("─", s.Width)
	fmt.Fprintf(&text, "┌%s┐\n", edge)
	for y := range s.Height {
		fmt.Fprintf(&text, "│%s│\n", join(s.row(y)))
	}
	fmt.Fprintf(&text, "└%s┘", edge)
	return text.String()
}

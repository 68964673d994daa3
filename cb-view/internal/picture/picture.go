// Package picture puts a decoded image on a canvas, as half-blocks. A terminal that has graphics draws over those.
package picture

import (
	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/pixels"
)

// pageCell is the size of a cell in the pixels of a web page, in which authors size their images.
var pageCell = pixels.Size{W: 8, H: 16}

// A Screen is what a terminal can show. The zero value has only characters.
type Screen struct {
	// Cell is the size of a character in pixels, if the terminal has graphics.
	Cell pixels.Size
}

// Side returns the most pixels across or down that are of any use.
func (s Screen) Side() int {
	if s.Cell.W == 0 {
		return 480
	}
	return 1400
}

// A View is a picture at a size in cells.
type View struct {
	Cells  pixels.Size
	source *pixels.Picture
	sharp  bool
	halves *pixels.Picture // nil until it is first drawn
}

// Fit returns a picture at its own size, or at some width in pixels if that is not 0, and shrinks it to fit some cells.
func (s Screen) Fit(p *pixels.Picture, width int, room pixels.Size) *View {
	size, cell := p.Natural, pageCell
	if width > 0 {
		size = pixels.Size{W: width, H: max(size.H*width/size.W, 1)}
	}
	if s.Cell.W > 0 {
		cell.H = max(cell.W*s.Cell.H/s.Cell.W, 1)
	}
	size = size.Within(pixels.Size{W: max(room.W, 1) * cell.W, H: max(room.H, 1) * cell.H})
	cells := pixels.Size{W: max((size.W+cell.W/2)/cell.W, 1), H: max((size.H+cell.H/2)/cell.H, 1)}
	return &View{Cells: cells, source: p, sharp: s.Cell.W > 0}
}

// Sharp reports whether it will be drawn with the terminal's graphics.
func (v *View) Sharp() bool { return v.sharp }

// Legible is false for a badge or an icon in half-blocks, which says less than its name does.
func (v *View) Legible() bool { return v.sharp || v.Cells.H > 2 }

// Draw draws as much of the picture as fits in r.
func (v *View) Draw(r canvas.Region, t *theme.Theme) {
	for y := range min(v.Cells.H, r.H) {
		v.DrawRow(r.Row(y), t, y)
	}
}

// DrawRow draws one of the picture's rows.
func (v *View) DrawRow(r canvas.Region, t *theme.Theme, y int) {
	if v.halves == nil {
		v.halves = v.source.Scaled(pixels.Size{W: v.Cells.W, H: 2 * v.Cells.H})
	}
	for x := range min(v.Cells.W, r.W) {
		top, bottom := v.pixel(x, 2*y, t.Background), v.pixel(x, 2*y+1, t.Background)
		switch t.Depth {
		case theme.TrueColor:
			r.Text(x, "▀", canvas.Style{FG: top.exact(), BG: bottom.exact()})
		case theme.Colors256:
			r.Text(x, "▀", canvas.Style{FG: top.of256(), BG: bottom.of256()})
		default:
			ink := (top.brightness() + bottom.brightness()) / 2
			if !theme.IsDark(t.Background) {
				ink = 255 - ink
			}
			r.Text(x, [...]string{" ", "░", "▒", "▓", "█"}[ink*5/256], canvas.Style{})
		}
	}
	if v.sharp && v.Cells.W <= r.W {
		r.Overlay(canvas.Strip{Picture: v.source, Size: v.Cells, Row: y})
	}
}

type rgb [3]int32

func (v *View) pixel(x, y int, background tcell.Color) (c rgb) {
	c[0], c[1], c[2] = background.RGB()
	return pixels.Over(v.halves.Pix[4*(y*v.halves.W+x):], c)
}

func (c rgb) exact() tcell.Color { return tcell.NewRGBColor(c[0], c[1], c[2]) }

func (c rgb) brightness() int32 { return (299*c[0] + 587*c[1] + 114*c[2]) / 1000 }

// of256 picks from xterm's ramp of greys or its cube of colours.
func (c rgb) of256() tcell.Color {
	if grey := c.brightness(); max(c[0], c[1], c[2])-min(c[0], c[1], c[2]) < 20 && grey > 3 && grey < 243 {
		return tcell.PaletteColor(232 + int(grey-3)/10)
	}
	index := int32(0)
	for _, value := range c {
		level := max(value-35, 0) / 40
		if value >= 48 {
			level = max(level, 1)
		}
		index = 6*index + level
	}
	return tcell.PaletteColor(16 + int(index))
}

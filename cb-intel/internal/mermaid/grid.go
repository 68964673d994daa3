package mermaid

import (
	"errors"
	"strings"

	"code-browser/lib/markup"
	"code-browser/lib/safetext"
)

// A point is a cell, or a size in cells.
type point struct{ x, y int }

func (p point) plus(q point) point { return point{p.x + q.x, p.y + q.y} }

// The sides by which a line can leave a cell.
const (
	north = 1 << iota
	east
	south
	west
)

// A stroke is a kind of line.
type stroke int

const (
	solid stroke = iota
	dotted
	thick
	invisible
)

// lineChars holds each stroke's character for each set of sides.
var lineChars = [...][]rune{solid: []rune(" │─╰││╭├─╯─┴╮┤┬┼"), dotted: []rune(" ┆┄╰┆┆╭├┄╯┄┴╮┤┬┼"), thick: []rune(" ┃━┗┃┃┏┣━┛━┻┓┫┳╋")}

type cell struct {
	text   string // empty after a wide character
	look   markup.Look
	filled bool
	sides  int // of the lines through it
	stroke stroke
	owner  int // the last line through it
}

// A grid is a drawing. It fails sooner than let two lines run together, or a line pass through text.
type grid struct {
	rows [][]cell
	err  error
}

var (
	errTangled  = errors.New("the diagram is too tangled to draw in characters")
	errTooLarge = errors.New("the diagram is too large to draw in characters")
)

func newGrid(size point) (*grid, error) {
	if size.x*size.y > maxArea {
		return nil, errTooLarge
	}
	g := &grid{rows: make([][]cell, size.y)}
	for y := range g.rows {
		g.rows[y] = make([]cell, size.x)
	}
	return g, nil
}

func (g *grid) at(p point) *cell {
	if p.y < 0 || p.y >= len(g.rows) || p.x < 0 || p.x >= len(g.rows[p.y]) {
		g.err = errTangled
		return new(cell)
	}
	return &g.rows[p.y][p.x]
}

// write puts text over whatever is there.
func (g *grid) write(p point, s string, look markup.Look) {
	for s != "" {
		glyph := safetext.Next(s)
		for i := range glyph.Width {
			*g.at(point{p.x + i, p.y}) = cell{look: look, filled: true}
		}
		g.at(p).text, p.x, s = s[:glyph.Size], p.x+glyph.Width, s[glyph.Size:]
	}
}

// centre writes a caption in the middle of a width.
func (g *grid) centre(p point, width int, c caption, look markup.Look) {
	for y, line := range c.lines {
		g.write(point{p.x + (width-safetext.Width(line))/2, p.y + y}, line, look)
	}
}

// frame draws a rectangle from its corners, clockwise from the top left, and then its top, bottom, left and right.
func (g *grid) frame(p, size point, pieces string) {
	piece := strings.Split(pieces, "")
	across := func(y int, left, middle, right string) {
		g.write(point{p.x, y}, left+strings.Repeat(middle, max(size.x-2, 0))+right, markup.Stroke)
	}
	across(p.y, piece[0], piece[4], piece[1])
	across(p.y+size.y-1, piece[3], piece[5], piece[2])
	for y := p.y + 1; y < p.y+size.y-1; y++ {
		g.write(point{p.x, y}, piece[6], markup.Stroke)
		g.write(point{p.x + size.x - 1, y}, piece[7], markup.Stroke)
	}
}

// trace draws a line through points, each straight on from the last. Another line may only cross it at right angles.
func (g *grid) trace(owner int, s stroke, points ...point) {
	mark := func(p point, side int) {
		c := g.at(p)
		straight := c.sides == north|south && side&(east|west) != 0 || c.sides == east|west && side&(north|south) != 0
		if c.filled || c.sides != 0 && c.owner != owner && !straight {
			g.err = errTangled
		}
		c.sides, c.stroke, c.owner = c.sides|side, s, owner
	}
	for i := 1; i < len(points) && s != invisible; i++ {
		for p, to := points[i-1], points[i]; p != to; {
			step, out, in := point{0, 1}, south, north
			switch {
			case to.x > p.x:
				step, out, in = point{1, 0}, east, west
			case to.x < p.x:
				step, out, in = point{-1, 0}, west, east
			case to.y < p.y:
				step, out, in = point{0, -1}, north, south
			}
			mark(p, out)
			p = p.plus(step)
			mark(p, in)
		}
	}
}

func (c cell) isBlank() bool { return c.sides == 0 && (!c.filled || c.text == " ") }

func trimmed(row []cell) []cell {
	for len(row) > 0 && row[len(row)-1].isBlank() {
		row = row[:len(row)-1]
	}
	return row
}

func (g *grid) width() (width int) {
	for _, row := range g.rows {
		width = max(width, len(trimmed(row)))
	}
	return width
}

func (g *grid) drawing(title string) (d markup.Drawing) {
	if title != "" {
		d = markup.Drawing{markup.Plain(title, markup.Strong), {}}
	}
	for _, row := range g.rows {
		var line []byte
		var spans []markup.Span
		for _, c := range trimmed(row) {
			if !c.filled {
				c.text, c.look = string(lineChars[c.stroke][c.sides]), markup.Stroke
			}
			if c.text == "" {
				continue
			}
			if len(spans) == 0 || spans[len(spans)-1].Look != c.look {
				spans = append(spans, markup.Span{Look: c.look})
			}
			line = append(line, c.text...)
			spans[len(spans)-1].End = int32(len(line))
		}
		d = append(d, markup.Text{Text: string(line), Spans: spans})
	}
	return d
}

package canvas

import (
	"slices"

	"code-browser/lib/pixels"
)

// A Strip is one row of a picture that covers Size cells.
type Strip struct {
	Picture *pixels.Picture
	Size    pixels.Size
	Row     int
}

type overlay struct {
	Strip
	x, y  int
	under []Cell
}

// Overlay says that the cells at the start of r stand for a strip, which the terminal may draw in their place.
func (r Region) Overlay(s Strip) {
	if f := r.frame; r.H > 0 && s.Size.W <= r.W {
		f.overlays = append(f.overlays, overlay{s, r.X, r.Y, slices.Clone(f.Cells[r.Y*f.W+r.X:][:s.Size.W])})
	}
}

// A Placement is a rectangle of the screen that shows a picture, from one of its strips down.
type Placement struct {
	Strip
	Rect
}

// Lift blanks the cells of the strips that nothing has been drawn over, and returns where those are.
func (f *Frame) Lift() (placements []Placement) {
	for _, o := range f.overlays {
		cells := f.Cells[o.y*f.W+o.x:][:o.Size.W]
		if !slices.Equal(cells, o.under) {
			continue
		}
		for i := range cells {
			cells[i] = Blank
		}
		above := slices.IndexFunc(placements, func(p Placement) bool {
			return p.Picture == o.Picture && p.Size == o.Size && p.X == o.x && p.Y+p.H == o.y && p.Row+p.H == o.Row
		})
		if above >= 0 {
			placements[above].H++
		} else {
			placements = append(placements, Placement{o.Strip, Rect{o.x, o.y, o.Size.W, 1}})
		}
	}
	return placements
}

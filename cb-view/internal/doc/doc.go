// Package doc is one file as a window reads it: both sides, the hunks between them, and what is worth saying about them.
package doc

import (
	"fmt"
	"sort"

	"code-browser/cb-view/internal/words"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// A Side is the head's version of a file or the base's.
type Side int

// The sides.
const (
	Head Side = iota
	Base
)

// SideOf returns the side that the store has a name for.
func SideOf(name api.Side) Side {
	if name == api.SideBase {
		return Base
	}
	return Head
}

// Name undoes SideOf.
func (s Side) Name() api.Side { return [...]api.Side{Head: api.SideHead, Base: api.SideBase}[s] }

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// A Range is the lines from Start up to but not including End. An empty one sits just before line Start.
type Range struct{ Start, End int }

// Len returns the number of lines.
func (r Range) Len() int { return r.End - r.Start }

// A Hunk is a run of changed lines, on each Side.
type Hunk [2]Range

// Content is one side's text.
type Content struct {
	Lines    text.Lines
	Encoding text.Encoding
	ending   string // the one that most lines have; empty if there is none
	mixed    bool
}

// A Doc is a file. Once made it belongs to the window's loop, since it remembers what it has worked out.
type Doc struct {
	api.File
	Sides [2]Content
	Hunks []Hunk
	// Labels name the changes that lines alone would not show.
	Labels []string
	// Package, if set, is what to call a file that belongs to a dependency.
	Package string
	// Notice, if set, stands in place of the content.
	Notice *Notice
	// Outlines holds each side's, once it has been asked for and has arrived.
	Outlines [2]*api.Outline
	// Conflicts holds the indexes of the hunks that resolve one, once FindConflicts has looked.
	Conflicts []int

	moves    moving
	unpaired bool
	pairings map[int]words.Pairing
	emphasis map[int]emphasis // by head line
	colours  [2]map[int][]api.Span
}

type emphasis [2][]words.Range

// New returns the document for a file with the given content on each Side. It fails if the hunks do not fit.
func New(file api.File, content [2]Content, hunks []api.Hunk) (*Doc, error) {
	d := &Doc{File: file, Sides: content, Hunks: make([]Hunk, len(hunks))}
	end := Hunk{{1, 1}, {1, 1}}
	for i, h := range hunks {
		d.Hunks[i] = Hunk{Head: span(h.NewStart, h.NewLines), Base: span(h.OldStart, h.OldLines)}
		gap := d.Hunks[i][Head].Start - end[Head].End
		if gap < 0 || gap != d.Hunks[i][Base].Start-end[Base].End {
			return nil, misfit(file)
		}
		end = d.Hunks[i]
	}
	if rest := d.Len(Head) + 1 - end[Head].End; rest < 0 || rest != d.Len(Base)+1-end[Base].End {
		return nil, misfit(file)
	}
	d.Labels = append(fileLabels(file), d.contentLabels()...)
	return d, nil
}

func misfit(file api.File) error {
	return fmt.Errorf("the changes that git reports do not fit %s; check the repository with git fsck", file.Path)
}

func span(start, lines int) Range {
	if lines == 0 {
		start++
	}
	return Range{start, start + lines}
}

// Len returns how many lines a side has.
func (d *Doc) Len(side Side) int { return d.Sides[side].Lines.Len() }

// Line returns a line without its ending.
func (d *Doc) Line(side Side, n int) string {
	line, _ := d.Sides[side].Lines.Line(n)
	return line
}

// Blob returns the id of a side's content.
func (d *Doc) Blob(side Side) string {
	if side == Base {
		return d.OldBlob
	}
	return d.NewBlob
}

// PathOn returns the file's name on a side.
func (d *Doc) PathOn(side Side) api.Path {
	if side == Base {
		return d.BasePath()
	}
	return d.Path
}

// HunkAt returns the hunk that holds a line. If none does, it returns the index of the next one and false.
func (d *Doc) HunkAt(side Side, n int) (int, bool) {
	i := sort.Search(len(d.Hunks), func(i int) bool { return d.Hunks[i][side].End > n })
	return i, i < len(d.Hunks) && d.Hunks[i][side].Start <= n
}

// Across returns the line on the other side that corresponds to a line. For a changed line it is the nearest in its
// hunk, or the line after the hunk, which may be past the end.
func (d *Doc) Across(side Side, n int) int {
	i, inside := d.HunkAt(side, n)
	switch {
	case inside:
		other := d.Hunks[i][side.Other()]
		return other.Start + min(n-d.Hunks[i][side].Start, max(other.Len()-1, 0))
	case i > 0:
		return n - d.Hunks[i-1][side].End + d.Hunks[i-1][side.Other()].End
	}
	return n
}

// Stat returns how many lines the hunks add and remove.
func (d *Doc) Stat() (added, removed int) {
	for _, h := range d.Hunks {
		added, removed = added+h[Head].Len(), removed+h[Base].Len()
	}
	return added, removed
}

// Size returns roughly how many bytes the document holds.
func (d *Doc) Size() int {
	return len(d.Sides[Head].Lines.String()) + len(d.Sides[Base].Lines.String())
}

// Colours returns a line's syntax colours, if they have arrived.
func (d *Doc) Colours(side Side, n int) []api.Span { return d.colours[side][n] }

// SetColours keeps the colours of some lines.
func (d *Doc) SetColours(side Side, h api.Highlight) {
	if d.colours[side] == nil {
		d.colours[side] = map[int][]api.Span{}
	}
	for i, spans := range h.Lines {
		d.colours[side][h.Line+i] = spans
	}
}

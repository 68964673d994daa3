package doc

import "code-browser/lib/text"

// Rendition returns the same file with other lines, such as those that it renders as. They are only ever added or
// removed: none is paired with one that it replaces.
func (d *Doc) Rendition(lines [2]text.Lines, hunks []Hunk) *Doc {
	r := &Doc{File: d.File, Labels: d.Labels, Hunks: hunks, unpaired: true}
	for side := range lines {
		r.Sides[side] = Content{Lines: lines[side], Encoding: text.UTF8}
	}
	return r
}

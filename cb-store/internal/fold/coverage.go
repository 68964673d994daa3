package fold

import (
	"slices"

	"code-browser/lib/api"
)

// Sides is what there is to see of a file. The mode and blob of a side that does not exist are empty.
type Sides struct {
	OldMode, NewMode api.Mode
	OldBlob, NewBlob string
}

// SidesOf returns the sides of a change.
func SidesOf(c api.Change) Sides { return Sides{c.OldMode, c.NewMode, c.OldBlob, c.NewBlob} }

// A Mark says that a file was viewed, or takes back a mark of another round.
type Mark struct {
	Path   api.Path
	Viewed bool
	Sides
	// Base and Head are the commits that it was made on.
	Base, Head string
}

// Coverage sorts the marked files that still exist into those viewed as they are now and those that have changed since.
// The marks are newest first.
func Coverage(marks []Mark, now map[api.Path]Sides) (viewed, stale []api.Path) {
	byPath := map[api.Path][]Mark{}
	for _, m := range marks {
		byPath[m.Path] = append(byPath[m.Path], m)
	}
	for path, marks := range byPath {
		sides, exists := now[path]
		switch i := slices.IndexFunc(marks, func(m Mark) bool { return m.Sides == sides }); {
		case !exists:
		case i >= 0 && marks[i].Viewed:
			viewed = append(viewed, path)
		case i < 0 && marks[0].Viewed:
			stale = append(stale, path)
		}
	}
	slices.Sort(viewed)
	slices.Sort(stale)
	return viewed, stale
}

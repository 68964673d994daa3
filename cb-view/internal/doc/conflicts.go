package doc

import (
	"strings"

	"code-browser/lib/api"
)

// FindConflicts notes the hunks that resolve a conflict which is marked in the base.
func (d *Doc) FindConflicts() {
	d.Conflicts = nil
	if !strings.Contains(d.Sides[Base].Lines.String(), api.ConflictMarker) {
		return
	}
	open := false
	for i, h := range d.Hunks {
		inside := open
		for n := h[Base].Start; n < h[Base].End; n++ {
			line := d.Line(Base, n)
			open = line == api.ConflictMarker || open && !strings.HasPrefix(line, ">>>>>>> ")
			inside = inside || open
		}
		if inside {
			d.Conflicts = append(d.Conflicts, i)
		}
	}
}

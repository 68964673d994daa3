package doc

import (
	"cmp"
	"slices"

	"code-browser/lib/api"
)

// Shown returns the side that a window reads as the file: the head, unless the file was deleted.
func (d *Doc) Shown() Side {
	if d.Status == api.Deleted {
		return Base
	}
	return Head
}

// Scope returns the definitions around a line, outermost first. It is empty until the outline has arrived.
func (d *Doc) Scope(side Side, n int) (scope []api.Definition) {
	if d.Outlines[side] == nil {
		return nil
	}
	all := d.Outlines[side].Definitions
	end, _ := slices.BinarySearchFunc(all, n+1, func(def api.Definition, line int) int { return cmp.Compare(def.Line, line) })
	for _, def := range slices.Backward(all[:end]) {
		if def.EndLine >= n && (len(scope) == 0 || def.Depth < scope[0].Depth) {
			scope = slices.Insert(scope, 0, def)
		}
		if def.Depth == 0 {
			break
		}
	}
	return scope
}

// Touched says what the change did to the lines of a definition.
func (d *Doc) Touched(def api.Definition) Mark {
	side := d.Shown()
	i, inside := d.HunkAt(side, def.Line)
	switch {
	case side == Base:
		return Removed
	case i == len(d.Hunks) || d.Hunks[i][Head].Start > def.EndLine:
		return Unchanged
	case inside && d.Hunks[i][Head].End > def.EndLine && d.Mark(Head, def.NameLine) == Added:
		return Added
	}
	return Modified
}

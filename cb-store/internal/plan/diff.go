package plan

import (
	"unicode/utf8"

	"code-browser/lib/api"
)

// A Diff is the destination's own change, from its merge base to its head, as far as the items' paths go.
type Diff struct {
	// Known is false if the repository lacks those commits.
	Known bool
	// Files holds the changed files, by each of their names.
	Files map[api.Path]File
}

// A File is a changed file and its hunks.
type File struct {
	api.Change
	Hunks []api.Hunk
}

// fit returns the best that the destination can do for a place, and why it can do no better.
func (d Diff) fit(p Place, context int, suggests bool) (route api.Route, at api.Anchor, why string) {
	file, changed := d.Files[p.Path]
	switch {
	case !d.Known:
		return api.RouteBody, at, "its commits have not been fetched"
	case !changed:
		return api.RouteBody, at, "the change does not touch the file"
	case !utf8.ValidString(string(file.Path)):
		return api.RouteBody, at, "the file's name is not UTF-8"
	}
	// A renamed file goes by its new name on both sides.
	at = api.Anchor{Path: file.Path, Side: p.Side, Line: p.Line, EndLine: p.EndLine}
	blob := file.NewBlob
	if p.Side == api.SideBase {
		blob = file.OldBlob
	}
	if p.Kind == api.AnchorSymbol && !suggests && !file.shows(at, context) {
		at.EndLine = at.Line // which is where a window shows it too
	}
	switch {
	case p.Kind == api.AnchorFile:
	case blob != p.Blob:
		why = "the lines are of another version of the file"
	case !file.shows(at, context):
		why = "the lines are not within one hunk of the diff"
	default:
		return api.RouteLines, at, ""
	}
	return api.RouteFile, api.Anchor{Path: file.Path}, why
}

// shows reports whether some lines lie within one hunk of a diff with that much context.
func (f File) shows(at api.Anchor, context int) bool {
	first, last := 0, -1
	for i, h := range f.Hunks {
		start, lines := h.NewStart, h.NewLines
		if at.Side == api.SideBase {
			start, lines = h.OldStart, h.OldLines
		}
		if lines == 0 {
			start++
		}
		if i == 0 || start-context > last+1 {
			first = start - context
		}
		if last = start + lines - 1 + context; first <= at.Line && at.EndLine <= last {
			return true
		}
	}
	return false
}

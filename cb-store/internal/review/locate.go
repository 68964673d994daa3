package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// spotOn returns one side of a file as a whole, and its mode. The blob is empty if the side does not exist.
func spotOn(subject api.Subject, c api.Change, side api.Side) (record.Spot, api.Mode) {
	if side == api.SideBase {
		return record.Spot{Commit: subject.Base.Commit, Path: c.BasePath(), Blob: c.OldBlob}, c.OldMode
	}
	return record.Spot{Commit: subject.Head.Commit, Path: c.Path, Blob: c.NewBlob}, c.NewMode
}

// locate checks an anchor against git, and returns a thread there that lacks only its ids.
func (s *Service) locate(ctx context.Context, subject api.Subject, a api.Anchor) (record.Thread, error) {
	a, err := completeAnchor(a)
	if err != nil {
		return record.Thread{}, err
	}
	file, err := s.git.File(ctx, subject.Range(), a.Path)
	if err != nil {
		return record.Thread{}, err
	}
	if a.Side == "" && file.Status == api.Deleted {
		a.Side = api.SideBase
	}
	t := record.Thread{Kind: a.Kind, Side: cmp.Or(a.Side, api.SideHead), Symbol: a.Symbol, SymbolKind: a.SymbolKind}
	spot, mode := spotOn(subject, file.Change, t.Side)
	name := a.Path.Quoted()
	switch {
	case spot.Blob == "":
		return t, wire.Errorf(wire.NotFound, "%s does not exist at the %s; comment on its other side", name, t.Side)
	case a.Kind != api.AnchorFile && mode == api.ModeSubmodule:
		return t, invalid("%s is a submodule and has no lines; comment on it as a whole", name)
	}
	spot.Line, spot.EndLine = a.Line, a.EndLine
	t.Origin, t.Whereabouts = spot, record.Whereabouts{Path: file.Path, Placement: api.Exact, Seen: spot}
	if a.Kind == api.AnchorFile {
		return t, nil
	}

	content, err := s.git.Text(ctx, subject.Repo.Location, spot.Blob)
	switch {
	case errors.Is(err, source.ErrBinary):
		return t, invalid("%s is binary and has no lines; comment on it as a whole", name)
	case err != nil:
		return t, err
	case a.EndLine > content.Lines.Len():
		return t, invalid("line %d is outside %s, which ends at line %d at the %s", a.EndLine, name, content.Lines.Len(), t.Side)
	}
	t.Excerpt = excerpt(content.Lines, a.Line, a.EndLine)
	t.Context, t.ContextAbove = content.Index.Span(a.Line, a.EndLine).Context()
	return t, nil
}

func excerpt(lines text.Lines, first, last int) string {
	var kept []string
	for n, size := first, 0; n <= last && size <= api.MaxExcerpt; n++ {
		line, _ := lines.Line(n)
		kept, size = append(kept, line), size+len(line)+1
	}
	return cut(strings.Join(kept, "\n"), api.MaxExcerpt)
}

// placeFor is locate for what may have begun as unsent text. If text with one of the keys has this very anchor, it has
// the place too, even one that a move has left outdated. If that place has been lost, the file will do.
func (s *Service) placeFor(ctx context.Context, subject api.Subject, a api.Anchor, keys ...string) (place record.Thread, err error) {
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	for _, key := range keys {
		err := s.read(func(tx record.Tx) {
			if place = tx.Thread(tx.Unsent(key).Place); !tx.Review(place.Review).At(subject) {
				place = record.Thread{}
			}
		})
		if err != nil || place.ID != "" && (place.Anchor() == a || subject.Part.Kind != "") {
			return place, err
		}
	}
	if len(keys) > 0 && a.Line == 0 {
		a = api.Anchor{Path: a.Path}
	}
	if subject.Part.Kind != "" {
		return s.locateInPart(ctx, subject, a)
	}
	return s.locate(ctx, subject, a)
}

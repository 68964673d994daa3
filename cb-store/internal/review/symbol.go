package review

import (
	"context"

	"code-browser/cb-store/internal/anchor"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// followSymbol looks for a thread by the definition that it is on or in, which may have gone to another file.
func (s *Service) followSymbol(ctx context.Context, to api.Subject, t record.Thread) (_ record.Whereabouts, found bool, err error) {
	definition, ok := s.definitionOf(ctx, to, t)
	if !ok {
		return t.Whereabouts, false, ctx.Err()
	}
	file, err := s.git.File(ctx, to.Range(), definition.Path)
	if err != nil {
		return t.Whereabouts, false, err
	}
	spot, _ := spotOn(to, file.Change, t.Side)
	current, err := s.text(ctx, to.Repo.Location, spot.Blob)
	if current == nil {
		return t.Whereabouts, false, err
	}
	spot.Line, spot.EndLine = definition.New.Line, definition.New.EndLine
	if t.Kind != api.AnchorSymbol {
		old, err := s.text(ctx, to.Repo.Location, t.Seen.Blob)
		if old == nil {
			return t.Whereabouts, false, err
		}
		// With each version of the definition as a file by itself, copies of the lines elsewhere cannot confuse.
		above := definition.Old.Line - 1
		line, placed := only(current, definition.New).Place(only(old, definition.Old).Span(t.Seen.Line-above, t.Seen.EndLine-above))
		if !placed {
			return t.Whereabouts, false, nil
		}
		spot.Line += line - 1
		spot.EndLine = spot.Line + t.Seen.EndLine - t.Seen.Line
	}
	now := record.Whereabouts{Path: file.Path, Seen: spot, Placement: placement(t, spot)}
	now.Context, now.ContextAbove = current.Index.Span(spot.Line, spot.EndLine).Context()
	return now, true, nil
}

// definitionOf finds the definition around all of a thread's lines, then and now. Whatever keeps cb-intel from
// answering only leaves the thread outdated, which loses nothing.
func (s *Service) definitionOf(ctx context.Context, to api.Subject, t record.Thread) (api.Followed, bool) {
	target, _ := spotOn(to, api.Change{}, t.Side)
	params := api.FollowParams{Name: t.Symbol, Line: t.Seen.Line}
	params.Path, params.RangeParams = t.Seen.Path, api.RangeParams{Repo: to.Repo.Location, Base: t.Seen.Commit, Head: target.Commit}
	found, err := s.git.Follow(ctx, params)
	if source.Gone(err) && t.Symbol != "" { // it may have been renamed on an earlier move
		params.Name = ""
		found, err = s.git.Follow(ctx, params)
		return found, err == nil && found.Old.Line == t.Seen.Line && found.Old.EndLine == t.Seen.EndLine
	}
	return found, err == nil && found.Old.Line <= t.Seen.Line && t.Seen.EndLine <= found.Old.EndLine
}

func only(file *source.Text, def api.Definition) *anchor.File {
	return anchor.Index(text.Split(file.Lines.Range(def.Line, def.EndLine+1)))
}

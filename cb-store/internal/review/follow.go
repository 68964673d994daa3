package review

import (
	"context"
	"errors"

	"code-browser/cb-store/internal/anchor"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// follow finds a thread again in another subject. If it cannot, the thread keeps where it was last seen, so that a
// later move can still find it.
func (s *Service) follow(ctx context.Context, to api.Subject, t record.Thread) (record.Whereabouts, error) {
	byText, err := s.followText(ctx, to, t)
	if err != nil || byText.Placement != api.Outdated || t.Kind == api.AnchorFile {
		return byText, err
	}
	if bySymbol, found, err := s.followSymbol(ctx, to, t); found || err != nil {
		return bySymbol, err
	}
	return byText, nil
}

// followText looks for a thread's lines in what has become of its file.
func (s *Service) followText(ctx context.Context, to api.Subject, t record.Thread) (record.Whereabouts, error) {
	lost := t.Whereabouts
	lost.Placement = api.Outdated
	file, found, err := s.followFile(ctx, to, t.Side, t.Seen)
	if !found {
		return lost, err
	}
	lost.Path = file.Path
	now := lost
	spot, mode := spotOn(to, file, t.Side)
	switch {
	case spot.Blob == "":
		return lost, nil
	case t.Kind == api.AnchorFile || spot.Blob == t.Seen.Blob:
		spot.Line, spot.EndLine = t.Seen.Line, t.Seen.EndLine
	case mode == api.ModeSubmodule:
		return lost, nil
	default:
		span, err := s.followLines(ctx, to.Repo.Location, t.Whereabouts, &spot)
		if span == nil {
			return lost, err
		}
		now.Context, now.ContextAbove = span.Context()
	}
	now.Seen, now.Placement = spot, placement(t, spot)
	return now, nil
}

func placement(t record.Thread, at record.Spot) api.Placement {
	if at.Path == t.Origin.Path && at.Line == t.Origin.Line {
		return api.Exact
	}
	return api.Moved
}

// followFile finds what has become of a file.
func (s *Service) followFile(ctx context.Context, to api.Subject, side api.Side, was record.Spot) (api.Change, bool, error) {
	target, _ := spotOn(to, api.Change{}, side)
	path := was.Path
	between, err := s.git.File(ctx, api.RangeParams{Repo: to.Repo.Location, Base: was.Commit, Head: target.Commit}, path)
	if err == nil {
		path = between.Path
	} else if !source.Gone(err) {
		return api.Change{}, false, err
	}
	commitGone := err != nil
	file, err := s.git.File(ctx, to.Range(), path)
	switch {
	case !source.Gone(err):
		return file.Change, err == nil, err
	case !commitGone:
		return api.Change{}, false, nil
	}
	// Without the old commit git cannot look for a rename, but a file that kept its content gives itself away.
	changes, err := s.git.Changed(ctx, to.Range())
	var same []api.Change
	for _, c := range changes {
		if spot, _ := spotOn(to, c, side); spot.Blob == was.Blob {
			same = append(same, c)
		}
	}
	if len(same) != 1 {
		return api.Change{}, false, err
	}
	return same[0], true, nil
}

// followLines sets the lines of spot and returns their span, or returns nil if they cannot be placed in its blob.
func (s *Service) followLines(ctx context.Context, repo api.Path, was record.Whereabouts, spot *record.Spot) (*anchor.Span, error) {
	current, err := s.text(ctx, repo, spot.Blob)
	if current == nil {
		return nil, err
	}
	old, err := s.text(ctx, repo, was.Seen.Blob)
	if err != nil {
		return nil, err
	}
	length := was.Seen.EndLine - was.Seen.Line + 1
	span, known := anchor.FromContext(was.Context, was.ContextAbove, length)
	if old != nil && was.Seen.Line >= 1 && was.Seen.EndLine <= old.Lines.Len() {
		span, known = old.Index.Span(was.Seen.Line, was.Seen.EndLine), true
	}
	if !known {
		return nil, nil
	}
	line, placed := current.Index.Place(span)
	if !placed {
		return nil, nil
	}
	spot.Line, spot.EndLine = line, line+length-1
	return new(current.Index.Span(spot.Line, spot.EndLine)), nil
}

// text returns nil for a blob that is gone, binary or too large.
func (s *Service) text(ctx context.Context, repo api.Path, blob string) (*source.Text, error) {
	t, err := s.git.Text(ctx, repo, blob)
	if source.Gone(err) || errors.Is(err, source.ErrBinary) || wire.CodeOf(err) == wire.Limit {
		return nil, nil
	}
	return t, err
}

// followTabs treats each cursor as a thread, except that a line that is lost keeps its number. A tab whose file is
// gone is closed.
func (s *Service) followTabs(ctx context.Context, from, to api.Subject, was api.Resume) (now api.Resume, err error) {
	for i, tab := range was.Tabs {
		t := record.Thread{Side: tab.Side, Whereabouts: record.Whereabouts{Path: tab.Path, Seen: record.Spot{Path: tab.Path}}}
		if file, err := s.git.File(ctx, from.Range(), tab.Path); err == nil {
			t.Seen, _ = spotOn(from, file.Change, tab.Side)
		} else if !source.Gone(err) {
			return now, err
		}
		t.Seen.Line, t.Seen.EndLine = tab.Line, tab.Line
		found := t.Whereabouts
		if t.Seen.Blob != "" {
			if found, err = s.followText(ctx, to, t); err != nil {
				return now, err
			}
		}
		if _, err := s.git.File(ctx, to.Range(), found.Path); source.Gone(err) {
			continue
		}
		if i <= was.Current {
			now.Current = len(now.Tabs)
		}
		tab.Path, tab.Line = found.Path, found.Seen.Line
		now.Tabs = append(now.Tabs, tab)
	}
	return now, nil
}

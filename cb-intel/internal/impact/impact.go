// Package impact finds the code that relies on what a change altered, and tells which of it the change left alone.
package impact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"code-browser/cb-intel/internal/navigate"
	"code-browser/cb-intel/internal/structure"
	"code-browser/cb-intel/internal/survey"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxSearched bounds the symbols of one change that are looked up by search, which reads many files for each.
const maxSearched = 500

// A Service answers api.IntelImpact.
type Service struct {
	Git       *wire.Client
	Library   *survey.Library
	Structure *structure.Service
	Navigate  *navigate.Service
}

// A study is one change.
type study struct {
	Service
	change     api.RangeParams
	base, head *survey.Commit
	// byBase and byHead hold the changed files, by their paths on each side.
	byBase, byHead map[api.Path]*file
}

// A file is a changed one. Its hunks are read when they are first needed.
type file struct {
	api.Change
	hunks []api.Hunk
	read  bool
}

// urgency is lowest for the changes likeliest to break a caller.
func urgency(a structure.Altered) int {
	if a.Gone() || a.Signature {
		return 0
	}
	return 1
}

// Impact is the method's handler.
func (s Service) Impact(ctx context.Context, p api.RangeParams, send func(api.Impact) error) (result api.ImpactResult, err error) {
	st, err := s.begin(ctx, p)
	if err != nil {
		return result, err
	}
	altered, err := s.Structure.Altered(ctx, st.change)
	if err != nil {
		return result, err
	}
	slices.SortStableFunc(altered, func(a, b structure.Altered) int { return urgency(a) - urgency(b) })
	leftOut, err := ration(altered, maxSearched,
		func(symbol structure.Altered) (bool, error) { return st.indexed(ctx, symbol) },
		func(symbol structure.Altered) (api.Source, error) {
			impact, err := st.of(ctx, symbol, &result)
			if err == nil {
				err = send(impact)
			}
			return impact.Source, err
		})
	if leftOut > 0 {
		result.Notice = fmt.Sprintf("%d symbols were left out, since search takes only %d; index the change", leftOut, maxSearched)
	}
	return result, err
}

// ration looks up symbols until some number have needed search, and from then on only those that are indexed.
func ration[S any](symbols []S, searches int, indexed func(S) (bool, error), lookUp func(S) (api.Source, error)) (leftOut int, err error) {
	for _, symbol := range symbols {
		if searches <= 0 {
			if known, err := indexed(symbol); err != nil {
				return leftOut, err
			} else if !known {
				leftOut++
				continue
			}
		}
		if source, err := lookUp(symbol); err != nil {
			return leftOut, err
		} else if source == api.SourceSearch {
			searches--
		}
	}
	return leftOut, nil
}

func (s Service) begin(ctx context.Context, p api.RangeParams) (st *study, err error) {
	st = &study{Service: s, byBase: map[api.Path]*file{}, byHead: map[api.Path]*file{}}
	if p.Base == "" || p.Head == "" {
		return nil, wire.Errorf(wire.Invalid, "a change needs a base and a head")
	}
	if st.base, err = s.Library.Commit(ctx, api.RevParams{Repo: p.Repo, Rev: p.Base}); err != nil {
		return nil, err
	}
	if st.head, err = s.Library.Commit(ctx, api.RevParams{Repo: p.Repo, Rev: p.Head}); err != nil {
		return nil, err
	}
	st.change = api.RangeParams{Repo: st.head.Repo, Base: st.base.Rev, Head: st.head.Rev}
	_, err = api.GitChanged.Call(ctx, s.Git, api.ChangedParams{RangeParams: st.change}, func(c api.Change) error {
		f := &file{Change: c}
		if c.Status != api.Added {
			st.byBase[c.BasePath()] = f
		}
		st.byHead[c.Path] = f
		return nil
	})
	return st, err
}

func place(c *survey.Commit, def api.Tag) api.PositionParams {
	return api.PositionParams{ShowParams: api.ShowParams{RevParams: c.RevParams, Path: def.Path}, Line: def.NameLine, Column: def.NameColumn}
}

// indexed reports whether the indexes know a symbol on each side that of asks.
func (st *study) indexed(ctx context.Context, symbol structure.Altered) (known bool, err error) {
	if known = true; symbol.Head.Path != "" {
		known, err = st.Navigate.Indexed(ctx, place(st.head, symbol.Head))
	}
	if known && symbol.Gone() {
		return st.Navigate.Indexed(ctx, place(st.base, symbol.Base))
	}
	return known, err
}

// of asks the head who uses a symbol that it still has, and the base who used a name that is gone.
func (st *study) of(ctx context.Context, symbol structure.Altered, result *api.ImpactResult) (api.Impact, error) {
	impact := api.Impact{Path: symbol.Path, SymbolChange: symbol.SymbolChange, Source: api.SourceSCIP, References: []api.Reference{}}
	collect := func(c *survey.Commit, def api.Tag, wanted func(api.Reference, use) bool) error {
		found, lookup, err := st.Navigate.Callers(ctx, place(c, def))
		if lookup.Source != api.SourceSCIP {
			impact.Source = api.SourceSearch
		}
		impact.Truncated, result.Notice = impact.Truncated || lookup.Truncated, cmp.Or(result.Notice, lookup.Notice)
		for i := 0; i < len(found) && err == nil; i++ {
			var reference api.Reference
			var u use
			if reference, u, err = st.judge(ctx, c, found[i]); err == nil && !recursive(def, found[i]) && wanted(reference, u) {
				impact.References = append(impact.References, reference)
			}
		}
		return err
	}
	var err error
	if symbol.Head.Path != "" { // an import of a name that is still there cannot break
		err = collect(st.head, symbol.Head, func(_ api.Reference, u use) bool { return !u.imports })
	}
	if symbol.Gone() && err == nil { // the callers that followed a rename are counted at the head
		err = collect(st.base, symbol.Base, func(r api.Reference, u use) bool { return !r.Changed || symbol.Head.Path == "" && !u.imports })
	}
	slices.SortStableFunc(impact.References, func(a, b api.Reference) int { return rank(a) - rank(b) })
	if len(impact.References) > api.MaxLocations {
		impact.References, impact.Truncated = impact.References[:api.MaxLocations], true
	}
	return impact, err
}

func recursive(def api.Tag, at api.Location) bool {
	return (def.Kind == api.KindFunction || def.Kind == api.KindMethod) && at.Path == def.Path && def.Line <= at.Line && at.Line <= def.EndLine
}

func rank(r api.Reference) int {
	switch {
	case r.Base:
		return 2
	case r.Changed:
		return 1
	}
	return 0
}

// judge says whether the change touched a use. One in the base is moved to the head, if its line is still there.
func (st *study) judge(ctx context.Context, c *survey.Commit, at api.Location) (api.Reference, use, error) {
	reference := api.Reference{Location: at}
	texts, err := c.Texts(ctx, string(at.Path))
	if err != nil {
		return reference, use{}, err
	}
	u, inBase := useAt(texts[string(at.Path)], at.Line, at.Column), c != st.head
	f := st.byHead[at.Path]
	if inBase {
		f = st.byBase[at.Path]
	}
	if f == nil {
		return reference, u, nil
	}
	if !f.read {
		f.hunks, _, err = api.GitHunks.Collect(ctx, st.Git, api.HunksParams{FileParams: api.FileParams{RangeParams: st.change, Path: f.Path}})
		f.read = true
	}
	if !inBase {
		reference.Changed = touches(f.hunks, newSide, at.Line, u.end)
		return reference, u, err
	}
	// Editing the arguments of a call does nothing for a name that is gone.
	if reference.Changed = touches(f.hunks, oldSide, at.Line, at.Line); reference.Changed {
		reference.Base = true
	} else {
		reference.Path, reference.Line = f.Path, forward(f.hunks, at.Line)
	}
	return reference, u, err
}

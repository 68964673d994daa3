package structure

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"code-browser/cb-intel/internal/change"
	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A compared is one changed file. Its pairing is nil unless each side that exists has a structure.
type compared struct {
	api.Change
	base, head parsed
	pairing    *change.File
}

// compare loads some changed files and pairs their definitions.
func (s *Service) compare(ctx context.Context, repo api.Path, changes []api.Change) ([]*compared, error) {
	var sources []source
	for _, c := range changes {
		sources = append(sources, sourceOf(c.BasePath(), c.OldMode, c.OldBlob), sourceOf(c.Path, c.NewMode, c.NewBlob))
	}
	loaded, err := s.load(ctx, repo, sources)
	if err != nil {
		return nil, err
	}
	files := make([]*compared, len(changes))
	for i, c := range changes {
		f := &compared{Change: c, base: loaded[2*i], head: loaded[2*i+1]}
		if f.base.notice == "" && f.head.notice == "" && (f.base.File != nil || f.head.File != nil) {
			f.pairing = change.Compare(change.Side{Path: c.BasePath(), File: f.base.File}, change.Side{Path: c.Path, File: f.head.File})
		}
		files[i] = f
	}
	return files, nil
}

func (f *compared) item() api.FileSymbols {
	item := api.FileSymbols{
		Path: f.Path, OldPath: f.OldPath, Status: f.Status, Symbols: []api.SymbolChange{},
		Language: cmp.Or(f.head.language, f.base.language), Notice: cmp.Or(f.head.notice, f.base.notice),
	}
	if f.pairing == nil {
		return item
	}
	symbols, formattingOnly := f.pairing.Symbols()
	if !fits(symbols, func(s api.SymbolChange) int { return len(s.Name) + len(s.OldName) + len(s.OldPath) }) {
		item.Notice = noticeTooMany
		return item
	}
	item.Symbols, item.FormattingOnly = symbols, formattingOnly && f.OldBlob != f.NewBlob && f.OldMode == f.NewMode
	return item
}

// compareAll passes each changed file to each, never two at once, and returns those that moves between files then change.
func (s *Service) compareAll(ctx context.Context, p api.SymbolsParams, each func(*compared) error) ([]*compared, error) {
	changes, _, err := api.GitChanged.Collect(ctx, s.git, api.ChangedParams{RangeParams: p.RangeParams})
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var unsettled []*compared
	do := func(ctx context.Context, changes []api.Change) error {
		files, err := s.compare(ctx, p.Repo, changes)
		mu.Lock()
		defer mu.Unlock()
		for i := 0; i < len(files) && err == nil; i++ {
			if err = each(files[i]); files[i].pairing != nil && files[i].pairing.HasStrays() {
				unsettled = append(unsettled, files[i])
			}
		}
		return err
	}
	if i := slices.IndexFunc(changes, func(c api.Change) bool { return c.Path == p.First }); i >= 0 {
		if err := do(ctx, changes[i:i+1]); err != nil {
			return nil, err
		}
		changes = slices.Delete(changes, i, i+1)
	}
	if err := s.inBatches(ctx, len(changes), func(ctx context.Context, start, end int) error { return do(ctx, changes[start:end]) }); err != nil {
		return nil, err
	}

	// Which of two equal candidates is paired must not depend on which was parsed first.
	slices.SortFunc(unsettled, func(a, b *compared) int { return cmp.Compare(a.Path, b.Path) })
	pairings := make([]*change.File, len(unsettled))
	for i, f := range unsettled {
		pairings[i] = f.pairing
	}
	var touched []*compared
	for _, i := range change.Link(pairings) {
		touched = append(touched, unsettled[i])
	}
	return touched, nil
}

func (s *Service) symbols(ctx context.Context, p api.SymbolsParams, send func(api.FileSymbols) error) (wire.None, error) {
	touched, err := s.compareAll(ctx, p, func(f *compared) error { return send(f.item()) })
	for i := 0; i < len(touched) && err == nil; i++ {
		err = send(touched[i].item())
	}
	return wire.None{}, err
}

func (s *Service) follow(ctx context.Context, p api.FollowParams) (result api.Followed, err error) {
	file, err := api.GitFile.Call(ctx, s.git, p.FileParams)
	if err != nil {
		return result, err
	}
	files, err := s.compare(ctx, p.Repo, []api.Change{file.Change})
	if err != nil {
		return result, err
	}
	own, index := files[0], -1
	if own.pairing != nil && own.base.File != nil {
		index = pick(own.base.Definitions, p.Name, p.Line)
	}
	if index < 0 {
		return result, wire.Errorf(wire.NotFound, "%s: %s", p.Path.Quoted(),
			cmp.Or(own.base.notice, own.head.notice, "the base has no such definition; see its outline"))
	}
	result.Old = own.base.Definitions[index].Definition
	if _, _, found := own.pairing.Follow(index); !found {
		// Only a definition that has left its file is worth reading the whole change for.
		if files, err = s.compareAll(ctx, api.SymbolsParams{RangeParams: p.RangeParams}, func(*compared) error { return nil }); err != nil {
			return result, err
		}
	}
	if i := slices.IndexFunc(files, func(f *compared) bool { return f.Path == own.Path && f.OldBlob == own.OldBlob }); i >= 0 {
		result.New, result.Path, _ = files[i].pairing.Follow(index)
	}
	i := slices.IndexFunc(files, func(f *compared) bool { return f.Path == result.Path })
	if i < 0 {
		return api.Followed{}, wire.Errorf(wire.NotFound, "%s of %s is gone at the head", result.Old.Name, p.Path.Quoted())
	}
	result.Blob = files[i].NewBlob
	return result, nil
}

// pick returns the index of the innermost definition with a name that holds a line, else of the first with the name,
// else -1. An empty name is any name, but then the line must match.
func pick(definitions []outline.Definition, name string, line int) int {
	found := -1
	for i, d := range definitions {
		if holds := d.Line <= line && line <= d.EndLine; d.Name == name && (holds || found < 0) || name == "" && holds {
			found = i
		}
	}
	return found
}

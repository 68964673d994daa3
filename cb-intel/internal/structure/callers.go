package structure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/rank"
	"code-browser/lib/api"
)

// Callers lists the uses of the name at a definition's position that may well mean that definition, which References
// does not ask. If within is set, only those files are searched.
func (s *Service) Callers(ctx context.Context, at api.PositionParams, within []api.Path) (found []api.Location, truncated bool, err error) {
	o, err := s.origin(ctx, at)
	if err != nil || o.Word == "" {
		return nil, false, err
	}
	var result api.Lookup
	tags, err := s.candidates(ctx, o, &result)
	if err != nil {
		return nil, false, err
	}
	target := slices.IndexFunc(tags, func(t api.Tag) bool { return t.Path == o.Path && t.NameLine == o.Use.Line })
	o.within = within
	files, truncated, err := s.referrers(ctx, o)
	for _, file := range files {
		q := rank.Question{Path: file.Path, Language: cmp.Or(grammar.ForName(string(file.Path)), o.Language), Word: o.Word, Imports: file.Imports}
		for i, location := range file.locations {
			if file.uses != nil && target >= 0 {
				if q.Use = file.uses[i]; !q.MayMean(tags[target], tags) {
					continue
				}
			}
			if location.Kind == "" && !strings.HasPrefix(location.Text, "package ") {
				found = append(found, location)
			}
		}
	}
	return found, truncated, err
}

// An Altered is a symbol that a change modified, renamed or removed.
type Altered struct {
	Path api.Path
	api.SymbolChange
	// Base and Head are its definitions. That of a side that lacks it has no Path.
	Base, Head api.Tag
}

// Gone reports whether the name by which the base knew the symbol no longer leads to it.
func (a Altered) Gone() bool { return a.Base.Path != "" && a.Base.ShortName != a.Head.ShortName }

// Altered lists the symbols of a change that other code may rely on, in order of path.
func (s *Service) Altered(ctx context.Context, change api.RangeParams) (altered []Altered, err error) {
	var files []*compared
	bases := map[api.Path]*outline.File{}
	_, err = s.compareAll(ctx, api.SymbolsParams{RangeParams: change}, func(f *compared) error {
		if f.pairing != nil {
			files, bases[f.BasePath()] = append(files, f), f.base.File
		}
		return nil
	})
	slices.SortFunc(files, func(a, b *compared) int { return cmp.Compare(a.Path, b.Path) })
	for _, f := range files {
		for _, symbol := range f.item().Symbols {
			if !slices.Contains([]api.ChangeKind{api.SymbolModified, api.SymbolRenamed, api.SymbolRemoved}, symbol.Change) ||
				slices.Contains([]api.SymbolKind{api.KindTopLevel, api.KindTest, api.KindImpl}, symbol.Kind) {
				continue
			}
			from := cmp.Or(symbol.OldPath, f.BasePath())
			altered = append(altered, Altered{
				f.Path, symbol,
				tagIn(from, bases[from], cmp.Or(symbol.OldName, symbol.Name), symbol.OldLine), tagIn(f.Path, f.head.File, symbol.Name, symbol.Line),
			})
		}
	}
	return altered, err
}

func tagIn(path api.Path, file *outline.File, name string, line int) api.Tag {
	if file != nil && line > 0 {
		if i := pick(file.Definitions, name, line); i >= 0 {
			return api.Tag{Path: path, Definition: file.Definitions[i].Definition}
		}
	}
	return api.Tag{}
}

package structure

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/position"
	"code-browser/cb-intel/internal/rank"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

const (
	// usualDefinitions is how many are listed when a call sets no limit.
	usualDefinitions = 50
	// maxGrepped bounds the lines that a search for a word collects.
	maxGrepped = 50_000
	// maxParsedFiles bounds the files that one lookup parses while somebody waits. The nearest are taken.
	maxParsedFiles = 400
)

func (o origin) lookup() api.Lookup {
	return api.Lookup{Word: o.Word, Source: api.SourceSearch, Notice: o.notice}
}

// A referrer is a file that has a word in it, with the lines that do.
type referrer struct {
	rank.Referrer
	locations []api.Location
	uses      []outline.Use // one for each location, if the file was parsed
}

// grep finds the files that have a word in them and may mean the same by it, nearest first.
func (s *Service) grep(ctx context.Context, o origin, word string) (files []*referrer, truncated bool, err error) {
	params := api.GrepParams{RevParams: o.RevParams, Pattern: word, Word: true, Paths: o.within, Limit: maxGrepped}
	result, err := api.GitGrep.Call(ctx, s.git, params, func(m api.Match) error {
		if len(files) == 0 || files[len(files)-1].Path != m.Path {
			if !o.Admits(m.Path) {
				return nil
			}
			files = append(files, &referrer{Referrer: rank.Referrer{Path: m.Path}})
		}
		last := files[len(files)-1]
		last.locations = append(last.locations, api.Location{
			Path: m.Path, Line: m.Line, Column: m.Column, Source: api.SourceSearch, Text: m.Text, Cut: m.Cut,
		})
		return nil
	})
	sortReferrers(files, o, "")
	return files[:min(len(files), maxParsedFiles)], result.Truncated || len(files) > maxParsedFiles, err
}

func sortReferrers(files []*referrer, o origin, home api.Path) {
	order := rank.Referrers(o.Question, home)
	slices.SortFunc(files, func(a, b *referrer) int { return order(a.Referrer, b.Referrer) })
}

// source finds a file that can be parsed. The origin's own may be a script, which the commit does not list.
func (o origin) source(path api.Path) (source, bool) {
	if path == o.Path {
		return o.file, o.Language != nil && o.file.blob != ""
	}
	return o.commit.source(path)
}

// candidates returns the definitions that the origin's word may refer to. Until the commit's tags are built, it reads
// just the files that have the word in them.
func (s *Service) candidates(ctx context.Context, o origin, result *api.Lookup) (tags []api.Tag, err error) {
	x := o.built()
	if x == nil {
		files, truncated, err := s.grep(ctx, o, o.Name())
		if err != nil {
			return nil, err
		}
		x, result.Truncated = new(index), truncated
		for _, file := range files {
			if source, ok := o.commit.source(file.Path); ok {
				x.sources = append(x.sources, source)
			}
		}
		if err := s.fill(ctx, o.Repo, x); err != nil {
			return nil, err
		}
		result.Notice = cmp.Or(result.Notice, x.notice())
	}
	tags = x.named(o.Name())
	if o.Language != nil && o.Language.Family == "ruby" {
		tags = slices.Concat(tags, x.named(o.Word+"?"), x.named(o.Word+"!"))
	} else if o.Language != nil && o.Language.Family == "js" {
		tags = append(tags, x.named("#"+o.Word)...)
	}
	if _, listed := o.commit.source(o.Path); !listed {
		tags = append(tags, definedIn(o.Path, o.Word, o.uses)...)
	}
	return tags, nil
}

// definedIn returns the uses of a word that define it.
func definedIn(path api.Path, word string, uses []outline.Use) (tags []api.Tag) {
	for _, use := range uses {
		if use.Kind != "" {
			tags = append(tags, api.Tag{Path: path, Definition: api.Definition{
				Kind: use.Kind, Name: use.Name, ShortName: word, NameLine: use.Line, NameColumn: use.Column,
			}})
		}
	}
	return tags
}

// Definition answers api.IntelDefinition from names alone.
func (s *Service) Definition(ctx context.Context, p api.PositionParams, send func(api.Location) error) (api.Lookup, error) {
	limit, err := limitOf(p.Limit, usualDefinitions)
	if err != nil {
		return api.Lookup{}, err
	}
	o, err := s.origin(ctx, p)
	result := o.lookup()
	if err != nil || o.Word == "" {
		return result, err
	}
	if o.Use.Binding != outline.NotLocal {
		at := locateUse(o.Path, o.lines, o.uses[o.Use.Binding])
		at.Kind, at.Name, result.Sure = cmp.Or(at.Kind, api.KindVariable), cmp.Or(at.Name, o.Word), true
		return result, send(at)
	}
	tags, err := s.candidates(ctx, o, &result)
	if err != nil {
		return result, err
	}
	defer s.index(o.commit) // for the next lookup, once this one has had the workers
	if tags, result.Sure = rank.Definitions(o.Question, tags); len(tags) > limit {
		tags, result.Truncated = tags[:limit], true
	}
	for batch := range slices.Chunk(tags, usualDefinitions) {
		if err := s.sendTags(ctx, o, batch, send); err != nil {
			return result, err
		}
	}
	return result, nil
}

// sendTags reads the line of each tag.
func (s *Service) sendTags(ctx context.Context, o origin, tags []api.Tag, send func(api.Location) error) error {
	var sources []source
	for _, tag := range tags {
		if source, _ := o.source(tag.Path); tag.Path != o.Path && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	contents, err := s.fetch(ctx, o.Repo, sources)
	texts := map[api.Path]text.Lines{o.Path: o.lines}
	for i, c := range contents {
		texts[sources[i].path] = linesOf(c)
	}
	for i := 0; i < len(tags) && err == nil; i++ {
		at := position.Locate(tags[i].Path, texts[tags[i].Path], tags[i].NameLine, tags[i].NameColumn)
		at.Kind, at.Name = tags[i].Kind, tags[i].Name
		err = send(at)
	}
	return err
}

// References answers api.IntelReferences from names alone.
func (s *Service) References(ctx context.Context, p api.PositionParams, send func(api.Location) error) (api.Lookup, error) {
	limit, err := limitOf(p.Limit, api.MaxLocations)
	if err != nil {
		return api.Lookup{}, err
	}
	o, err := s.origin(ctx, p)
	result := o.lookup()
	if err != nil || o.Word == "" {
		return result, err
	}
	files := []*referrer{{locations: usesOf(o.Path, o.lines, o.uses, o.Use.Binding)}}
	if o.Use.Binding == outline.NotLocal {
		if files, result.Truncated, err = s.referrers(ctx, o); err != nil {
			return result, err
		}
	}
	for _, file := range files {
		for _, at := range file.locations {
			if limit--; limit < 0 {
				result.Truncated = true
				return result, nil
			}
			if err := send(at); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

// usesOf describes the uses that have a binding.
func usesOf(path api.Path, lines text.Lines, uses []outline.Use, binding int) (found []api.Location) {
	for _, use := range uses {
		if use.Binding == binding && len(found) <= api.MaxLocations {
			found = append(found, locateUse(path, lines, use))
		}
	}
	return found
}

// referrers finds where a word is used, other than as a local variable. Of a file that cannot be parsed, every line
// with the word counts.
func (s *Service) referrers(ctx context.Context, o origin) (files []*referrer, truncated bool, err error) {
	if files, truncated, err = s.grep(ctx, o, o.Word); err != nil {
		return nil, false, err
	}
	defined := make([][]api.Tag, len(files))
	err = s.inBatches(ctx, len(files), func(ctx context.Context, start, end int) error {
		var sources []source
		var places []int
		for i := start; i < end; i++ {
			if source, ok := o.source(files[i].Path); ok {
				sources, places = append(sources, source), append(places, i)
			}
		}
		contents, err := s.fetch(ctx, o.Repo, sources)
		for i, c := range contents {
			file, language := files[places[i]], cmp.Or(grammar.ForName(string(sources[i].path)), o.Language)
			found, notice, err := s.uses(ctx, language, o.Word, c)
			if err != nil {
				return err
			}
			if notice == "" {
				file.Imports, file.locations = found.Imports, usesOf(file.Path, linesOf(c), found.Uses, outline.NotLocal)
				file.uses = slices.DeleteFunc(slices.Clone(found.Uses), func(u outline.Use) bool { return u.Binding != outline.NotLocal })
				defined[places[i]] = definedIn(file.Path, o.Word, found.Uses)
			}
		}
		return err
	})
	var home api.Path
	if tags, _ := rank.Definitions(o.Question, slices.Concat(defined...)); len(tags) > 0 {
		home = tags[0].Path
	}
	sortReferrers(files, o, home)
	return files, truncated, err
}

package structure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unique"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/rank"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// keptCommits is how many commits' tags are held in memory: the two sides of a change, and one more.
	keptCommits = 3
	// maxTags bounds those of one commit, at about 100 bytes each.
	maxTags = 1_000_000
	// maxQuery bounds the bytes of a query.
	maxQuery = 256
)

// A commit is the source files of a revision, and their tags once somebody has wanted those.
type commit struct {
	api.RevParams
	sources []source // in order of path

	mu    sync.Mutex
	index *index
}

// commit resolves a revision and lists its files.
func (s *Service) commit(ctx context.Context, rev api.RevParams) (*commit, error) {
	if c, ok := s.commits.Use(rev); ok {
		return c, nil // only full ids are kept, and those never come to mean anything else
	}
	subject, err := api.GitOpen.Call(ctx, s.git, api.OpenParams{Repo: rev.Repo, Head: rev.Rev, Browse: true})
	if err != nil {
		return nil, err
	}
	rev.Rev = subject.Head.Commit
	if c, ok := s.commits.Use(rev); ok {
		return c, nil
	}
	c := &commit{RevParams: rev}
	_, err = api.GitTree.Call(ctx, s.git, rev, func(entry api.TreeEntry) error {
		if source := sourceOf(entry.Path, entry.Mode, entry.Blob); source.blob != "" && grammar.ForName(string(entry.Path)) != nil {
			c.sources = append(c.sources, source)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(c.sources, func(a, b source) int { return cmp.Compare(a.path, b.path) })
	return s.commits.Keep(rev, c), nil
}

// source finds a file whose name gives it a language.
func (c *commit) source(path api.Path) (source, bool) {
	i, found := slices.BinarySearchFunc(c.sources, path, func(s source, path api.Path) int { return cmp.Compare(s.path, path) })
	if !found {
		return source{}, false
	}
	return c.sources[i], true
}

// An index is the tags of some files. All but done may be read only once that is closed.
type index struct {
	done    chan struct{}
	sources []source
	tags    []tag // in order of short name
	skipped int   // how many files gave none, because of a limit or a failure
	err     error
}

// A tag is an api.Tag in half the room.
type tag struct {
	name                                string
	kind                                unique.Handle[api.SymbolKind]
	source, shortSize, depth            int32
	line, endLine, nameLine, nameColumn int32
}

func (t *tag) short() string { return t.name[max(len(t.name)-int(t.shortSize), 0):] }

func (x *index) expand(t *tag) api.Tag {
	return api.Tag{Path: x.sources[t.source].path, Definition: api.Definition{
		Kind: t.kind.Value(), Name: t.name, ShortName: t.short(), Depth: int(t.depth),
		Line: int(t.line), EndLine: int(t.endLine), NameLine: int(t.nameLine), NameColumn: int(t.nameColumn),
	}}
}

func (x *index) add(source int, file *outline.File) {
	add := func(d api.Definition) {
		x.tags = append(x.tags, tag{
			d.Name, unique.Make(d.Kind), int32(source), int32(len(d.ShortName)), int32(d.Depth),
			int32(d.Line), int32(d.EndLine), int32(d.NameLine), int32(d.NameColumn),
		})
	}
	for _, d := range file.Definitions {
		add(d.Definition)
	}
	for _, d := range file.Members {
		add(d)
	}
}

// named returns the tags with a short name.
func (x *index) named(name string) (found []api.Tag) {
	i, _ := slices.BinarySearchFunc(x.tags, name, func(t tag, name string) int { return strings.Compare(t.short(), name) })
	for ; i < len(x.tags) && x.tags[i].short() == name; i++ {
		found = append(found, x.expand(&x.tags[i]))
	}
	return found
}

func (x *index) notice() string {
	if x.skipped == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d files were left out, as too large or too hard to parse", x.skipped, len(x.sources))
}

// fill reads an index's files.
func (s *Service) fill(ctx context.Context, repo api.Path, x *index) error {
	var mu sync.Mutex
	err := s.inBatches(ctx, len(x.sources), func(ctx context.Context, start, end int) error {
		loaded, err := s.load(ctx, repo, x.sources[start:end])
		mu.Lock()
		defer mu.Unlock()
		for i, p := range loaded {
			if p.notice != "" || len(x.tags) >= maxTags {
				x.skipped++
			} else if p.File != nil {
				x.add(start+i, p.File)
			}
		}
		return err
	})
	x.tags = slices.Clone(x.tags) // without the room that append left
	slices.SortFunc(x.tags, func(a, b tag) int { return strings.Compare(a.short(), b.short()) })
	return err
}

// index returns a commit's index, and starts to build it unless that has been done.
func (s *Service) index(c *commit) *index {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index != nil {
		return c.index
	}
	x := &index{done: make(chan struct{}), sources: c.sources}
	c.index = x
	s.background.Go(func() {
		defer close(x.done)
		if x.err = s.fill(s.lifetime, c.Repo, x); x.err != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.index = nil // the next call tries again
		}
	})
	return x
}

// built returns a commit's index if it is complete.
func (c *commit) built() *index {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index != nil {
		select {
		case <-c.index.done:
			return c.index
		default:
		}
	}
	return nil
}

// limitOf checks the limit that a call asks for.
func limitOf(asked, usual int) (int, error) {
	if asked < 0 {
		return 0, wire.Errorf(wire.Invalid, "the limit is negative; give 0 for the usual %d", usual)
	}
	return min(cmp.Or(asked, usual), api.MaxLocations), nil
}

func (s *Service) findSymbol(ctx context.Context, p api.FindSymbolParams, send func(api.Tag) error) (result api.FindSymbolResult, err error) {
	limit, err := limitOf(p.Limit, 100)
	if err != nil {
		return result, err
	}
	if len(p.Query) > maxQuery {
		return result, wire.Errorf(wire.Limit, "the query is over the limit of %d bytes; search for a part of it", maxQuery)
	}
	c, err := s.commit(ctx, p.RevParams)
	if err != nil {
		return result, err
	}
	x := s.index(c)
	select {
	case <-x.done:
		err = x.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return result, err
	}
	best, matches := x.search(rank.NewPattern(p.Query), limit)
	for i := 0; i < len(best) && err == nil; i++ {
		err = send(best[i])
	}
	return api.FindSymbolResult{Matches: matches, Notice: x.notice()}, err
}

// search returns the best matches among the definitions, and how many there are in all.
func (x *index) search(pattern rank.Pattern, limit int) (best []api.Tag, matches int) {
	type hit struct {
		*tag
		cost int
	}
	order := func(a, b hit) int {
		return cmp.Or(a.cost-b.cost, cmp.Compare(a.source, b.source), cmp.Compare(a.nameLine, b.nameLine), cmp.Compare(a.nameColumn, b.nameColumn))
	}
	var hits []hit
	prune := func() {
		slices.SortFunc(hits, order)
		hits = hits[:min(len(hits), limit)]
	}
	for i := range x.tags {
		t := &x.tags[i]
		if cost, ok := pattern.Cost(t.name, t.short()); ok && t.kind.Value() != api.KindField {
			matches++
			if hits = append(hits, hit{t, cost}); len(hits) == 2*limit {
				prune()
			}
		}
	}
	prune()
	for _, h := range hits {
		best = append(best, x.expand(h.tag))
	}
	return best, matches
}

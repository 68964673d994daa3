package survey

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
)

// An Atlas is a commit's indexes for one ecosystem, read as one.
type Atlas struct {
	// Notice names an index that could not be loaded.
	Notice string
	// Complete is set if every project has an index.
	Complete bool

	commit    *Commit
	ecosystem api.Ecosystem
	volumes   []*volume

	mu   sync.Mutex
	gaps *gaps
}

// A volume is one project's index.
type volume struct {
	*xref.Index
	project *project.Project
}

// Atlas loads an ecosystem's indexes, unless they are in memory.
func (c *Commit) Atlas(ecosystem api.Ecosystem) *Atlas {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.atlases[ecosystem]; a != nil {
		return a
	}
	a := &Atlas{Complete: true, commit: c, ecosystem: ecosystem}
	for _, p := range c.projects.Projects {
		if p.Ecosystem != ecosystem {
			continue
		}
		x, err := c.load(p)
		if err != nil {
			a.Notice = fmt.Sprintf("%s: %v; index it again", p.ID, err)
		}
		if a.Complete = a.Complete && x != nil; x != nil {
			a.volumes = append(a.volumes, &volume{x, p})
		}
	}
	c.atlases[ecosystem] = a
	return a
}

// Covers reports whether some index has a file.
func (a *Atlas) Covers(file string) bool { return a.covering(file) != nil }

// covering returns the index that speaks for a file, or nil: its own project's if that has it.
func (a *Atlas) covering(file string) (found *volume) {
	for _, v := range a.volumes {
		if _, ok := v.Covers(file); !ok {
			continue
		} else if found == nil {
			found = v
		} else if owner := a.commit.Projects().Owner(file); owner != nil && owner.ID == v.project.ID {
			return v
		}
	}
	return found
}

// A Name is what the indexes take a word to mean.
type Name struct {
	atlas   *Atlas
	from    *volume
	path    string
	symbols []xref.Symbol
}

// At returns the name at a position, if an index knows it.
func (a *Atlas) At(file string, content Text, line, column int) (Name, bool) {
	v := a.covering(file)
	if v == nil {
		return Name{}, false
	}
	unit, _ := v.Covers(file)
	// An indexer makes a name that it cannot resolve a local one with no definition.
	symbols := slices.DeleteFunc(v.At(file, line, content.Units(line, column, unit)), func(s xref.Symbol) bool {
		return s.Local() && len(v.Definitions(s)) == 0
	})
	return Name{a, v, file, symbols}, len(symbols) > 0
}

// home returns the index that defines a symbol as another index means it, or nil. Unrelated projects can each have a
// symbol of one name, so its own comes first, and then those that it depends on.
func (a *Atlas) home(from *volume, s xref.Symbol) (found *volume) {
	if len(from.Definitions(s)) > 0 {
		return from
	}
	for _, v := range a.volumes {
		if (found == nil || slices.Contains(from.project.DependsOn, v.project.ID)) && len(v.Definitions(s)) > 0 {
			found = v
		}
	}
	return found
}

// Definitions returns where the name is defined, those in its own file and folder first.
func (n Name) Definitions() (places []xref.Place) {
	for _, s := range n.symbols {
		if home := n.atlas.home(n.from, s); home != nil {
			places = append(places, home.Definitions(s)...)
		}
	}
	return Nearest(n.path, places)
}

// References returns where the name is used or defined, in every index, and where it is called through an interface
// of the repository's own.
func (n Name) References() (places []xref.Place) {
	for _, s := range n.symbols {
		places = append(places, n.occurrences(s)...)
		for _, method := range cmp.Or(n.atlas.home(n.from, s), n.from).Implements(s) {
			if n.atlas.home(n.from, method) != nil {
				places = append(places, slices.DeleteFunc(n.occurrences(method), func(p xref.Place) bool { return p.Defines })...)
			}
		}
	}
	return Nearest(n.path, places)
}

func (n Name) occurrences(s xref.Symbol) (places []xref.Place) {
	if s.Local() || len(n.atlas.volumes) == 1 {
		return n.from.Occurrences(s)
	}
	origin := func(v *volume) string { // two indexes that both cover the defining file agree
		if home := n.atlas.home(v, s); home != nil {
			return home.Definitions(s)[0].Path
		}
		return ""
	}
	meant := origin(n.from)
	for _, v := range n.atlas.volumes {
		if found := v.Occurrences(s); len(found) > 0 && origin(v) == meant {
			places = append(places, found...)
		}
	}
	return places
}

// Nearest sorts places by file and line, with one file and its folder first, and drops those that repeat.
func Nearest(own string, places []xref.Place) []xref.Place {
	folder := strings.TrimSuffix(own, path.Base(own))
	distance := func(file string) int {
		if file == own {
			return 0
		} else if rest, ok := strings.CutPrefix(file, folder); ok && !strings.Contains(rest, "/") {
			return 1
		}
		return 2
	}
	slices.SortFunc(places, func(a, b xref.Place) int {
		if a.Path == b.Path {
			return cmp.Or(a.Line-b.Line, a.Offset-b.Offset)
		}
		return cmp.Or(distance(a.Path)-distance(b.Path), strings.Compare(a.Path, b.Path))
	})
	return slices.CompactFunc(places, func(a, b xref.Place) bool { return a.Path == b.Path && a.Line == b.Line && a.Offset == b.Offset })
}

// Documentation returns the name's signature and comment, in Markdown.
func (n Name) Documentation() string {
	s := n.symbols[0]
	return cmp.Or(cmp.Or(n.atlas.home(n.from, s), n.from).Documentation(s), n.from.Documentation(s))
}

// Local reports whether the name is known only within its file.
func (n Name) Local() bool { return n.symbols[0].Local() }

// Ours reports whether the name is in a package that the commit has code for. Python's indexes give that no name.
func (n Name) Ours() bool {
	pkg := n.Package()
	return pkg == "" || slices.ContainsFunc(n.atlas.volumes, func(v *volume) bool { return slices.Contains(v.project.Packages, pkg) })
}

// Package returns the package that the name belongs to, or "".
func (n Name) Package() string {
	return strings.Replace(n.symbols[0].Package(), "github.com/golang/go/src", "Go's standard library", 1)
}

const (
	// maxGapFiles and maxGapBytes bound the files outside every index whose words are noted.
	maxGapFiles, maxGapBytes = 5000, 64 << 20
)

// gaps are the files that no index covers, such as those for another platform, and the words in each.
type gaps struct {
	words map[string][]api.Path
	cut   bool
}

// Uncovered returns the files that hold a word and are in no index. Cut is set if there were too many to read.
func (a *Atlas) Uncovered(ctx context.Context, word string) (files []api.Path, cut bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.gaps == nil {
		if a.gaps, err = a.findGaps(ctx); err != nil {
			return nil, false, err
		}
	}
	return a.gaps.words[word], a.gaps.cut, nil
}

func (a *Atlas) findGaps(ctx context.Context) (*gaps, error) {
	var files []string
	for file := range a.commit.blobs {
		if project.EcosystemOf(file) == a.ecosystem && !project.Skipped(file) && a.covering(file) == nil {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	g, size := &gaps{words: map[string][]api.Path{}, cut: len(files) > maxGapFiles}, 0
	err := a.commit.eachBlob(ctx, files[:min(len(files), maxGapFiles)], api.MaxParsed, func(file string, blob []byte) {
		if size += len(blob); size > maxGapBytes {
			g.cut = true
			return
		}
		for word := range words(blob) {
			word = strings.Clone(word) // or the key would keep the whole file
			g.words[word] = append(g.words[word], api.Path(file))
		}
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

package ask

import (
	"slices"
	"strings"
	"sync"

	"code-browser/cb-view/internal/address"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
)

// A fileIndex matches queries against a set of files. It is safe to use away from the loop.
type fileIndex struct {
	set   *changeset.Set
	names func() []string // the changed files first, so that they win ties
}

// index returns an index of the workspace's files: the given one, unless more files have become known.
func (a Asker) index(old fileIndex) fileIndex {
	set := a.Workspace.Files()
	if set == old.set {
		return old
	}
	return fileIndex{set, sync.OnceValue(func() (names []string) {
		unchanged := slices.DeleteFunc(slices.Clone(set.Files), func(n *changeset.Node) bool { return n.Change != nil })
		for _, node := range slices.Concat(set.Changed, unchanged) {
			names = append(names, string(node.Path))
		}
		return names
	})}
}

// find lists the files that match a query, which may end in a line number.
func (x fileIndex) find(query string, limit int) (items []picker.Item) {
	place := address.Place(strings.TrimSpace(query))
	if place.Path == "" {
		place = intent.Place{Path: api.Path(query)}
	}
	for _, found := range match.Fuzzy(string(place.Path), x.names(), limit) {
		name := x.names()[found.Index]
		node := x.set.Find(api.Path(name))
		item := picker.Item{Status: node.Status(), Label: name, Hits: found.Offsets, Path: true}
		item.Choose = open(intent.Place{Path: node.Path, Line: place.Line, Column: place.Column})
		if node.Path == place.Path {
			items = slices.Insert(items, 0, item)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// Finder returns the dialog that finds a file by some letters of its path.
func (a Asker) Finder() *picker.Picker {
	p := &picker.Picker{
		Title: "Find a file", Placeholder: "some letters of its path, and :LINE if you like",
		Keys: [][2]string{{"enter", "open"}, {"ctrl-t", "new tab"}, {"esc", "close"}},
	}
	var files fileIndex
	p.OnQuery = func(query string) {
		files = a.index(files)
		files := files
		a.fill(p, func() listed {
			items := files.find(query, maxItems)
			if len(items) == 0 {
				return listed{note: "No file matches"}
			}
			return listed{items, phrase.Count(len(files.set.Files), "file")}
		})
	}
	a.keepCurrent(p, &files)
	p.SetQuery("")
	return p
}

// keepCurrent asks a picker's query again when more files become known.
func (a Asker) keepCurrent(p *picker.Picker, files *fileIndex) {
	p.OnPoll = func() {
		p.Growing = a.Workspace.IsOpen() && !a.Workspace.AllListed()
		if a.Workspace.IsOpen() && a.Workspace.Files() != files.set {
			p.OnQuery(p.Query())
		}
	}
}

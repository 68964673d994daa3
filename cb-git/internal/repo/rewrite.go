package repo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
)

// asideSuffix ends the name of a file that cannot have its own because a directory has, or the other way round.
const asideSuffix = "~reviewed"

// A version is what a path holds. The zero value is nothing.
type version struct {
	mode api.Mode
	blob string
}

// rewrite returns the tree that results from some edits to another, or to none if that is empty. It appends each new
// tree to made, after its subtrees.
func (r *Repo) rewrite(ctx context.Context, id string, edits map[api.Path]version, made *[]object.Object) (object.Object, error) {
	entries := map[string]object.Entry{}
	if id != "" {
		before, err := r.readTree(ctx, id)
		if err != nil {
			return object.Object{}, err
		}
		for _, e := range before {
			entries[e.name] = object.Entry{Name: e.name, Mode: e.mode, RawID: e.rawID}
		}
	}
	put := func(name string, v version) {
		for entries[name].Name != "" {
			name += asideSuffix
		}
		entries[name] = object.Entry{Name: name, Mode: v.mode, RawID: object.Raw(v.blob)}
	}
	files, below := map[string]version{}, map[string]map[api.Path]version{}
	for path, v := range edits {
		name, rest, nested := strings.Cut(string(path), "/")
		if !nested {
			if files[name] = v; entries[name].Mode != modeDir {
				delete(entries, name)
			}
			continue
		}
		if below[name] == nil {
			below[name] = map[api.Path]version{}
		}
		below[name][api.Path(rest)] = v
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		inner := ""
		if e := entries[name]; e.Mode == modeDir {
			inner = treeEntry{rawID: e.RawID}.id()
			delete(entries, name)
		}
		if tree, err := r.rewrite(ctx, inner, below[name], made); err != nil {
			return tree, err
		} else if len(tree.Body) > 0 {
			put(name, version{modeDir, tree.ID})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name].mode != "" {
			put(name, files[name])
		}
	}
	tree := r.format().Tree(slices.Collect(maps.Values(entries)))
	*made = append(*made, tree)
	return tree, nil
}

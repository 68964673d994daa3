package repo

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// maxTree bounds one directory's object. It holds over a million names.
	maxTree = 64 << 20
	modeDir = object.ModeDir
)

// A tree is one directory, sorted by name. Reading trees here gives a path's mode, which cat-file cannot, and costs no
// process.
type tree []treeEntry

type treeEntry struct {
	name  string
	mode  api.Mode
	rawID string
}

func (e treeEntry) id() string { return hex.EncodeToString([]byte(e.rawID)) }

func (t tree) size() (bytes int) {
	for _, entry := range t {
		bytes += 56 + len(entry.name) + len(entry.rawID)
	}
	return bytes
}

var errBadTree = errors.New("cannot be parsed")

// parseTree reads a tree object: for each entry an octal mode, a space, a name, a NUL and an id of idLength bytes.
func parseTree(object string, idLength int) (tree, error) {
	var t tree
	for object != "" {
		octal, rest, _ := strings.Cut(object, " ")
		name, rest, ok := strings.Cut(rest, "\x00")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || !ok || name == "" || len(rest) < idLength {
			return nil, errBadTree
		}
		t, object = append(t, treeEntry{name, canonicalMode(mode), rest[:idLength]}), rest[idLength:]
	}
	slices.SortFunc(t, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	return t, nil
}

// canonicalMode reads a mode as git does. Old repositories have some, such as 100664, that git no longer writes.
func canonicalMode(mode uint64) api.Mode {
	switch kind := mode & 0o170000; {
	case kind == 0o100000 && mode&0o100 != 0:
		return api.ModeExecutable
	case kind == 0o100000:
		return api.ModeFile
	case kind == 0o120000:
		return api.ModeSymlink
	case kind == 0o040000:
		return modeDir
	}
	return api.ModeSubmodule
}

// find returns the entry called name, or the zero entry. A hand-made tree can give one path two contents, by using a
// name twice or putting a slash in one. Then neither is the answer, since a checkout might pick the other.
func (t tree) find(name string) (entry treeEntry, unique bool) {
	search := func(name string) (int, bool) {
		return slices.BinarySearchFunc(t, name, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
	}
	if i, _ := search(name + "/"); i < len(t) && strings.HasPrefix(t[i].name, name+"/") {
		return treeEntry{}, false
	}
	i, found := search(name)
	if !found {
		return treeEntry{}, true
	}
	return t[i], i+1 == len(t) || t[i+1].name != name
}

// readTree returns the directory that name stands for. The name must always stand for the same one.
func (r *Repo) readTree(ctx context.Context, name string) (tree, error) {
	return r.caches.trees.Get(ctx, r.key(name), func() (t tree, err error) {
		err = r.read(ctx, name, "tree", func(size int64, content io.Reader) error {
			if size > maxTree {
				return wire.Errorf(wire.Limit, "the directory %s is over the limit of %d MiB; list it with cb-git tree", name, maxTree>>20)
			}
			object, err := io.ReadAll(content)
			if err != nil {
				return err
			}
			if t, err = parseTree(string(object), len(r.facts.EmptyTree())/2); err != nil {
				return wire.Errorf(wire.Invalid, "the tree %s %v; check it with git fsck", name, err)
			}
			return nil
		})
		return t, err
	})
}

// lookup returns what is at path in a commit. Its mode is modeDir for a directory and empty for nothing.
func (r *Repo) lookup(ctx context.Context, commit string, path api.Path) (api.TreeEntry, error) {
	found := api.TreeEntry{Path: path, Mode: modeDir, Blob: commit + "^{tree}"}
	for name := range strings.SplitSeq(string(path), "/") {
		if found.Mode != modeDir {
			return api.TreeEntry{Path: path}, nil
		}
		dir, err := r.readTree(ctx, found.Blob)
		if err != nil {
			return api.TreeEntry{}, err
		}
		entry, unique := dir.find(name)
		if !unique {
			return api.TreeEntry{}, wire.Errorf(wire.Invalid,
				"the commit %.*s has a forged tree that can give %s two contents; see git fsck", shortID, commit, path.Quoted())
		}
		found.Mode, found.Blob = entry.mode, entry.id()
	}
	return found, nil
}

// lookupBlob resolves a revision and finds a file or symlink in it.
func (r *Repo) lookupBlob(ctx context.Context, p api.ShowParams) (commit string, entry api.TreeEntry, err error) {
	if commit, err = r.resolve(ctx, p.Rev); err != nil {
		return "", entry, err
	}
	if entry, err = r.lookup(ctx, commit, p.Path); err != nil {
		return "", entry, err
	}
	switch entry.Mode {
	case "":
		err = noSuchFile(p.Path, r.labelled(p.Rev, commit).Label)
	case modeDir:
		err = wire.Errorf(wire.Invalid, "%s is a directory; cb-git tree lists the files in it", p.Path.Quoted())
	case api.ModeSubmodule:
		err = wire.Errorf(wire.Invalid, "%s is a submodule at commit %s; open its own repository", p.Path.Quoted(), entry.Blob)
	}
	return commit, entry, err
}

func noSuchFile(path api.Path, where string) error {
	return wire.Errorf(wire.NotFound, "there is no file %s in %s; give its path from the top of the repository", path.Quoted(), where)
}

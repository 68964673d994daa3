// Package changeset is the files of a subject: the head's tree with the changes in it, in reading order.
package changeset

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/lib/api"
)

// A Node is a file or a folder.
type Node struct {
	Name string
	// Path ends in a slash for a folder, so a file that a folder replaced has a node of its own.
	Path     api.Path
	Parent   *Node
	Children []*Node // folders first, then by name
	// Change is set for a file that changed.
	Change *api.Change
	// Changed counts the changed files at or under the node, and Added and Deleted their lines.
	Changed, Added, Deleted int

	order int
}

// IsFolder reports whether n is a folder.
func (n *Node) IsFolder() bool { return n.Children != nil }

// Status returns what happened to a file.
func (n *Node) Status() api.ChangeStatus {
	if n.Change == nil {
		return api.Unchanged
	}
	return n.Change.Status
}

// Generated reports whether a changed file is known to be generated.
func (n *Node) Generated() bool { return n.Change != nil && n.Change.Stat != nil && n.Change.Generated }

// A Set is never altered. When more is known, a new one replaces it.
type Set struct {
	Root *Node
	// Files holds every file and Changed the changed ones, in the tree's order.
	Files, Changed []*Node
	// Counted is set once the changes have their line counts.
	Counted bool

	nodes map[api.Path]*Node
}

// New arranges changes among the paths of the head's tree, which may not be known yet.
func New(changes []api.Change, tree []api.Path) *Set {
	root := &Node{Children: []*Node{}}
	s := &Set{Root: root, nodes: make(map[api.Path]*Node, len(tree)+len(changes))}
	s.nodes[""] = root
	for _, path := range tree {
		s.node(path)
	}
	for i, change := range changes {
		file := s.node(change.Path)
		file.Change = &changes[i]
		s.Counted = change.Stat != nil
		for n := file; n != nil; n = n.Parent {
			if n.Changed++; change.Stat != nil {
				n.Added, n.Deleted = n.Added+change.Added, n.Deleted+change.Deleted
			}
		}
	}
	s.arrange(root)
	return s
}

// node returns the node of a path, adding it and its folders if they are new.
func (s *Set) node(path api.Path) *Node {
	if n := s.nodes[path]; n != nil {
		return n
	}
	trimmed, folder := strings.CutSuffix(string(path), "/")
	cut := strings.LastIndexByte(trimmed, '/') + 1
	n := &Node{Name: trimmed[cut:], Path: path, Parent: s.node(path[:cut])}
	if folder {
		n.Children = []*Node{}
	}
	n.Parent.Children, s.nodes[path] = append(n.Parent.Children, n), n
	return n
}

func (s *Set) arrange(folder *Node) {
	slices.SortFunc(folder.Children, func(a, b *Node) int { return compareNames(a.Name, a.IsFolder(), b.Name, b.IsFolder()) })
	for _, n := range folder.Children {
		if n.order = len(s.Files); n.IsFolder() {
			s.arrange(n)
			continue
		}
		if s.Files = append(s.Files, n); n.Change != nil {
			s.Changed = append(s.Changed, n)
		}
	}
}

// Find returns the node of a path, or nil.
func (s *Set) Find(path api.Path) *Node { return s.nodes[path] }

// Index returns a path's place among the changed files. For one that did not change, it is the next one's.
func (s *Set) Index(path api.Path) (index int, changed bool) {
	n := s.nodes[path]
	if n == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(s.Changed, n.order, func(n *Node, order int) int { return cmp.Compare(n.order, order) })
}

// Step returns the changed file that is some steps after a path, or before it. It stops at the first or the last, and
// returns nil if there is none in that direction.
func (s *Set) Step(path api.Path, steps int) *Node {
	at, changed := s.Index(path)
	next := at
	if changed {
		next++
	}
	switch {
	case steps > 0 && next < len(s.Changed):
		return s.Changed[min(next+steps, len(s.Changed))-1]
	case steps < 0 && at > 0:
		return s.Changed[max(at+steps, 0)]
	}
	return nil
}

// Compare orders two files' paths as a Set does, whether or not they are in one.
func Compare(a, b api.Path) int {
	for {
		nameA, restA, folderA := strings.Cut(string(a), "/")
		nameB, restB, folderB := strings.Cut(string(b), "/")
		if order := compareNames(nameA, folderA, nameB, folderB); order != 0 || !folderA {
			return order
		}
		a, b = api.Path(restA), api.Path(restB)
	}
}

func compareNames(a string, folderA bool, b string, folderB bool) int {
	switch {
	case folderA == folderB:
		return strings.Compare(a, b)
	case folderA:
		return -1
	}
	return 1
}

// A Mark is what a review says about a file.
type Mark struct {
	// Viewed is set for a file that was viewed as it is, and Stale for one that has changed since.
	Viewed, Stale bool
	// Open counts its open threads and unsent texts.
	Open int
}

// Marks holds the Mark of each file that has one.
type Marks map[api.Path]Mark

// Symbols is the change by symbol, which arrives a file at a time.
type Symbols struct {
	Files map[api.Path]*api.FileSymbols
	// Version counts the arrivals.
	Version int
	Done    bool
	Err     error
	// Tracing is set while their impacts are arriving, and Notice says which will not.
	Tracing bool
	Notice  string

	impacts map[symbolKey]*api.Impact
}

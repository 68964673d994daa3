// Package worktree works out the tree that git add --all would make of a working tree. It runs no git, writes nothing
// to the repository and follows no symlink.
package worktree

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/index"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// maxIndex bounds the index. It holds some ten million files.
	maxIndex = 1 << 30
	// maxRules bounds one file of ignore patterns or attributes.
	maxRules = 16 << 20
	// maxUntracked bounds the files that are neither tracked nor ignored.
	maxUntracked = 100_000
	// maxDepth bounds how deep directories nest, since each level holds one open.
	maxDepth = 200
)

// A Repository is what a scan needs beside the files.
type Repository interface {
	// Put stores a blob. It is called from several goroutines, as the others are.
	Put(object.Object) error
	// Content returns a blob, or nil if it is missing or very large.
	Content(id string) []byte
	// Files lists a tree that a sparse index has folded away, with paths from the top of that tree.
	Files(tree string) ([]api.TreeEntry, error)
	// HeadOf returns the commit that is checked out in a directory, or "" if it is not the top of a repository.
	HeadOf(dir string) string
}

// A Request says which working tree to scan.
type Request struct {
	Dirs   gitdir.Dirs
	Format object.Format
	Repo   Repository
	// Skip holds absolute directories to leave out unless they are tracked: cb's own, which change as it works.
	Skip []string
	// Memory spares the next scan the reading of files that have not changed.
	Memory *Memory
}

// A Tree is a directory as a tree object. Its blobs are in the repository, or have been Put.
type Tree struct {
	object.Object
	Subtrees []*Tree
}

// A scan is one reading of a working tree.
type scan struct {
	Request
	gitdir.Checkout
	ctx     context.Context
	started time.Time
	// indexed is when the index was written. It cannot vouch for a file that was modified in the same tick.
	indexed index.Time
	// overrides are the repository's own attributes, which rank above the tree's.
	overrides *rules
	workers   chan struct{}

	mu        sync.Mutex
	untracked []api.Path
	read      map[string]reading
}

// Scan returns the working tree, and those of its files that git does not track, in order.
func Scan(ctx context.Context, req Request) (*Tree, []api.Path, error) {
	s := &scan{
		Request: req, Checkout: req.Dirs.Checkout(), ctx: ctx, started: time.Now(),
		workers: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)), read: map[string]reading{},
	}
	entries, err := s.readIndex()
	if err != nil {
		return nil, nil, err
	}
	outer, err := s.outerRules()
	if err != nil {
		return nil, nil, err
	}
	top, err := os.Open(req.Dirs.Top)
	if err != nil {
		return nil, nil, s.unreadable("", err)
	}
	tree, err := s.walk(&directory{file: top, rules: outer}, entries)
	if err != nil {
		return nil, nil, err
	}
	req.Memory.replace(req.Dirs.Top, s.read)
	slices.Sort(s.untracked)
	return tree, s.untracked, nil
}

func (s *scan) readIndex() ([]index.Entry, error) {
	path := filepath.Join(s.Dirs.Git, "index")
	var stat unix.Stat_t
	if unix.Stat(path, &stat) == nil {
		s.indexed = statOf(&stat).Modified
	}
	content, err := gitdir.ReadOptional(path, maxIndex)
	if content == "" || err != nil {
		return nil, err
	}
	entries, err := index.Parse(content, s.Format.Hasher("", 0).Size(), func(rawID string) (string, error) {
		return gitdir.ReadOptional(filepath.Join(s.Dirs.Git, "sharedindex."+hex.EncodeToString([]byte(rawID))), maxIndex)
	})
	if err != nil {
		return nil, s.badIndex(err.Error())
	}
	return entries, nil
}

func (s *scan) badIndex(how string) error {
	return wire.Errorf(wire.Invalid, "%s %s; see what git status says", filepath.Join(s.Dirs.Git, "index"), how)
}

func (s *scan) noteUntracked(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.untracked = append(s.untracked, api.Path(path)); len(s.untracked) > maxUntracked {
		return wire.Errorf(wire.Limit, "over %d files are untracked, which is the limit; ignore some, such as those near %s",
			maxUntracked, api.Path(path).Quoted())
	}
	return nil
}

// unreadable is an error and no warning, because a review that left the file out would look complete.
func (s *scan) unreadable(path string, err error) error {
	name := api.Path(filepath.Join(s.Dirs.Top, path)).Quoted()
	if os.IsPermission(err) {
		return wire.Errorf(wire.Denied, "you may not read %s; change its permissions, or have git ignore it", name)
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

//nolint:gosec // the index cuts these numbers in the same way
func statOf(s *unix.Stat_t) index.Stat {
	return index.Stat{
		Changed:  index.Time{Sec: uint32(s.Ctim.Sec), Nsec: uint32(s.Ctim.Nsec)},
		Modified: index.Time{Sec: uint32(s.Mtim.Sec), Nsec: uint32(s.Mtim.Nsec)},
		Inode:    uint32(s.Ino), Size: uint32(s.Size),
	}
}

package worktree

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"code-browser/cb-git/internal/index"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// gitlink is the index's mode for a submodule.
const gitlink = 0o160000

// A directory is one that is being read. Everything in it is opened through its descriptor, so no name on the way can
// be swapped for a symlink.
type directory struct {
	file   *os.File // nil if it does not exist
	fd     int
	prefix string // its path from the top: empty, or ending in a slash
	depth  int
	rules  *rules
	// ignored is set for one that is read only because it holds tracked files.
	ignored bool

	// unclaimed holds the names that the index has not accounted for.
	unclaimed map[string]bool
	// respelled holds the inodes of what the index has under another spelling, as where case is ignored.
	respelled []uint64

	entries []object.Entry
	below   []*subdirectory
	running sync.WaitGroup
}

type subdirectory struct {
	name string
	tree *Tree
	err  error
}

// walk returns the tree of a directory, given the index's entries under it. It closes the directory.
func (s *scan) walk(d *directory, tracked []index.Entry) (*Tree, error) {
	if d.file != nil {
		defer d.file.Close()
	}
	d.entries = make([]object.Entry, 0, min(len(tracked), 256))
	err := s.list(d)
	if err == nil {
		err = s.addTracked(d, tracked)
	}
	if err == nil && !d.ignored {
		err = s.addUntracked(d)
	}
	d.running.Wait()
	tree := &Tree{}
	for _, sub := range d.below {
		if err = cmp.Or(err, sub.err); err == nil && len(sub.tree.Body) > 0 {
			tree.Subtrees = append(tree.Subtrees, sub.tree)
			d.entries = append(d.entries, object.Entry{Name: sub.name, Mode: object.ModeDir, RawID: object.Raw(sub.tree.ID)})
		}
	}
	tree.Object = s.Format.Tree(d.entries)
	return tree, err
}

func (s *scan) list(d *directory) error {
	switch {
	case d.depth > maxDepth:
		return wire.Errorf(wire.Limit, "%.200s is over the limit of %d directories deep; have git ignore it", api.Path(d.prefix).Quoted(), maxDepth)
	case d.file == nil || s.ctx.Err() != nil:
		return s.ctx.Err()
	}
	names, err := d.file.Readdirnames(0)
	if err != nil {
		return s.unreadable(d.prefix, err)
	}
	d.fd, d.unclaimed = int(d.file.Fd()), make(map[string]bool, len(names))
	for _, name := range names {
		d.unclaimed[name] = true
	}
	return s.addRules(d)
}

// stat describes a name without following it. Its mode is 0 if there is no such thing.
func (s *scan) stat(d *directory, name string) (stat unix.Stat_t, err error) {
	if d.file == nil {
		return stat, nil
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err == nil || errors.Is(err, unix.ENOENT) {
		return stat, nil
	}
	return stat, s.unreadable(d.prefix+name, err)
}

// open returns nil if the name has gone, or become a symlink, since it was looked at.
func (s *scan) open(d *directory, name string, flags int) (*os.File, error) {
	fd, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Openat(d.fd, name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	}
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, s.unreadable(d.prefix+name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func kindOf(stat *unix.Stat_t) uint32 { return uint32(stat.Mode) & unix.S_IFMT } //nolint:unconvert // it is narrower on macOS

func (s *scan) addTracked(d *directory, tracked []index.Entry) error {
	for len(tracked) > 0 {
		name, _, nested := strings.Cut(tracked[0].Path[len(d.prefix):], "/")
		if name == "" || name == "." || name == ".." || isDotGit(name) {
			return s.badIndex(fmt.Sprintf("tracks %.200q, which no working tree can hold", tracked[0].Path))
		}
		stat, err := s.stat(d, name)
		if err != nil {
			return err
		}
		count := 1
		if nested {
			prefix := tracked[0].Path[:len(d.prefix)+len(name)+1]
			count = sort.Search(len(tracked), func(i int) bool { return !strings.HasPrefix(tracked[i].Path, prefix) })
			err = s.addTrackedDirectory(d, name, &stat, tracked[:count])
		} else {
			err = s.addTrackedFile(d, name, &stat, &tracked[0])
		}
		if tracked = tracked[count:]; err != nil {
			return err
		}
	}
	return nil
}

func isDotGit(name string) bool { return strings.EqualFold(name, ".git") }

func (d *directory) claim(name string, stat *unix.Stat_t) {
	before := len(d.unclaimed)
	if delete(d.unclaimed, name); len(d.unclaimed) == before {
		d.respelled = append(d.respelled, stat.Ino)
	}
}

func (s *scan) addTrackedFile(d *directory, name string, stat *unix.Stat_t, e *index.Entry) error {
	entry := object.Entry{Name: name, Mode: modeOf(e.Mode), RawID: e.RawID}
	switch kind := kindOf(stat); {
	case kind == unix.S_IFREG || kind == unix.S_IFLNK:
		d.claim(name, stat)
		_, err := s.addFile(d, name, stat, e)
		return err
	case kind == unix.S_IFDIR && e.Mode == gitlink:
		d.claim(name, stat)
		entry.RawID = cmp.Or(object.Raw(s.Repo.HeadOf(filepath.Join(s.Dirs.Top, e.Path))), e.RawID)
	case kind != 0 || !e.Sparse:
		return nil
	}
	d.entries = append(d.entries, entry)
	return nil
}

func (s *scan) addTrackedDirectory(d *directory, name string, stat *unix.Stat_t, tracked []index.Entry) (err error) {
	kind, folded := kindOf(stat), tracked[0].Path == d.prefix+name+"/"
	switch {
	case kind == 0 && folded:
		d.entries = append(d.entries, object.Entry{Name: name, Mode: object.ModeDir, RawID: tracked[0].RawID})
		return nil
	case kind == unix.S_IFDIR && folded:
		if tracked, err = s.unfold(tracked[0]); err != nil {
			return err
		}
	case kind != unix.S_IFDIR && kind != 0:
		return nil // what has taken its place is untracked
	}
	if kind != 0 {
		d.claim(name, stat)
	}
	s.descend(d, name, tracked, d.ignored || s.ignores(d, name, true))
	return nil
}

// unfold lists the files of a directory that is meant to be absent, and is not.
func (s *scan) unfold(folded index.Entry) (entries []index.Entry, err error) {
	files, err := s.Repo.Files(hex.EncodeToString([]byte(folded.RawID)))
	for _, file := range files {
		mode, _ := strconv.ParseUint(string(file.Mode), 8, 32) // git has printed it
		entries = append(entries, index.Entry{Path: folded.Path + string(file.Path), Mode: uint32(mode), RawID: object.Raw(file.Blob), Sparse: true})
	}
	return entries, err
}

// descend reads a subdirectory, beside this one if a worker is free.
func (s *scan) descend(d *directory, name string, tracked []index.Entry, ignored bool) {
	sub := &subdirectory{name: name}
	d.below = append(d.below, sub)
	work := func() {
		inner := &directory{prefix: d.prefix + name + "/", depth: d.depth + 1, rules: d.rules, ignored: ignored}
		if d.file != nil {
			inner.file, sub.err = s.open(d, name, unix.O_DIRECTORY)
		}
		if sub.err == nil {
			sub.tree, sub.err = s.walk(inner, tracked)
		}
	}
	select {
	case s.workers <- struct{}{}:
		d.running.Go(func() {
			defer func() { <-s.workers }()
			work()
		})
	default:
		work()
	}
}

func (s *scan) addUntracked(d *directory) error {
	for name := range d.unclaimed {
		stat, err := s.stat(d, name)
		kind := kindOf(&stat)
		switch {
		case err != nil:
		case isDotGit(name), slices.Contains(d.respelled, stat.Ino), s.ignores(d, name, kind == unix.S_IFDIR):
		case kind == unix.S_IFDIR:
			s.addUntrackedDirectory(d, name)
		case kind == unix.S_IFREG || kind == unix.S_IFLNK:
			var added bool
			if added, err = s.addFile(d, name, &stat, nil); added {
				err = s.noteUntracked(d.prefix + name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addUntrackedDirectory takes another repository for a submodule, as git add does.
func (s *scan) addUntrackedDirectory(d *directory, name string) {
	path := filepath.Join(s.Dirs.Top, d.prefix, name)
	if slices.Contains(s.Skip, path) {
		return
	}
	if commit := s.Repo.HeadOf(path); commit != "" {
		d.entries = append(d.entries, object.Entry{Name: name, Mode: api.ModeSubmodule, RawID: object.Raw(commit)})
		return
	}
	s.descend(d, name, nil, false)
}

func modeOf(mode uint32) api.Mode {
	switch kind := mode & unix.S_IFMT; {
	case kind == gitlink:
		return api.ModeSubmodule
	case kind == unix.S_IFLNK:
		return api.ModeSymlink
	case mode&0o100 != 0:
		return api.ModeExecutable
	}
	return api.ModeFile
}

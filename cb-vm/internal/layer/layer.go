// Package layer caches the read-only trees that sandboxes are given: snapshots of commits, and installed tools.
package layer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/wire"
)

// A Format is how a layer is stored.
type Format string

// The formats, besides those of Archive.
const (
	Directory Format = "dir"   // for a namespace
	Image     Format = "erofs" // for a VM
)

// Budget is what the layers that no sandbox uses are trimmed to, least recently used first.
const Budget = 10 << 30

// The files in a layer's folder. The time of the second is that of the last use.
const (
	contentFile = "content"
	sizeFile    = "size"
)

// A Store is a folder of layers. A layer appears there whole, by a rename, and never changes.
type Store struct {
	// Dir holds the layers.
	Dir    string
	spool  string
	budget int64

	mu    sync.Mutex
	users map[string]int
}

// Open returns the store in dir. Layers are made and destroyed in spool, which must be on the same file system.
func Open(dir, spool string, budget int64) (*Store, error) {
	return &Store{Dir: dir, spool: spool, budget: budget, users: map[string]int{}}, os.MkdirAll(dir, 0o755)
}

// A Layer stays in the store until it is released.
type Layer struct {
	// Path is its directory, its image or its tar.
	Path    string
	Release func()
}

func folder(name string, format Format) string { return name + "." + string(format) }

// Use returns a layer, or false if the store lacks it.
func (s *Store) Use(name string, format Format) (Layer, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.use(folder(name, format))
}

func (s *Store) use(key string) (Layer, bool) {
	if os.Chtimes(filepath.Join(s.Dir, key, sizeFile), time.Time{}, time.Now()) != nil {
		return Layer{}, false
	}
	s.users[key]++
	return Layer{filepath.Join(s.Dir, key, contentFile), sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.users[key]--; s.users[key] == 0 {
			delete(s.users, key)
		}
	})}, true
}

// Names lists the layers whose names have a prefix, without it.
func (s *Store) Names(prefix string, format Format) (names []string) {
	entries, _ := os.ReadDir(s.Dir) // a cache that is gone holds nothing
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		if name, hasFormat := strings.CutSuffix(rest, folder("", format)); hasPrefix && hasFormat {
			names = append(names, name)
		}
	}
	return names
}

// Add makes a layer from the tar that write writes. If the name has been taken meanwhile, it returns that layer.
func (s *Store) Add(ctx context.Context, name string, format Format, write func(context.Context, io.Writer) error) (Layer, error) {
	return s.AddTo(ctx, "", name, format, write)
}

// AddTo is Add for a store that several owners use. With a prefix, the layers whose names start with it have the whole
// budget to themselves, and never go over it: one that does not fit beside those in use is refused.
func (s *Store) AddTo(ctx context.Context, prefix, name string, format Format, write func(context.Context, io.Writer) error) (Layer, error) {
	most := int64(MaxBytes)
	if prefix != "" {
		most = min(most, s.budget)
	}
	draft, err := os.MkdirTemp(s.spool, "layer-")
	if err != nil {
		return Layer{}, err
	}
	defer scrub.Remove(draft)
	size, err := fill(ctx, draft, format, most, write)
	if err != nil {
		return Layer{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	key := folder(name, format)
	if made, ok := s.use(key); ok {
		return made, nil
	}
	if prefix != "" {
		if used := s.inUse(prefix); used+size > s.budget {
			return Layer{}, wire.Errorf(wire.Limit, "it does not fit in the %d MiB for layers, since sandboxes are using %d MiB; destroy some",
				s.budget>>20, used>>20)
		}
	}
	s.discard(key) // what a damaged one left
	if err := errors.Join(os.Chmod(draft, 0o755), os.Rename(draft, filepath.Join(s.Dir, key))); err != nil {
		return Layer{}, err
	}
	made, ok := s.use(key)
	if !ok {
		return made, wire.Errorf(wire.Unavailable, "something else is emptying %s; try again", s.Dir)
	}
	s.trim(prefix, s.budget)
	return made, nil
}

func fill(ctx context.Context, draft string, format Format, most int64, write func(context.Context, io.Writer) error) (int64, error) {
	open := newDirectory
	if format == Image {
		open = newImage
	} else if format.isArchive() {
		open = newArchive
	}
	to, err := open(filepath.Join(draft, contentFile))
	if err != nil {
		return 0, err
	}
	// A real pipe has room, so that the two ends can work at once.
	r, w, err := os.Pipe()
	if err != nil {
		return 0, errors.Join(err, to.close())
	}
	defer r.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var writing errgroup.Group
	writing.Go(func() error { defer w.Close(); return write(ctx, w) })

	const padding = 1 << 20 // all that may follow a tar's end
	size, err := unpack(bufio.NewReaderSize(r, 256<<10), to, most)
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		_, _ = io.CopyN(io.Discard, r, padding)
		r.Close()
		// A writer that failed between two members has left what looks like a whole tar.
		err = cmp.Or(writing.Wait(), err)
	}
	if err = cmp.Or(err, to.close()); err != nil {
		return 0, err
	}
	return size, os.WriteFile(filepath.Join(draft, sizeFile), []byte(strconv.FormatInt(size, 10)), 0o644)
}

// A kept layer is one that the store has.
type kept struct {
	key  string
	size int64
	used time.Time
}

// list returns the layers whose names have a prefix, least recently used first.
func (s *Store) list(prefix string) (all []kept, total int64) {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		k, file := kept{key: entry.Name()}, filepath.Join(s.Dir, entry.Name(), sizeFile)
		if info, err := os.Stat(file); err == nil {
			text, _ := os.ReadFile(file)
			k.size, _ = strconv.ParseInt(string(text), 10, 64)
			k.used = info.ModTime()
		}
		all, total = append(all, k), total+k.size
	}
	slices.SortFunc(all, func(a, b kept) int { return a.used.Compare(b.used) })
	return all, total
}

func (s *Store) inUse(prefix string) (bytes int64) {
	all, _ := s.list(prefix)
	for _, k := range all {
		if s.users[k.key] > 0 {
			bytes += k.size
		}
	}
	return bytes
}

// trim evicts layers with a prefix until those are within a budget, or all that is left of them is in use.
func (s *Store) trim(prefix string, budget int64) {
	all, total := s.list(prefix)
	for _, k := range all {
		if total > budget && s.users[k.key] == 0 {
			s.discard(k.key)
			total -= k.size
		}
	}
}

// Drop evicts every layer with a prefix that is not in use.
func (s *Store) Drop(prefix string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trim(prefix, -1)
}

// discard takes a folder out of the store at once, and deletes it in the background.
func (s *Store) discard(key string) {
	if _, err := os.Lstat(filepath.Join(s.Dir, key)); err != nil {
		return
	}
	bin, err := os.MkdirTemp(s.spool, "evicted-")
	if err == nil {
		err = os.Rename(filepath.Join(s.Dir, key), filepath.Join(bin, key))
		go scrub.Remove(bin)
	}
	if err != nil {
		slog.Warn("cannot evict a layer", "layer", key, "error", err)
	}
}

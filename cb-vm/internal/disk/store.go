package disk

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// MaxLayers bounds those of one template, since a read may have to ask each in turn.
const MaxLayers = 16

// A Store is a folder of templates, for one process at a time. A template is a name for a stack of layers. A layer
// never changes, and goes when no template has it and no machine uses it.
type Store struct {
	names, layers, spool string

	mu       sync.Mutex
	users    map[string]int // by layer
	deleting sync.WaitGroup
}

// A record is the file of a name. Its time is that of the last use.
type record struct {
	Version int          `json:"version"`
	Layers  []stored     `json:"layers"`
	About   api.KeptDisk `json:"about,omitzero"`
}

type stored struct {
	ID    string `json:"id"`
	Bytes int64  `json:"bytes"`
}

// A Template stays usable until it is released, even if its name is removed or given to another. The zero value is a
// blank disk.
type Template struct {
	// Layers is for provider.Disks.
	Layers []string
	// About is what Add was told.
	About api.KeptDisk

	stack   []stored
	release func()
}

// Release may be called more than once.
func (t Template) Release() {
	if t.release != nil {
		t.release()
	}
}

// Bytes is what its layers take on the host's disk, with those that it shares.
func (t Template) Bytes() (sum int64) {
	for _, layer := range t.stack {
		sum += layer.Bytes
	}
	return sum
}

// Open returns the store in dir. Machines must have their files in spool, on the same file system.
func Open(dir, spool string) (*Store, error) {
	s := &Store{names: filepath.Join(dir, "names"), layers: filepath.Join(dir, "layers"), spool: spool, users: map[string]int{}}
	if err := cmp.Or(os.MkdirAll(s.names, 0o700), os.MkdirAll(s.layers, 0o700)); err != nil {
		return nil, err
	}
	s.collect() // what a crash left
	return s, nil
}

// Close waits for the files that are being deleted.
func (s *Store) Close() { s.deleting.Wait() }

// Use returns a template, or false if the store lacks it or any part of it.
func (s *Store) Use(name string) (Template, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.read(name)
	stack := r.Layers
	if stack == nil {
		return Template{}, false
	}
	_ = os.Chtimes(filepath.Join(s.names, name), time.Time{}, time.Now()) // at worst, it is trimmed early
	t := Template{About: r.About, stack: stack, release: sync.OnceFunc(func() { s.release(stack) })}
	for _, layer := range stack {
		s.users[layer.ID]++
		t.Layers = append(t.Layers, filepath.Join(s.layers, layer.ID))
	}
	return t, true
}

func (s *Store) release(stack []stored) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, layer := range stack {
		if s.users[layer.ID]--; s.users[layer.ID] == 0 {
			delete(s.users, layer.ID)
		}
	}
	s.collect()
}

// read returns the zero value for a name that is missing or damaged.
func (s *Store) read(name string) record {
	var r record
	text, _ := os.ReadFile(filepath.Join(s.names, name))
	if json.Unmarshal(text, &r) != nil || r.Version != version || len(r.Layers) == 0 {
		return record{}
	}
	for _, layer := range r.Layers {
		if _, err := os.Lstat(filepath.Join(s.layers, layer.ID)); err != nil || layer.ID != filepath.Base(layer.ID) {
			return record{}
		}
	}
	return r
}

// Add takes the top of a sealed machine that had started from base, and gives the two a name, in place of any other
// template. The name must be fit for a file.
func (s *Store) Add(name string, about api.KeptDisk, base Template, top provider.Top) error {
	if top.Whole {
		base = Template{}
	}
	if len(base.stack) >= MaxLayers {
		return wire.Errorf(wire.Limit, "a template can have %d layers, counting those of its base", MaxLayers)
	}
	bytes, err := usage(top.Path)
	if err != nil {
		return fmt.Errorf("cannot measure what was written: %w", err)
	}
	layer := stored{ID: rand.Text(), Bytes: bytes}
	text, err := json.Marshal(record{version, append(slices.Clone(base.stack), layer), about})
	if err != nil {
		return err
	}
	draft := filepath.Join(s.spool, "name-"+layer.ID)
	defer os.Remove(draft)
	// After a power cut, a name must not lead to a layer that is half there.
	if err := cmp.Or(flushAll(top.Path), os.WriteFile(draft, text, 0o600)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.collect()
	if err := os.Rename(top.Path, filepath.Join(s.layers, layer.ID)); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(s.names, name))
}

// usage opens any folder that a sandbox has closed to its owner, so that nothing is kept uncounted.
func usage(path string) (bytes int64, err error) {
	err = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		if info.IsDir() && info.Mode()&0o500 != 0o500 {
			return os.Chmod(path, info.Mode()|0o500)
		}
		return nil
	})
	return bytes, err
}

// Names lists those that have a prefix.
func (s *Store) Names(prefix string) (names []string) {
	entries, _ := os.ReadDir(s.names) // a cache that is gone holds nothing
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Bytes is what some templates take together, with each layer counted once.
func (s *Store) Bytes(names ...string) int64 {
	all := map[stored]bool{}
	for _, name := range names {
		for _, layer := range s.read(name).Layers {
			all[layer] = true
		}
	}
	return Template{stack: slices.Collect(maps.Keys(all))}.Bytes()
}

// An Entry describes a template.
type Entry struct {
	Name string
	api.KeptDisk

	stack []stored
}

// List returns every template, last used first.
func (s *Store) List() (entries []Entry) {
	for _, name := range s.Names("") {
		if info, err := os.Stat(filepath.Join(s.names, name)); err == nil {
			r := s.read(name)
			r.About.Bytes, r.About.Used = Template{stack: r.Layers}.Bytes(), info.ModTime()
			entries = append(entries, Entry{name, r.About, r.Layers})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.Used.Compare(a.Used) })
	return entries
}

// Remove forgets a name, if it is there.
func (s *Store) Remove(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.collect()
	if err := os.Remove(filepath.Join(s.names, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Trim removes the names with a prefix that have not been used for the given time. Then it removes the least recently
// used, until the layers that only such names have are within the budget.
func (s *Store) Trim(prefix string, budget int64, life time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.collect()
	entries, counted := s.List(), map[string]bool{}
	count := func(stack []stored) {
		for _, layer := range stack {
			counted[layer.ID] = true
		}
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name, prefix) {
			count(entry.stack)
		}
	}
	for _, entry := range entries {
		own := Template{stack: slices.DeleteFunc(entry.stack, func(layer stored) bool { return counted[layer.ID] })}
		if strings.HasPrefix(entry.Name, prefix) && (own.Bytes() > budget || time.Since(entry.Used) >= life) {
			_ = os.Remove(filepath.Join(s.names, entry.Name)) // the next trim tries again
		} else {
			budget -= own.Bytes()
			count(own.stack)
		}
	}
}

// collect takes the layers that nothing needs out of the store at once, and deletes them in the background.
func (s *Store) collect() {
	names, err := os.ReadDir(s.names)
	if err != nil {
		return
	}
	needed := maps.Clone(s.users)
	for _, name := range names {
		var r record
		text, err := os.ReadFile(filepath.Join(s.names, name.Name()))
		if err != nil {
			return // it may need any of them
		}
		_ = json.Unmarshal(text, &r) // a damaged one needs none
		for _, layer := range r.Layers {
			needed[layer.ID]++
		}
	}
	layers, _ := os.ReadDir(s.layers)
	for _, layer := range layers {
		if needed[layer.Name()] > 0 {
			continue
		}
		bin := filepath.Join(s.spool, "evicted-"+layer.Name())
		if err := os.Rename(filepath.Join(s.layers, layer.Name()), bin); err != nil {
			slog.Warn("cannot evict a template's layer", "error", err)
			continue
		}
		s.deleting.Go(func() { scrub.Remove(bin) })
	}
}

// Package store keeps whole files under keys, and drops those that were used longest ago.
//
// The directory is the only state, so any number of processes can share it, and any of them can be killed.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// maxObjects bounds the time that Prune takes, which a limit in bytes does not.
const maxObjects = 32768

// A Store is safe for concurrent use. It creates nothing until it is written to.
type Store struct {
	dir   string
	limit int64
	// drafted counts the bytes of this process's drafts, which have a limit's worth of room of their own.
	drafted atomic.Int64
	pruning sync.Mutex
}

// New returns the store in dir, which holds up to limit bytes.
func New(dir string, limit int64) *Store { return &Store{dir: dir, limit: limit} }

func (s *Store) objects() string { return filepath.Join(s.dir, "objects") }
func (s *Store) drafts() string  { return filepath.Join(s.dir, "drafts") }

// path hashes the key, so that no key can lead elsewhere, be too long, or meet another where case is ignored.
func (s *Store) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(s.objects(), hex.EncodeToString(sum[:]))
}

func isObject(name string) bool {
	return len(name) == 2*sha256.Size && strings.Trim(name, "0123456789abcdef") == ""
}

// Create makes the store's directories, for this user alone.
func (s *Store) Create() error {
	if err := os.MkdirAll(s.objects(), 0o700); err != nil {
		return err
	}
	return os.MkdirAll(s.drafts(), 0o700)
}

// Open returns an object and its size. It stays readable if it is pruned meanwhile.
func (s *Store) Open(key string) (*os.File, int64, error) {
	file, err := os.Open(s.path(key))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// Has reports whether there is an object under key.
func (s *Store) Has(key string) bool {
	_, err := os.Stat(s.path(key))
	return err == nil
}

// Touch makes an object the last to be pruned.
func (s *Store) Touch(key string) {
	_ = os.Chtimes(s.path(key), time.Time{}, time.Now()) // at worst it is pruned early
}

// Usage is an amount of objects.
type Usage struct {
	Objects int   `json:"objects"`
	Bytes   int64 `json:"bytes"`
}

func usageOf(files []fs.FileInfo) Usage {
	usage := Usage{Objects: len(files)}
	for _, file := range files {
		usage.Bytes += file.Size()
	}
	return usage
}

// Usage returns what is stored, and what is being written or was left half written.
func (s *Store) Usage() (stored, drafts Usage, err error) {
	objects, err := list(s.objects(), isObject)
	if err != nil {
		return Usage{}, Usage{}, err
	}
	unfinished, err := list(s.drafts(), isDraft)
	return usageOf(objects), usageOf(unfinished), err
}

// Prune removes the drafts of dead processes, and then objects until the rest fit the limit.
func (s *Store) Prune() (removed Usage, err error) {
	s.pruning.Lock()
	defer s.pruning.Unlock()
	if removed.Bytes, err = s.sweep(); err != nil {
		return removed, err
	}
	files, err := list(s.objects(), isObject)
	if err != nil {
		return removed, err
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	all := usageOf(files).Bytes
	for i, file := range files {
		if all <= s.limit && len(files)-i <= maxObjects && s.limit > 0 {
			break
		}
		if err := os.Remove(filepath.Join(s.objects(), file.Name())); err == nil {
			removed.Objects, removed.Bytes = removed.Objects+1, removed.Bytes+file.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
		all -= file.Size()
	}
	return removed, nil
}

// list leaves out what the store did not name, since the user may have pointed it at a directory of theirs.
func list(dir string, ours func(name string) bool) (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the cache: %w", err)
	}
	for _, entry := range entries {
		if !ours(entry.Name()) || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil { // or another process has just removed it
			files = append(files, info)
		}
	}
	return files, nil
}

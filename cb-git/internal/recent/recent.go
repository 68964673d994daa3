// Package recent keeps the list of repositories that were opened last.
package recent

import (
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
)

const (
	version    = 1
	maxEntries = 50
	maxSize    = 1 << 20
)

type document struct {
	Version      int          `json:"version"`
	Repositories []api.Recent `json:"repositories"`
}

// A List is the file of recent repositories. It is safe for concurrent use within one process.
type List struct {
	path string

	mu      sync.Mutex
	written chan struct{} // closed once everything added so far is in the file
}

// In returns the list that is kept in a data directory.
func In(dir string) *List {
	l := &List{path: filepath.Join(dir, "recent.json"), written: make(chan struct{})}
	close(l.written)
	return l
}

// Add puts a repository first. It returns without waiting for the disk.
func (l *List) Add(entry api.Recent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier, written := l.written, make(chan struct{})
	l.written = written
	go func() {
		defer close(written)
		<-earlier
		if err := l.write(entry); err != nil {
			slog.Warn("cannot remember a repository", "error", err)
		}
	}()
}

// Wait returns once everything that was added has been written.
func (l *List) Wait() {
	l.mu.Lock()
	written := l.written
	l.mu.Unlock()
	<-written
}

// All returns the repositories, latest first.
func (l *List) All() []api.Recent {
	l.Wait()
	return l.read()
}

// read takes a file that is damaged or of another version for an empty one: nothing in it is worth an error.
func (l *List) read() []api.Recent {
	file, err := os.Open(l.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var doc document
	if err := json.NewDecoder(io.LimitReader(file, maxSize)).Decode(&doc); err != nil || doc.Version != version {
		return nil
	}
	return doc.Repositories
}

func (l *List) write(first api.Recent) error {
	others := slices.DeleteFunc(l.read(), func(r api.Recent) bool { return r.Location == first.Location })
	content, err := json.Marshal(document{version, slices.Insert(others[:min(len(others), maxEntries-1)], 0, first)})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(l.path, append(content, '\n'))
}

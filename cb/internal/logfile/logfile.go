// Package logfile appends to logs whose size is bounded.
package logfile

import (
	"io"
	"os"
	"sync"
)

// MaxSize is the most that a log holds. When it is full its content moves to a file with ".old" after its name.
const MaxSize = 1 << 20

// A File is an open log. It is safe for concurrent use.
type File struct {
	mu   sync.Mutex
	file *os.File
}

// Open opens the log at path, creating it if need be.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &File{file: file}, nil
}

// Write never fails: a full disk must not stop or block the program whose output this is.
func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if info, err := f.file.Stat(); err == nil && info.Size()+int64(len(p)) > MaxSize {
		f.rotate()
	}
	_, _ = f.file.Write(p[max(0, len(p)-MaxSize):])
	return len(p), nil
}

// rotate copies and truncates. Renaming would carry off the supervisor's standard error, which is the same file.
func (f *File) rotate() {
	if old, err := os.OpenFile(f.file.Name()+".old", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		_, _ = io.Copy(old, io.NewSectionReader(f.file, 0, MaxSize))
		old.Close()
	}
	_ = f.file.Truncate(0)
}

// Close closes the log.
func (f *File) Close() error { return f.file.Close() }

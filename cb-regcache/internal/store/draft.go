package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const draftPrefix = "regcache-draft-"

func isDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// A Draft is an object that is being written. Its file is locked, which tells it from one whose writer has died.
type Draft struct {
	store *Store
	file  *os.File
	size  int64
}

// Draft starts an object of the expected size, which is negative if it is unknown. Commit or Discard must follow.
func (s *Store) Draft(expected int64) (*Draft, error) {
	if expected > s.limit {
		return nil, fmt.Errorf("its %d bytes are over the cache's limit of %d", expected, s.limit)
	}
	if err := s.Create(); err != nil {
		return nil, err
	}
	// A sweep must not find the file before it is locked.
	gate, err := lock(s.drafts(), syscall.LOCK_SH)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	file, err := os.CreateTemp(s.drafts(), draftPrefix)
	if err != nil {
		return nil, err
	}
	d := &Draft{store: s, file: file}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

func (d *Draft) Write(p []byte) (int, error) {
	if d.size += int64(len(p)); d.store.drafted.Add(int64(len(p))) > d.store.limit {
		return 0, fmt.Errorf("the downloads in progress are over the cache's limit of %d bytes", d.store.limit)
	}
	return d.file.Write(p)
}

// Commit puts the draft under key. It is on the disk before it has the name, so not even a power cut leaves half of it.
func (d *Draft) Commit(key string) error {
	err := d.file.Sync()
	if err == nil {
		err = os.Rename(d.file.Name(), d.store.path(key))
	}
	if err != nil {
		d.Discard()
		return err
	}
	d.store.Touch(key)
	d.close()
	return nil
}

// Discard gives the draft's room back.
func (d *Draft) Discard() {
	os.Remove(d.file.Name())
	d.close()
}

func (d *Draft) close() {
	d.file.Close()
	d.store.drafted.Add(-d.size)
}

// sweep removes the drafts that nobody is writing.
func (s *Store) sweep() (freed int64, err error) {
	gate, err := lock(s.drafts(), syscall.LOCK_EX)
	if errors.Is(err, os.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer gate.Close()
	files, err := list(s.drafts(), isDraft)
	for _, info := range files {
		path := filepath.Join(s.drafts(), info.Name())
		if file, err := lock(path, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			if os.Remove(path) == nil {
				freed += info.Size()
			}
			file.Close()
		}
	}
	return freed, err
}

// lock locks a file or a directory until the result is closed.
func lock(path string, how int) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return file, nil
}

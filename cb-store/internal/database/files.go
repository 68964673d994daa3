package database

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// partial ends the name of a file that is still being written.
	partial = ".partial"
	// pageUnit divides every page size that SQLite has.
	pageUnit = 512
	// lockPatience covers a predecessor that is still closing the store.
	lockPatience = 5 * time.Second
)

func (s *Store) path() string { return filepath.Join(s.dir, "reviews.sqlite") }

// sealPath holds the fingerprint of the store as it was last closed in good order.
func (s *Store) sealPath() string { return filepath.Join(s.dir, "reviews.closed") }

// fingerprint changes whenever anything writes the store or its log.
func (s *Store) fingerprint() string {
	info, err := os.Stat(s.path())
	if err != nil {
		return ""
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano(), size(s.path()+"-wal"))
}

func (s *Store) sealed() bool {
	seal, err := os.ReadFile(s.sealPath())
	return err == nil && string(seal) == s.fingerprint()
}

// size is 0 for a file that is missing.
func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// glance finds what must be known before SQLite opens a file: it takes an empty one for new, and deletes its log.
func glance(path string) (exists bool, f finding, err error) {
	info, err := os.Stat(path)
	logged := size(path+"-wal") > 0
	switch {
	case errors.Is(err, fs.ErrNotExist) && logged:
		return true, damaged("only its log is left"), nil
	case errors.Is(err, fs.ErrNotExist):
		return false, finding{}, nil
	case err != nil:
		return false, finding{}, err
	// A full disk can stop the log from being copied back in mid-page, and then the log still has that page.
	case info.Size() < pageUnit || info.Size()%pageUnit != 0 && !logged:
		return true, damaged(fmt.Sprintf("it is cut off after %d bytes", info.Size())), nil
	}
	return true, finding{}, nil
}

// takeLock makes this process the directory's only writer, until Close.
func (s *Store) takeLock() error {
	if s.lock != nil {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(filepath.Join(s.dir, "reviews.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(10 * time.Millisecond) {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			s.lock = lock
			return nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || time.Now().After(deadline) {
			lock.Close()
			return fmt.Errorf("another process holds %s: %w", lock.Name(), err)
		}
	}
}

// prepare has fill write a private file beside path, and returns its name once it is on disk.
func prepare(path string, fill func(temp string) error) (temp string, err error) {
	temp = path + partial
	discard(temp)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err = os.WriteFile(temp, nil, 0o600); err == nil {
		err = fill(temp)
	}
	if err == nil {
		err = flush(temp)
	}
	if err != nil {
		discard(temp)
	}
	return temp, err
}

// publish makes a file appear whole or not at all.
func publish(path string, fill func(temp string) error) error {
	temp, err := prepare(path, fill)
	if err != nil {
		return err
	}
	return rename(temp, path)
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	dir := filepath.Dir(to)
	return errors.Join(flush(dir), flush(filepath.Dir(dir))) // the directory may be new too
}

// discard removes a database with whatever SQLite keeps beside it. What cannot be removed only wastes space.
func discard(path string) {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		_ = os.Remove(path + suffix)
	}
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

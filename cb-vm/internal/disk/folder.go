// Package disk keeps what outlives a machine: templates, volumes and scratch disks that are booted again. Guests have
// written them, so they are only ever named, linked, measured and deleted here, and never read.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/wire"
)

// The files that describe a Folder. It has one or the other.
const (
	formatFile     = "format"
	unfinishedFile = "unfinished"
)

const (
	version = 1
	// lockTime lets a machine that was killed with its server finish dying.
	lockTime = 5 * time.Second
)

// A Folder holds a volume or a scratch disk, for one machine at a time.
type Folder struct {
	dir, format string
	lock        *os.File
	fresh       bool
}

// Claim makes the folder if need be, and empties it if its first boot never finished. The kind names what can read it.
func Claim(dir, kind string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, format: fmt.Sprintln(version, kind), lock: lock}
	if err = f.wait(); err == nil {
		err = f.examine()
	}
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

func (f *Folder) wait() error {
	for deadline := time.Now().Add(lockTime); ; time.Sleep(10 * time.Millisecond) {
		if err := unix.Flock(int(f.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		} else if time.Now().After(deadline) {
			return wire.Errorf(wire.Conflict, "another machine is using %s", f.dir)
		}
	}
}

func (f *Folder) examine() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(f.path(unfinishedFile)); err == nil || len(entries) == 0 {
		for _, entry := range entries {
			if entry.Name() != unfinishedFile {
				scrub.Remove(f.path(entry.Name()))
			}
		}
		f.fresh = true
		return cmp.Or(os.WriteFile(f.path(unfinishedFile), []byte(f.format), 0o600), flush(f.path(unfinishedFile)), f.lock.Sync())
	}
	format, err := os.ReadFile(f.path(formatFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return wire.Errorf(wire.Conflict, "%s holds files, and is no disk of cb's; it has been left alone", f.dir)
	case err == nil && string(format) != f.format:
		return wire.Errorf(wire.Conflict, "%s has the format %.40q, and this machine needs %q; use the provider and the version that made it",
			f.dir, format, f.format)
	}
	return err
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

// Finish records that a machine has booted. From then on, nothing in the folder is ever thrown away.
func (f *Folder) Finish() error {
	if !f.fresh {
		return nil
	}
	return cmp.Or(os.Rename(f.path(unfinishedFile), f.path(formatFile)), f.lock.Sync(), flush(filepath.Dir(f.dir)))
}

// Finished reports whether a machine has booted on the folder, so that Claim will keep what is in it.
func Finished(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, formatFile))
	return err == nil
}

// Release lets the next machine have the folder.
func (f *Folder) Release() { f.lock.Close() }

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

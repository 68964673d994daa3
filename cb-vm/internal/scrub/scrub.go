// Package scrub deletes what a sandbox wrote.
package scrub

import (
	"log/slog"
	"os"
)

// Remove deletes a directory, even if it holds others that their owner may not read or write, as Go's module cache
// does. A failure is logged, and left for the next start.
func Remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	if root, err := os.OpenRoot(dir); err == nil {
		unlock(root)
	}
	if err := os.RemoveAll(dir); err != nil {
		slog.Warn("cannot clean up", "error", err)
	}
}

// unlock closes dir. It follows no symlink out of it, and leaves it to the deletion to report what it could not open.
func unlock(dir *os.Root) {
	defer dir.Close()
	self, err := dir.Open(".")
	if err != nil {
		return
	}
	entries, _ := self.ReadDir(0)
	self.Close()
	for _, entry := range entries {
		if entry.IsDir() && dir.Chmod(entry.Name(), 0o700) == nil {
			if sub, err := dir.OpenRoot(entry.Name()); err == nil {
				unlock(sub)
			}
		}
	}
}

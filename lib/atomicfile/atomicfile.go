// Package atomicfile replaces a file so that readers see all of the old content or all of the new.
package atomicfile

import (
	"cmp"
	"os"
	"path/filepath"
)

// Write replaces the file at path with one that only its owner can read. It does not wait for the disk, so it suits
// files whose loss in a power cut does no harm.
func Write(path string, content []byte) error {
	return Replace(path, func(draft *os.File) error {
		_, err := draft.Write(content)
		return err
	})
}

// Replace is Write for a caller that fills the file itself, and may also sync it or change its mode.
func Replace(path string, fill func(draft *os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	if err = cmp.Or(fill(draft), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

package vm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// A stack is a disk, as the paths of its layers. The first is raw, any others are qcow2, and only the last is written.
// So a format follows from a file's place, and never from what a guest has put in it.
type stack []string

func layerPath(dir string, n int) string { return filepath.Join(dir, "scratch."+strconv.Itoa(n)) }

// A cloner makes a disk in dir that reads as the template does, and keeps what is written apart from it. A durable
// one outlasts the template.
type cloner func(dir string, template stack, durable bool) (stack, error)

// scratchIn returns the scratch disk that is in dir, which it makes if there is none, and whether that is in use.
func scratchIn(dir string, template stack, size int64, durable bool, clone cloner) (found stack, used bool, err error) {
	for durable {
		path := layerPath(dir, len(found))
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, false, err
		}
		found = append(found, path)
	}
	switch {
	case len(found) > 0:
		return found, true, nil
	case len(template) == 0:
		return stack{layerPath(dir, 0)}, false, sparse(layerPath(dir, 0), size)
	}
	if found, err = clone(dir, template, durable); err != nil {
		return nil, false, fmt.Errorf("cannot clone the template: %w", err)
	}
	return found, true, nil
}

// overlay is a cloner that needs no more of the file system than hard links.
func overlay(dir string, template stack, durable bool) (stack, error) {
	made := slices.Clone(template)
	for n := 0; durable && n < len(made); n++ {
		made[n] = layerPath(dir, n)
		if err := os.Link(template[n], made[n]); errors.Is(err, syscall.EXDEV) {
			return nil, fmt.Errorf("%s and %s must be on one file system", filepath.Dir(template[n]), dir)
		} else if err != nil {
			return nil, err
		}
	}
	raw, err := os.Stat(template[0])
	if err != nil {
		return nil, err
	}
	top, err := os.OpenFile(layerPath(dir, len(made)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return append(made, top.Name()), cmp.Or(writeQcow2(top, raw.Size()), top.Close())
}

// volumeIn returns the volume that is in dir, which it makes if there is none.
func volumeIn(dir string, size int64) (path string, blank bool, err error) {
	path = filepath.Join(dir, "volume.ext4")
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return path, true, sparse(path, size)
	}
	return path, false, err
}

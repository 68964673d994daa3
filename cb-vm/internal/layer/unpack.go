package layer

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"code-browser/lib/wire"
)

// The limits of one layer.
const (
	MaxBytes   = 8 << 30
	MaxEntries = 2_000_000
	maxPath    = 4095
	// maxNames bounds all paths and links' targets together, since they are held in memory.
	maxNames = 256 << 20
)

// An entry is a member of a tar that has been checked. Its parent has come before it, and is a directory.
type entry struct {
	name     string
	mode     fs.FileMode // 0644 or 0755, and its type
	target   string      // of a symlink
	modified time.Time
	size     int64
}

// A sink stores a layer in one format.
type sink interface {
	add(e entry, content io.Reader) error
	// close is called even after a failure.
	close() error
}

// unpack returns roughly the bytes that the layer takes on a disk. The tar may come from a sandbox, so nothing in it
// is believed: owners and all but the executable bit are dropped.
func unpack(r io.Reader, to sink, most int64) (size int64, err error) {
	const block = 4096
	archive, dirs := tar.NewReader(r), map[string]bool{".": true}
	for count, names := 1, 0; ; count++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return size, nil
		} else if err != nil {
			return size, err
		}
		e, err := check(header, dirs)
		if err != nil {
			return size, wire.Errorf(wire.Invalid, "%.200q %v", header.Name, err)
		}
		if size += min(e.size, MaxBytes) + block; size > most || count > MaxEntries {
			return size, wire.Errorf(wire.Limit, "it is over the limit of %d MiB or %d files", most>>20, MaxEntries)
		}
		if names += len(e.name) + len(e.target); names > maxNames {
			return size, wire.Errorf(wire.Limit, "its paths are over the limit of %d MiB together", maxNames>>20)
		}
		if err := to.add(e, archive); errors.Is(err, fs.ErrExist) {
			return size, wire.Errorf(wire.Invalid, "%.200q is in the archive twice", e.name)
		} else if err != nil {
			return size, fmt.Errorf("cannot store %.200q: %w", e.name, err)
		}
		if e.mode.IsDir() {
			dirs[e.name] = true
		}
	}
}

func check(header *tar.Header, dirs map[string]bool) (entry, error) {
	e := entry{name: strings.TrimSuffix(header.Name, "/"), mode: 0o755, modified: header.ModTime}
	unsafe := func(name string) bool { return name == "" || name == "." || name == ".." || len(name) > 255 }
	switch {
	case len(e.name) > maxPath || len(header.Linkname) > maxPath || slices.ContainsFunc(strings.Split(e.name, "/"), unsafe):
		return e, errors.New("is no path that a sandbox can hold")
	case !dirs[path.Dir(e.name)]:
		return e, errors.New("is not in a directory of the archive")
	case dirs[e.name]:
		return e, errors.New("is in the archive twice")
	}
	switch header.Typeflag {
	case tar.TypeDir:
		e.mode |= fs.ModeDir
	case tar.TypeSymlink:
		e.mode, e.target = fs.ModeSymlink, header.Linkname
	case tar.TypeReg:
		if e.size = header.Size; header.Mode&0o100 == 0 {
			e.mode = 0o644
		}
	default:
		return e, errors.New("is neither a file, a directory nor a symlink")
	}
	return e, nil
}

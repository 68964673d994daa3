package gitdir

import (
	"os"
	"path/filepath"
	"syscall"
)

// maxList bounds the files that git reads whole at every start. A million packed refs take a tenth of it.
const maxList = 1 << 30

// A Stamp changes whenever what a running git, or a cache, has learnt about a repository may have stopped being true:
// after a fetch that deepens it or brings a pack, a repack, or a new clone in its place. Refs are no part of it,
// because git reads them afresh each time.
type Stamp struct {
	config, shallow, alternates, packs version
}

type version struct {
	inode          uint64
	size, modified int64
}

// Stamp returns the repository's present stamp. It fails if git would hang on one of the files that it always reads.
func (d Dirs) Stamp() (Stamp, error) {
	var s Stamp
	for _, watched := range []struct {
		path    string
		version *version
		dir     bool
	}{
		{path: d.configFile(), version: &s.config},
		{path: d.ShallowFile(), version: &s.shallow},
		{path: filepath.Join(d.Objects(), "info", "alternates"), version: &s.alternates},
		{path: filepath.Join(d.Objects(), "pack"), version: &s.packs, dir: true},
		{path: filepath.Join(d.Common, "packed-refs"), version: new(version)},
	} {
		info, err := os.Stat(watched.path)
		if absent(err) {
			continue
		} else if err != nil {
			return Stamp{}, unreadable(watched.path, err)
		}
		if !watched.dir {
			if err := checkFile(watched.path, info, maxList); err != nil {
				return Stamp{}, err
			}
		}
		*watched.version = version{info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()}
	}
	return s, nil
}

// Shallow reports whether the repository's history is cut off.
func (s Stamp) Shallow() bool { return s.shallow.size > 0 }

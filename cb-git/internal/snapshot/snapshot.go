// Package snapshot writes a tree as a tar that is safe to unpack.
package snapshot

import (
	"archive/tar"
	"bufio"
	"cmp"
	"io"
	"iter"
	"strings"
	"time"
	"unicode"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxLink is the length of the longest target that a symlink can have on Linux.
const maxLink = 4095

const bufferSize = 64 << 10

// A Source passes each of some blobs to read, in order.
type Source func(blobs []api.TreeEntry, read func(entry api.TreeEntry, size int64, content io.Reader) error) error

// Write writes a tar of entries to w, with a submodule as an empty directory. If unpacking it could write outside its
// directory or into a git directory, Write fails before the first byte.
func Write(w io.Writer, entries []api.TreeEntry, modified time.Time, source Source) error {
	if err := check(entries); err != nil {
		return err
	}
	// Each write to the wire has a header of its own, and a tar is mostly small ones.
	buffered := bufio.NewWriterSize(w, bufferSize)
	a := archive{tar.NewWriter(buffered), modified, map[string]bool{}, make([]byte, bufferSize)}
	var files, links []api.TreeEntry
	for _, entry := range entries {
		dir := string(entry.Path)
		switch entry.Mode {
		case api.ModeSubmodule:
			dir += "/"
		case api.ModeSymlink:
			links = append(links, entry)
		default:
			files = append(files, entry)
		}
		if err := a.addParents(dir); err != nil {
			return err
		}
	}
	// With symlinks last, no file can pass through one, whichever names a file system takes to be the same.
	if err := source(append(files, links...), a.addBlob); err != nil {
		return err
	}
	return cmp.Or(a.Close(), buffered.Flush())
}

type archive struct {
	*tar.Writer
	modified time.Time
	dirs     map[string]bool
	buffer   []byte
}

// add uses the GNU format, because it takes names of any length and encoding.
func (a archive) add(header tar.Header) error {
	header.Format, header.ModTime = tar.FormatGNU, a.modified
	return a.WriteHeader(&header)
}

func (a archive) addParents(path string) error {
	for dir := range parents(path) {
		if !a.dirs[dir] {
			a.dirs[dir] = true
			if err := a.add(tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a archive) addBlob(entry api.TreeEntry, size int64, content io.Reader) error {
	header := tar.Header{Typeflag: tar.TypeReg, Name: string(entry.Path), Mode: 0o644, Size: size}
	switch entry.Mode {
	case api.ModeExecutable:
		header.Mode = 0o755
	case api.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(content, maxLink))
		if err != nil {
			return err
		}
		if size == 0 || size > maxLink || strings.Contains(string(target), "\x00") {
			return refuse(entry.Path, "is a symlink with an impossible target")
		}
		return a.add(tar.Header{Typeflag: tar.TypeSymlink, Name: header.Name, Linkname: string(target), Mode: 0o777})
	}
	if err := a.add(header); err != nil {
		return err
	}
	_, err := io.CopyBuffer(a, content, a.buffer)
	return err
}

// check refuses what git itself would not check out. Only a hand-made tree can hold such entries.
func check(entries []api.TreeEntry) error {
	taken := make(map[string]bool, len(entries))
	links := map[string]bool{}
	for _, entry := range entries {
		path := string(entry.Path)
		if taken[path] {
			return refuse(entry.Path, "is in the tree twice")
		}
		taken[path] = true
		if entry.Mode == api.ModeSymlink {
			links[fold(path)] = true
		}
		for name := range strings.SplitSeq(fold(path), "/") {
			switch name {
			case "", ".", "..":
				return refuse(entry.Path, "could lead out of the snapshot")
			case ".git":
				return refuse(entry.Path, "would be part of a git directory")
			}
		}
	}
	for _, entry := range entries {
		for dir := range parents(string(entry.Path)) {
			if taken[dir] || len(links) > 0 && links[fold(dir)] {
				return refuse(entry.Path, "passes through a symlink or a file")
			}
		}
	}
	return nil
}

// fold gives names that macOS takes for the same one the same form: it ignores case and some invisible characters.
func fold(path string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, path)
}

// parents yields the directories that lead to path, outermost first.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}

func refuse(path api.Path, why string) error {
	return wire.Errorf(wire.Denied, "no snapshot of this tree is safe: %s %s; look at it with cb-git tree", path.Quoted(), why)
}

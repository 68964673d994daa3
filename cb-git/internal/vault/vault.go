// Package vault is cb's own object store for a repository, which git reads beside the repository's.
//
// Packs hold what reviews need, and stay. Loose objects are those that cb made, such as a commit of the working tree.
// They can be made again, so they are swept away now and then.
package vault

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
	"code-browser/lib/wire"
)

const (
	// looseLifetime is how long after the first of them the loose objects go.
	looseLifetime = 7 * 24 * time.Hour
	// sinceFile is as old as the oldest loose object.
	sinceFile = "loose-since"
)

// A Vault is a directory that need not exist. The zero value is one that cannot.
type Vault struct{ dir string }

// Root returns the directory of all the vaults in a profile's data directory.
func Root(data string) string { return filepath.Join(data, "objects") }

// For returns the vault of the repository whose objects are in a directory. No two repositories share one, since one
// of them may lie about what an id holds.
func For(data, objects string, format object.Format) Vault {
	if data == "" {
		return Vault{}
	}
	return Vault{filepath.Join(Root(data), fmt.Sprintf("%.10x", sha256.Sum256([]byte(string(format)+objects))))}
}

// Dir returns the directory, which is laid out as git's objects directory is.
func (v Vault) Dir() string { return v.dir }

// Exists reports whether there is anything for git to read.
func (v Vault) Exists() bool { return v.dir != "" && exists(v.packDir()) }

// Create makes the vault, with a note of the repository that it is for.
func (v Vault) Create(repository string) error {
	if v.dir == "" {
		return wire.Errorf(wire.Unavailable, "cb has no data directory to keep objects in; set HOME or CB_HOME")
	}
	if err := v.write("repository", []byte(repository+"\n")); err != nil {
		return err
	}
	return unwritable(os.MkdirAll(v.packDir(), 0o700))
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for a level that does not exist
	return w
}}

// Put stores an object as a loose one, unless it is there already.
func (v Vault) Put(o object.Object) error {
	name := filepath.Join(o.ID[:2], o.ID[2:])
	// A power cut can leave a file that was never flushed empty.
	if info, err := os.Stat(filepath.Join(v.dir, name)); err == nil && info.Size() > 0 {
		return nil
	}
	if !exists(filepath.Join(v.dir, sinceFile)) {
		if err := v.write(sinceFile, nil); err != nil {
			return err
		}
	}
	var file bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&file)
	_, headerErr := w.Write(object.Header(o.Kind, int64(len(o.Body))))
	_, bodyErr := w.Write(o.Body)
	if err := errors.Join(headerErr, bodyErr, w.Close()); err != nil {
		return err
	}
	return v.write(name, file.Bytes())
}

// Untracked returns the files of a commit that were noted as untracked, and whether there is a note.
func (v Vault) Untracked(commit string) (paths []api.Path, noted bool) {
	content, err := os.ReadFile(filepath.Join(v.dir, "untracked", commit))
	for path := range strings.SplitSeq(string(content), "\x00") {
		if path != "" {
			paths = append(paths, api.Path(path))
		}
	}
	// The last byte tells a note that lists nothing from one that was never flushed.
	return paths, err == nil && bytes.HasSuffix(content, []byte{0})
}

// NoteUntracked adds to a commit's untracked files. The list is kept beside the commit and not in it, so that staging
// a file does not change the commit's id.
func (v Vault) NoteUntracked(commit string, paths []api.Path) error {
	before, noted := v.Untracked(commit)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, paths))))
	if noted && len(all) == len(before) {
		return nil
	}
	note := []byte{0}
	for _, path := range all {
		note = append(append(note, path...), 0)
	}
	return v.write(filepath.Join("untracked", commit), note)
}

// Sweep removes the loose objects of each vault where the oldest has outlived looseLifetime. They go all together,
// because a new tree can hold an old blob.
func Sweep(data string, now time.Time) {
	vaults, _ := os.ReadDir(Root(data)) // most profiles have none
	for _, entry := range vaults {
		dir := filepath.Join(Root(data), entry.Name())
		if info, err := os.Stat(filepath.Join(dir, sinceFile)); err != nil || now.Sub(info.ModTime()) < looseLifetime {
			continue
		}
		var err error
		for i := range 256 {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, fmt.Sprintf("%02x", i))))
		}
		if err == nil {
			_ = os.Remove(filepath.Join(dir, sinceFile)) // otherwise the next sweep tries again
		}
	}
}

func (v Vault) write(name string, content []byte) error {
	path := filepath.Join(v.dir, name)
	err := atomicfile.Write(path, content)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = atomicfile.Write(path, content)
		}
	}
	return unwritable(err)
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return wire.Errorf(wire.Unavailable, "cannot write to cb's object store: %v; free some space, or check the permissions", err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

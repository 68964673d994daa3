// Package gitdir finds a repository on disk and reads the few facts about it that git must be told. It runs nothing.
package gitdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"code-browser/lib/wire"
)

// maxPointer bounds a file that holds one path or one ref name.
const maxPointer = 16 << 10

// Dirs are the directories of one checkout or bare repository, as absolute paths without symlinks.
type Dirs struct {
	Top    string // the top of the working tree, or Git if there is none
	Git    string // holds HEAD
	Common string // holds objects, refs and config; differs from Git in a linked worktree
}

// Find returns the repository that dir is in, and dir's path from the top of it: empty, or ending in a slash.
func Find(dir string) (dirs Dirs, prefix string, err error) {
	if !filepath.IsAbs(dir) {
		return Dirs{}, "", wire.Errorf(wire.Invalid, "the repository %q must be given as an absolute path", dir)
	}
	start, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Dirs{}, "", unreadable(dir, err)
	}
	for at := start; ; at = filepath.Dir(at) {
		dirs, found, err := checkoutAt(at)
		switch {
		case err != nil:
			return Dirs{}, "", err
		case found && at == start:
			return dirs, "", nil
		case found:
			return dirs, strings.TrimPrefix(start[len(at):], "/") + "/", nil
		}
		if dirs, found, err = gitDirAt(at); found || err != nil {
			if filepath.Base(at) == ".git" {
				dirs.Top = filepath.Dir(at)
			}
			return dirs, "", err
		}
		if at == "/" {
			return Dirs{}, "", wire.Errorf(wire.NotFound, "%s is not in a git repository; name a directory that is", dir)
		}
	}
}

// checkoutAt looks for a .git in top: a directory, or a file that points to one.
func checkoutAt(top string) (dirs Dirs, found bool, err error) {
	dotGit := filepath.Join(top, ".git")
	info, err := os.Stat(dotGit)
	if absent(err) {
		return Dirs{}, false, nil
	} else if err != nil {
		return Dirs{}, false, unreadable(dotGit, err)
	}
	var gitDir string
	if info.IsDir() {
		gitDir, err = filepath.EvalSymlinks(dotGit)
	} else {
		gitDir, err = follow(dotGit, "gitdir: ")
	}
	if err != nil {
		return Dirs{}, false, err
	}
	if dirs, found, err = gitDirAt(gitDir); err == nil && !found && !info.IsDir() {
		err = damaged(dotGit, "points to "+gitDir+", which is no git directory")
	}
	dirs.Top = top
	return dirs, found, err
}

// gitDirAt reports whether dir has what every git directory has.
func gitDirAt(dir string) (dirs Dirs, found bool, err error) {
	dirs = Dirs{Top: dir, Git: dir, Common: dir}
	head := filepath.Join(dir, "HEAD")
	info, err := os.Lstat(head)
	if absent(err) {
		return Dirs{}, false, nil
	} else if err != nil {
		return Dirs{}, false, unreadable(head, err)
	}
	if pointer := filepath.Join(dir, "commondir"); exists(pointer) {
		if dirs.Common, err = follow(pointer, ""); err != nil {
			return Dirs{}, false, err
		}
	}
	if !exists(dirs.Objects()) || !exists(filepath.Join(dirs.Common, "refs")) {
		return Dirs{}, false, nil
	}
	// A symlink is an old way to name a branch, and dangles until the first commit.
	if info.Mode().Type() != fs.ModeSymlink {
		err = checkFile(head, info, maxPointer)
	}
	return dirs, err == nil, err
}

// follow returns the directory that a file names after label.
func follow(file, label string) (string, error) {
	content, err := readFile(file, maxPointer)
	if err != nil {
		return "", err
	}
	target, ok := strings.CutPrefix(strings.TrimRight(content, "\r\n"), label)
	if !ok || target == "" {
		return "", damaged(file, "names no directory")
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	dir, err := filepath.EvalSymlinks(target)
	if err != nil {
		return "", wire.Errorf(wire.NotFound, "%s points to %s, which is gone; if it moved, run git worktree repair", file, target)
	}
	return dir, nil
}

// Objects returns the directory of the object database.
func (d Dirs) Objects() string { return filepath.Join(d.Common, "objects") }

// ShallowFile returns the file that says where a shallow clone's history is cut.
func (d Dirs) ShallowFile() string { return filepath.Join(d.Common, "shallow") }

// Contains reports whether a path without symlinks lies where the repository's author could have put a file.
func (d Dirs) Contains(path string) bool {
	for _, dir := range []string{d.Top, d.Git, strings.TrimSuffix(d.Common, "/.git")} {
		if strings.HasPrefix(path+"/", dir+"/") {
			return true
		}
	}
	return false
}

// SymbolicRef returns the ref that name points to, or "" if name is absent or holds an id. It knows the files ref
// storage alone, where a symbolic ref is never packed.
func (d Dirs) SymbolicRef(name string) (string, error) {
	path := filepath.Join(d.Common, name)
	if name == "HEAD" {
		path = filepath.Join(d.Git, name)
	}
	switch target, err := os.Readlink(path); {
	case absent(err):
		return "", nil
	case strings.HasPrefix(target, "refs/"):
		return target, nil
	}
	content, err := readFile(path, maxPointer)
	if target, ok := strings.CutPrefix(content, "ref:"); ok {
		return strings.TrimSpace(target), nil
	}
	return "", err
}

// readFile reads a regular file of at most limit bytes. It never waits, as opening a FIFO would.
func readFile(path string, limit int64) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", unreadable(path, err)
	}
	if err := checkFile(path, info, limit); err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return "", unreadable(path, err)
	}
	return string(content), nil
}

func checkFile(path string, info fs.FileInfo, limit int64) error {
	switch {
	case !info.Mode().IsRegular():
		return damaged(path, "is not a regular file")
	case info.Size() > limit:
		return wire.Errorf(wire.Limit, "%s is over the limit of %d KiB; repair it or clone the repository again", path, limit>>10)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

func damaged(path, how string) error {
	return wire.Errorf(wire.Invalid, "%s %s; repair it or clone the repository again", path, how)
}

func unreadable(path string, err error) error {
	switch {
	case absent(err):
		return wire.Errorf(wire.NotFound, "%s does not exist; check the path", path)
	case errors.Is(err, fs.ErrPermission):
		return wire.Errorf(wire.Denied, "you may not read %s; check its permissions", path)
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

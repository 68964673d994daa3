package toolbox

import (
	"archive/tar"
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"

	"code-browser/lib/desktop"
	"code-browser/lib/wire"
)

// A program is one of the host's. cb only ever reads it.
type program struct{ name, file string }

// onHost finds some programs on the PATH, and reports whether it found them all. It passes over those in a
// repository, so that a project's own node_modules/.bin, say, supplies no tool that every sandbox will share.
func onHost(names ...string) (found []program, ok bool) {
	for _, name := range names {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			file, err := exec.LookPath(filepath.Join(dir, name))
			if err == nil {
				file, err = filepath.EvalSymlinks(file)
			}
			if err == nil && filepath.IsAbs(dir) && desktop.RepositoryOf(dir) == "" && desktop.RepositoryOf(file) == "" {
				found = append(found, program{name, file})
				break
			}
		}
	}
	return found, len(found) == len(names)
}

// globalPackage splits the path of a file that npm install --global put somewhere.
var globalPackage = regexp.MustCompile(`^(.*)/(lib/node_modules/(?:@[^/]+/)?[^/]+)(/.*)$`)

// pack returns a tar that has each program under bin, and with a Node program the whole of its package.
func pack(programs []program) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(w, wire.MaxFrame)
		archive, packed := tar.NewWriter(buffered), map[string]bool{}
		var err error
		for _, p := range programs {
			err = cmp.Or(err, p.pack(archive, packed))
		}
		w.CloseWithError(cmp.Or(err, archive.Close(), buffered.Flush()))
	}()
	return r
}

func (p program) pack(archive *tar.Writer, packed map[string]bool) error {
	parts := globalPackage.FindStringSubmatch(p.file)
	if parts == nil {
		return addFile(archive, p.file, path.Join("bin", p.name))
	}
	prefix, pkg, inside := parts[1], parts[2], parts[3]
	if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: path.Join("bin", p.name), Linkname: "../" + pkg + inside}); err != nil || packed[pkg] {
		return err
	}
	packed[pkg] = true
	return fs.WalkDir(os.DirFS(cmp.Or(prefix, "/")), pkg, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return addFile(archive, prefix+"/"+name, name)
	})
}

func addFile(archive *tar.Writer, from, name string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm()) | 0o444, ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(archive, file)
	}
	return err
}

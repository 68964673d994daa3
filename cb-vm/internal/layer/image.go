package layer

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	erofs "github.com/erofs/go-erofs"

	"code-browser/lib/agent"
)

// An image is a sink that writes an erofs file system.
type image struct {
	out gathered
	fs  *erofs.Writer
}

// gathered joins the library's small writes, of which it makes two for each file and more for each directory.
type gathered struct {
	*bufio.Writer
	file *os.File
}

func (g gathered) Seek(offset int64, whence int) (int64, error) {
	if err := g.Flush(); err != nil {
		return 0, err
	}
	return g.file.Seek(offset, whence)
}

func newImage(path string) (sink, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out := gathered{bufio.NewWriterSize(file, 512<<10), file}
	return image{out, erofs.Create(out, erofs.WithTempDir(filepath.Dir(path)))}, nil
}

func (i image) add(e entry, content io.Reader) (err error) {
	name := "/" + e.name
	switch e.mode.Type() {
	case fs.ModeDir:
		err = i.fs.Mkdir(name, e.mode)
	case fs.ModeSymlink:
		err = i.fs.Symlink(e.target, name)
	default:
		var file *erofs.File
		if file, err = i.fs.Create(name); err == nil {
			_, err = file.ReadFrom(content)
			err = errors.Join(err, file.Chmod(e.mode), file.Close())
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(i.fs.Chown(name, agent.User, agent.User), i.fs.Chtimes(name, e.modified, e.modified))
}

func (i image) close() error { return errors.Join(i.fs.Close(), i.out.Flush(), i.out.file.Close()) }

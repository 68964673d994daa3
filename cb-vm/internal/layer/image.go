package layer

import (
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
	file *os.File
	fs   *erofs.Writer
}

func newImage(path string) (sink, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return image{file, erofs.Create(file, erofs.WithTempDir(filepath.Dir(path)))}, nil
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

func (i image) close() error { return errors.Join(i.fs.Close(), i.file.Close()) }

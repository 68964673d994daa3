package layer

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// Nobody is the host's user and group for a namespace sandbox that root starts.
const Nobody = 65534

// A directory is a sink that writes plain files. It keeps the latest parent open, which saves walking each path.
type directory struct {
	root       *os.Root
	parent     *os.File
	parentName string
	buffer     []byte
}

func newDirectory(dir string) (sink, error) {
	if err := MakeOwned(dir); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &directory{root: root, buffer: make([]byte, 128<<10)}, err
}

// MakeOwned makes a directory that belongs to the user of a namespace sandbox.
func MakeOwned(dir string) error {
	err := errors.Join(os.Mkdir(dir, 0o755), os.Chmod(dir, 0o755))
	if err == nil && os.Getuid() == 0 {
		err = os.Chown(dir, Nobody, Nobody)
	}
	return err
}

func (d *directory) add(e entry, content io.Reader) (err error) {
	if dir := path.Dir(e.name); dir != d.parentName {
		d.parent.Close()
		if d.parent, err = d.root.Open(dir); err != nil {
			return err
		}
		d.parentName = dir
	}
	parent, name := int(d.parent.Fd()), path.Base(e.name)
	switch e.mode.Type() {
	case fs.ModeDir:
		err = unix.Mkdirat(parent, name, uint32(e.mode.Perm()))
	case fs.ModeSymlink:
		err = unix.Symlinkat(e.target, parent, name)
	default:
		err = d.write(parent, name, e, content)
	}
	if err == nil && os.Getuid() == 0 {
		err = unix.Fchownat(parent, name, Nobody, Nobody, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil || e.mode.IsDir() {
		return err
	}
	modified := unix.NsecToTimespec(e.modified.UnixNano())
	return unix.UtimesNanoAt(parent, name, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

func (d *directory) write(parent int, name string, e entry, content io.Reader) error {
	fd, err := unix.Openat(parent, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(e.mode.Perm()))
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, d.buffer) // the file's ReadFrom would allocate its own
	return errors.Join(err, file.Close())
}

func (d *directory) close() error {
	d.parent.Close()
	return d.root.Close()
}

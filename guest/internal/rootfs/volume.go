//go:build linux

package rootfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/api"
)

const volume = "/volume"

// flushPeriod is how much of a running command's work a VM can lose by being killed.
const flushPeriod = time.Second

// mountVolume puts the home and the workspace on the volume. A new one starts with what the sandbox would have had.
func (r *Root) mountVolume(b *builder) {
	if r.disks.NewVolume {
		b.userDir(NewTool)
		r.mountWorkspace(b, NewTool)
	}
	for name, target := range map[string]string{"home": sandbox + api.SandboxHome, "workspace": sandbox + api.SandboxWorkspace} {
		if r.disks.NewVolume {
			b.try("fill the volume", func() error { return copyTree(target, volume+"/"+name) })
			b.try("let go of "+target, func() error { return unix.Unmount(target, unix.MNT_DETACH) })
		}
		b.bind(volume+"/"+name, target)
	}
	b.try("flush the volume", r.Flush)
	if r.vm {
		go func() {
			for range time.Tick(flushPeriod) {
				_ = r.Flush() // the command that wrote has been told of a failure, or will be
			}
		}()
	}
}

// Flush hands the host all that a VM has written to its volume. What a namespace writes is with the host already.
func (r *Root) Flush() error {
	if !r.vm || !r.disks.Volume {
		return nil
	}
	return onFile(volume, unix.Syncfs)
}

func onFile(path string, do func(fd int) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return do(int(file.Fd()))
}

// copyTree copies folders, files and symlinks with their modes and times, and gives them to the commands' user. Nothing
// else may be changing either tree.
func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		err = copyDir(from, to)
	case fs.ModeSymlink:
		var target string
		if target, err = os.Readlink(from); err == nil {
			err = os.Symlink(target, to)
		}
	case 0:
		err = copyFile(from, to)
	default:
		return nil // a socket or a pipe was of use only to a process
	}
	if err != nil {
		return err
	}
	if err := os.Lchown(to, agent.User, agent.User); err != nil || info.Mode().Type() == fs.ModeSymlink {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func copyDir(from, to string) error {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for _, entry := range entries {
		if err == nil {
			err = copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

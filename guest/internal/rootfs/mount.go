//go:build linux

package rootfs

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// A builder changes the file system step by step. After a step fails it does nothing more, and err says which.
type builder struct{ err error }

func (b *builder) try(what string, step func() error) {
	if b.err == nil {
		if err := step(); err != nil {
			b.err = fmt.Errorf("cannot %s: %w", what, err)
		}
	}
}

func (b *builder) mkdir(dir string) {
	b.try("make "+dir, func() error { return os.MkdirAll(dir, 0o755) })
}

// userDir makes a directory that commands can write.
func (b *builder) userDir(dir string) {
	b.mkdir(dir)
	b.try("give away "+dir, func() error { return os.Chown(dir, agent.User, agent.User) })
}

func (b *builder) write(path, content string) {
	b.mkdir(filepath.Dir(path))
	b.try("write "+path, func() error { return os.WriteFile(path, []byte(content), 0o644) })
}

func (b *builder) symlink(target, path string) {
	b.mkdir(filepath.Dir(path))
	b.try("link "+path, func() error { return os.Symlink(target, path) })
}

func (b *builder) mount(source, target, kind string, flags uintptr, options string) {
	b.mkdir(target)
	b.try("mount "+kind+" on "+target, func() error { return unix.Mount(source, target, kind, flags, options) })
}

func (b *builder) tmpfs(target string) {
	b.mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
}

func (b *builder) proc(target string) {
	b.mount("proc", target, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
}

func (b *builder) remove(paths ...string) {
	for _, path := range paths {
		b.try("delete "+path, func() error { return os.RemoveAll(path) })
	}
}

// overlay keeps what is written in a directory, state.
func (b *builder) overlay(lower, state, target, options string) {
	b.layer(lower, state+"/upper", state+"/work", target, options)
}

func (b *builder) layer(lower, upper, work, target, options string) {
	b.remove(work) // where an earlier volatile mount has left a mark that forbids another
	b.mkdir(upper)
	b.mkdir(work)
	b.mount("overlay", target, "overlay", unix.MS_NOSUID|unix.MS_NODEV,
		fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,volatile,%s", lower, upper, work, options))
}

// bind shows a file or a directory at target, which it makes if need be.
func (b *builder) bind(source, target string) {
	if _, err := os.Stat(target); err != nil {
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			b.mkdir(target)
		} else {
			b.write(target, "")
		}
	}
	b.try("bind "+source, func() error { return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "") })
}

// seal makes a mount read-only. With unix.AT_RECURSIVE, that goes for all below it too.
func (b *builder) seal(target string, flags uint) {
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV}
	b.try("make "+target+" read-only", func() error { return unix.MountSetattr(unix.AT_FDCWD, target, flags, &attributes) })
}

func (b *builder) propagate(target string, kind uintptr) {
	b.try("set the propagation of "+target, func() error { return unix.Mount("", target, "", kind, "") })
}

// pivot makes dir the root, and lets go of all that is outside it.
func (b *builder) pivot(dir string) {
	b.try("enter "+dir, func() error { return unix.Chdir(dir) })
	b.try("make "+dir+" the root", func() error { return unix.PivotRoot(".", ".") })
	b.try("drop the old root", func() error { return unix.Unmount(".", unix.MNT_DETACH) })
	b.try("enter the new root", func() error { return unix.Chdir("/") })
}

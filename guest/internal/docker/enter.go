//go:build linux

package docker

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
)

// apart runs f on a thread that ends with it, so f may change what the thread is and sees.
func apart(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- f()
			return
		}
		// The first thread never ends, and is what /proc/self shows. Holding it forces another.
		defer runtime.UnlockOSThread()
		done <- apart(f)
	}()
	return <-done
}

// join moves the thread into some of the namespaces of the process whose folder is proc.
func join(proc string, kinds ...string) error {
	var namespaces []*os.File
	for _, kind := range kinds { // all are opened first, since joining one can hide the rest
		file, err := os.Open(proc + "/ns/" + kind)
		if err != nil {
			return errStopped
		}
		defer file.Close()
		namespaces = append(namespaces, file)
	}
	for i, file := range namespaces {
		if err := unix.Setns(int(file.Fd()), 0); err != nil {
			return fmt.Errorf("cannot join the container's %s namespace: %w", kinds[i], err)
		}
	}
	return nil
}

// enter makes the thread root in a container, with the capabilities that Docker allows there. It gets a copy of the
// container's mounts, to which the sandbox's folders are added, so no configuration has to mount them.
func (c container) enter(proc string) error {
	allowed, err := boundingSet(proc)
	if err != nil {
		return err
	}
	trees := map[string]int{}
	// A terminal is one of the sandbox's, and has a name only where that is mounted.
	for _, dir := range append([]string{"/dev/pts"}, c.grafts...) {
		tree, err := unix.OpenTree(unix.AT_FDCWD, rootfs.Sandbox+dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if err != nil {
			return fmt.Errorf("cannot take %s into the container: %w", dir, err)
		}
		defer unix.Close(tree)
		trees[dir] = tree
	}
	if err := errors.Join(becomeRoot(), unix.Unshare(unix.CLONE_FS)); err != nil {
		return err
	}
	if err := join(proc, "ipc", "uts", "net", "pid", "cgroup", "mnt"); err != nil {
		return err
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_SLAVE|unix.MS_REC, ""); err != nil {
		return err
	}
	for dir, tree := range trees {
		err := os.MkdirAll(dir, 0o755)
		if err == nil {
			err = unix.MoveMount(tree, "", unix.AT_FDCWD, dir, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
		}
		if err != nil && !errors.Is(err, unix.EROFS) { // a read-only container has its own folders alone
			return fmt.Errorf("cannot mount %s in the container: %w", dir, err)
		}
	}
	for capability := range 64 {
		if allowed&(1<<capability) == 0 {
			_ = unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0) // fails past the kernel's last
		}
	}
	return nil
}

// becomeRoot changes this thread alone, and lets its children lose their capabilities when they change user.
func becomeRoot() error {
	if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, 0, 0, 0); errno != 0 {
		return errno
	}
	return unix.Prctl(unix.PR_SET_SECUREBITS, 0, 0, 0, 0)
}

func boundingSet(proc string) (uint64, error) {
	mask, err := field(proc+"/status", "CapBnd:")
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(mask, 16, 64)
}

// field returns the rest of the line that has a prefix, in one of the files of a container's first process.
func field(file, prefix string) (string, error) {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(rest), nil
		}
	}
	return "", errStopped
}

//go:build linux

package rootfs

import (
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/api"
)

// The requests to a file system, which are the same on amd64 and arm64.
const (
	freezeRequest = 0xc0045877 // FIFREEZE
	trimRequest   = 0xc0185879 // FITRIM
)

// Halt leaves the disks fit to be booted again. Nothing may be running, and nothing can write afterwards.
func (r *Root) Halt(params agent.HaltParams) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var b builder
	if params.Seal && len(params.Only) > 0 {
		b.try("clear the home", func() error { return keepOnly(sandbox+api.SandboxHome, params.Only) })
	}
	if params.Seal {
		// What is deleted under a mount keeps its blocks, and a disk with no journal would never get them back.
		b.try("unmount the sandbox", func() error { return unix.Unmount(sandbox, unix.MNT_DETACH) })
		b.remove(scratch+"/tmp", scratch+"/var", scratch+"/shm")
	}
	if params.Seal && len(params.Only) > 0 {
		b.try("clear the scratch space", func() error { return keepOnly(scratch, []string{"home", "docker"}) })
	}
	if !r.vm {
		return b.err
	}
	if params.Seal {
		_ = onFile(scratch, trim) // it only saves the host's space
	}
	b.freeze(scratch, agent.DiskScratch)
	if r.disks.Volume {
		b.freeze(volume, agent.DiskVolume)
	}
	return b.err
}

// keepOnly deletes all in dir but the folders at some relative paths. It follows no symlink.
func keepOnly(dir string, folders []string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		var within []string
		for _, folder := range folders {
			if rest, ok := strings.CutPrefix(folder, entry.Name()+"/"); ok {
				within = append(within, rest)
			}
		}
		switch child := path.Join(dir, entry.Name()); {
		case err != nil, entry.IsDir() && slices.Contains(folders, entry.Name()):
		case entry.IsDir() && len(within) > 0:
			err = keepOnly(child, within)
		default:
			err = os.RemoveAll(child)
		}
	}
	return err
}

func trim(fd int) error {
	if err := unix.Syncfs(fd); err != nil {
		return err
	}
	span := struct{ start, length, least uint64 }{0, math.MaxUint64, 1 << 20}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), trimRequest, uintptr(unsafe.Pointer(&span))); errno != 0 {
		return errno
	}
	return nil
}

// freeze does the work of unmounting, whatever still holds the file system. One without barriers asks for no flush of
// its own, and the hypervisor holds back its tables until it gets one.
func (b *builder) freeze(dir, device string) {
	b.try("freeze "+dir, func() error { return onFile(dir, func(fd int) error { return unix.IoctlSetInt(fd, freezeRequest, 0) }) })
	b.try("flush "+device, func() error { return onFile(filepath.Join(disks, filepath.Base(device)), unix.Fsync) })
}

//go:build linux

package rootfs

import (
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// Boot mounts what a VM's init needs in order to find its host.
func Boot() error {
	var b builder
	b.mount("devtmpfs", "/dev", "devtmpfs", unix.MS_NOSUID, "")
	b.mount("sysfs", "/sys", "sysfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	b.proc("/proc")
	return b.err
}

// disks is where the agent keeps a VM's devices, since its /dev is the sandbox's.
const disks = "/disks"

// fromDisks builds the agent's root out of a VM's disks, and leaves the initial file system, which cannot be pivoted.
func (b *builder) fromDisks(state agent.Disks, roots []byte) {
	const top = "/top"
	b.tmpfs(top)
	b.proc(top + "/proc")
	b.bind("/dev", top+disks)
	b.mount(agent.DiskRoot, top+"/image", "erofs", unix.MS_RDONLY, "")
	b.mountDisks(top, state)
	// What an earlier boot trusted is no concern of this one.
	b.remove(top + scratch + "/root/upper" + agent.RootsFile)
	b.overlay(top+"/image", top+scratch+"/root", top+sandbox, "redirect_dir=on")
	b.furnish(top, roots)

	b.try("enter "+top, func() error { return unix.Chdir(top) })
	b.try("move "+top, func() error { return unix.Mount(".", "/", "", unix.MS_MOVE, "") })
	b.try("make "+top+" the root", func() error { return unix.Chroot(".") })
}

// fromShelf mounts a layer, by declaring its part of the shelf to be a partition, and returns where.
func (b *builder) fromShelf(layer agent.Layer, number int32) string {
	shelf, target := filepath.Join(disks, filepath.Base(agent.DiskShelf)), fmt.Sprint(layers, "/", number)
	b.try("find a layer on the shelf", func() error {
		disk, err := os.Open(shelf)
		if err != nil {
			return err
		}
		defer disk.Close()
		partition := unix.BlkpgPartition{Start: layer.Offset, Length: layer.Size, Pno: number}
		request := unix.BlkpgIoctlArg{
			Op: unix.BLKPG_ADD_PARTITION, Datalen: int32(unsafe.Sizeof(partition)), Data: (*byte)(unsafe.Pointer(&partition)),
		}
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, disk.Fd(), unix.BLKPG, uintptr(unsafe.Pointer(&request))); errno != 0 {
			return errno
		}
		return nil
	})
	b.mount(fmt.Sprint(shelf, number), target, "erofs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "")
	return target
}

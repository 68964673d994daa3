//go:build linux

package rootfs

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// mountDisks mounts a VM's writable disks under top, with the tools of the image that is there.
func (b *builder) mountDisks(top string, state agent.Disks) {
	const flags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOATIME
	const quick = "noinit_itable,no_prefetch_block_bitmaps"
	image := top + "/image"
	b.bind("/dev", image+"/dev")
	if !state.Used {
		// Most scratch disks die with their VM, so it has no journal and no spare superblocks.
		b.run("format the scratch disk", image, "/usr/sbin/mke2fs", "-qF", "-t", "ext4", "-m", "0", "-G", "256",
			"-O", "^has_journal,^resize_inode,^metadata_csum,uninit_bg,sparse_super2",
			"-E", "nodiscard,lazy_itable_init=1,num_backup_sb=0", agent.DiskScratch)
	}
	options := quick + ",nobarrier"
	if state.Durable {
		if options = quick; !hasJournal(agent.DiskScratch) {
			b.run("give the scratch disk a journal", image, "/usr/sbin/tune2fs", "-J", "size=16", agent.DiskScratch)
		}
	}
	b.mount(agent.DiskScratch, top+scratch, "ext4", flags, options)

	if state.NewVolume {
		// A new disk reads as zeros, so neither the journal nor the inode tables need writing.
		b.run("format the volume", image, "/usr/sbin/mke2fs", "-qF", "-t", "ext4", "-m", "0",
			"-E", "nodiscard,lazy_itable_init=1,lazy_journal_init=1", agent.DiskVolume)
	}
	if state.Volume {
		b.mount(agent.DiskVolume, top+volume, "ext4", flags, quick+",discard,errors=remount-ro")
	}
}

func (b *builder) run(what, image, program string, args ...string) {
	b.try(what, func() error {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: image}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})
}

func hasJournal(device string) bool {
	const compatibleFeatures, journal = 1024 + 0x5c, 0x4 // in ext4's superblock
	disk, err := os.Open(device)
	if err != nil {
		return false
	}
	defer disk.Close()
	var features [4]byte
	_, err = disk.ReadAt(features[:], compatibleFeatures)
	return err == nil && binary.LittleEndian.Uint32(features[:])&journal != 0
}

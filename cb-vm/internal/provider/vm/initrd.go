package vm

import (
	"bytes"
	"fmt"
	"os"

	"code-browser/lib/build"
)

// writeInitrd packs this build's cb-agent as the guest's init, so that the guest image need not change with cb.
func writeInitrd(path string) error {
	program, err := build.Sibling("cb-agent")
	if err != nil {
		return err
	}
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	// The format is cpio's "newc". The kernel's own initramfs, which is unpacked first, has /dev.
	var archive bytes.Buffer
	pad := func() { archive.Write(make([]byte, -archive.Len()&3)) }
	add := func(name string, mode, major, minor int, content []byte) {
		archive.WriteString("070701")
		// inode, mode, uid, gid, links, time, size, two devices, the name's size, a checksum
		for _, field := range []int{0, mode, 0, 0, 1, 0, len(content), 0, 0, major, minor, len(name) + 1, 0} {
			fmt.Fprintf(&archive, "%08x", field)
		}
		archive.WriteString(name + "\x00")
		pad()
		archive.Write(content)
		pad()
	}
	add("init", 0o100755, 0, 0, content)
	// The console may come too late for init, and a Go program with no standard files won't start without this.
	add("dev/null", 0o20666, 1, 3, nil)
	add("TRAILER!!!", 0, 0, 0, nil)
	return os.WriteFile(path, archive.Bytes(), 0o600)
}

//go:build linux

package rootfs

import (
	"os"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// fromHost builds the agent's root out of the host's folders, and leaves the host's file system.
func (b *builder) fromHost(host agent.HostView, roots []byte) {
	top := host.Stage
	b.propagate("/", unix.MS_PRIVATE|unix.MS_REC)
	b.tmpfs(top)
	b.proc(top + "/proc")
	b.bind(host.Scratch, top+scratch)
	b.bindTemplate(top, host.Template)
	if host.Volume != "" {
		b.bind(host.Volume, top+volume)
	}
	b.bind(host.Layers, top+layers)
	b.seal(top+layers, unix.AT_RECURSIVE)

	b.tmpfs(top + sandbox)
	b.furnish(top, roots)
	for _, path := range host.Visible {
		if target, err := os.Readlink(path); err == nil {
			b.symlink(target, top+sandbox+path)
		} else {
			b.bind(path, top+sandbox+path)
			b.seal(top+sandbox+path, unix.AT_RECURSIVE)
		}
	}
	b.pivot(top)
}

// Probe tries the mounts that a host may refuse even where it allows new namespaces.
func Probe() error {
	var b builder
	b.propagate("/", unix.MS_PRIVATE|unix.MS_REC)
	b.proc("/proc")
	b.tmpfs("/dev")
	b.seal("/dev", 0)
	return b.err
}

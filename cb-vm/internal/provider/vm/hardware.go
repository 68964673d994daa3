// Package vm provides sandboxes that are virtual machines, run by QEMU or by Apple's Virtualization framework. Both get
// the same kernel, the same disks and no network device.
package vm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/build"
	"code-browser/lib/wire"
)

// shelfSize bounds the layers of one sandbox. The file is sparse.
const shelfSize = 64 << 30

// An image is what make guest builds.
type image struct{ kernel, root string }

// findImage looks where CB_GUEST says. Otherwise it tries where make guest puts the image, the programs' own prefix, and
// the user's, since a package's prefix is not theirs to write.
func findImage() (image, error) {
	agentPath, err := build.Sibling("cb-agent")
	if err != nil {
		return image{}, err
	}
	bin := filepath.Dir(agentPath)
	const inPrefix = "lib/code-browser/guest"
	dirs := []string{filepath.Join(bin, "guest"), filepath.Join(bin, "..", inPrefix)}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		dirs = append(dirs, filepath.Join(home, ".local", inPrefix))
	}
	if dir := os.Getenv("CB_GUEST"); dir != "" {
		dirs = []string{dir}
	}
	for _, dir := range dirs {
		found := image{filepath.Join(dir, "kernel-"+runtime.GOARCH), filepath.Join(dir, "root-"+runtime.GOARCH+".erofs")}
		_, noKernel := os.Stat(found.kernel)
		if _, noRoot := os.Stat(found.root); noKernel == nil && noRoot == nil {
			return found, nil
		}
	}
	return image{}, fmt.Errorf("there is no guest image in %s; unpack the cb-guest archive in ~/.local, or run make guest, then make install",
		dirs[len(dirs)-1])
}

// hardware describes a machine. The helper for the Virtualization framework reads it as JSON.
type hardware struct {
	Kernel      string `json:"kernel"`
	Initrd      string `json:"initrd"`
	CommandLine string `json:"command_line"`
	CPUs        int    `json:"cpus"`
	MemoryMiB   int    `json:"memory_mib"`
	Disks       []disk `json:"disks"`

	shelf *shelf
	state agent.Disks
	top   provider.Top
}

type disk struct {
	Path     string `json:"path"`
	ReadOnly bool   `json:"read_only"`
	// Durable has the guest's flushes reach the host's own disk.
	Durable bool `json:"durable"`

	under stack // the layers that Path is a qcow2 overlay on
}

// assemble makes a machine's files. The agent will be started in the given mode.
func assemble(spec provider.Spec, mode string, clone cloner) (hardware, error) {
	found, err := findImage()
	if err != nil {
		return hardware{}, err
	}
	size, durable := int64(spec.Config.DiskGiB)<<30, spec.Disks.Scratch != ""
	scratch, used, err := scratchIn(cmp.Or(spec.Disks.Scratch, spec.Dir), spec.Disks.Template, size, durable, clone)
	if err != nil {
		return hardware{}, err
	}
	last, shelf := len(scratch)-1, &shelf{path: filepath.Join(spec.Dir, "shelf")}
	h := hardware{
		Kernel: found.kernel, Initrd: filepath.Join(spec.Dir, "initrd"),
		CommandLine: "console=hvc0 quiet panic=-1 reboot=t -- " + mode,
		CPUs:        min(spec.Config.CPUs, runtime.NumCPU()), MemoryMiB: spec.Config.MemoryMiB,
		Disks: []disk{
			{Path: found.root, ReadOnly: true},
			{Path: scratch[last], Durable: durable, under: scratch[:last]},
			{Path: shelf.path, ReadOnly: true},
		},
		shelf: shelf,
		state: agent.Disks{Used: used, Durable: durable, Volume: spec.Disks.Volume != ""},
		top:   provider.Top{Path: scratch[last], Whole: last == 0},
	}
	if h.state.Volume {
		volume := disk{Durable: true}
		volume.Path, h.state.NewVolume, err = volumeIn(spec.Disks.Volume, size)
		h.Disks = append(h.Disks, volume)
	}
	return h, cmp.Or(err, writeInitrd(h.Initrd), sparse(shelf.path, shelfSize))
}

func sparse(path string, size int64) error {
	return cmp.Or(os.WriteFile(path, nil, 0o600), os.Truncate(path, size))
}

func (h hardware) machine(process *provider.Process, link io.ReadWriteCloser) *provider.Machine {
	return &provider.Machine{
		Process: process, Link: link, Attach: h.shelf.add, Disks: h.state, Top: h.top,
		Path: []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin"},
	}
}

// A shelf is the disk that layers are copied to, one after another. Neither hypervisor has to add a device to a running
// machine, and the guest never holds the cache's own files.
type shelf struct {
	path string

	mu  sync.Mutex
	end int64
}

func (s *shelf) add(path string) (agent.Layer, error) {
	const alignment = 1 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	source, err := os.Open(path)
	if err != nil {
		return agent.Layer{}, err
	}
	defer source.Close()
	disk, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	if err != nil {
		return agent.Layer{}, err
	}
	var size int64
	if _, err = disk.Seek(s.end, io.SeekStart); err == nil {
		size, err = io.Copy(disk, source)
	}
	if err = errors.Join(err, disk.Close()); err != nil {
		return agent.Layer{}, err
	}
	added := agent.Layer{Offset: s.end, Size: (size + alignment - 1) / alignment * alignment}
	if s.end += added.Size; s.end > shelfSize {
		return agent.Layer{}, wire.Errorf(wire.Limit, "the tree and the tools are over the limit of %d GiB for one sandbox", shelfSize>>30)
	}
	return added, nil
}

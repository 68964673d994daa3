//go:build linux

// Package rootfs builds a sandbox's file system.
//
// The agent lives in a root of its own, which holds the layers, the scratch space and the sandbox's root. Commands
// Enter the last of these, and can name nothing outside it.
package rootfs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/api"
)

// The agent's view.
const (
	sandbox = "/sandbox"
	scratch = "/scratch"
	layers  = "/layers"
	// NewTool is the folder of a tool that is being installed.
	NewTool = scratch + "/tool"
)

// Hostname is that of every sandbox.
const Hostname = "sandbox"

// A Root is a sandbox's file system.
type Root struct {
	vm    bool
	disks agent.Disks

	mu         sync.Mutex
	partitions int32
}

// Build makes the file system, with an empty workspace.
func Build(params agent.PrepareParams) (*Root, error) {
	unix.Umask(0o022)
	var b builder
	if params.Host != nil {
		b.fromHost(*params.Host, params.Roots)
	} else {
		b.fromDisks(params.Disks, params.Roots)
	}
	r := &Root{vm: params.Host == nil, disks: params.Disks}
	b.inheritHome()
	if r.disks.Volume {
		r.mountVolume(&b)
	}
	// A command's view is made ahead of time, and gets the workspace and the tools from here when they come.
	b.propagate(sandbox, unix.MS_SHARED)
	return r, b.err
}

// furnish adds what every sandbox has. The agent's root is at top.
func (b *builder) furnish(top string, roots []byte) {
	root := top + sandbox
	for target, name := range map[string]string{"/tmp": "tmp", "/var/tmp": "var", api.SandboxHome: "home"} {
		b.userDir(top + scratch + "/" + name)
		b.bind(top+scratch+"/"+name, root+target)
	}
	for _, dir := range []string{"/proc", api.SandboxWorkspace, api.SandboxTools} {
		b.mkdir(root + dir)
	}

	own, _ := os.ReadFile(root + agent.RootsFile) // only a VM's image has any
	b.write(root+agent.RootsFile, string(own)+string(roots))
	b.enrol(root+"/etc/passwd", "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
		fmt.Sprintf("cb:x:%d:%[1]d::%s:/bin/sh\n", agent.User, api.SandboxHome))
	b.enrol(root+"/etc/group", "root:x:0:\nnogroup:x:65534:\n", fmt.Sprintf("cb:x:%d:\n", agent.User))
	b.write(root+"/etc/hosts", "127.0.0.1 localhost "+Hostname+"\n::1 localhost\n")
	b.write(root+"/etc/hostname", Hostname+"\n")
	b.write(root+"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")

	dev := root + "/dev"
	b.tmpfs(dev)
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		b.bind("/dev/"+name, dev+"/"+name)
	}
	b.mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620,max=256")
	b.remove(top + scratch + "/shm")
	b.userDir(top + scratch + "/shm")
	b.bind(top+scratch+"/shm", dev+"/shm")
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		b.symlink(target, dev+"/"+name)
	}
	b.seal(dev, 0)
	// The agent opens terminals there too.
	b.symlink("sandbox/dev", top+"/dev")
}

// enrol adds the commands' user to a table of accounts. A VM has one already, with those that its packages need.
func (b *builder) enrol(file, others, line string) {
	table, _ := os.ReadFile(file)
	if !strings.Contains(string(table), "\ncb:") {
		b.write(file, cmp.Or(string(table), others)+line)
	}
}

// Mount shows a layer as the workspace, or as a tool.
func (r *Root) Mount(params agent.MountParams) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var b builder
	var source string
	switch {
	case params.Tool == "" && r.disks.Volume: // the workspace is there already
		return nil
	case params.Layer == nil:
		source = NewTool
		b.userDir(source)
	case r.vm:
		r.partitions++
		source = b.fromShelf(*params.Layer, r.partitions)
	default:
		source = layers + "/" + params.Layer.Dir
	}
	if params.Tool != "" {
		b.bind(source, sandbox+api.SandboxTools+"/"+params.Tool)
		return b.err
	}
	r.mountWorkspace(&b, source)
	if !r.vm && errors.Is(b.err, unix.EINVAL) {
		return fmt.Errorf("%w; set XDG_CACHE_HOME to a local disk, since neither NFS nor a container's own overlay can hold one", b.err)
	}
	return b.err
}

// Enter moves a process that has new mount and PID namespaces into the sandbox.
func Enter(writable bool) error {
	var b builder
	b.propagate("/", unix.MS_SLAVE|unix.MS_REC)
	b.proc(sandbox + "/proc")
	// No namespace hides the names of the host user's keys.
	if _, err := os.Stat("/proc/keys"); err == nil {
		b.bind("/dev/null", sandbox+"/proc/keys")
	}
	b.pivot(sandbox)
	if !writable {
		b.seal("/", 0)
	}
	return b.err
}

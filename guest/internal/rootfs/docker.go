//go:build linux

package rootfs

import (
	"os"

	"golang.org/x/sys/unix"

	"code-browser/lib/api"
)

const (
	// Sandbox is where the agent sees the commands' root.
	Sandbox = sandbox
	// DockerRun is where it sees Docker's /run. That is in memory, so no socket or pid outlives a boot.
	DockerRun = "/docker"
	// DockerData is where Docker sees all that it keeps.
	DockerData = "/var/lib/docker"
)

// EnterDocker moves a process that has new mount and PID namespaces into Docker's view. That is the sandbox's, so that
// a path means the same to a client and to the daemon, with the devices and the kernel's file systems added.
func EnterDocker() error {
	const plain = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	var b builder
	b.propagate("/", unix.MS_SLAVE|unix.MS_REC)
	b.proc(sandbox + "/proc")
	b.mount("sysfs", sandbox+"/sys", "sysfs", plain, "")
	b.mount("cgroup2", sandbox+"/sys/fs/cgroup", "cgroup2", plain, "")
	b.bind(disks, sandbox+"/dev")
	b.mount("devpts", sandbox+"/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666")
	b.bind(scratch+"/shm", sandbox+"/dev/shm")
	b.bind(DockerRun, sandbox+"/run")
	b.mkdir(scratch + "/docker")
	b.bind(scratch+"/docker", sandbox+DockerData)
	b.write(sandbox+"/etc/resolv.conf", "") // there is no name server, but Docker insists on the file
	b.pivot(sandbox)
	b.propagate("/", unix.MS_SHARED|unix.MS_REC)
	return b.err
}

// ShowWorkspace makes the workspace appear at a second path in the sandbox, unless it is there already.
func ShowWorkspace(path string) error {
	first, err := os.Stat(sandbox + api.SandboxWorkspace)
	if second, _ := os.Stat(sandbox + path); err != nil || os.SameFile(first, second) {
		return err
	}
	var b builder
	b.bind(sandbox+api.SandboxWorkspace, sandbox+path)
	return b.err
}

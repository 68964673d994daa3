//go:build linux

package docker

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
)

// The arguments that give cb-agent its parts in running Docker.
const (
	ModeDaemons  = "daemons"  // the first process of Docker's namespaces
	ModeAmend    = "amend"    // runs before runc
	ModeIdle     = "idle"     // the first process of an image's container
	ModeDescribe = "describe" // reports what a command in the devcontainer is given
)

// IsHelper says whether this is the copy of cb-agent that Docker has, in a part that takes no first process.
func IsHelper(mode string) bool {
	return mode == ModeAmend && os.Args[0] == kitSource+kitAgent || mode == ModeDescribe && os.Args[0] == kit+kitAgent
}

const (
	dockerd          = "/usr/sbin/dockerd"
	containerdSocket = "/run/containerd/containerd.sock"
	daemonLog        = private + "/log"
	// gateway is the VM's address on Docker's default bridge. Containers on other bridges can reach it too.
	gateway      = "172.17.0.1"
	proxyAddress = gateway + ":3128"
)

// containerdConfig leaves out the plugins that Docker has no use for, which are most of containerd's start-up.
const containerdConfig = `version = 2
root = "` + rootfs.DockerData + `/containerd"
disabled_plugins = [
  "io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs",
]
[debug]
level = "warn"
`

// Daemons runs containerd and dockerd until either ends, or until SIGTERM.
func Daemons(processes string) error {
	// The secure bits belong to a thread. With the agent's, a container's user would keep root's capabilities.
	runtime.LockOSThread()
	if err := errors.Join(unix.Prctl(unix.PR_SET_SECUREBITS, 0, 0, 0, 0), rootfs.EnterDocker()); err != nil {
		return err
	}
	if err := errors.Join(limit(processes), os.Chown(sudoers, 0, 0)); err != nil {
		return err
	}
	// A pid from an earlier start would name some other process now.
	for _, stale := range []string{"/run/docker.pid", "/run/docker", "/run/containerd"} {
		_ = os.RemoveAll(stale) // the daemon says so if that matters
	}
	stop, ended := make(chan os.Signal, 1), make(chan int)
	signal.Notify(stop, unix.SIGTERM)

	// A dockerd that starts its own containerd is a second slower, and gives up on it after 15.
	containerd, err := spawn("/usr/bin/containerd", "--config", containerdFile)
	if err != nil {
		return err
	}
	go reap(ended)
	for _, err := os.Stat(containerdSocket); err != nil; _, err = os.Stat(containerdSocket) {
		select {
		case <-ended:
			if unix.Kill(containerd, 0) != nil {
				return errors.New("containerd ended")
			}
		case <-time.After(pollTime / 5):
		}
	}
	docker, err := spawn(dockerd, "--containerd", containerdSocket, "--data-root", rootfs.DockerData, "--storage-driver", "overlay2",
		"--bip", gateway+"/16", "--group", strconv.Itoa(agent.User), "--log-level", "warn", "--log-driver", "local", "--shutdown-timeout", "5")
	if err != nil {
		return err
	}
	for stopping := false; ; {
		select {
		case <-stop:
			stopping = true
			_ = unix.Kill(docker, unix.SIGTERM) // fails only if it has ended
		case pid := <-ended:
			switch {
			case pid != docker && pid != containerd:
			case !stopping:
				return errors.New("a daemon ended")
			case pid == docker:
				_ = unix.Kill(containerd, unix.SIGTERM)
			default:
				return nil
			}
		}
	}
}

// limit bounds the cgroup under which Docker puts its containers and builds.
func limit(processes string) error {
	const top = "/sys/fs/cgroup"
	return errors.Join(os.WriteFile(top+"/cgroup.subtree_control", []byte("+pids"), 0),
		os.MkdirAll(top+"/docker", 0o755), os.WriteFile(top+"/docker/pids.max", []byte(processes), 0))
}

func spawn(argv ...string) (pid int, err error) {
	pid, err = syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}, Env: []string{
		"PATH=" + private + ":/usr/sbin:/usr/bin", "HOME=/root",
		"HTTP_PROXY=http://" + agent.ProxyAddress, "HTTPS_PROXY=http://" + agent.ProxyAddress,
	}})
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", argv[0], err)
	}
	return pid, nil
}

// reap reports each child that ends. Every container's shim becomes one.
func reap(ended chan<- int) {
	for {
		if pid, err := unix.Wait4(-1, nil, 0, nil); err == nil {
			ended <- pid
		} else if err == unix.ECHILD {
			return
		}
	}
}

// Idle keeps a container alive, whatever its image holds.
func Idle() {
	signal.Ignore(unix.SIGCHLD) // so the kernel reaps orphans
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, unix.SIGTERM)
	<-stop
}

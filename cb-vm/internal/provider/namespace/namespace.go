//go:build linux

// Package namespace provides sandboxes that share the host's kernel, and need nothing installed.
package namespace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/settings"
)

// The first Linux that counts processes for each user namespace.
const linuxMajor, linuxMinor = 5, 14

const note = "shares this machine's kernel; memory and disk limits are polled, not hard, and CPU is limited only by priority"

// A Provider starts the agent in new user, mount, PID, network, IPC, UTS and cgroup namespaces.
type Provider struct {
	// Layers is the layer store's directory.
	Layers string

	works atomic.Bool
}

// Traits implements provider.Provider.
func (*Provider) Traits() provider.Traits {
	return provider.Traits{Name: "namespace", Isolation: api.IsolationNamespace, Format: layer.Directory}
}

// Check implements provider.Provider.
func (p *Provider) Check(context.Context, settings.Sandbox) (string, error) {
	if p.works.Load() {
		return note, nil
	}
	var system unix.Utsname
	var major, minor int
	if unix.Uname(&system) == nil {
		release := unix.ByteSliceToString(system.Release[:])
		if n, _ := fmt.Sscanf(release, "%d.%d", &major, &minor); n == 2 && (major < linuxMajor || major == linuxMajor && minor < linuxMinor) {
			return "", fmt.Errorf("this is Linux %s; update to %d.%d or later, or use a VM", release, linuxMajor, linuxMinor)
		}
	}
	cmd, err := command(agent.ModeProbe)
	if err != nil {
		return "", err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		if len(out) > 0 {
			err = errors.New(string(out[:len(out)-1]))
		}
		return "", fmt.Errorf("user namespaces do not work here (%w); %s", err, remedy(os.ReadFile, cmd.Path))
	}
	p.works.Store(true)
	return note, nil
}

// remedy says how to turn user namespaces on.
func remedy(read func(string) ([]byte, error), program string) string {
	is := func(setting, value string) bool {
		text, _ := read("/proc/sys/" + setting)
		return string(text) == value+"\n"
	}
	switch {
	case is("user/max_user_namespaces", "0"):
		return "run sudo sysctl user.max_user_namespaces=10000, or use a VM"
	case is("kernel/unprivileged_userns_clone", "0"):
		return "run sudo sysctl kernel.unprivileged_userns_clone=1, or use a VM"
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "give " + program + " and cb-vm an AppArmor profile that allows userns, as docs/sandboxes.md shows, or use a VM"
	}
	return "in a container, lift its seccomp profile and unmask /proc; otherwise use a VM"
}

// Start implements provider.Provider.
func (p *Provider) Start(_ context.Context, spec provider.Spec) (*provider.Machine, error) {
	config := spec.Config
	view, err := survey(os.Getenv, config.Toolchains)
	if err != nil {
		return nil, err
	}
	host := &agent.HostView{Visible: view.visible, Layers: p.Layers, Stage: filepath.Join(spec.Dir, "stage")}
	disks, err := makeDisks(spec, host)
	if err := errors.Join(err, os.Mkdir(host.Stage, 0o700)); err != nil {
		return nil, err
	}
	free, err := freeSpace(host.Scratch)
	if err != nil {
		return nil, err
	}
	cmd, err := command(agent.ModeNamespace)
	if err != nil {
		return nil, err
	}
	process, link, err := provider.LaunchLinked(cmd)
	if err != nil {
		return nil, err
	}
	limits := &warden{agent: process, memory: int64(config.MemoryMiB) << 20, disk: newMeter(host.Scratch, int64(config.DiskGiB)<<30, free)}
	if host.Volume != "" {
		limits.disk.addVolume(host.Volume)
	}
	return &provider.Machine{
		Disks: disks, Top: provider.Top{Path: host.Scratch},
		Process: process, Link: link, Host: host, Path: view.path, Police: limits.police,
		Attach: func(path string) (agent.Layer, error) {
			dir, err := filepath.Rel(p.Layers, path)
			return agent.Layer{Dir: dir}, err
		},
	}, nil
}

func command(mode string) (*exec.Cmd, error) {
	program, err := build.Sibling("cb-agent")
	if err != nil {
		return nil, err
	}
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP}
	if os.Getuid() == 0 {
		// The agent is root only while it binds the folders that it was given.
		ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: 0, Size: 1}, {ContainerID: agent.User, HostID: layer.Nobody, Size: 1}}
		attr.UidMappings, attr.GidMappings, attr.GidMappingsEnableSetgroups = ids, ids, true
	} else {
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: agent.User, HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: agent.User, HostID: os.Getgid(), Size: 1}}
		// An overlay copies files up with the capabilities of whoever mounted it.
		attr.AmbientCaps = []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP,
			unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_FSETID,
		}
	}
	return &exec.Cmd{Path: program, Args: []string{"cb-agent", mode}, Env: []string{}, Dir: "/", SysProcAttr: attr}, nil
}

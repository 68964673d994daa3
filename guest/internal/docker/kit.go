//go:build linux

package docker

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
)

// The files that cb adds to Docker's view.
const (
	private        = "/run/cb"
	containerdFile = private + "/containerd.toml"
	sharedFile     = private + "/shared.json"
	sudoers        = private + "/sudoers"
	kitSource      = private + "/kit"
)

// The kit is in every container and step of a build. It is under /dev, of which no trace ends up in an image.
const (
	kit        = "/dev/cb"
	kitAgent   = "/cb-agent"
	kitRoots   = "/roots.pem"
	kitAptConf = "/apt.conf"
	kitWgetrc  = "/wgetrc"
)

// runcScript is the runc that containerd and BuildKit find. Most calls start nothing, and are spared the agent.
const runcScript = `#!/bin/sh
case " $* " in *" --bundle "* | *" --process "*) ` + kitSource + kitAgent + ` "$@" ` + ModeAmend + ` || exit ;; esac
exec /usr/sbin/runc "$@"
`

func writeKit() error {
	self, noSelf := os.ReadFile("/proc/self/exe")
	roots, noRoots := os.ReadFile(rootfs.Sandbox + agent.RootsFile)
	write := func(path, content string, mode fs.FileMode) error {
		return os.WriteFile(outside(path), []byte(content), mode)
	}
	var kept []string
	for _, pair := range environment(nil, nil, nil) {
		kept = append(kept, nameOf(pair))
	}
	return errors.Join(noSelf, noRoots, os.MkdirAll(outside(kitSource), 0o755),
		write(private+"/runc", runcScript, 0o755),
		write(containerdFile, containerdConfig, 0o644),
		write(sudoers, `Defaults env_keep += "`+strings.Join(kept, " ")+"\"\n", 0o440),
		write(kitSource+kitAgent, string(self), 0o755),
		write(kitSource+kitRoots, string(roots), 0o644),
		write(kitSource+kitAptConf, `Acquire::https::CaInfo "`+kit+kitRoots+"\";\n", 0o644),
		write(kitSource+kitWgetrc, "ca_certificate = "+kit+kitRoots+"\n", 0o644))
}

// share sets the user's variables for all that Docker starts from now on.
func (e *Engine) share(env []string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	text, err := json.Marshal(env)
	return errors.Join(err, os.WriteFile(outside(sharedFile+".new"), text, 0o644), os.Rename(outside(sharedFile+".new"), outside(sharedFile)))
}

//go:build linux

package docker

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"code-browser/lib/agent"
)

// A Network is that of a running container which does not share the VM's.
type Network struct {
	// Name is "devcontainer", a compose service's, or the container's own.
	Name string
	// Proc is the folder in /proc of a process in it.
	Proc string
}

// Networks lists each once, the devcontainer's first. It does not start Docker.
func (e *Engine) Networks(ctx context.Context) (networks []Network) {
	if !e.current().running() {
		return nil
	}
	all, _ := e.api.list(ctx) // a daemon that cannot answer has nothing to reach
	dev, _ := e.container(agent.Devcontainer)
	if i := slices.IndexFunc(all, func(c listing) bool { return c.ID == dev.id }); i >= 0 {
		all[0], all[i] = all[i], all[0]
	}
	own, _ := os.Readlink("/proc/self/ns/net")
	seen := map[string]bool{own: true}
	for _, c := range all {
		proc, err := e.proc(ctx, c.ID)
		if err != nil {
			continue
		}
		network := Network{cmp.Or(c.service(), strings.TrimPrefix(strings.Join(c.Names, ""), "/")), proc}
		if c.ID == dev.id {
			network.Name = "devcontainer"
		}
		if namespace, err := os.Readlink(proc + "/ns/net"); err == nil && !seen[namespace] {
			seen[namespace], networks = true, append(networks, network)
		}
	}
	return networks
}

// Do runs f where the sockets that it makes are in the network.
func (n Network) Do(f func()) error {
	return apart(func() error {
		err := join(n.Proc, "net")
		if err == nil {
			f()
		}
		return err
	})
}

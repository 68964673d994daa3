package box

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxProcess bounds the name of a program.
const maxProcess = 40

// Ports lists the ports that something in the sandbox listens on.
func (b *Box) Ports(ctx context.Context) (api.SandboxPorts, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	found, err := agent.Ports.Call(ctx, &b.client, wire.None{})
	return tidyPorts(found), foreign(err)
}

// tidyPorts keeps the lowest, which are the ones that people choose.
func tidyPorts(found []agent.Port) api.SandboxPorts {
	found = slices.DeleteFunc(found, func(p agent.Port) bool { return p.Port == 0 })
	slices.SortStableFunc(found, func(a, b agent.Port) int { return cmp.Compare(a.Port, b.Port) })
	found = slices.CompactFunc(found, func(a, b agent.Port) bool { return a.Port == b.Port })
	list := api.SandboxPorts{Ports: []api.SandboxPort{}, Cut: len(found) > api.MaxPorts}
	for _, p := range found[:min(len(found), api.MaxPorts)] {
		list.Ports = append(list.Ports, api.SandboxPort{Port: p.Port, Listening: true, Process: fmt.Sprintf("%.*s", maxProcess, p.Process)})
	}
	return list
}

//go:build linux

package serve

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func (s *server) ports(ctx context.Context, _ wire.None) ([]agent.Port, error) {
	proxy := netip.MustParseAddrPort(agent.ProxyAddress).Port()
	processes := []string{"self"}
	for _, network := range s.docker.Networks(ctx) {
		processes = append(processes, strings.TrimPrefix(network.Proc, "/proc/"))
	}
	return slices.DeleteFunc(s.listeners.Find(processes...), func(p agent.Port) bool { return p.Port == proxy }), nil
}

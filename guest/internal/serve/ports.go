//go:build linux

package serve

import (
	"context"
	"net/netip"
	"slices"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func (s *server) ports(context.Context, wire.None) ([]agent.Port, error) {
	proxy := netip.MustParseAddrPort(agent.ProxyAddress).Port()
	return slices.DeleteFunc(s.listeners.Find("self"), func(p agent.Port) bool { return p.Port == proxy }), nil
}

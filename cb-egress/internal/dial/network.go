package dial

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"code-browser/cb-egress/internal/relay"
)

// ownFor is how long the list of the machine's addresses is believed. Reading it costs more than opening a tunnel.
const ownFor = time.Second

// A Network is all that the proxy can do to the outside world.
type Network interface {
	Resolve(ctx context.Context, name string) ([]netip.Addr, error)
	Dial(ctx context.Context, addr netip.AddrPort) (relay.Conn, error)
	// Own returns the machine's addresses.
	Own() ([]netip.Addr, error)
}

// System is the real Network.
type System struct {
	mu   sync.Mutex
	own  []netip.Addr
	read time.Time
}

// IsLocal reports whether a name is loopback by definition, so that no resolver need be asked.
func IsLocal(name string) bool { return name == "localhost" || strings.HasSuffix(name, ".localhost") }

// Resolve asks the system's resolver.
func (*System) Resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	if IsLocal(name) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	for i, addr := range addrs {
		addrs[i] = addr.Unmap() // package net may return plain IPv4 in the mapped form
	}
	return addrs, err
}

// Dial connects over TCP. It sets no keep-alive, since the proxy closes idle connections itself.
func (*System) Dial(ctx context.Context, addr netip.AddrPort) (relay.Conn, error) {
	// DialTCP would bind before it connects, which takes a local port from every other destination.
	conn, err := (&net.Dialer{KeepAlive: -1}).DialContext(ctx, "tcp", addr.String())
	if err != nil {
		return nil, err
	}
	return conn.(*net.TCPConn), nil
}

// Own returns the addresses of the machine's interfaces.
func (s *System) Own() ([]netip.Addr, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) < ownFor {
		return s.own, nil
	}
	found, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	s.own, s.read = nil, time.Now()
	for _, one := range found {
		if prefix, err := netip.ParsePrefix(one.String()); err == nil {
			s.own = append(s.own, prefix.Addr())
		}
	}
	return s.own, nil
}

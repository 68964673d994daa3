//go:build linux

package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// offerProxy passes each connection to an address on to the host.
func (s *server) offerProxy(address string) error {
	l, err := net.Listen("tcp4", address)
	if err != nil {
		return fmt.Errorf("cannot offer the proxy: %w", err)
	}
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil { // out of descriptors, until a command lets go of some
				time.Sleep(100 * time.Millisecond)
				continue
			}
			host, err := s.session.Open()
			if err != nil {
				return
			}
			go agent.Splice(conn, host)
		}
	}()
	return nil
}

// connect tries the sandbox's loopback, and then each container's. It returns nil if nothing listens.
func (s *server) connect(ctx context.Context, port uint16) *net.TCPConn {
	if conn := loopback(port); conn != nil {
		return conn
	}
	for _, network := range s.docker.Networks(ctx) {
		var conn *net.TCPConn
		if network.Do(func() { conn = loopback(port) }) == nil && conn != nil {
			return conn
		}
	}
	return nil
}

func loopback(port uint16) (conn *net.TCPConn) {
	for _, address := range []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()} {
		if conn == nil {
			conn, _ = net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, port)))
		}
	}
	return conn
}

func (s *server) dial(ctx context.Context, port uint16, streams wire.Streams) (wire.None, error) {
	conn := s.connect(ctx, port)
	if conn == nil {
		return wire.None{}, wire.Errorf(wire.Unavailable, "nothing in the sandbox listens on port %d", port)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	go func() {
		_, _ = io.Copy(conn, streams.Stdin) // the other direction reports a failure
		_ = conn.CloseWrite()
	}()
	_, err := io.Copy(streams.Stdout, conn)
	if errors.Is(err, unix.ECONNRESET) {
		err = wire.Errorf(wire.Unavailable, "port %d reset the connection", port)
	}
	return wire.None{}, err
}

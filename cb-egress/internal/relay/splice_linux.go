package relay

import (
	"cmp"
	"errors"
	"io"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// worthSplicing is the size below which copying is cheaper.
const worthSplicing = 16 << 10

// spliceBulk moves bytes without copying them, for as long as they arrive in bulk. Package net keeps a pipe until a
// splice ends, and idle pipes use up the user's quota, so each splice is limited to bytes that have already arrived.
func spliceBulk(dst, src Conn, raw syscall.RawConn, moved func(int64)) error {
	tcp, ok := dst.(*net.TCPConn)
	if !ok {
		return nil
	}
	stopPacing(tcp)
	var (
		arrived int
		failure error
		peek    [1]byte
	)
	wait := func(fd uintptr) (done bool) {
		if arrived, failure = unix.IoctlGetInt(int(fd), unix.SIOCINQ); arrived == 0 {
			// Only a read can tell silence from the end.
			_, _, failure = unix.Recvfrom(int(fd), peek[:], unix.MSG_PEEK)
		}
		return !errors.Is(failure, unix.EAGAIN)
	}
	for {
		if err := raw.Read(wait); err != nil || arrived < worthSplicing {
			return cmp.Or(err, failure)
		}
		n, err := tcp.ReadFrom(io.LimitReader(src, int64(arrived)))
		if moved(n); err != nil || n == 0 {
			return err
		}
	}
}

// stopPacing spares a peer on loopback the timers with which BBR, where that is the default, spaces packets out for a
// network. Reno has none, and is in every kernel.
func stopPacing(conn *net.TCPConn) {
	if peer, ok := conn.RemoteAddr().(*net.TCPAddr); !ok || !peer.IP.IsLoopback() {
		return
	}
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno") })
	}
}

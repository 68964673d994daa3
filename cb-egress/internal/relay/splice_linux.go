package relay

import (
	"io"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// spliceWaiting moves what has already arrived on src without copying it. Package net keeps a pipe for as long as a
// splice lasts, and idle pipes use up the user's quota, so each splice is limited to bytes that need no waiting for.
func spliceWaiting(dst, src Conn, raw syscall.RawConn, moved func(int64)) error {
	tcp, ok := dst.(*net.TCPConn)
	if !ok {
		return nil
	}
	waiting := 0
	count := func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.SIOCINQ) }
	for {
		if err := raw.Control(count); err != nil || waiting == 0 {
			return err
		}
		n, err := tcp.ReadFrom(io.LimitReader(src, int64(waiting)))
		if moved(n); err != nil || n == 0 {
			return err
		}
	}
}

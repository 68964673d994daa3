//go:build !linux

package relay

import "syscall"

// spliceWaiting leaves everything to the buffer, since only Linux can splice.
func spliceWaiting(_, _ Conn, _ syscall.RawConn, _ func(int64)) error { return nil }

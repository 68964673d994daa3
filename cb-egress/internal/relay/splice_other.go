//go:build !linux

package relay

import "syscall"

// spliceBulk leaves everything to the buffer, since only Linux can splice.
func spliceBulk(_, _ Conn, _ syscall.RawConn, _ func(int64)) error { return nil }

// Package relay copies bytes between sockets, and holds no buffer or pipe while none flow.
package relay

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
)

// A Conn is a TCP or Unix stream socket.
type Conn interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Copy is io.Copy with a borrowed buffer.
func Copy(dst io.Writer, src io.Reader) (int64, error) {
	b := buffers.Get().(*buffer)
	defer buffers.Put(b)
	return io.CopyBuffer(dst, src, b[:])
}

// A Check looks at bytes that it must not keep. It is given none at the end of the stream.
type Check func([]byte) (more bool, err error)

// Pump copies from src until it ends. It tells moved of each run of bytes. That dst has
// stopped reading is no error: what it has sent may still be on its way in the other direction.
//
// Unless it is nil, check sees each run first, until it wants no more. Its error is Pump's, and that run is not passed on.
func Pump(dst, src Conn, moved func(int64), check Check) error {
	raw, err := src.SyscallConn()
	if err != nil {
		return err
	}
	var r reader
	try := r.try
	for {
		if err := raw.Read(try); err != nil {
			return err
		}
		if r.n <= 0 {
			if r.err == nil && check != nil {
				_, r.err = check(nil)
			}
			return r.err
		}
		if check != nil {
			if more, err := check(r.buffer[:r.n]); err != nil {
				return err
			} else if !more {
				check = nil
			}
		}
		n, err := Write(dst, r.buffer[:r.n])
		r.release()
		if moved(int64(n)); err != nil {
			return nil //nolint:nilerr // see above
		}
		if n == len(buffer{}) && check == nil {
			if err := spliceBulk(dst, src, raw, moved); err != nil {
				return err
			}
		}
	}
}

// Write is dst.Write, at less cost when the socket has room.
func Write(dst Conn, p []byte) (n int, err error) {
	if raw, err := dst.SyscallConn(); err == nil {
		_ = raw.Write(func(fd uintptr) bool { n, _ = write(fd, p); return true }) // a failure comes again below
	}
	if n = max(n, 0); n == len(p) {
		return n, nil
	}
	more, err := dst.Write(p[n:])
	return n + more, err
}

// Next waits for bytes and returns them, or io.EOF.
func Next(src Conn) ([]byte, error) {
	raw, err := src.SyscallConn()
	if err != nil {
		return nil, err
	}
	var r reader
	if err := raw.Read(r.try); err != nil || r.n <= 0 {
		return nil, cmp.Or(err, r.err, io.EOF)
	}
	defer r.release()
	return bytes.Clone(r.buffer[:r.n]), nil
}

// A reader has a buffer only from a successful read until release.
type reader struct {
	buffer *buffer
	n      int
	err    error
}

func (r *reader) try(fd uintptr) (done bool) {
	r.buffer = buffers.Get().(*buffer)
	for r.err = syscall.EINTR; errors.Is(r.err, syscall.EINTR); {
		r.n, r.err = read(fd, r.buffer[:])
	}
	if r.n <= 0 {
		r.release()
	}
	return !errors.Is(r.err, syscall.EAGAIN)
}

func (r *reader) release() {
	buffers.Put(r.buffer)
	r.buffer = nil
}

// Reset closes a connection so that its peer sees a failure, and cannot take what it has for the whole.
func Reset(c net.Conn) {
	if tcp, ok := c.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // fails only if it is closed already
	}
	c.Close()
}

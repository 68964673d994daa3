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

// Pump copies from src until it ends. It tells moved of each run of bytes. That dst has
// stopped reading is no error: what it has sent may still be on its way in the other direction.
func Pump(dst, src Conn, moved func(int64)) error {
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
			return r.err
		}
		n, err := dst.Write(r.buffer[:r.n])
		r.release()
		if moved(int64(n)); err != nil {
			return nil //nolint:nilerr // see above
		}
		if n == len(buffer{}) {
			if err := spliceBulk(dst, src, raw, moved); err != nil {
				return err
			}
		}
	}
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
		r.n, r.err = syscall.Read(int(fd), r.buffer[:])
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

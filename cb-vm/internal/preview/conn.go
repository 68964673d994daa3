package preview

import (
	"context"
	"errors"
	"io"
	"net"

	"code-browser/lib/wire"
)

// A conn is a connection to a port in a sandbox. Whether there is one shows only when it is used.
type conn struct {
	net.Conn
	ctx context.Context // its cause is why the call ended
	end context.CancelCauseFunc
}

func dial(ctx context.Context, sandbox Sandbox, port uint16) net.Conn {
	near, far := net.Pipe()
	ctx, end := context.WithCancelCause(ctx)
	context.AfterFunc(ctx, func() { far.Close() })
	go func() {
		err := sandbox.Dial(ctx, port, wire.Streams{Stdin: far, Stdout: far})
		if err == nil {
			err = io.EOF
		}
		end(err)
	}()
	return conn{near, ctx, end}
}

// Read gives io.EOF only if the server closed the connection, so that a reply that was cut short never looks whole.
func (c conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		err = context.Cause(c.ctx)
	}
	return n, err
}

func (c conn) Close() error {
	c.end(net.ErrClosed)
	return c.Conn.Close()
}

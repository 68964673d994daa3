package command

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// A batchListener goes under TLS, which would otherwise make a system call for each record of 16 KiB.
type batchListener struct{ net.Listener }

func (l batchListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &batchConn{Conn: conn}, nil
}

// batches are borrowed only during a write, so that an idle connection holds none.
var batches = sync.Pool{New: func() any { return new([]byte) }}

type batchConn struct {
	net.Conn
	mu    sync.Mutex // TLS may write an alert from any goroutine
	batch *[]byte    // nil unless writes are being gathered
}

func (c *batchConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batch == nil {
		return c.Conn.Write(p)
	}
	*c.batch = append(*c.batch, p...)
	return len(p), nil
}

// gather sends all that write writes in one piece.
func (c *batchConn) gather(write func() (int, error)) (int, error) {
	batch := batches.Get().(*[]byte)
	defer batches.Put(batch)
	c.mu.Lock()
	*batch, c.batch = (*batch)[:0], batch
	c.mu.Unlock()
	n, err := write()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batch = nil; err != nil || len(*batch) == 0 {
		return n, err
	}
	if _, err := c.Conn.Write(*batch); err != nil {
		c.Close() // TLS takes those records for sent, so nothing can follow them
		return 0, err
	}
	return n, nil
}

type batchKey struct{}

// withBatching is a server's ConnContext.
func withBatching(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		return context.WithValue(ctx, batchKey{}, secure.NetConn())
	}
	return ctx
}

// batched returns a writer that makes one system call for each write.
func batched(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
	if conn, ok := r.Context().Value(batchKey{}).(*batchConn); ok {
		return batchWriter{w, conn}
	}
	return w
}

type batchWriter struct {
	http.ResponseWriter
	conn *batchConn
}

func (w batchWriter) Write(p []byte) (int, error) {
	return w.conn.gather(func() (int, error) { return w.ResponseWriter.Write(p) })
}

func (w batchWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

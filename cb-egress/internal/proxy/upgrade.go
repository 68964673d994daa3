package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// A socket is one end of a WebSocket.
type socket interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// upgrade asks for a WebSocket and relays it, or else reports false and leaves the reply in declined. goproxy's relay
// would close both directions when one ends.
func (e *exchange) upgrade(w http.ResponseWriter, r *http.Request) bool {
	reply, _ := e.RoundTrip(r, nil) //nolint:bodyclose // goproxy closes one that is declined
	if reply.StatusCode != http.StatusSwitchingProtocols {
		e.declined = reply
		return false
	}
	far := reply.Body.(socket)
	context.AfterFunc(e.lifetime, func() { far.Close() })
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		e.outcome = problemOf(err)
		return true
	}
	defer conn.Close()
	fmt.Fprint(buffered, "HTTP/1.1 101 Switching Protocols\r\n")
	_ = reply.Header.Write(buffered)
	fmt.Fprint(buffered, "\r\n")
	_ = buffered.Flush() // the copies notice a client that has gone

	var both sync.WaitGroup
	both.Go(func() { e.carry(far, buffered, e.countSent) })
	both.Go(func() { e.carry(conn.(socket), far, e.countReceived) })
	both.Wait()
	return true
}

func (e *exchange) carry(dst socket, src io.Reader, count func(int64)) {
	if _, err := io.Copy(dst, counted{src, count}); err != nil {
		e.cut(problem{failure: err.Error()})
		return
	}
	_ = dst.CloseWrite() // fails only if dst has gone
}

type counted struct {
	io.Reader
	count func(int64)
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count(int64(n))
	return n, err
}

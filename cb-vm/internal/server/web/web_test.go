package web

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"

	"code-browser/lib/rest"
)

// A lone listener accepts the connections in a channel.
type lone chan net.Conn

func (l lone) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (lone) Close() error   { return nil }
func (lone) Addr() net.Addr { return nil }

func TestABodyThatNeverComesDoesNotHoldTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, conn := net.Pipe()
		defer client.Close()
		listener := make(lone, 1)
		listener <- conn
		close(listener)
		s := &Server{metrics: NewMetrics()}
		_ = http.Serve(listener, s.adapt("", func(http.ResponseWriter, Call) error { return rest.Unauthenticated.Errorf("no token") }))

		_, _ = io.WriteString(client, "POST / HTTP/1.1\r\nHost: server\r\nContent-Length: 10\r\n\r\n")
		reply, err := http.ReadResponse(bufio.NewReader(client), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusUnauthorized || !reply.Close {
			t.Errorf("got %s; it closes the connection: %v", reply.Status, reply.Close)
		}
	})
}

package command

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// A counter is a listener whose connections count their writes.
type counter struct {
	net.Listener
	writes atomic.Int32
}

type counted struct {
	net.Conn
	*counter
}

func (c *counter) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	return counted{conn, c}, err
}

func (c counted) Close() error { return c.Conn.Close() }

func (c counted) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return c.Conn.Write(p)
}

func TestRecordsOfOneWriteGoTogether(t *testing.T) {
	content := make([]byte, 1<<20)
	rand.Read(content)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = batched(w, r).Write(content)
	}))
	socket := &counter{Listener: server.Listener}
	server.Listener, server.Config.ConnContext = batchListener{socket}, withBatching
	server.StartTLS()
	defer server.Close()
	for range 2 { // on one connection
		reply, err := server.Client().Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(reply.Body)
		if reply.Body.Close(); !bytes.Equal(got, content) || err != nil {
			t.Fatalf("got %d bytes, %v", len(got), err)
		}
	}
	if n := socket.writes.Load(); n > 10 {
		t.Errorf("%d writes", n)
	}
}

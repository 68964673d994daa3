package agent

import (
	"bytes"
	"io"
	"net"
	"testing"
	"testing/iotest"
)

func TestAPingEndsTheSession(t *testing.T) {
	ping := []byte{0, typePing, 0, 1, 0, 0, 0, 0, 0, 0, 0, 7}
	for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader} {
		near, far := net.Pipe()
		pinged := make(chan error)
		lookalikes, heard := bytes.Repeat(ping, 1000), make(chan struct{})
		go func() {
			guest, _ := Greet(far)
			conn, _ := guest.Open()
			_, _ = conn.Write(lookalikes)
			conn.Close()
			<-heard
			_, err := guest.mux.Ping()
			pinged <- err
		}()
		host, err := Await(struct {
			io.Reader
			io.WriteCloser
		}{cut(near), near})
		if err != nil {
			t.Fatal(err)
		}
		conn, err := host.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(conn); !bytes.Equal(got, lookalikes) {
			t.Fatalf("got %d bytes of data that looks like pings, %v", len(got), err)
		}
		if close(heard); <-pinged == nil {
			t.Fatal("the ping was answered")
		}
		<-host.Done()
	}
}

package agent

import (
	"fmt"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"
)

// Greeting tells the host that the agent is reading. A serial port may drop what is sent to it any earlier.
const Greeting = "cb-agent\n"

// A Session is one end of the multiplexed stream. It is a net.Listener for the streams that the other end opens.
type Session struct{ mux *yamux.Session }

// Greet is the agent's end.
func Greet(link io.ReadWriteCloser) (*Session, error) {
	if _, err := io.WriteString(link, Greeting); err != nil {
		return nil, err
	}
	mux, err := yamux.Server(link, config())
	return &Session{mux}, err
}

// Await is the host's end.
func Await(link io.ReadWriteCloser) (*Session, error) {
	got := make([]byte, len(Greeting))
	if _, err := io.ReadFull(link, got); err != nil {
		return nil, err
	}
	if string(got) != Greeting {
		return nil, fmt.Errorf("the agent's greeting was %q", got)
	}
	mux, err := yamux.Client(&pingless{ReadWriteCloser: link}, config())
	return &Session{mux}, err
}

// config bounds what the other end can make this one hold, and lets a busy or suspended machine take its time.
func config() *yamux.Config {
	c := yamux.DefaultConfig()
	c.AcceptBacklog, c.MaxStreamWindowSize = 64, 1<<20
	c.EnableKeepAlive, c.StreamOpenTimeout, c.ConnectionWriteTimeout = false, 0, time.Hour
	c.LogOutput = io.Discard
	return c
}

// Open starts a stream.
func (s *Session) Open() (net.Conn, error) { return wrap(s.mux.OpenStream()) }

// Accept waits for a stream.
func (s *Session) Accept() (net.Conn, error) { return wrap(s.mux.AcceptStream()) }

// Addr completes net.Listener.
func (s *Session) Addr() net.Addr { return s.mux.Addr() }

// Close ends every stream, and closes the link.
func (s *Session) Close() error { return s.mux.Close() }

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.mux.CloseChan() }

// A stream closes as a socket does. In yamux, Close only ends the sending half.
type stream struct{ *yamux.Stream }

func wrap(s *yamux.Stream, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return stream{s}, nil
}

func (s stream) CloseWrite() error { return s.Stream.Close() }

func (s stream) Close() error {
	_ = s.SetDeadline(time.Now())
	return s.Stream.Close()
}

// Splice copies between two connections until both directions have ended or either fails, and closes them.
func Splice(a, b net.Conn) {
	closeBoth := func() { a.Close(); b.Close() }
	defer closeBoth()
	pour := func(to, from net.Conn) {
		half, ok := to.(interface{ CloseWrite() error })
		if _, err := io.Copy(to, from); err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() { pour(a, b); close(done) }()
	pour(b, a)
	<-done
}

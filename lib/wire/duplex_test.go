package wire

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
)

var talk = Duplex[string, int64]{Name: "test.talk"}

func talker(t *testing.T, f func(context.Context, string, Streams) (int64, error)) *Client {
	var s Server
	talk.Handle(&s, f)
	c, _ := serve(t, &s)
	return c
}

func TestDuplexCarriesEachStream(t *testing.T) {
	c := talker(t, func(_ context.Context, word string, s Streams) (int64, error) {
		fmt.Fprint(s.Stderr, word, <-s.Resize)
		return io.Copy(s.Stdout, s.Stdin)
	})
	input := make([]byte, 5*window*MaxFrame+1)
	rand.Read(input)
	sizes := make(chan Size, 1)
	sizes <- Size{24, 80}
	var stdout, stderr bytes.Buffer
	n, err := talk.Call(t.Context(), c, "size", Streams{bytes.NewReader(input), &stdout, &stderr, sizes})
	if err != nil || n != int64(len(input)) || !bytes.Equal(stdout.Bytes(), input) || stderr.String() != "size{24 80}" {
		t.Errorf("got %d, %v, %d bytes of stdout and stderr %q", n, err, stdout.Len(), &stderr)
	}
}

// signalling is endless, and closes full once more has been read from it than a server has room for.
type signalling struct {
	reads int
	full  chan struct{}
}

func (s *signalling) Read(p []byte) (int, error) {
	if s.reads++; s.reads == window+1 {
		close(s.full)
	}
	return len(p), nil
}

func TestHangingUpCancelsAHandlerThatTakesNoInput(t *testing.T) {
	started, cancelled := make(chan struct{}), make(chan struct{})
	c := talker(t, func(ctx context.Context, _ string, _ Streams) (int64, error) {
		close(started)
		<-ctx.Done()
		close(cancelled)
		return 0, ctx.Err()
	})
	ctx, cancel := context.WithCancel(t.Context())
	input := &signalling{full: make(chan struct{})}
	go func() { <-started; <-input.full; cancel() }()
	if _, err := talk.Call(ctx, c, "", Streams{Stdin: input}); err == nil {
		t.Error("a cancelled call succeeded")
	}
	<-cancelled
}

func TestDuplexRefusesBadFrames(t *testing.T) {
	for answer, want := range map[string]string{
		`{"frame":"stdout","bytes":65537}`: "unexpected frame",
		`{"frame":"stdout","bytes":-1}`:    "unexpected frame",
		`{"frame":"ack"}`:                  "unexpected frame",
		`{"frame":"stdin","bytes":1}`:      "unexpected frame",
		`{"frame":"stdout","bytes":9}`:     "stopped before it finished",
		`nonsense`:                         "unreadable frame",
	} {
		l, c := listen(t)
		go func() {
			conn, _ := l.Accept()
			fmt.Fprintln(conn, answer)
			_ = conn.(*net.UnixConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}()
		if _, err := talk.Call(t.Context(), c, "", Streams{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", answer, err, want)
		}
		l.Close()
	}
}

package web

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// farewell is how long the last message may take, once there is a reason to end that is not the client's.
const farewell = 2 * time.Second

// upgrade returns a socket that beats, and that does not outlast ctx by much.
func upgrade(ctx context.Context, w http.ResponseWriter, c Call) (*rest.Socket, error) {
	if !strings.EqualFold(c.Header.Get("Upgrade"), "websocket") {
		return nil, rest.Invalid.Errorf("a GET of this path must ask for a WebSocket")
	}
	// A page cannot make a browser send the token, so any origin will do.
	conn, err := websocket.Accept(handshake{w}, c.Request, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, rest.Invalid.Errorf("%.300v", err)
	}
	socket := rest.NewSocket(conn)
	go socket.Beat()
	context.AfterFunc(ctx, func() { time.AfterFunc(farewell, func() { socket.Close() }) })
	return socket, nil
}

// A handshake drops the library's refusals, so that they can be sent as problems.
type handshake struct{ http.ResponseWriter }

func (h handshake) WriteHeader(status int) {
	if status == http.StatusSwitchingProtocols {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (handshake) Write(p []byte) (int, error) { return len(p), nil }

func (h handshake) Unwrap() http.ResponseWriter { return h.ResponseWriter }

// A Peer is the client's side of a WebSocket.
type Peer struct {
	// Streams send Stdout as plain bytes, and drop Stderr.
	wire.Streams
	socket  *rest.Socket
	command chan rest.Command
}

// Carry makes a call a WebSocket, and ends that with what work returns. The run may be nil. The context of work ends
// with ctx, or when the client hangs up.
func Carry(ctx context.Context, w http.ResponseWriter, c Call, work func(context.Context, Peer) (*rest.Run, error)) error {
	socket, err := upgrade(ctx, w, c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	input, feed := io.Pipe()
	sizes, commands := make(chan wire.Size, 1), make(chan rest.Command, 1)
	var broken atomic.Pointer[error]
	go func() {
		err := receive(socket, feed, sizes, commands)
		broken.Store(&err)
		cancel(err)
		feed.CloseWithError(err)
	}()
	go func() {
		<-socket.Done()
		cancel(rest.ErrLost)
	}()

	run, err := work(ctx, Peer{wire.Streams{Stdin: input, Stdout: socket, Stderr: io.Discard, Resize: sizes}, socket, commands})
	input.Close()
	if cause := broken.Load(); cause != nil {
		err = *cause
	} else if cause := context.Cause(c.Context()); cause != nil {
		err = cause
	}
	if err != nil {
		socket.Finish(rest.Message{Type: rest.MessageError, Problem: rest.ProblemOf(err)})
	} else {
		socket.Finish(rest.Message{Type: rest.MessageEnd, Run: run})
	}
	return nil
}

func receive(socket *rest.Socket, feed *io.PipeWriter, sizes chan wire.Size, commands chan<- rest.Command) error {
	return socket.Receive(func(data []byte) error {
		_, _ = feed.Write(data) // input that nothing will read is dropped
		return nil
	}, func(m rest.Message) error {
		switch {
		case m.Type == rest.MessageEOF:
			feed.Close()
		case m.Type == rest.MessageResize && m.Size != nil:
			select {
			case <-sizes: // only the latest matters
			default:
			}
			sizes <- *m.Size
		case m.Type == rest.MessageCommand && (m.Command == nil || commands == nil):
			return rest.Invalid.Errorf("a socket takes one message of the type command, with the command in its field command")
		case m.Type == rest.MessageCommand:
			commands <- *m.Command
			commands = nil
		}
		return nil
	})
}

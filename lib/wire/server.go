package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"code-browser/lib/build"
)

const (
	// requestTimeout is how long a client may take to send its request.
	requestTimeout = 30 * time.Second
	// watchDelay is how long a call runs before anything looks out for its client's leaving. Most are over by then.
	watchDelay = time.Millisecond
)

// A Server answers the methods that were registered with Handle. The zero value is ready to use.
type Server struct {
	handlers map[string]handler
}

type handler struct {
	Method
	run func(ctx context.Context, params json.RawMessage, conn link) error
}

// A link is the connection of one call.
type link struct {
	in     *bufio.Reader // what follows the request
	out    *outbox
	raw    io.Writer // bypasses out
	hangUp func()    // cancels the call
}

// oneWay is for a call whose client has nothing more to send. The call stops the timer when it ends.
func (c link) oneWay() *time.Timer {
	return time.AfterFunc(watchDelay, func() {
		_, _ = io.Copy(io.Discard, c.in)
		c.hangUp()
	})
}

// Handle makes s answer m with f.
func (m Unary[P, R]) Handle(s *Server, f func(context.Context, P) (R, error)) {
	register(s, Method(m), func(ctx context.Context, params P, conn link) (R, error) {
		defer conn.oneWay().Stop()
		return f(ctx, params)
	})
}

// Handle makes s answer m with f, which passes items to send. They reach the client within a millisecond or so.
func (m Stream[P, I, R]) Handle(s *Server, f func(ctx context.Context, params P, send func(I) error) (R, error)) {
	register(s, Method(m), func(ctx context.Context, params P, conn link) (R, error) {
		defer conn.oneWay().Stop()
		return f(ctx, params, func(item I) error { return writeLine(conn.out, reply[I, None]{Item: &item}) })
	})
}

// Handle makes s answer m with f, which writes the bytes to w.
func (m Raw[P, R]) Handle(s *Server, f func(ctx context.Context, params P, w io.Writer) (R, error)) {
	register(s, Method(m), func(ctx context.Context, params P, conn link) (R, error) {
		defer conn.oneWay().Stop()
		return f(ctx, params, chunker{conn.out})
	})
}

func register[P, R any](s *Server, m Method, f func(context.Context, P, link) (R, error)) {
	if s.handlers == nil {
		s.handlers = map[string]handler{}
	}
	s.handlers[m.Name] = handler{m, func(ctx context.Context, raw json.RawMessage, conn link) error {
		var params P
		if len(raw) > 0 {
			if err := json.Unmarshal(raw, &params); err != nil {
				return Errorf(Invalid, "bad parameters for %s: %v", m.Name, err)
			}
		}
		result, err := f(ctx, params, conn)
		if err != nil {
			return err
		}
		return writeLine(conn.out, reply[None, R]{Result: &result})
	}}
}

// Serve answers calls on l until ctx ends or l fails, then cancels the calls in progress and waits for them.
// It closes l.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	var calls sync.WaitGroup
	defer calls.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { l.Close() })
	// One goroutine stays for the next call, since a new one must grow its stack several times to decode a request.
	var staying atomic.Bool
	next := make(chan net.Conn)
	defer close(next)
	work := func(conn net.Conn) {
		for conn != nil {
			if s.answer(ctx, conn); staying.Swap(true) {
				return
			}
			conn = <-next
			staying.Store(false)
		}
	}
	for {
		conn, err := l.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return err
		}
		select {
		case next <- conn:
		default:
			calls.Go(func() { work(conn) })
		}
	}
}

// answer serves the one call on conn. A call that fails because the server is stopping gets no last line, so that
// its client sees a hang-up and may retry with the next server.
func (s *Server) answer(serving context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(serving)
	defer cancel()
	// Reads end at once. Writes get a moment, so that a handler that is told to stop can still say goodbye.
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	})()

	in, out := bufio.NewReader(conn), newOutbox(conn)
	defer out.close()
	h, params, err := s.accept(ctx, conn, in)
	if err == nil {
		err = h.call(ctx, params, link{in, out, conn, cancel})
	}
	if err != nil && ctx.Err() == nil {
		_ = writeError(out, err) // fails only if the client has gone
	}
}

// accept reads a request and finds its handler.
func (s *Server) accept(ctx context.Context, conn net.Conn, in *bufio.Reader) (handler, json.RawMessage, error) {
	timer := time.AfterFunc(requestTimeout, func() { _ = conn.SetReadDeadline(time.Now()) })
	defer timer.Stop()
	line, err := readLine(in)
	if err != nil {
		return handler{}, nil, errors.Join(err, ctx.Err())
	}
	var req request[json.RawMessage]
	if err := json.Unmarshal(line, &req); err != nil {
		return handler{}, nil, Errorf(Invalid, "the request is not a line of JSON: %v", err)
	}
	h, ok := s.handlers[req.Method]
	switch {
	case req.Build != "" && req.Build != build.ID && !h.AnyBuild:
		return h, nil, Errorf(Conflict, "the running cb is build %s and this one is %s; run cb stop and try again",
			build.ID, req.Build)
	case !ok:
		return h, nil, Errorf(NotFound, "there is no method %q; this service has %s",
			req.Method, strings.Join(slices.Sorted(maps.Keys(s.handlers)), ", "))
	}
	return h, req.Params, nil
}

// call runs the handler. A panic costs that call alone.
func (h handler) call(ctx context.Context, params json.RawMessage, conn link) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "method", h.Name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s hit a bug in cb: %v", h.Name, cause)
		}
	}()
	return h.run(ctx, params, conn)
}

// Refuse answers the call on conn with err, whatever it asks, and closes conn.
func Refuse(conn net.Conn, err error) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = readLine(bufio.NewReader(conn)) // closing with the request unread would reset the connection
	_ = writeError(conn, err)
}

func writeError(w io.Writer, err error) error {
	return writeLine(w, reply[None, None]{Error: &Error{Code: CodeOf(err), Message: err.Error()}})
}

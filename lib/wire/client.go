package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"code-browser/lib/build"
)

// attempts is how often a method marked Retry is sent before its failure is reported.
const attempts = 3

// A Client makes calls. It holds no connection between them and is safe for concurrent use.
type Client struct {
	// Dial connects to the named service.
	Dial func(ctx context.Context, service string) (net.Conn, error)
}

// Call sends params and returns the result.
func (m Unary[P, R]) Call(ctx context.Context, c *Client, params P) (R, error) {
	return call[P, None, R](ctx, c, Method(m), params, receiver[None]{})
}

// Send writes the request of a call whose result another process will Receive. The service is then at work while that
// process starts.
func (m Unary[P, R]) Send(conn io.Writer, params P) error {
	return writeLine(conn, request[P]{m.Name, params, build.ID})
}

// Receive is Call, after Send has written the same params to sent, which it closes. If the service died meanwhile, the
// call is made again.
func (m Unary[P, R]) Receive(ctx context.Context, c *Client, params P, sent io.ReadCloser) (R, error) {
	defer context.AfterFunc(ctx, func() { sent.Close() })()
	result, err := receive[None, R](sent, Method(m), &receiver[None]{})
	if errors.Is(err, errHungUp) && m.Retry {
		return m.Call(ctx, c, params)
	}
	return result, err
}

// Call sends params and passes each item to each as it arrives. An error from each cancels the call and is returned.
// A retry goes on after the items that were passed on, provided that its answer begins with just those.
func (m Stream[P, I, R]) Call(ctx context.Context, c *Client, params P, each func(I) error) (R, error) {
	return call[P, I, R](ctx, c, Method(m), params, receiver[I]{item: each})
}

// Collect sends params and returns all the items.
func (m Stream[P, I, R]) Collect(ctx context.Context, c *Client, params P) ([]I, R, error) {
	var items []I
	result, err := call[P, I, R](ctx, c, Method(m), params, receiver[I]{
		item:  func(item I) error { items = append(items, item); return nil },
		reset: func() { items = nil },
	})
	if err != nil {
		return nil, result, err
	}
	return items, result, nil
}

// Call sends params and copies the bytes to w. Once a byte has been written, the call is not retried.
func (m Raw[P, R]) Call(ctx context.Context, c *Client, params P, w io.Writer) (R, error) {
	return call[P, None, R](ctx, c, Method(m), params, receiver[None]{bytes: w})
}

// Collect sends params and returns all the bytes. A caller that knows their number passes it as sizeHint.
func (m Raw[P, R]) Collect(ctx context.Context, c *Client, params P, sizeHint int) ([]byte, R, error) {
	content := newCollector(sizeHint)
	result, err := call[P, None, R](ctx, c, Method(m), params, receiver[None]{bytes: content, reset: content.reset})
	if err != nil {
		return nil, result, err
	}
	return content.bytes(), result, nil
}

// CallJSON calls a method that is known only by name. It passes items to each and copies raw bytes to w.
func (c *Client) CallJSON(
	ctx context.Context, method string, params json.RawMessage, each func(json.RawMessage) error, w io.Writer,
) (json.RawMessage, error) {
	return call[json.RawMessage, json.RawMessage, json.RawMessage](
		ctx, c, Method{Name: method}, params, receiver[json.RawMessage]{item: each, bytes: w})
}

// A receiver takes what comes before a call's result.
type receiver[I any] struct {
	item  func(I) error
	bytes io.Writer
	reset func() // forgets what was received, so that the call can start again; nil if that is impossible

	passed trail // the items that it has taken
	wrote  bool  // whether it has taken bytes
}

// offer passes on the last item of a trail, unless an earlier attempt has.
func (r *receiver[I]) offer(item I, seen trail) error {
	switch {
	case seen.items > r.passed.items:
		r.passed = seen
		return r.item(item)
	case seen.items == r.passed.items && seen != r.passed:
		return errDiverged
	}
	return nil
}

// errHungUp marks a connection that ended before its last line.
var errHungUp = errors.New("connection ended early")

func call[P, I, R any](ctx context.Context, c *Client, m Method, params P, to receiver[I]) (R, error) {
	for attempt := 1; ; attempt++ {
		result, err := exchange[P, I, R](ctx, c, m, params, &to)
		switch {
		case err != nil && ctx.Err() != nil:
			return result, ctx.Err()
		case !errors.Is(err, errHungUp) && !errors.Is(err, errDiverged):
			return result, err
		case !m.Retry || attempt == attempts || errors.Is(err, errDiverged) || to.wrote && to.reset == nil:
			return result, Errorf(Unavailable, "the %s service stopped before it finished %s; try again", m.Service(), m.Name)
		case to.reset != nil:
			to.reset()
			to.passed = trail{}
		}
	}
}

func exchange[P, I, R any](ctx context.Context, c *Client, m Method, params P, to *receiver[I]) (R, error) {
	var none R
	conn, err := c.Dial(ctx, m.Service())
	if err != nil {
		return none, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// A service may refuse and hang up without reading, so a failed write still goes on to look for its reason.
	if err := Unary[P, R](m).Send(conn, params); err != nil && !isNetError(err) {
		conn.Close()
		return none, err
	}
	return receive[I, R](conn, m, to)
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}

func receive[I, R any](conn io.ReadCloser, m Method, to *receiver[I]) (R, error) {
	var none R
	defer conn.Close()
	r, _ := readers.Get().(*bufio.Reader)
	r.Reset(conn)
	defer readers.Put(r)
	defer r.Reset(nil)
	for seen := (trail{}); ; {
		line, err := readLine(r)
		if errors.Is(err, errLongLine) {
			return none, err
		} else if err != nil {
			return none, errHungUp
		}
		var message reply[I, R]
		if err := json.Unmarshal(line, &message); err != nil {
			return none, fmt.Errorf("unreadable answer to %s: %w", m.Name, err)
		}
		switch {
		case message.Error != nil:
			return none, message.Error
		case message.Result != nil && seen.items < to.passed.items:
			return none, errDiverged
		case message.Result != nil:
			return *message.Result, nil
		case message.Item != nil && to.item != nil:
			seen = seen.then(line)
			err = to.offer(*message.Item, seen)
		case message.Bytes > 0 && message.Bytes <= MaxChunk && to.bytes != nil:
			to.wrote = true
			err = pass(to.bytes, r, message.Bytes)
			if errors.Is(err, io.EOF) || isNetError(err) {
				err = errHungUp
			}
		default:
			err = fmt.Errorf("unexpected answer to %s: %.80q", m.Name, line)
		}
		if err != nil {
			return none, err
		}
	}
}

// pass is io.CopyN without the buffer that it allocates, which would leave as much garbage as there is content.
func pass(to io.Writer, from *bufio.Reader, size int) error {
	for size > 0 {
		if _, err := from.Peek(1); err != nil {
			return err
		}
		part, _ := from.Peek(min(size, from.Buffered())) // which needs no read
		if _, err := to.Write(part); err != nil {
			return err
		}
		done, _ := from.Discard(len(part))
		size -= done
	}
	return nil
}

func isNetError(err error) bool {
	_, ok := errors.AsType[*net.OpError](err)
	return ok
}

package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	// MaxFrame bounds the bytes of one frame.
	MaxFrame = 64 << 10
	// window is how many frames of input may be unacknowledged. The server has room for them all, so it never stops
	// reading, and sees a client hang up even when the input has no taker.
	window = 8
)

// A Duplex method exchanges frames after parameters P, and ends with a result R.
//
//	→ {"frame":"stdin","bytes":N} and N raw bytes      ← {"frame":"ack"} once they have been taken
//	→ {"frame":"eof"}
//	→ {"frame":"resize","size":{"rows":…,"columns":…}}
//	← {"frame":"stdout","bytes":N} or {"frame":"stderr","bytes":N}, and N raw bytes
type Duplex[P, R any] Method

// A Size is that of a terminal.
type Size struct {
	Rows    uint16 `json:"rows"`
	Columns uint16 `json:"columns"`
}

// Streams are a command's input and output. A client may leave any of them nil; a handler gets them all.
type Streams struct {
	// Stdin may still be in a Read when the call returns.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Resize         <-chan Size
}

type frameKind string

const (
	frameStdin  frameKind = "stdin"
	frameEOF    frameKind = "eof"
	frameResize frameKind = "resize"
	frameAck    frameKind = "ack"
	frameStdout frameKind = "stdout"
	frameStderr frameKind = "stderr"
)

type frame struct {
	Kind  frameKind `json:"frame"`
	Bytes int       `json:"bytes,omitempty"`
	Size  Size      `json:"size,omitzero"`
}

// A framer sends whole frames from any goroutine.
type framer struct {
	mu sync.Mutex
	w  io.Writer
}

func (f *framer) send(head frame, body []byte) error {
	head.Bytes = len(body)
	line, err := json.Marshal(head)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	_, err = f.w.Write(slices.Concat(line, []byte("\n"), body))
	return err
}

// An outlet is one stream of a handler's output.
type outlet struct {
	to   *framer
	kind frameKind
}

func (o outlet) Write(p []byte) (n int, err error) {
	for body := range slices.Chunk(p, MaxFrame) {
		if err := o.to.send(frame{Kind: o.kind}, body); err != nil {
			return n, err
		}
		n += len(body)
	}
	return n, nil
}

// Call sends params, carries the streams until the result arrives, and returns it. It is never retried.
func (m Duplex[P, R]) Call(ctx context.Context, c *Client, params P, streams Streams) (R, error) {
	var none R
	conn, err := c.Dial(ctx, Method(m).Service())
	if err != nil {
		return none, err
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	if err := Unary[P, R](m).Send(conn, params); err != nil && !isNetError(err) {
		return none, err
	}
	out, unacknowledged := &framer{w: conn}, make(chan struct{}, window)
	go sendInput(ctx, out, streams.Stdin, unacknowledged)
	go sendSizes(ctx, out, streams.Resize)

	result, err := receiveFrames[R](bufio.NewReaderSize(conn, bufferSize), streams, unacknowledged)
	switch {
	case err != nil && ctx.Err() != nil:
		return none, ctx.Err()
	case errors.Is(err, errHungUp):
		return none, Errorf(Unavailable, "the %s service stopped before it finished %s", Method(m).Service(), m.Name)
	}
	return result, err
}

func sendInput(ctx context.Context, out *framer, input io.Reader, unacknowledged chan<- struct{}) {
	defer out.send(frame{Kind: frameEOF}, nil) //nolint:errcheck // the reading side reports a broken connection
	if input == nil {
		return
	}
	for buffer := make([]byte, MaxFrame); ; {
		n, err := input.Read(buffer)
		if n > 0 {
			select {
			case unacknowledged <- struct{}{}:
				err = errors.Join(err, out.send(frame{Kind: frameStdin}, buffer[:n]))
			case <-ctx.Done():
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func sendSizes(ctx context.Context, out *framer, sizes <-chan Size) {
	for sizes != nil {
		select {
		case size, ok := <-sizes:
			if !ok || out.send(frame{Kind: frameResize, Size: size}, nil) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func receiveFrames[R any](r *bufio.Reader, streams Streams, unacknowledged <-chan struct{}) (R, error) {
	var none R
	sinks := map[frameKind]io.Writer{frameStdout: streams.Stdout, frameStderr: streams.Stderr}
	for buffer := make([]byte, MaxFrame); ; {
		line, err := readLine(r)
		if errors.Is(err, errLongLine) {
			return none, err
		} else if err != nil {
			return none, errHungUp
		}
		var message struct {
			frame
			Result *R     `json:"result"`
			Error  *Error `json:"error"`
		}
		if err := json.Unmarshal(line, &message); err != nil {
			return none, fmt.Errorf("unreadable frame: %w", err)
		}
		sink, isOutput := sinks[message.Kind]
		switch {
		case message.Error != nil:
			return none, message.Error
		case message.Result != nil:
			return *message.Result, nil
		case message.Kind == frameAck && len(unacknowledged) > 0:
			<-unacknowledged
		case isOutput && message.Bytes > 0 && message.Bytes <= MaxFrame:
			body := buffer[:message.Bytes]
			if _, err := io.ReadFull(r, body); err != nil {
				return none, errHungUp
			}
			if sink == nil {
				continue
			}
			if _, err := sink.Write(body); err != nil {
				return none, err
			}
		default:
			return none, fmt.Errorf("unexpected frame: %.80q", line)
		}
	}
}

// Handle makes s answer m with f, which must not write to the streams after it returns.
func (m Duplex[P, R]) Handle(s *Server, f func(context.Context, P, Streams) (R, error)) {
	register(s, Method(m), func(ctx context.Context, params P, conn link) (R, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		out := &framer{w: conn.raw}
		in := &inlet{ctx: ctx, out: out, frames: make(chan []byte, window), sizes: make(chan Size, 1)}
		go func() {
			in.fill(conn.in)
			conn.hangUp()
		}()
		result, err := f(ctx, params, Streams{in, outlet{out, frameStdout}, outlet{out, frameStderr}, in.sizes})
		// A reader that f left behind must not acknowledge in the middle of the last line.
		out.mu.Lock()
		out.w = io.Discard
		out.mu.Unlock()
		return result, err
	})
}

// An inlet is a handler's input.
type inlet struct {
	ctx    context.Context
	out    *framer
	frames chan []byte
	sizes  chan Size
	unread []byte
}

// fill returns when the client hangs up or breaks the rules.
func (in *inlet) fill(r *bufio.Reader) {
	for ended := false; ; {
		var head frame
		if line, err := readLine(r); err != nil || json.Unmarshal(line, &head) != nil {
			return
		}
		switch {
		case head.Kind == frameResize:
			select {
			case <-in.sizes: // only the latest matters
			default:
			}
			in.sizes <- head.Size
		case head.Kind == frameEOF && !ended:
			ended = true
			close(in.frames)
		case head.Kind == frameStdin && !ended && head.Bytes > 0 && head.Bytes <= MaxFrame && len(in.frames) < window:
			body := make([]byte, head.Bytes)
			if _, err := io.ReadFull(r, body); err != nil {
				return
			}
			in.frames <- body
		default:
			return
		}
	}
}

func (in *inlet) Read(p []byte) (int, error) {
	if len(in.unread) == 0 {
		select {
		case in.unread = <-in.frames:
		case <-in.ctx.Done():
			return 0, in.ctx.Err()
		}
		if in.unread == nil {
			return 0, io.EOF
		}
		if err := in.out.send(frame{Kind: frameAck}, nil); err != nil {
			return 0, err
		}
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

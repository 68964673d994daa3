package wire

import (
	"bufio"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// flushDelay is how long a reply may wait for others to share its system call.
const flushDelay = time.Millisecond

// An outbox buffers replies, so that a long list costs few writes and a lone item still arrives promptly.
type outbox struct {
	mu    sync.Mutex
	w     *bufio.Writer // nil once closed
	timer *time.Timer   // set while a flush is due
}

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}

func newOutbox(w io.Writer) *outbox {
	buffered, _ := writers.Get().(*bufio.Writer)
	buffered.Reset(w)
	return &outbox{w: buffered}
}

func (o *outbox) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.w == nil {
		return 0, net.ErrClosed
	}
	if o.timer == nil {
		o.timer = time.AfterFunc(flushDelay, o.flush)
	}
	return o.w.Write(p)
}

// flush sends what is buffered. A failure is kept by the buffer and returned by the next Write.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer = nil; o.w != nil {
		_ = o.w.Flush()
	}
}

// close flushes, and passes the buffer on to another call.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer != nil {
		o.timer.Stop()
	}
	_ = o.w.Flush()
	o.w.Reset(nil)
	writers.Put(o.w)
	o.w = nil
}

// A chunker frames what is written to it as runs of raw bytes.
type chunker struct{ w io.Writer }

func (c chunker) Write(p []byte) (n int, err error) {
	for chunk := range slices.Chunk(p, MaxChunk) {
		if err := writeLine(c.w, reply[None, None]{Bytes: len(chunk)}); err != nil {
			return n, err
		}
		written, err := c.w.Write(chunk)
		if n += written; err != nil {
			return n, err
		}
	}
	return n, nil
}

package wire

import (
	"bufio"
	"io"
	"slices"
	"sync"
	"time"
)

// flushDelay is how long a reply may wait for others to share its system call.
const flushDelay = time.Millisecond

// An outbox buffers replies, so that a long list costs few writes and a lone item still arrives promptly.
type outbox struct {
	mu    sync.Mutex
	w     *bufio.Writer
	timer *time.Timer // set while a flush is due
}

func newOutbox(w io.Writer) *outbox { return &outbox{w: bufio.NewWriterSize(w, bufferSize)} }

func (o *outbox) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer == nil {
		o.timer = time.AfterFunc(flushDelay, o.flush)
	}
	return o.w.Write(p)
}

// flush sends what is buffered. A failure is kept by the buffer and returned by the next Write.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	_ = o.w.Flush()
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

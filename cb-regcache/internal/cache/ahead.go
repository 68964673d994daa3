package cache

import "io"

// A reader is ahead by up to aheadChunks reads of aheadBytes.
const aheadChunks, aheadBytes = 32, 32 << 10

// An ahead reads in a goroutine of its own, and gives all that has come in one piece. TLS yields 16 KiB at a time, and
// system calls for pieces that small would be most of the cost of a miss. It never waits for more, so it adds no delay.
type ahead struct {
	full, free chan []byte
	err        error // set before full is closed

	chunk, unread []byte
}

// readAhead goes on until from fails, or has no more room and done is closed.
func readAhead(from io.Reader, done <-chan struct{}) io.Reader {
	a := &ahead{full: make(chan []byte, aheadChunks), free: make(chan []byte, aheadChunks)}
	go func() {
		defer close(a.full)
		for made := 0; a.err == nil; {
			var chunk []byte
			if len(a.free) == 0 && made < aheadChunks {
				chunk, made = make([]byte, aheadBytes), made+1
			} else {
				select {
				case chunk = <-a.free:
				case <-done:
					a.err = io.ErrClosedPipe
					return
				}
			}
			var n int
			n, a.err = from.Read(chunk[:aheadBytes])
			a.full <- chunk[:n]
		}
	}()
	return a
}

func (a *ahead) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(a.unread) == 0 {
			if a.chunk != nil {
				a.free <- a.chunk
			}
			if a.chunk = nil; n > 0 && len(a.full) == 0 {
				break
			}
			var more bool
			if a.chunk, more = <-a.full; !more {
				return n, a.err
			}
			a.unread = a.chunk
		}
		copied := copy(p[n:], a.unread)
		n, a.unread = n+copied, a.unread[copied:]
	}
	return n, nil
}

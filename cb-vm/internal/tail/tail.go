// Package tail keeps the end of a stream.
package tail

import (
	"slices"
	"sync"
)

// A Buffer is safe for concurrent use, and takes at most about twice its size in memory.
type Buffer struct {
	size int

	mu    sync.Mutex
	bytes []byte
	total int64
}

// New returns a buffer that keeps the last size bytes.
func New(size int) *Buffer { return &Buffer{size: size} }

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(p))
	if b.bytes = append(b.bytes, b.last(p)...); len(b.bytes) >= 2*b.size {
		b.bytes = append(b.bytes[:0], b.last(b.bytes)...)
	}
	return len(p), nil
}

func (b *Buffer) last(p []byte) []byte { return p[max(0, len(p)-b.size):] }

// Bytes returns a copy of what is kept.
func (b *Buffer) Bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.last(b.bytes))
}

// Total counts all that was written.
func (b *Buffer) Total() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// Package bounded holds foreign bytes within a limit: by refusing more, or by keeping their start.
package bounded

import (
	"bytes"
	"strings"
)

// A Buffer collects a stream that is of use only if it is whole.
type Buffer struct {
	limit   int
	tooMuch error
	kept    bytes.Buffer // not embedded, since its other ways to write know no limit
}

// NewBuffer returns a buffer that fails with tooMuch any write that would take it past limit bytes.
func NewBuffer(limit int, tooMuch error) *Buffer { return &Buffer{limit: limit, tooMuch: tooMuch} }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.kept.Len()+len(p) > b.limit {
		return 0, b.tooMuch
	}
	return b.kept.Write(p)
}

// Bytes returns what was written. It is not a copy.
func (b *Buffer) Bytes() []byte { return b.kept.Bytes() }

func (b *Buffer) String() string { return b.kept.String() }

// Reset empties the buffer.
func (b *Buffer) Reset() { b.kept.Reset() }

// A Head keeps the first Limit bytes of a stream, and takes the rest without keeping it.
type Head struct {
	Limit int
	kept  []byte
}

func (h *Head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.Limit-len(h.kept))]...)
	return len(p), nil
}

func (h *Head) String() string { return string(h.kept) }

// Text returns the first limit bytes of s, less all that is not UTF-8, as a character that was cut in two is not.
func Text(s string, limit int) string { return strings.ToValidUTF8(s[:min(len(s), limit)], "") }

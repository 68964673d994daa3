package wire

import (
	"bytes"
	"slices"
	"testing"
)

func TestACollectorHoldsLittleMoreThanItIsGiven(t *testing.T) {
	content := bytes.Repeat([]byte("0123456789a"), 400_000)
	for _, hint := range []int{0, 5, len(content) - 1, len(content)} {
		c := newCollector(hint)
		_, _ = c.Write([]byte("from an attempt that failed"))
		c.reset()
		for chunk := range slices.Chunk(content, 30_000) {
			_, _ = c.Write(chunk)
		}
		held := 0
		for _, part := range c.parts {
			held += cap(part)
		}
		if got := c.bytes(); !bytes.Equal(got, content) || held > len(content)+MaxChunk {
			t.Errorf("with a hint of %d: got %d of %d bytes, in room for %d", hint, len(got), len(content), held)
		}
	}
}

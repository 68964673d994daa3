package wire

import "slices"

// A collector gathers bytes in parts, and joins them once. A buffer that doubles would take up to four times their size.
type collector struct {
	parts [][]byte
}

func newCollector(sizeHint int) *collector { return &collector{[][]byte{make([]byte, 0, sizeHint)}} }

func (c *collector) Write(p []byte) (int, error) {
	last := &c.parts[len(c.parts)-1]
	fits := min(len(p), cap(*last)-len(*last))
	*last = append(*last, p[:fits]...)
	if rest := p[fits:]; len(rest) > 0 {
		c.parts = append(c.parts, append(make([]byte, 0, max(len(rest), min(2*cap(*last), MaxChunk))), rest...))
	}
	return len(p), nil
}

func (c *collector) reset() { c.parts = [][]byte{c.parts[0][:0]} }

func (c *collector) bytes() []byte {
	if len(c.parts) == 1 {
		return c.parts[0]
	}
	return slices.Concat(c.parts...)
}

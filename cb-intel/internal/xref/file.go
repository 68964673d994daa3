package xref

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"strings"
)

// magic starts a stored index. It changes whenever the layout does, or what the columns mean.
const magic = "cb xref 1\n"

// ErrDamaged means that a stored index is not what Write wrote.
var ErrDamaged = errors.New("the stored index is damaged, or from another version of cb")

func (x *Index) columns() ([]*[]uint32, []*string) {
	return []*[]uint32{
		&x.paths.ends, &x.unit, &x.first, &x.line, &x.start, &x.end, &x.symbol,
		&x.names.ends, &x.docs.ends, &x.posted, &x.postings, &x.method, &x.implements,
	}, []*string{&x.paths.all, &x.names.all, &x.docs.all}
}

// Write stores the index: each column after its length, and then a checksum.
func (x *Index) Write(w io.Writer) error {
	sum := crc32.NewIEEE()
	out := bufio.NewWriter(io.MultiWriter(w, sum)) // which keeps any error for Flush
	number := func(n uint32) { _, _ = out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), n)) }
	_, _ = out.WriteString(magic)
	numbers, texts := x.columns()
	for _, column := range numbers {
		number(uint32(len(*column)))
		for _, n := range *column {
			number(n)
		}
	}
	for _, text := range texts {
		number(uint32(len(*text)))
		_, _ = out.WriteString(*text)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	number(sum.Sum32())
	return out.Flush()
}

// A loader reads a known number of bytes. After any fault it returns nothing but zeros.
type loader struct {
	r      io.Reader
	left   int64
	sum    uint32
	buffer [64 << 10]byte
	failed bool
}

// take returns the next n bytes, or as many as the buffer holds.
func (l *loader) take(n int) []byte {
	part := l.buffer[:min(n, len(l.buffer))]
	if _, err := io.ReadFull(l.r, part); err != nil || l.failed {
		l.failed = true
		clear(part)
	}
	l.left, l.sum = l.left-int64(len(part)), crc32.Update(l.sum, crc32.IEEETable, part)
	return part
}

// length reads how many items of some size follow, which must be there to read.
func (l *loader) length(size int64) int {
	n := int64(binary.LittleEndian.Uint32(l.take(4)))
	if l.failed = l.failed || n*size > l.left; l.failed {
		return 0
	}
	return int(n)
}

// Load reads what Write stored, which is of some size. It allocates little more than that.
func Load(r io.Reader, size int64) (*Index, error) {
	l, x := &loader{r: r, left: size}, new(Index)
	if string(l.take(len(magic))) != magic {
		return nil, ErrDamaged
	}
	numbers, texts := x.columns()
	for _, column := range numbers {
		*column = make([]uint32, l.length(4))
		for rest := *column; len(rest) > 0; {
			part := l.take(4 * len(rest))
			for i := range len(part) / 4 {
				rest[i] = binary.LittleEndian.Uint32(part[4*i:])
			}
			rest = rest[len(part)/4:]
		}
	}
	for _, text := range texts {
		var all strings.Builder
		n := l.length(1)
		for all.Grow(n); all.Len() < n; {
			all.Write(l.take(n - all.Len()))
		}
		*text = all.String()
	}
	if sum := l.sum; binary.LittleEndian.Uint32(l.take(4)) != sum || l.failed {
		return nil, ErrDamaged
	}
	return x, nil
}

// Package codec is a compact binary form for what workers send and the cache keeps. JSON and gob each take longer to
// read a file's cached structure than the whole answer may.
//
// A type lists its fields once, in a Code method that serves for both writing and reading.
package codec

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed is the failure to read bytes that Encode did not write.
var ErrMalformed = errors.New("malformed data")

// A Value can be written and read.
type Value interface{ Code(*Codec) }

// A Codec either writes the values that it is shown, or overwrites them with what it reads.
type Codec struct {
	data            []byte
	reading, failed bool
}

// Encode returns a value's bytes.
func Encode(v Value) []byte {
	var c Codec
	v.Code(&c)
	return c.data
}

// Decode fills in a zero value. The data need not be trusted, and is not kept.
func Decode(data []byte, v Value) error {
	c := Codec{data: data, reading: true}
	if v.Code(&c); c.failed || len(c.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// Require makes reading fail unless a condition holds.
func (c *Codec) Require(condition bool) {
	if c.reading && !condition {
		c.data, c.failed = nil, true
	}
}

func (c *Codec) take(size int) []byte {
	if c.Require(size >= 0 && size <= len(c.data)); c.failed {
		return nil
	}
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

// Int codes numbers.
func Int[T ~int | ~int32 | ~uint32](c *Codec, numbers ...*T) {
	for _, n := range numbers {
		if !c.reading {
			c.data = binary.AppendVarint(c.data, int64(*n))
			continue
		}
		value, size := binary.Varint(c.data)
		c.Require(size > 0)
		c.take(size)
		*n = T(value)
	}
}

// Bool codes a truth value.
func Bool(c *Codec, b *bool) {
	var n int
	if *b {
		n = 1
	}
	if Int(c, &n); c.reading {
		*b = n != 0
	}
}

// String codes strings.
func String[T ~string](c *Codec, texts ...*T) {
	for _, s := range texts {
		size := len(*s)
		if Int(c, &size); c.reading {
			*s = T(c.take(size))
		} else {
			c.data = append(c.data, *s...)
		}
	}
}

// Fixed codes arrays of bytes, whose lengths the reader knows.
func Fixed(c *Codec, arrays ...[]byte) {
	for _, array := range arrays {
		if c.reading {
			copy(array, c.take(len(array)))
		} else {
			c.data = append(c.data, array...)
		}
	}
}

// Slice codes a list, each of whose items takes at least a byte.
func Slice[T any](c *Codec, items *[]T, code func(*T, *Codec)) {
	// A length that was read is believed only as items bear it out, since one may be much larger than its bytes.
	const firstRoom, growth = 1024, 4
	count := len(*items)
	Int(c, &count)
	for i := 0; i < count && !c.failed; i++ {
		if c.reading {
			if i == cap(*items) {
				*items = append(make([]T, 0, min(count, max(firstRoom, growth*i))), *items...)
			}
			*items = (*items)[:i+1]
		}
		code(&(*items)[i], c)
	}
}

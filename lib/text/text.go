// Package text reads a blob as lines of UTF-8, the same way in every program, so that they agree on lines and offsets.
package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// An Encoding is how a blob stores its characters.
type Encoding string

// The encodings that Detect tells apart.
const (
	UTF8    Encoding = "UTF-8"
	UTF8BOM Encoding = "UTF-8 with BOM"
	UTF16LE Encoding = "UTF-16LE"
	UTF16BE Encoding = "UTF-16BE"
	Latin1  Encoding = "Latin-1"
	Binary  Encoding = "binary"
)

// SniffLength is how far into a blob a NUL byte makes it binary. Git looks as far.
const SniffLength = 8000

const bom = "\uFEFF"

// IsUTF16 reports whether the encoding's lines differ from the ones that git finds in the raw bytes.
func (e Encoding) IsUTF16() bool { return e == UTF16LE || e == UTF16BE }

// Detect judges a blob by its content alone.
//
// A blob is UTF-16 only if it has a byte order mark and decodes without loss. It is Latin-1 only if it holds no
// multi-byte UTF-8 at all: otherwise one stray byte could make a bidi override pass for accented letters.
func Detect(blob []byte) Encoding {
	switch {
	case bytes.HasPrefix(blob, []byte{0xff, 0xfe}) && validUTF16(blob, binary.LittleEndian):
		return UTF16LE
	case bytes.HasPrefix(blob, []byte{0xfe, 0xff}) && validUTF16(blob, binary.BigEndian):
		return UTF16BE
	case bytes.IndexByte(blob[:min(len(blob), SniffLength)], 0) >= 0:
		return Binary
	case bytes.HasPrefix(blob, []byte(bom)):
		return UTF8BOM
	case utf8.Valid(blob) || hasMultiByte(blob):
		return UTF8
	}
	return Latin1
}

// validUTF16 also wants a zero byte, which any UTF-16 with a newline or an ASCII letter has, and lines if the
// bytes have some. Without that, two bytes in front of a script would turn it into ideographs while a shell still ran it.
func validUTF16(blob []byte, order binary.ByteOrder) bool {
	if len(blob)%2 != 0 || len(blob) > 2 && bytes.IndexByte(blob, 0) < 0 {
		return false
	}
	wantLow, hasLines := false, false
	for i := 0; i < len(blob); i += 2 {
		unit := order.Uint16(blob[i:])
		if low := unit&0xfc00 == 0xdc00; unit == 0 || low != wantLow {
			return false
		}
		wantLow = unit&0xfc00 == 0xd800
		hasLines = hasLines || unit == '\n'
	}
	return !wantLow && (hasLines || bytes.Count(blob, []byte("\n")) < 2)
}

func hasMultiByte(blob []byte) bool {
	for i, c := range blob {
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(blob[i:]); size > 1 {
				return true
			}
		}
	}
	return false
}

// Decode returns a blob's text, without a byte order mark. Binary blobs, and stray bytes in UTF-8, come back as they are.
func Decode(blob []byte) (string, Encoding) {
	return decode(blob, func(b []byte) string { return string(b) })
}

// Adopt is Decode without the copy, for a blob that may be large. Nothing may change the blob afterwards.
func Adopt(blob []byte) (string, Encoding) {
	return decode(blob, func(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) })
}

func decode(blob []byte, asString func([]byte) string) (string, Encoding) {
	encoding := Detect(blob)
	switch encoding {
	case UTF16LE:
		return decodeUTF16(blob[2:], binary.LittleEndian), encoding
	case UTF16BE:
		return decodeUTF16(blob[2:], binary.BigEndian), encoding
	case UTF8BOM:
		return asString(blob[len(bom):]), encoding
	case Latin1:
		var s strings.Builder
		s.Grow(len(blob))
		for _, c := range blob {
			s.WriteRune(rune(c))
		}
		return s.String(), encoding
	}
	return asString(blob), encoding
}

func decodeUTF16(blob []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(blob)/2)
	for i := range units {
		units[i] = order.Uint16(blob[2*i:])
	}
	return string(utf16.Decode(units))
}

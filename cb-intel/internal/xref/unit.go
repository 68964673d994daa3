package xref

import (
	"unicode/utf16"
	"unicode/utf8"
)

// A Unit is what a tool counts along a line.
type Unit uint32

// The units, numbered as by SCIP.
const (
	UTF8 Unit = iota + 1
	UTF16
	UTF32
)

func (u Unit) size(r rune, bytes int) int {
	switch u {
	case UTF8:
		return bytes
	case UTF16:
		return utf16.RuneLen(r)
	}
	return 1
}

// Offset returns how many units of a line come before a column, which counts characters from 1.
func (u Unit) Offset(line string, column int) (offset int) {
	for ; column > 1 && line != ""; column-- {
		r, bytes := utf8.DecodeRuneInString(line)
		line, offset = line[bytes:], offset+u.size(r, bytes)
	}
	return offset
}

// Column undoes Offset.
func (u Unit) Column(line string, offset int) (column int) {
	for column = 1; offset > 0 && line != ""; column++ {
		r, bytes := utf8.DecodeRuneInString(line)
		line, offset = line[bytes:], offset-u.size(r, bytes)
	}
	return column
}

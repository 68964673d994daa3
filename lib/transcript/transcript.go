// Package transcript makes lines of a command's output.
//
// It drops the sequences that only colour text or erase a line, and starts a new line where a terminal would overwrite
// one, so nothing that was printed is hidden. Every other control character is left for package safetext to show.
package transcript

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// MaxLine is where a line is broken, in bytes.
const MaxLine = 4 << 10

// maxSequence bounds a sequence that is dropped, in bytes.
const maxSequence = 64

// A Splitter takes output in pieces of any size. The zero value is ready.
type Splitter struct {
	line []byte
}

// Split returns the lines that data completes.
func (s *Splitter) Split(data []byte) (lines []string) {
	for _, c := range data {
		// A carriage return is held until it is known whether more follows on its line.
		if n := len(s.line); n > 0 && s.line[n-1] == '\r' && c != '\n' {
			if s.line = s.line[:n-1]; c != '\r' && n > 1 {
				lines = append(lines, s.take())
			}
		}
		if c == '\n' {
			lines = append(lines, s.take())
			continue
		}
		if len(s.line) >= MaxLine && (utf8.RuneStart(c) && c != '\r' || len(s.line) >= MaxLine+utf8.UTFMax) {
			lines = append(lines, s.take())
		}
		if s.line = append(s.line, c); c == 'm' || c == 'K' {
			s.dropSequence()
		}
	}
	return lines
}

// Rest returns the line that is not yet complete.
func (s *Splitter) Rest() string { return strings.TrimSuffix(string(s.line), "\r") }

func (s *Splitter) take() string {
	line := s.Rest()
	s.line = s.line[:0]
	return line
}

func (s *Splitter) dropSequence() {
	from := max(len(s.line)-maxSequence, 0)
	before, ok := bytes.CutSuffix(bytes.TrimRight(s.line[from:len(s.line)-1], "0123456789;:"), []byte("\x1b["))
	if ok {
		s.line = s.line[:from+len(before)]
	}
}

// Text returns whole output as text.
func Text(output []byte) string {
	var s Splitter
	return strings.Join(append(s.Split(output), s.Rest()), "\n")
}

// Tail returns the end of Text, of limit bytes at most, from the start of a line if there is one. It reports whether
// that leaves anything out.
func Tail(output []byte, limit int) (tail string, cut bool) {
	text := strings.ToValidUTF8(Text(output), "\uFFFD")
	if len(text) <= limit {
		return text, false
	}
	tail = text[len(text)-limit:]
	if _, whole, _ := strings.Cut(tail, "\n"); whole != "" {
		return whole, true
	}
	return strings.ToValidUTF8(tail, ""), true
}

// Package anchor finds a run of lines again in another version of its file, or says that it cannot be sure.
package anchor

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"code-browser/lib/text"
)

// A fingerprint stands for one line's text. Its lowest bit is set on a landmark: a line that has a letter or a digit in it
// and occurs only once in its file. Fingerprints are stored, so the way they are made can never change.
type fingerprint uint64

// The start and the end of a file are landmarks that every version has.
const (
	landmarkBit fingerprint = 1
	startOfFile fingerprint = 1
	endOfFile   fingerprint = 3
)

const printSize = 8

// contextLines is how much is kept on each side of an anchor, for when its file can no longer be read.
const contextLines = 16

func (p fingerprint) isLandmark() bool  { return p&landmarkBit != 0 }
func (p fingerprint) text() fingerprint { return p &^ landmarkBit }

func sameText(a, b []fingerprint) bool {
	return slices.EqualFunc(a, b, func(a, b fingerprint) bool { return a.text() == b.text() })
}

// A File is one version of a file, ready to be searched.
type File struct {
	prints    []fingerprint // by line number, between startOfFile and endOfFile
	landmarks map[fingerprint]int
}

// Index reads a file. Line endings make no difference to it.
func Index(lines text.Lines) *File {
	f := &File{prints: make([]fingerprint, lines.Len()+2), landmarks: map[fingerprint]int{}}
	end := lines.Len() + 1
	f.prints[0], f.prints[end] = startOfFile, endOfFile
	f.landmarks[startOfFile], f.landmarks[endOfFile] = 0, end
	const repeated = -1
	for n := 1; n < end; n++ {
		line, _ := lines.Line(n)
		// A weaker hash would let a change be crafted to draw a thread onto another line.
		sum := sha256.Sum256([]byte(line))
		f.prints[n] = fingerprint(binary.BigEndian.Uint64(sum[:])).text()
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			if _, seen := f.landmarks[f.prints[n]|landmarkBit]; seen {
				f.landmarks[f.prints[n]|landmarkBit] = repeated
			} else {
				f.landmarks[f.prints[n]|landmarkBit] = n
			}
		}
	}
	for p, n := range f.landmarks {
		if n == repeated {
			delete(f.landmarks, p)
		} else {
			f.prints[n] = p
		}
	}
	return f
}

// A Span is some lines along with as much of their surroundings as is known.
type Span struct {
	prints     []fingerprint
	first, end int // the lines themselves, as a slice of prints
}

// Span returns the lines from first to last, which the file must have, with the whole file as their surroundings.
func (f *File) Span(first, last int) Span { return Span{f.prints, first, last + 1} }

// Context returns the span's lines and their near surroundings in the form that is stored, and how many prints
// come before the lines.
func (s Span) Context() (context []byte, above int) {
	above = min(s.first, contextLines)
	for _, p := range s.prints[s.first-above : min(s.end+contextLines, len(s.prints))] {
		context = binary.BigEndian.AppendUint64(context, uint64(p))
	}
	return context, above
}

// FromContext undoes Context for a span of so many lines. It reports false if they do not fit the context.
func FromContext(context []byte, above, lines int) (Span, bool) {
	s := Span{first: above, end: above + lines}
	for ; len(context) >= printSize; context = context[printSize:] {
		s.prints = append(s.prints, fingerprint(binary.BigEndian.Uint64(context)))
	}
	return s, above > 0 && lines > 0 && s.end < len(s.prints)
}

package api

import "code-browser/lib/wire"

// IntelHighlight colours a range of a blob's lines. It may answer for a line twice: first with a quick guess, made
// without reading the file from its start, then with the exact colours if they differ. A file in no known language
// gets no items.
var IntelHighlight = wire.Stream[HighlightParams, Highlight, HighlightResult]{Name: "intel.highlight", Retry: true}

// HighlightParams are the parameters of IntelHighlight. With no Line the range starts at the first line, and with no
// EndLine it ends at the last.
type HighlightParams struct {
	BlobParams
	// Path picks the language.
	Path    Path `json:"path"`
	Line    int  `json:"line,omitempty"`
	EndLine int  `json:"end_line,omitempty"`
}

// A Highlight holds the colours of consecutive lines, starting at Line.
type Highlight struct {
	Line  int      `json:"line"`
	Lines [][]Span `json:"lines"`
}

// HighlightResult ends IntelHighlight.
type HighlightResult struct {
	Language string `json:"language,omitempty"`
}

// A Span is a coloured part of a line: its start, its end and its Class. The offsets count bytes from 0 in the line
// as package text decodes it. A line's spans are in order and do not overlap; plain text has none.
type Span [3]int32

// NewSpan returns the span of the bytes from start up to end.
func NewSpan(start, end int, class Class) Span { return Span{int32(start), int32(end), int32(class)} }

// Start is the offset of the span's first byte.
func (s Span) Start() int { return int(s[0]) }

// End is the offset after the span's last byte.
func (s Span) End() int { return int(s[1]) }

// Class is what the span holds.
func (s Span) Class() Class { return Class(s[2]) }

// A Class is a kind of token. A theme gives each a colour.
type Class int32

// The classes. Their numbers cross the wire, so new ones go at the end.
const (
	ClassPlain Class = iota
	ClassKeyword
	ClassType
	ClassFunction
	ClassString
	ClassEscape
	ClassNumber
	ClassConstant
	ClassComment
	ClassOperator
	ClassBuiltin
	ClassAttribute // decorators, annotations, preprocessor lines, attributes in markup
	ClassTag       // tags in markup, keys in data files
	ClassHeading
	ClassEmphasis
	ClassStrong
	ClassInserted // in a patch file
	ClassDeleted
)

// Package markup is a parsed Markdown document, as it goes from cb-intel's worker to a window.
//
// A document is a flat list of blocks that are as small as a change can sensibly be: a paragraph, a row of a table, a
// line of code. It holds nothing that depends on a width or a theme.
package markup

import (
	"iter"
	"path"
	"strings"

	"code-browser/lib/api"
)

const (
	// MaxSource is the size in bytes of the largest text that is parsed.
	MaxSource = 2 << 20
	// MaxDepth is how many containers may be around a block. Marks that would open more stay as text.
	MaxDepth = 24
)

// ImageMark starts the text that stands for an image.
const ImageMark = "▣"

// IsMarkdown reports whether a file's name says that it is Markdown.
func IsMarkdown(file api.Path) bool {
	switch strings.ToLower(path.Ext(string(file))) {
	case ".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx":
		return true
	}
	return false
}

// A Document is the blocks of a text, in order. Lines that a reader would not see, such as the definitions of links,
// are in no block.
type Document struct {
	Blocks     []Block
	Containers []Container
	Anchors    []Anchor
}

// A Kind says what a block is.
type Kind int32

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Rule
	Header   // the first row of a table
	Row      // any other
	Fence    // the start of some code. Its text is what follows the opening mark
	Code     // one line of it
	FenceEnd // the closing mark
	Source   // one line that is shown as it was written
	Formula  // its text is TeX
	Diagram  // its text is Mermaid
	kinds
)

// A Block is a part of a document, and the lines that it came from. Blocks of HTML may share a line.
type Block struct {
	Kind          Kind
	Line, EndLine int32
	// Level is a heading's, from 1 to 6.
	Level int32
	// Within is the innermost container, counting from 1, or 0.
	Within int32
	// Spaced asks for a blank line above.
	Spaced bool
	Text   Text
	Cells  []Text
	// Images are those that the text or the cells name.
	Images []Image
	// Drawings are the forms of a formula or a diagram, the widest and best first. With none, Note says why.
	Drawings []Drawing
	Note     string
}

// An Image is a picture that a text refers to.
type Image struct {
	Target string
	// Width is how many pixels wide the author wants it, or 0.
	Width int32
}

// A Drawing is lines of characters that make a figure.
type Drawing []Text

// A Shape says what a container is.
type Shape int32

// The shapes of container.
const (
	Quote Shape = iota
	Item        // of a list, or a footnote
	Details
	Note
	Tip
	Important
	Warning
	Caution
	shapes
)

// A Container is something that indents its blocks.
type Container struct {
	Shape Shape
	// Within is the container around this one, as in a Block.
	Within int32
	// Marker goes before the first line of an Item or Details.
	Marker string
}

// An Anchor is what a link's #fragment can name.
type Anchor struct {
	ID   string
	Line int32
}

// Find returns the line that a fragment names. As on GitHub, case does not count.
func (d *Document) Find(fragment string) (line int, ok bool) {
	fragment = strings.TrimPrefix(fragment, "user-content-")
	for _, anchor := range d.Anchors {
		if strings.EqualFold(anchor.ID, fragment) {
			return int(anchor.Line), true
		}
	}
	return 0, false
}

// An Align is where text goes in the room that it has.
type Align int32

// The alignments.
const (
	Left Align = iota
	Centre
	Right
)

// A Text is characters and how they look. A newline in it breaks the line.
type Text struct {
	Text string
	// Spans cover all of the text, in order.
	Spans []Span
	Align Align
}

// A Look is a set of ways in which text stands out.
type Look int32

// The looks.
const (
	Strong Look = 1 << iota
	Emphasis
	Struck
	Literal // code among prose
	Key
	Math
	Alt    // stands for an image
	Stroke // the lines of a drawing
	// Hidden is what a reader would not see and a reviewer must: a link's target, a comment, a tag's attributes.
	Hidden
)

// A Span is the bytes from the end of the span before it up to End.
type Span struct {
	End   int32
	Look  Look
	Class api.Class
	// Target is where it links to, if anywhere.
	Target string
}

// Plain returns s with one look.
func Plain(s string, look Look) Text {
	if s == "" {
		return Text{}
	}
	return Text{Text: s, Spans: []Span{{End: int32(len(s)), Look: look}}}
}

// Parts yields each span with its text.
func (t Text) Parts() iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		start := int32(0)
		for _, span := range t.Spans {
			if !yield(t.Text[start:span.End], span) {
				return
			}
			start = span.End
		}
	}
}

// Visible returns the text without the spans that have any of some looks, nor the hidden ones.
func (t Text) Visible(without Look) string {
	var visible strings.Builder
	for part, span := range t.Parts() {
		if span.Look&(Hidden|without) == 0 {
			visible.WriteString(part)
		}
	}
	return visible.String()
}

// Package extract reads syntax trees, guided by a language's queries: for definitions and their fingerprints, for the
// uses of a name, and for colours. The captures that the queries may use are listed in docs/structure.md.
package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/query"
	"code-browser/cb-intel/internal/tree"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// An Extractor reads the trees of one language. It is not safe for concurrent use.
type Extractor struct {
	language                          *grammar.Language
	definitions, forms, uses, colours *query.Query
	// What each capture stands for, by its index in the queries' names.
	formOf  []form
	classOf []api.Class

	// These are kept from one file to the next, to spare the collector.
	marks []form
	code  []byte
}

// New compiles a language's queries.
func New(language *grammar.Language, v *tree.Vocabulary) (*Extractor, error) {
	source, err := language.Queries()
	if err != nil {
		return nil, err
	}
	all, err := query.Compile(source, v)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", language.Name, err)
	}
	e := &Extractor{
		language:    language,
		definitions: all.Select("def."),
		forms:       all.Select("form."),
		uses:        all.Select("use.", "import."),
		colours:     all.Select("colour."),
	}
	for _, name := range all.Names {
		form, isForm := forms[name]
		class, isClass := classes[name]
		if !isForm && strings.HasPrefix(name, "form.") || !isClass && strings.HasPrefix(name, "colour.") {
			return nil, fmt.Errorf("%s: there is no capture @%s", language.Name, name)
		}
		e.formOf, e.classOf = append(e.formOf, form), append(e.classOf, class)
	}
	return e, nil
}

// A file is a tree, with the form of each node.
type file struct {
	*tree.Tree
	lines text.Lines
	marks []form
	// The last position that was asked for, from which the next on its line is counted.
	last struct{ offset, line, column int }
}

func (e *Extractor) open(t *tree.Tree) *file {
	e.marks = slices.Grow(e.marks[:0], len(t.Nodes))[:len(t.Nodes)]
	clear(e.marks)
	e.forms.Run(t, func(captures []query.Capture) {
		for _, c := range captures {
			e.marks[c.Node] |= e.formOf[c.Name]
		}
	})
	return &file{Tree: t, lines: text.Split(t.Text), marks: e.marks}
}

func (f *file) start(n tree.ID) int { return int(f.Nodes[n].Start) }

// end leaves out the white space that some tokens end with.
func (f *file) end(n tree.ID) int {
	start, end := f.Nodes[n].Start, f.Nodes[n].End
	for end > start && isBlank(f.Text[end-1]) {
		end--
	}
	return int(end)
}

// line returns the line of the byte at an offset.
func (f *file) line(offset int) int {
	low, high := 1, f.lines.Len()
	for low < high {
		if middle := (low + high + 1) / 2; f.lines.Offset(middle) <= offset {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

func (f *file) position(offset int) (line, column int) {
	at := &f.last
	if line = f.line(offset); line != at.line || offset < at.offset {
		at.offset, at.line, at.column = f.lines.Offset(line), line, 1
	}
	at.column += utf8.RuneCountInString(f.Text[at.offset:offset])
	at.offset = offset
	return line, at.column
}

// indent returns the white space before an offset, and whether that is all that comes before it on its line.
func (f *file) indent(offset int) (space string, first bool) {
	before := strings.TrimRight(f.Text[:offset], " \t")
	return f.Text[len(before):offset], before == "" || before[len(before)-1] == '\n'
}

// breaks counts the line breaks from the end of one node to the start of another.
func (f *file) breaks(from, to tree.ID) int {
	return strings.Count(f.Text[f.end(from):f.start(to)], "\n")
}

// A match is the captures of one pattern.
type match struct {
	names    []string
	captures []query.Capture
}

// node returns what a capture holds, or None.
func (m match) node(name string) tree.ID {
	for _, c := range m.captures {
		if m.names[c.Name] == name {
			return c.Node
		}
	}
	return tree.None
}

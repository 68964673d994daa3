// Package change compares the outlines of a file's two sides, and says what happened to each definition.
package change

import (
	"strings"

	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// A Side is a file in one commit. Its File is nil if there is none.
type Side struct {
	Path api.Path
	*outline.File
}

// A symbol is a definition or a top level, on one side.
type symbol struct {
	*outline.Definition
	side     *side
	parent   *symbol
	children []*symbol
	rank     int // its index among its parent's children

	partner *symbol // itself on the other side
	// These are set on the head's symbol of a pair.
	moved    bool
	shuffled bool // its children have changed places with its own code
}

type side struct {
	Side
	of      *File
	top     *symbol
	symbols []symbol // in the order of the definitions
}

func newSide(s Side, of *File) *side {
	if s.File == nil {
		s.File = new(outline.File)
	}
	result := &side{Side: s, of: of, symbols: make([]symbol, len(s.Definitions))}
	result.top = &symbol{side: result, Definition: &outline.Definition{Definition: api.Definition{Kind: api.KindTopLevel}, Fingerprint: s.Top}}
	for i := range s.Definitions {
		parent := result.top
		if index := s.Definitions[i].Parent; index != outline.Top {
			parent = &result.symbols[index]
		}
		result.symbols[i] = symbol{Definition: &s.Definitions[i], side: result, parent: parent, rank: len(parent.children)}
		parent.children = append(parent.children, &result.symbols[i])
	}
	return result
}

// localName is the part of a symbol's qualified name that its parent does not give it.
func (s *symbol) localName() string {
	return strings.TrimPrefix(strings.TrimPrefix(s.Name, s.parent.Name), ".")
}

// A File is the two sides of a file, with their definitions paired.
type File struct {
	base, head *side
}

// Compare pairs the definitions of a file's sides. It does not change them.
func Compare(base, head Side) *File {
	f := new(File)
	f.base, f.head = newSide(base, f), newSide(head, f)
	if base.File != nil && head.File != nil {
		pair(f.base.top, f.head.top)
		pairStrays([]*File{f})
	}
	return f
}

// HasStrays reports whether some definition has no partner, and so may yet be found in another file.
func (f *File) HasStrays() bool { return len(f.base.strays()) > 0 || len(f.head.strays()) > 0 }

// Link pairs the definitions that moved between files, and returns the indexes of the files that this changes.
func Link(files []*File) (touched []int) {
	before := make([]int, len(files))
	for i, f := range files {
		before[i] = len(f.base.strays()) + len(f.head.strays())
	}
	pairStrays(files)
	for i, f := range files {
		if len(f.base.strays())+len(f.head.strays()) != before[i] {
			touched = append(touched, i)
		}
	}
	return touched
}

// Follow returns what became of the base's definition with an index, and the path of the file that now holds it.
func (f *File) Follow(index int) (api.Definition, api.Path, bool) {
	partner := f.base.symbols[index].partner
	if partner == nil {
		return api.Definition{}, "", false
	}
	return partner.Definition.Definition, partner.side.Path, true
}

// Package xref turns SCIP into a compact index of where each symbol is defined and used.
//
// An index is a few flat columns. It has no pointers for the collector to follow, and is stored as it lies in memory.
package xref

import (
	"sort"
	"strings"
)

// An Index never changes, and is safe for concurrent use.
type Index struct {
	// By document, in order of path. first has one more entry, for the end of the last.
	paths texts
	unit  []uint32
	first []uint32
	// By occurrence, in order of document, line and start. symbol has defines set in a definition.
	line, start, end, symbol []uint32
	// By symbol, in order of name. A symbol's occurrences are postings[posted[i]:posted[i+1]].
	names, docs      texts
	posted, postings []uint32
	// Each method, and at the same place a method that it implements. They are in order of the first.
	method, implements []uint32
}

const defines = 1 << 31

// texts is a list of strings in one allocation.
type texts struct {
	all  string
	ends []uint32
}

func newTexts(count int, at func(int) string) texts {
	var all strings.Builder
	ends := make([]uint32, count)
	for i := range ends {
		all.WriteString(at(i))
		ends[i] = uint32(all.Len())
	}
	return texts{all.String(), ends}
}

func (t texts) at(i int) string {
	if i == 0 {
		return t.all[:t.ends[0]]
	}
	return t.all[t.ends[i-1]:t.ends[i]]
}

func (t texts) find(s string) (int, bool) {
	return sort.Find(len(t.ends), func(i int) int { return strings.Compare(s, t.at(i)) })
}

// A Symbol is a SCIP symbol less its package's version, on which a project and those that use it disagree.
type Symbol string

// Local reports whether the symbol means something only in the index that gave it.
func (s Symbol) Local() bool { return strings.HasPrefix(string(s), "local ") }

// Package returns the name of the symbol's package, if it has one.
func (s Symbol) Package() string {
	if fields := strings.SplitN(string(s), " ", 4); len(fields) == 4 && fields[2] != "." {
		return fields[2]
	}
	return ""
}

// A Place is an occurrence of a symbol.
type Place struct {
	Path string
	// Line counts from 1. Offset counts Units from the start of the line.
	Line, Offset int
	Unit         Unit
	Defines      bool
}

// Documents returns how many files the index covers.
func (x *Index) Documents() int { return len(x.unit) }

// Covers reports whether the index has a file, and what its offsets count.
func (x *Index) Covers(path string) (Unit, bool) {
	if doc, ok := x.paths.find(path); ok {
		return Unit(x.unit[doc]), true
	}
	return 0, false
}

// At returns the symbols of the narrowest occurrences that hold an offset. Some names, as in {a} for {a: a}, have two.
func (x *Index) At(path string, line, offset int) (symbols []Symbol) {
	doc, ok := x.paths.find(path)
	if !ok {
		return nil
	}
	first, end := int(x.first[doc]), int(x.first[doc+1])
	narrowest := ^uint32(0)
	for i := first + sort.Search(end-first, func(i int) bool { return int(x.line[first+i]) >= line }); i < end && int(x.line[i]) == line; i++ {
		width := x.end[i] - x.start[i]
		if offset < int(x.start[i]) || offset >= int(x.end[i]) || width > narrowest {
			continue
		}
		if width < narrowest {
			symbols, narrowest = nil, width
		}
		symbols = append(symbols, Symbol(x.names.at(int(x.symbol[i]&^defines))))
	}
	return symbols
}

func (x *Index) occurrences(s Symbol) []uint32 {
	if id, ok := x.names.find(string(s)); ok {
		return x.postings[x.posted[id]:x.posted[id+1]]
	}
	return nil
}

func (x *Index) place(i uint32) Place {
	doc := sort.Search(len(x.unit), func(doc int) bool { return x.first[doc+1] > i })
	return Place{x.paths.at(doc), int(x.line[i]), int(x.start[i]), Unit(x.unit[doc]), x.symbol[i]&defines != 0}
}

// Definitions returns where a symbol is defined, in order of path and line.
func (x *Index) Definitions(s Symbol) (places []Place) {
	for _, i := range x.occurrences(s) {
		if x.symbol[i]&defines != 0 {
			places = append(places, x.place(i))
		}
	}
	return places
}

// Occurrences returns where a symbol is defined or used, in order of path and line.
func (x *Index) Occurrences(s Symbol) (places []Place) {
	for _, i := range x.occurrences(s) {
		places = append(places, x.place(i))
	}
	return places
}

// Documentation returns a symbol's signature and comment, in Markdown.
func (x *Index) Documentation(s Symbol) string {
	if id, ok := x.names.find(string(s)); ok {
		return x.docs.at(id)
	}
	return ""
}

// Implements returns the methods through which a method can be called.
func (x *Index) Implements(s Symbol) (symbols []Symbol) {
	id, ok := x.names.find(string(s))
	i := sort.Search(len(x.method), func(i int) bool { return int(x.method[i]) >= id })
	for ; ok && i < len(x.method) && int(x.method[i]) == id; i++ {
		symbols = append(symbols, Symbol(x.names.at(int(x.implements[i]))))
	}
	return symbols
}

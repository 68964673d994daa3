package settings

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A document says where things are in TOML source, which the parser does not tell. It is right only for valid source.
type document struct {
	source     string
	statements []statement // in the order of their starts
	tooDeep    int         // the line at which scanning stopped for maxDepth
}

// A statement is a table's header, or a key with its value. Those inside an array are left out.
type statement struct {
	kind statementKind
	path []string
	// depth is how much of path belongs to the header or the inline table that it is in.
	depth  int
	member bool // of an inline table
	line   int
	// The statement is source[start:end], and its value source[value:end].
	start, value, end int
}

type statementKind int

const (
	assignment  statementKind = iota
	inlineTable               // an assignment whose members are statements too
	header
	arrayHeader
)

type scanner struct {
	document
	at, line int
}

func scan(source string) document {
	s := scanner{document: document{source: source}, line: 1}
	var table []string
	for s.skipBlank(); s.more(); s.skipBlank() {
		if s.peek() != '[' {
			s.assignment(table, false, 0)
			continue
		}
		h := statement{kind: header, start: s.at, line: s.line}
		if s.next(); s.accept('[') {
			h.kind = arrayHeader
		}
		table = s.key()
		s.accept(']')
		s.accept(']')
		h.path, h.end = table, s.at
		s.statements = append(s.statements, h)
	}
	return s.document
}

func (s *scanner) more() bool { return s.at < len(s.source) && s.tooDeep == 0 }

func (s *scanner) peek() byte {
	if !s.more() {
		return 0
	}
	return s.source[s.at]
}

func (s *scanner) next() {
	if s.peek() == '\n' {
		s.line++
	}
	s.at = min(s.at+1, len(s.source))
}

func (s *scanner) accept(c byte) bool {
	found := s.peek() == c
	if found {
		s.next()
	}
	return found
}

func (s *scanner) skip(set string) {
	for s.more() && strings.IndexByte(set, s.peek()) >= 0 {
		s.next()
	}
}

func (s *scanner) skipTo(set string) {
	for s.more() && strings.IndexByte(set, s.peek()) < 0 {
		s.next()
	}
}

// skipBlank passes space, line ends and comments.
func (s *scanner) skipBlank() {
	for s.skip(" \t\r\n"); s.peek() == '#'; s.skip(" \t\r\n") {
		s.skipTo("\n")
	}
}

func (s *scanner) key() (path []string) {
	for dotted := true; dotted; dotted = s.accept('.') {
		s.skip(" \t")
		start := s.at
		if c := s.peek(); c == '"' || c == '\'' {
			s.quoted()
		} else {
			s.skipTo(" \t\r\n.=]")
		}
		if path = append(path, unquote(s.source[start:s.at])); len(path) > maxDepth {
			s.tooDeep = s.line
		}
		s.skip(" \t")
	}
	return path
}

func (s *scanner) quoted() {
	mark := s.source[s.at : s.at+1]
	if long := strings.Repeat(mark, 3); strings.HasPrefix(s.source[s.at:], long) {
		mark = long
	}
	for s.at += len(mark); s.more() && !strings.HasPrefix(s.source[s.at:], mark); s.next() {
		if mark[0] == '"' {
			s.accept('\\')
		}
	}
	s.skip(mark[:1]) // a long string may end in quotes of its own
}

// assignment always moves on, so that scanning ends whatever the source holds.
func (s *scanner) assignment(table []string, member bool, nesting int) {
	a := statement{depth: len(table), member: member, start: s.at, line: s.line}
	a.path = slices.Concat(table, s.key())
	s.next()
	s.skip(" \t")
	if a.value = s.at; s.peek() == '{' {
		a.kind = inlineTable
	}
	i := len(s.statements)
	s.statements = append(s.statements, a)
	s.skipValue(a.path, nesting)
	s.statements[i].end = s.at
}

func (s *scanner) skipValue(path []string, nesting int) {
	if nesting > maxDepth {
		s.tooDeep = s.line
	}
	switch s.peek() {
	case '"', '\'':
		s.quoted()
	case '{':
		s.each('}', func() { s.assignment(path, true, nesting+1) })
	case '[':
		before := len(s.statements)
		s.each(']', func() { s.skipValue(path, nesting+1) })
		s.statements = s.statements[:before]
	default:
		start := s.at
		s.next()
		s.skipTo(",]}#\r\n")
		s.at = start + max(len(strings.TrimRight(s.source[start:s.at], " \t")), min(s.at-start, 1))
	}
}

// each calls item for everything between an opening bracket and closing.
func (s *scanner) each(closing byte, item func()) {
	s.next()
	for s.skipBlank(); s.more() && !s.accept(closing); s.skipBlank() {
		if !s.accept(',') {
			item()
		}
	}
}

// unquote returns the name that one part of a key stands for.
func unquote(part string) string {
	if len(part) < 2 || part[0] != '"' && part[0] != '\'' {
		return part
	}
	if part[0] == '\'' || !strings.Contains(part, `\`) {
		return part[1 : len(part)-1]
	}
	var decoded struct{ Name string }
	_, _ = toml.Decode("Name = "+part, &decoded) // if this fails, so does the whole file
	return decoded.Name
}

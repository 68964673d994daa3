package extract

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"strings"
	"unsafe"

	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/tree"
	"code-browser/lib/api"
)

// Outline returns a file's definitions and their fingerprints.
func (e *Extractor) Outline(t *tree.Tree) *outline.File {
	f := e.open(t)
	top, parts, members := e.find(f)
	f.markPreambles()
	w := walker{file: f, layout: e.language.Layout, bareLF: e.language.BareLF, code: e.code[:0], open: []*part{top}, ahead: parts}
	w.visit(tree.Root)
	e.code, top.code.end = w.code, len(w.code)

	s := summer{file: f, code: w.code, hash: sha256.New()}
	result := &outline.File{Language: e.language.Name, Members: members, Definitions: make([]outline.Definition, 0, len(parts))}
	s.fingerprint(top)
	result.Top, result.TopLines = top.Fingerprint, s.topLines
	for _, p := range parts {
		result.Definitions = append(result.Definitions, p.Definition)
		for _, twin := range p.twins {
			result.Definitions = append(result.Definitions, outline.Definition{Definition: twin, Parent: p.Parent, Fingerprint: s.ofTwin(p)})
		}
	}
	return result
}

// markPreambles makes directives of the comments in and just before a preamble.
func (f *file) markPreambles() {
	for n := range tree.ID(len(f.Nodes)) {
		if f.marks[n]&preamble == 0 {
			continue
		}
		for inner := n; inner < f.Nodes[n].After; inner++ {
			if f.Kind(inner).Comment {
				f.marks[inner] |= directive
			}
		}
		for before := f.commentBefore(n); before != tree.None; before = f.commentBefore(before) {
			if f.marks[before] |= directive; f.marks[before]&preamble != 0 {
				break // it has marked the rest
			}
		}
	}
}

// A summer turns the traces of a walk into fingerprints.
type summer struct {
	*file
	code     []byte
	hash     hash.Hash
	scratch  []byte
	topLines []outline.Line
}

func (s *summer) sum() (d outline.Digest) {
	s.scratch = s.hash.Sum(s.scratch[:0])
	s.hash.Reset()
	return outline.Digest(s.scratch)
}

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// add hashes one item, which cannot run into the next.
func (s *summer) add(item []byte) {
	s.scratch = binary.AppendUvarint(s.scratch[:0], uint64(len(item)))
	s.hash.Write(s.scratch)
	s.hash.Write(item)
}

// extent returns a part's text, with its indentation.
func (s *summer) extent(p *part) span {
	if p.node == tree.Root {
		return span{0, len(s.Text)}
	}
	space, _ := s.indent(s.start(p.lead))
	return span{s.start(p.lead) - len(space), s.end(p.last)}
}

// fingerprint fills in those of a part and of all that it holds.
func (s *summer) fingerprint(p *part) {
	for _, child := range p.children {
		s.fingerprint(child)
	}
	s.ownText(p)
	p.Doubtful = p.flawed || p.node != tree.Root && s.doubtful(p)
	if len(p.comments) > 0 {
		s.add(p.comments)
		p.Comments = s.sum()
	}
	if len(p.signature) > 0 && p.Kind != api.KindVariable && p.Kind != api.KindConstant {
		s.add(p.signature)
		p.Signature = s.sum()
	}
	// A name that was cut or tidied no longer stands for its code, which must then count.
	name := []span{p.named}
	if p.named.end == 0 || s.unquoted(p.name) != p.ShortName {
		name, p.echoes = nil, nil
	}
	p.Whole = s.codeWithout(p, name)
	if p.Shape = p.Whole; len(p.echoes) > 0 {
		p.Shape = s.codeWithout(p, insertSpan(p.echoes, p.named))
	}
	if p.Code = p.Whole; len(p.children) > 0 {
		p.Code = s.ownCode(p, name)
	}
}

// ofTwin returns the fingerprint of a part's twin, which changes whenever the declaration does. To the twin, the part's
// own name is code too.
func (s *summer) ofTwin(p *part) outline.Fingerprint {
	twin := p.Fingerprint
	for _, digest := range []*outline.Digest{&twin.Code, &twin.Whole, &twin.Shape} {
		s.add(digest[:])
		s.add(bytesOf(p.ShortName))
		*digest = s.sum()
	}
	return twin
}

func insertSpan(spans []span, extra span) []span {
	i := 0
	for i < len(spans) && spans[i].start < extra.start {
		i++
	}
	return append(append(spans[:i:i], extra), spans[i:]...)
}

// doubtful reports whether a part holds, borders on or lies in text that the parser could not read.
func (s *summer) doubtful(p *part) bool {
	if !s.Nodes[tree.Root].Flawed {
		return false
	}
	for n := p.first; n <= p.last; n = s.Nodes[n].After {
		if s.Nodes[n].Flawed {
			return true
		}
	}
	isError := func(n tree.ID) bool { return n != tree.None && s.Kind(n).Name == tree.ErrorKind }
	for n := s.Nodes[p.first].Parent; n != tree.None; n = s.Nodes[n].Parent {
		if s.marks[n]&flaw != 0 {
			return true
		}
	}
	before, after := s.Previous(p.first), s.Next(p.last)
	for before != tree.None && s.Kind(before).Comment {
		before = s.Previous(before)
	}
	for after != tree.None && s.Kind(after).Comment {
		after = s.Next(after)
	}
	return isError(before) || isError(after)
}

// addNameKind tells apart names that are written alike but for their quotes, such as #a and "#a".
func (s *summer) addNameKind(p *part) {
	if p.name != tree.None {
		s.add(bytesOf(s.Kind(p.name).Name))
	}
}

// codeWithout sums all of a part's code but for some holes.
func (s *summer) codeWithout(p *part, holes []span) outline.Digest {
	s.addNameKind(p)
	at := p.code.start
	for _, hole := range holes {
		s.hash.Write(s.code[at:hole.start])
		s.hash.Write([]byte{opName})
		at = hole.end
	}
	s.hash.Write(s.code[at:p.code.end])
	return s.sum()
}

// ownCode sums a part's code less its children's, and tells each child where in that it stands.
func (s *summer) ownCode(p *part, name []span) outline.Digest {
	s.addNameKind(p)
	at, offset := p.code.start, 0
	upTo := func(end int) {
		if len(name) > 0 && name[0].end <= end {
			s.hash.Write(s.code[at:name[0].start])
			s.hash.Write([]byte{opName})
			at, offset, name = name[0].end, offset+name[0].start-at, nil
		}
		s.hash.Write(s.code[at:end])
		offset += end - at
	}
	for _, child := range p.children {
		upTo(child.code.start)
		if at, child.Offset = child.code.end, offset; !child.direct {
			s.hash.Write([]byte{opDefinition})
		}
	}
	upTo(p.code.end)
	return s.sum()
}

// ownText sums and samples a part's text less its children's. Blank lines count only in a part that has no children,
// since they come and go with those.
func (s *summer) ownText(p *part) {
	whole := s.extent(p)
	at := whole.start
	for _, child := range p.children {
		inner := s.extent(child)
		s.ownLines(p, at, max(at, inner.start))
		at = inner.end
	}
	s.ownLines(p, at, max(at, whole.end))
	p.Text = s.sum()
}

func (s *summer) ownLines(p *part, start, end int) {
	// A line as short as "})" says nothing about which definition it is in.
	const minTelling = 4
	number := s.line(start)
	exact := len(p.children) == 0 && p.node != tree.Root
	if exact {
		s.add(bytesOf(s.Text[start:end]))
	}
	for line := range strings.SplitSeq(s.Text[start:end], "\n") {
		if trimmed := strings.Trim(line, blanks); trimmed != "" {
			if !exact {
				s.add(bytesOf(line))
			}
			if p.node == tree.Root {
				s.topLines = append(s.topLines, outline.Line{Number: number, Hash: crc32.ChecksumIEEE(bytesOf(line))})
			} else if len(trimmed) >= minTelling {
				p.Sketch.Add(crc32.ChecksumIEEE(bytesOf(trimmed)))
			}
		}
		number++
	}
}

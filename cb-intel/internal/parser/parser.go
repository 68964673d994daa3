// Package parser runs tree-sitter. It is C reading untrusted bytes, so only a confined process should import it.
package parser

// #include "flatten.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"

	"code-browser/cb-intel/internal/tree"
	"code-browser/lib/text"
)

// The two structs must be the same size.
var _ [unsafe.Sizeof(tree.Node{})]byte = [C.sizeof_FlatNode]byte{}

// A Parser reads one language. It is not safe for concurrent use.
type Parser struct {
	parser     *sitter.Parser
	limit      time.Duration
	vocabulary *tree.Vocabulary
	nodes      []tree.Node

	reuses   bool
	last     *sitter.Tree // nil unless it can be reused
	lastText string
}

// New returns a parser for a language of package grammar, which gives up on a text after limit.
func New(language string, limit time.Duration) (*Parser, error) {
	grammar := Grammar(language)
	if grammar == nil {
		return nil, fmt.Errorf("there is no grammar for %q", language)
	}
	p := &Parser{parser: sitter.NewParser(), limit: limit, vocabulary: vocabularyOf(grammar), reuses: slices.Contains(generated, language)}
	p.parser.SetLanguage(grammar)
	p.parser.SetOperationLimit(int(limit.Microseconds()))
	return p, nil
}

func vocabularyOf(grammar *sitter.Language) *tree.Vocabulary {
	v := &tree.Vocabulary{Fields: []string{""}}
	for symbol := range sitter.Symbol(grammar.SymbolCount()) {
		name, named := grammar.SymbolName(symbol), grammar.SymbolType(symbol) == sitter.SymbolTypeRegular
		v.Kinds = append(v.Kinds, tree.Kind{Name: name, Named: named, Comment: named && strings.HasSuffix(name, "comment")})
	}
	v.Kinds = append(v.Kinds, tree.Kind{Name: tree.ErrorKind, Named: true})
	for name := grammar.FieldName(1); name != ""; name = grammar.FieldName(len(v.Fields)) {
		v.Fields = append(v.Fields, name)
	}
	return v
}

// Vocabulary returns the kinds and fields of the parser's trees.
func (p *Parser) Vocabulary() *tree.Vocabulary { return p.vocabulary }

// Parse returns the syntax of a text, which is valid until the next call. If the text is an edited form of the previous
// one, saying so may save most of the time.
func (p *Parser) Parse(content string, edited bool) (*tree.Tree, error) {
	old := p.last
	if p.last = nil; old != nil {
		defer old.Close()
	}
	if edited && old != nil && strings.HasSuffix(p.lastText, "\n") && strings.HasSuffix(content, "\n") {
		applyEdits(old, text.Split(p.lastText), text.Split(content))
		// How the parser recovers from an error depends on what it could reuse.
		if syntax, err := p.parse(content, old); err != nil || !syntax.Nodes[tree.Root].Flawed {
			return syntax, err
		}
	}
	return p.parse(content, nil)
}

// rootOf relies on a sitter.Node starting with its TSNode.
func rootOf(t *sitter.Tree) C.TSNode { return *(*C.TSNode)(unsafe.Pointer(t.RootNode())) }

// applyEdits calls the library itself, since the binding's Edit passes it the wrong end point.
func applyEdits(t *sitter.Tree, old, current text.Lines) {
	lineStart := func(line int) C.TSPoint { return C.TSPoint{row: C.uint32_t(line - 1)} }
	handle := rootOf(t).tree
	for _, e := range edits(old, current) {
		start := current.Offset(e.newStart)
		C.ts_tree_edit(handle, &C.TSInputEdit{
			start_byte:    C.uint32_t(start),
			old_end_byte:  C.uint32_t(start + len(old.Range(e.oldStart, e.oldEnd))),
			new_end_byte:  C.uint32_t(current.Offset(e.newEnd)),
			start_point:   lineStart(e.newStart),
			old_end_point: lineStart(e.newStart + e.oldEnd - e.oldStart),
			new_end_point: lineStart(e.newEnd),
		})
	}
}

func (p *Parser) parse(content string, old *sitter.Tree) (*tree.Tree, error) {
	// The binding's cancellation outlives the call that it was meant for, so it gets a context that has none.
	parsed, err := p.parser.ParseCtx(context.Background(), old, unsafe.Slice(unsafe.StringData(content), len(content)))
	if err != nil {
		p.parser.Reset() // or the next text would carry on from where this one stopped
		return nil, fmt.Errorf("parsing took over %v", p.limit)
	}
	root := rootOf(parsed)
	count := C.ts_node_descendant_count(root)
	p.nodes = slices.Grow(p.nodes[:0], int(count))[:count]
	filled := C.flatten(root, (*C.FlatNode)(unsafe.Pointer(&p.nodes[0])), C.int32_t(count), C.uint16_t(len(p.vocabulary.Kinds)-1))
	if p.reuses && !p.nodes[tree.Root].Flawed {
		p.last, p.lastText = parsed, content
	} else {
		parsed.Close()
	}
	if filled < 0 {
		return nil, errors.New("the parser miscounted its nodes")
	}
	p.nodes[tree.Root].Start, p.nodes[tree.Root].End = 0, int32(len(content))
	return &tree.Tree{Vocabulary: p.vocabulary, Text: content, Nodes: p.nodes[:filled]}, nil
}

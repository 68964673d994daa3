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
)

// The two structs must be the same size.
var _ [unsafe.Sizeof(tree.Node{})]byte = [C.sizeof_FlatNode]byte{}

// A Parser reads one language. It is not safe for concurrent use.
type Parser struct {
	parser     *sitter.Parser
	limit      time.Duration
	vocabulary *tree.Vocabulary
	nodes      []tree.Node
}

// New returns a parser for a language of package grammar, which gives up on a text after limit.
func New(language string, limit time.Duration) (*Parser, error) {
	grammar := Grammar(language)
	if grammar == nil {
		return nil, fmt.Errorf("there is no grammar for %q", language)
	}
	p := &Parser{parser: sitter.NewParser(), limit: limit, vocabulary: vocabularyOf(grammar)}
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

// Parse returns the syntax of a text, which is valid until the next call.
func (p *Parser) Parse(text string) (*tree.Tree, error) {
	// The binding's cancellation outlives the call that it was meant for, so it gets a context that has none.
	parsed, err := p.parser.ParseCtx(context.Background(), nil, unsafe.Slice(unsafe.StringData(text), len(text)))
	if err != nil {
		p.parser.Reset() // or the next text would carry on from where this one stopped
		return nil, fmt.Errorf("parsing took over %v", p.limit)
	}
	defer parsed.Close()

	root := *(*C.TSNode)(unsafe.Pointer(parsed.RootNode())) // a sitter.Node starts with its TSNode
	count := C.ts_node_descendant_count(root)
	p.nodes = slices.Grow(p.nodes[:0], int(count))[:count]
	nodes := (*C.FlatNode)(unsafe.Pointer(&p.nodes[0]))
	filled := C.flatten(root, nodes, C.int32_t(count), C.uint16_t(len(p.vocabulary.Kinds)-1))
	if filled < 0 {
		return nil, errors.New("the parser miscounted its nodes")
	}
	p.nodes[tree.Root].Start, p.nodes[tree.Root].End = 0, int32(len(text))
	return &tree.Tree{Vocabulary: p.vocabulary, Text: text, Nodes: p.nodes[:filled]}, nil
}

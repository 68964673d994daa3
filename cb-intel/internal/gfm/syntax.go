package gfm

import (
	"bytes"
	"strings"
	"sync"
	"unicode"

	emoji "github.com/yuin/goldmark-emoji/definition"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"code-browser/lib/markup"
)

const (
	// maxMarks bounds the punctuation that can open a span, in one paragraph. Matching it is quadratic at worst.
	maxMarks = 4000
	// maxColumns bounds a table, whose short rows are padded to its width.
	maxColumns = 128
	// maxSpan is how many bytes ahead the end of a formula, a footnote's label or an emoji's name is looked for.
	maxSpan = 1000
)

// syntax is goldmark's parser with GitHub's extensions, and with bounds.
var syntax = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(fenceParser{parser.NewFencedCodeBlockParser()}, 700),
			util.Prioritized(mathParser{}, 750),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
			util.Prioritized(parser.NewHTMLBlockParser(), 900),
			util.Prioritized(shallow{footnoteParser{extension.NewFootnoteBlockParser()}}, 999),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(spanParser{}, 150),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		)...),
		parser.WithParagraphTransformers(
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
			util.Prioritized(paragraphs{}, 200),
		),
	)
})

var footnotesKey = parser.NewContextKey()

func footnotesOf(pc parser.Context) map[string]bool { return pc.Get(footnotesKey).(map[string]bool) }

func parse(source []byte) ast.Node {
	pc := parser.NewContext()
	pc.Set(footnotesKey, map[string]bool{})
	return syntax().Parse(text.NewReader(source), parser.WithContext(pc))
}

// A shallow parser opens no container beyond markup.MaxDepth.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n.Parent() != nil; n = n.Parent() {
		if n.Kind() != ast.KindList {
			depth++
		}
	}
	if depth >= markup.MaxDepth {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

var closedAttribute = []byte("closed")

// A fenceParser notes whether code ends at a closing mark, and not just with its container.
type fenceParser struct{ parser.BlockParser }

func (p fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	state := p.BlockParser.Continue(node, reader, pc)
	if state == parser.Close {
		node.SetAttribute(closedAttribute, true)
	}
	return state
}

// A footnoteParser leaves a footnote where it was written, used or not, since that is where its lines are.
type footnoteParser struct{ parser.BlockParser }

func (footnoteParser) Close(node ast.Node, _ text.Reader, pc parser.Context) {
	footnotesOf(pc)[footnoteID(string(node.(*east.Footnote).Ref))] = true
}

var kindOwn = ast.NewNodeKind("Own")

// A leaf is a block of our own, whose lines are not parsed further.
type leaf struct{ ast.BaseBlock }

func (*leaf) Kind() ast.NodeKind { return kindOwn }
func (*leaf) IsRaw() bool        { return true }
func (*leaf) Dump([]byte, int)   {}

type (
	// An unparsed block is over a limit.
	unparsed struct{ leaf }
	// An alertTitle is the [!NOTE] that makes a quote an alert.
	alertTitle struct {
		leaf
		mark string
	}
	// A mathBlock is lines of TeX with the marks around them.
	mathBlock struct {
		leaf
		closed bool
	}
)

// paragraphs finds the alerts and the tables among paragraphs, and sets aside those that are over a limit.
type paragraphs struct{}

func (paragraphs) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	parent, lines := node.Parent(), node.Lines()
	if lines.Len() == 0 || cutAlertTitle(node, reader.Source()) && lines.Len() == 0 {
		parent.RemoveChild(parent, node)
		return
	}
	if mayBeTable(lines, reader.Source()) {
		extension.NewTableParagraphTransformer().Transform(node, reader, pc)
	}
	if node.Parent() != nil && tangled(lines, reader.Source()) {
		raw := &unparsed{}
		raw.SetLines(lines)
		parent.ReplaceChild(parent, node, raw)
	}
}

func cutAlertTitle(node *ast.Paragraph, source []byte) bool {
	parent, lines := node.Parent(), node.Lines()
	if parent.Kind() != ast.KindBlockquote || node.PreviousSibling() != nil {
		return false
	}
	first := lines.At(0)
	title := &alertTitle{mark: strings.ToLower(string(bytes.TrimSpace(first.Value(source))))}
	if _, ok := alerts[title.mark]; !ok {
		return false
	}
	title.SetPos(first.Start)
	parent.InsertBefore(parent, node, title)
	lines.SetSliced(1, lines.Len())
	return true
}

// mayBeTable reports whether some line could be the one under a table's header, and none sets too many columns.
func mayBeTable(lines *text.Segments, source []byte) (found bool) {
	for _, segment := range lines.Sliced(0, lines.Len()) {
		if line := source[segment.Start:segment.Stop]; len(bytes.TrimLeft(line, "|:- \t\r\n")) == 0 {
			if bytes.Count(bytes.Trim(line, "| \t\r\n"), []byte("|")) >= maxColumns {
				return false
			}
			found = found || bytes.ContainsAny(line, "|:")
		}
	}
	return found
}

func tangled(lines *text.Segments, source []byte) bool {
	if lines.Len() == 0 {
		return false
	}
	all, marks := source[lines.At(0).Start:lines.At(lines.Len()-1).Stop], 0
	if len(all) > maxMarks {
		for _, mark := range []byte("[*_~`<$") {
			marks += bytes.Count(all, []byte{mark})
		}
	}
	return marks > maxMarks
}

const displayMark = "$$"

// A mathParser reads a formula that has its lines to itself.
type mathParser struct{}

func (mathParser) Trigger() []byte                             { return []byte{'$'} }
func (mathParser) CanInterruptParagraph() bool                 { return true }
func (mathParser) CanAcceptIndentedLine() bool                 { return false }
func (mathParser) Close(ast.Node, text.Reader, parser.Context) {}

func (mathParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte(displayMark))
	_, after, closed := bytes.Cut(rest, []byte(displayMark))
	if !ok || len(after) > 0 {
		return nil, parser.NoChildren
	}
	node := &mathBlock{closed: closed}
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func (mathParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line, segment := reader.PeekLine()
	block := node.(*mathBlock)
	if block.closed || util.IsBlank(line) {
		return parser.Close
	}
	block.closed = bytes.HasSuffix(bytes.TrimSpace(line), []byte(displayMark))
	block.Lines().Append(segment)
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

// A span is a formula, a reference to a footnote or an emoji, by the character that started it.
type span struct {
	ast.BaseInline
	trigger         byte
	content, source string
}

func (*span) Kind() ast.NodeKind { return kindOwn }
func (*span) Dump([]byte, int)   {}

type spanParser struct{}

func (spanParser) Trigger() []byte { return []byte("$[:") }

func (spanParser) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	line = line[:min(len(line), maxSpan)]
	content, size := "", 0
	switch afterWord := isWord(reader.PrecendingCharacter()); {
	case line[0] == '$' && !afterWord:
		content, size = inlineMath(line)
	case line[0] == ':' && !afterWord:
		if name, _, ok := bytes.Cut(line[1:], []byte(":")); ok && len(name) > 0 && bytes.IndexByte(name, ' ') < 0 {
			if found, ok := emoji.Github().Get(string(name)); ok && found.IsUnicode() {
				content, size = string(found.Unicode), len(name)+2
			}
		}
	case bytes.HasPrefix(line, []byte("[^")):
		if label, _, ok := bytes.Cut(line[2:], []byte("]")); ok && footnotesOf(pc)[footnoteID(string(label))] {
			content, size = string(label), len(label)+3
		}
	}
	if size == 0 {
		return nil
	}
	reader.Advance(size)
	return &span{trigger: line[0], content: content, source: string(line[:size])}
}

func isWord(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// inlineMath reads the formula that starts a line. Prices and shell variables are told from one by the spaces inside
// its marks, or by the word after them.
func inlineMath(line []byte) (formula string, size int) {
	for _, marks := range [...][2]string{{"$`", "`$"}, {displayMark, displayMark}} {
		if rest, ok := bytes.CutPrefix(line, []byte(marks[0])); ok {
			if inside, _, closed := bytes.Cut(rest, []byte(marks[1])); closed && len(inside) > 0 {
				return string(inside), len(inside) + 4
			}
			return "", 0
		}
	}
	for i := 1; i < len(line) && line[i] != '`'; i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == '$' {
			if util.IsSpace(line[1]) || util.IsSpace(line[i-1]) || i+1 < len(line) && isWord(rune(line[i+1])) {
				break
			}
			return string(line[1:i]), i + 1
		}
	}
	return "", 0
}

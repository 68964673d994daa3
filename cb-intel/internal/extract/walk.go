package extract

import (
	"encoding/binary"
	"strings"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/tree"
)

// The code of a file is a series of these, each followed by a number or by a length and a text where it needs one.
const (
	opOpen byte = iota + 1
	opClose
	opToken
	opText
	opBreak
	opSpace
	opSequence
	opDirective
	opTouch
	opLine
	// These two stand for what a fingerprint leaves out.
	opName
	opDefinition
)

// A trace is what a walk leaves for one part.
type trace struct {
	// Where it is in the file's code, where its name is, and where else it names itself.
	code, named span
	echoes      []span

	comments  []byte
	signature []byte
	// attributeEnd is the node after the latest attribute, whose tokens are no part of the signature.
	attributeEnd tree.ID
	tokens       int  // how many of its own have been written
	flawed       bool // its own text holds a syntax error
}

// A span is a range of bytes.
type span struct{ start, end int }

// A walker writes a file's code: its syntax tree in a form that two files share only if they mean the same. Whatever
// no query marks as making no difference is kept.
type walker struct {
	*file
	layout grammar.Layout
	bareLF bool
	code   []byte
	open   []*part // innermost last
	ahead  []*part // those not yet entered

	read     int    // the offset in the text up to which all is accounted for
	previous string // the last token
	earlier  string // the one before that
	brackets int    // how many are open
	// What there has been since the last token.
	spaced, broken, tight, sticky bool
}

func (w *walker) part() *part { return w.open[len(w.open)-1] }

func (w *walker) write(op byte, text string) {
	w.code = append(binary.AppendUvarint(append(w.code, op), uint64(len(text))), text...)
}

// is reports whether a node has a form that can be overruled.
func (w *walker) is(n tree.ID, f form) bool { return w.marks[n]&f != 0 && w.marks[n]&opaque == 0 }

func (w *walker) visit(n tree.ID) {
	p, marks, start := w.part(), w.marks[n], len(w.code)
	if n < p.name && marks&attribute != 0 {
		p.attributeEnd = w.Nodes[n].After
	}
	w.surroundings(n)
	switch {
	case w.Nodes[n].Flawed:
		if w.isFlaw(n) {
			p.flawed, w.marks[n] = true, marks|flaw
		}
		w.phrase(n)
	case marks&directive != 0:
		w.comment(n)
		w.pass(n)
	case marks&verbatim != 0:
		w.token(n, w.Source(n))
	case marks&quoted != 0:
		w.token(n, plainString(w.Source(n), marks&raw != 0))
	case marks&number != 0:
		w.token(n, plainNumber(w.Source(n)))
	case w.First(n) != tree.None || n == tree.Root:
		w.phrase(n)
	case w.Kind(n).Named || w.Source(n) == w.Kind(n).Name:
		w.token(n, w.Source(n))
	default:
		w.token(n, strings.TrimLeft(w.Source(n), blanks))
	}
	w.tight = marks&block == 0 && (w.tight || marks&tight != 0)
	if n == p.name {
		p.named = span{start, len(w.code)}
	}
}

// isFlaw reports whether a flawed node is so for a reason that none of its children gives.
func (w *walker) isFlaw(n tree.ID) bool {
	for child := range w.Children(n) {
		if w.Nodes[child].Flawed {
			return w.Kind(n).Name == tree.ErrorKind
		}
	}
	return true
}

func (w *walker) token(n tree.ID, text string) {
	if at := w.start(n); at > 0 && text != "" && fuses(w.Text[at-1:min(at+1, len(w.Text))]) {
		w.code = append(w.code, opTouch)
	}
	start := len(w.code)
	w.write(opToken, text)
	w.code = binary.AppendUvarint(w.code, uint64(w.Nodes[n].Kind))
	p := w.part()
	p.tokens++
	besideName := p.name != tree.None && !w.Holds(p.name, n)
	if besideName && text == p.ShortName && !w.selected() {
		p.echoes = append(p.echoes, span{start, len(w.code)})
	}
	if besideName && n >= p.attributeEnd && (n < p.body || p.body == tree.None && callable(p.Kind)) {
		p.signature = append(p.signature, w.code[start:]...)
	}
	w.pass(n)
}

// selected reports whether the next token is a member of something other than the definition's own object.
func (w *walker) selected() bool {
	switch w.previous {
	case ".", "->", "::", "?.":
		return w.earlier != "self" && w.earlier != "this" && w.earlier != "Self"
	}
	return false
}

// pass moves past a token, written or not.
func (w *walker) pass(n tree.ID) {
	w.read, w.earlier, w.previous = max(w.read, w.end(n)), w.previous, w.Source(n)
	w.spaced, w.broken, w.sticky = false, false, false
	if w.tight = false; w.layout == grammar.Offside {
		switch w.previous {
		case "(", "[", "{":
			w.brackets++
		case ")", "]", "}":
			w.brackets--
		}
		w.tight = w.brackets == 0
	}
}

func (w *walker) phrase(n tree.ID) {
	bare := w.is(n, transparent)
	switch {
	case bare:
	case w.is(n, sequence):
		w.code = append(w.code, opSequence)
	default:
		w.code = binary.AppendUvarint(append(w.code, opOpen), uint64(w.Nodes[n].Kind))
	}
	switch {
	case w.marks[n]&markup != 0 && !w.Nodes[n].Flawed:
		w.markup(n)
	case w.marks[n]&woven != 0:
		w.weave(n)
	default:
		w.children(n)
	}
	if !bare {
		w.code = append(w.code, opClose)
	}
}

func (w *walker) children(n tree.ID) {
	var margin margin
	if n == tree.Root {
		margin.known = true
	}
	for child := range w.Children(n) {
		if !w.Kind(child).Named && w.end(child) == w.start(child) && !w.Nodes[child].Flawed {
			continue // a token of white space alone is read as part of the next gap
		}
		w.gap(w.start(child))
		isComment := w.Kind(child).Comment
		idle := !isComment && w.idle(n, child)
		if !isComment && !w.is(child, optional) {
			w.separate(n, child, &margin)
		}
		if len(w.ahead) > 0 && w.ahead[0].first == child {
			w.enter()
		}
		switch {
		case isComment:
			w.skip(child)
		case idle:
			w.omit(child)
		default:
			w.visit(child)
		}
		if p := w.part(); p.last == child {
			w.leave(p)
		}
	}
	w.gap(w.end(n))
}

// gap reads the text before the next node. A grammar may leave tokens out of its trees, so anything there but white
// space is code.
func (w *walker) gap(end int) {
	if end <= w.read {
		return
	}
	text := w.Text[w.read:end]
	w.read = end
	if w.layout == grammar.Offside && strings.Contains(text, `\`) {
		text = continuations.Replace(text)
	}
	w.spaced = true
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			w.broken = true
		case c != ' ' && c != '\t' && (c != '\r' || w.bareLF || !strings.HasPrefix(text[i:], "\r\n")):
			w.write(opText, text)
			return
		}
	}
}

var continuations = strings.NewReplacer("\\\n", " ", "\\\r\n", " ")

// A margin is the indentation of a block's statements.
type margin struct {
	space string
	known bool
}

// separate writes the white space before a child, if it means something that the tree may not show.
func (w *walker) separate(parent, child tree.ID, m *margin) {
	switch offside := w.layout == grammar.Offside; {
	case w.marks[parent]&statements != 0:
		if offside {
			w.align(child, m)
		}
	case offside && w.marks[child]&block != 0:
	case w.broken && (w.tight || w.layout == grammar.Spaced):
		w.code = append(w.code, opBreak)
	case w.broken && offside && w.brackets == 0: // a clause after a block, such as else
		space, _ := w.indent(w.start(parent))
		w.align(child, &margin{space, true})
	case w.spaced && w.layout == grammar.Spaced:
		w.code = append(w.code, opSpace)
	}
	w.spaced, w.broken = false, false
}

// align writes the indentation of a statement that is out of line. The parser takes some that the language refuses.
func (w *walker) align(statement tree.ID, m *margin) {
	space, first := w.indent(w.start(statement))
	before := strings.TrimRight(w.Text[:w.start(statement)], blanks)
	switch first = first && !strings.HasSuffix(before, `\`); {
	case first && !m.known:
		*m = margin{space, true}
	case first && space != m.space, !first && w.previous != ";" && w.previous != ":":
		w.write(opText, space)
	}
}

// weave writes a template string.
func (w *walker) weave(n tree.ID) {
	at := w.start(n)
	for child := range w.Children(n) {
		w.write(opText, w.Text[at:w.start(child)])
		w.read, at = w.start(child), int(w.Nodes[child].End)
		w.visit(child)
	}
}

// markup writes a JSX element, with its text as it is shown.
func (w *walker) markup(n tree.ID) {
	var shown string
	for child := range w.Children(n) {
		if w.marks[child]&prose != 0 || w.Kind(child).Comment {
			continue
		}
		source := strings.TrimLeft(w.Source(child), blanks) // a tag may take in the line break before it
		start := int(w.Nodes[child].End) - len(source)
		shown += plainMarkup(w.Text[min(w.read, start):start])
		if w.read = start; source == `{" "}` || source == `{' '}` {
			shown += " "
			w.pass(child)
			continue
		}
		if shown != "" {
			w.write(opText, shown)
		}
		shown = ""
		w.visit(child)
	}
}

func (w *walker) enter() {
	p := w.ahead[0]
	w.ahead, w.open = w.ahead[1:], append(w.open, p)
	p.code.start = len(w.code)
	for n := p.lead; n < p.first; n++ {
		if w.Kind(n).Comment && !w.Kind(w.Nodes[n].Parent).Comment {
			w.comment(n)
		}
	}
}

func (w *walker) leave(p *part) {
	p.code.end = len(w.code)
	w.open = w.open[:len(w.open)-1]
}

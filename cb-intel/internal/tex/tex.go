// Package tex sets TeX's mathematics as Unicode text. It refuses whatever it cannot set faithfully.
package tex

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of one formula.
const (
	maxSource = 8 << 10
	maxDepth  = 40
	maxArea   = 40_000 // cells
)

// Inline returns a formula on one line.
func Inline(source string) (string, error) {
	rows, err := set(source, style{flat: true})
	return strings.Join(rows, "; "), err
}

// Display returns a formula as rows, with fractions, limits and matrices in two dimensions.
func Display(source string) ([]string, error) { return set(source, style{}) }

// Omits reports whether a formula may have a command whose argument is not set, and so could hold anything.
func Omits(source string) bool {
	return slices.ContainsFunc([]string{`\color`, `\textcolor`, `\label`, `\hspace`}, func(name string) bool { return strings.Contains(source, name) })
}

// A style is how a part of a formula is set.
type style struct {
	flat  bool // on one line
	tight bool // with no spaces around operators, as in a script
	font  *alphabet
}

// A parser sets a formula as it reads it. After a failure it has nothing left to read.
type parser struct {
	rest  string
	depth int
	err   error
}

func set(source string, s style) ([]string, error) {
	if len(source) > maxSource || !utf8.ValidString(source) {
		return nil, fmt.Errorf("a formula is at most %d KiB of UTF-8", maxSource>>10)
	}
	p := &parser{rest: source}
	formula := p.grid(s, environment{columns: "rl"})
	if token := p.next(); token != "" {
		p.fail("%s closes nothing", token)
	}
	if p.err != nil {
		return nil, p.err
	}
	rows := formula.rows
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	if strings.Join(rows, "") == "" {
		return nil, errors.New("the formula is empty")
	}
	return rows, nil
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
}

// peek returns the next character or command, or "" at the end.
func (p *parser) peek() string {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	_, size := utf8.DecodeRuneInString(p.rest)
	if name, ok := strings.CutPrefix(p.rest, `\`); ok {
		if size = len(name) - len(strings.TrimLeft(name, letters)); size == 0 {
			_, size = utf8.DecodeRuneInString(name)
		}
		size++
	}
	return p.rest[:size]
}

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) accept(token string) bool {
	found := p.peek() == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("%s is missing", token)
	}
}

// verbatim returns an argument as it was written.
func (p *parser) verbatim() string {
	if !p.accept("{") {
		return p.next()
	}
	for i, depth := 0, 1; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				argument := p.rest[:i]
				p.rest = p.rest[i+1:]
				return argument
			}
		}
	}
	p.fail("} is missing")
	return ""
}

// list reads atoms up to whatever ends a group or a cell, or one of some other tokens.
func (p *parser) list(s style, ends ...string) (atoms []atom) {
	for {
		switch token := p.peek(); {
		case slices.Contains([]string{"", "}", "&", `\\`, `\cr`, `\newline`, `\end`, `\right`}, token) || slices.Contains(ends, token):
			return atoms
		case token == `\over` || token == `\choose`:
			p.next()
			above, below := p.join(atoms, s), p.join(p.nested(func() []atom { return p.list(s, ends...) }), s)
			if token == `\over` {
				return []atom{fraction(above, below, s)}
			}
			return []atom{binomial(above, below, s)}
		case fonts[token] != nil && len(token) <= len(`\cal`) && token != `\Bbb` && token != `\bm`:
			s.font = fonts[p.next()]
		case slices.Contains(ignored, token):
			p.next()
		case token == `\color` || token == `\label`:
			p.next()
			p.verbatim()
		default:
			atoms = append(atoms, p.scripts(p.atom(s), s))
		}
	}
}

// nested reads a part of a part, within the limit on depth.
func (p *parser) nested(read func() []atom) []atom {
	if p.depth++; p.depth > maxDepth {
		p.fail("the formula is nested more than %d deep", maxDepth)
		return nil
	}
	defer func() { p.depth-- }()
	return read()
}

// join sets atoms side by side.
func (p *parser) join(atoms []atom, s style) atom {
	joined := spaced(atoms, s)
	if joined.width*len(joined.rows) > maxArea {
		p.fail("the formula is too large to set")
		return word("", ordinary)
	}
	return joined
}

// argument reads a group or a single token.
func (p *parser) argument(s style) atom {
	if token := p.peek(); token == "" || token == "^" || token == "_" {
		p.fail("an argument is missing")
		return word("", ordinary)
	}
	return p.atom(s)
}

func (p *parser) atom(s style) atom {
	return p.join(p.nested(func() []atom { return []atom{p.nucleus(s)} }), s)
}

func (p *parser) nucleus(s style) atom {
	if token := p.peek(); token == "^" || token == "_" {
		return word("", ordinary)
	}
	token := p.next()
	if known, ok := symbols()[token]; ok {
		return word(s.font.spell(known.text), known.class)
	}
	switch {
	case token == "{":
		group := p.join(p.list(s), s)
		if p.expect("}"); group.class != quotient && group.class != function && group.class != large {
			group.class = ordinary
		}
		return group
	case strings.HasPrefix(token, `\`):
		return p.command(token, s)
	case strings.ContainsAny(token, "}&#$%"):
		p.fail("%s is out of place", token)
	}
	return word(s.font.spell(token), ordinary)
}

// scripts attaches whatever is raised or lowered after an atom.
func (p *parser) scripts(base atom, s style) atom {
	var above, below *atom
	small := style{flat: true, tight: true, font: s.font}
	for {
		switch token := p.peek(); {
		case token == `\limits` || token == `\nolimits`:
			p.next()
		case token == "'":
			p.next()
			base.box = beside(base.enclosedIf(base.class == quotient), text("′"))
		case token == "^" && above == nil:
			p.next()
			above = new(p.argument(small))
		case token == "_" && below == nil:
			p.next()
			below = new(p.argument(small))
		case token == "^" || token == "_":
			p.fail("there are two %s in a row", token)
		default:
			return scripted(base, above, below, s)
		}
	}
}

func (p *parser) command(name string, s style) atom {
	if font, ok := fonts[name]; ok {
		s.font = font
		return p.argument(s)
	}
	if mark, ok := accents[name]; ok {
		return p.accent(name, mark, s)
	}
	switch name {
	case `\frac`, `\dfrac`, `\cfrac`, `\tfrac`:
		s.flat = s.flat || name == `\tfrac`
		return fraction(p.argument(s), p.argument(s), s)
	case `\binom`, `\dbinom`, `\tbinom`:
		return binomial(p.argument(s), p.argument(s), s)
	case `\sqrt`:
		return p.root(s)
	case `\text`, `\textrm`, `\textit`, `\textbf`, `\texttt`, `\textsf`, `\textnormal`, `\mbox`, `\hbox`:
		words := word(p.prose(), ordinary)
		words.compound = strings.ContainsAny(strings.TrimSpace(words.rows[0]), " +-*/×·")
		return words
	case `\operatorname`, `\mathop`:
		class := function
		if p.accept("*") || name == `\mathop` {
			class = large
		}
		s.tight = true
		return atom{box: p.argument(s).box, class: class}
	case `\left`:
		return p.delimited(s)
	case `\begin`:
		return p.environment(s)
	case `\not`:
		negated := p.argument(style{flat: true})
		return word(strings.Replace(negated.rows[0]+"\u0338", "=\u0338", "≠", 1), negated.class)
	case `\pmod`:
		return word(" (mod "+p.argument(style{flat: true}).rows[0]+")", space)
	case `\textcolor`:
		p.verbatim()
		return p.argument(s)
	case `\hspace`:
		p.verbatim()
		return word(" ", space)
	case `\tag`:
		return word("    ("+p.prose()+")", space)
	case `\boxed`:
		return boxed(p.argument(s), s)
	case `\underbrace`, `\overbrace`:
		return braced(p.argument(s), name == `\overbrace`, s)
	case `\overset`, `\stackrel`, `\underset`, `\xrightarrow`, `\xleftarrow`:
		return p.annotated(name, s)
	case `\substack`:
		p.expect("{")
		defer p.expect("}")
		return p.grid(s, environment{columns: "c"})
	}
	p.fail("%s is not supported", name)
	return word("", ordinary)
}

var textEscapes = strings.NewReplacer(`\_`, "_", `\%`, "%", `\&`, "&", `\#`, "#", `\ `, " ", `\,`, " ", "~", " ", "\n", " ", "\r", "", "\t", " ")

// prose reads an argument that is text and not mathematics.
func (p *parser) prose() string {
	s := textEscapes.Replace(p.verbatim())
	if strings.ContainsAny(s, `\${}`) {
		p.fail("commands inside text are not supported")
	}
	return s
}

func (p *parser) accent(name string, mark accent, s style) atom {
	base := p.argument(s)
	switch row := base.rows[0]; {
	case len(base.rows) == 1 && (base.width == 1 || mark.line != ""):
		if len(row) > 8*base.width {
			break
		}
		return word(combine(row, mark.combining), ordinary)
	case !s.flat && name == `\underline`:
		return atom{box: stack(base.base, base.box, rule(mark.line, base.width)), compound: true}
	case !s.flat && mark.line != "":
		return atom{box: stack(base.base+1, rule(mark.line, base.width), base.box), compound: true}
	case len(base.rows) == 1 && base.letter:
		_, size := utf8.DecodeRuneInString(row)
		return word(row[:size]+mark.combining+row[size:], ordinary)
	}
	p.fail("%s is set only over one letter", name)
	return base
}

func (p *parser) root(s style) atom {
	sign := "√"
	if p.accept("[") {
		small := style{flat: true, tight: true}
		index, ok := Script(p.join(p.list(small, "]"), small).rows[0], '^')
		if p.expect("]"); !ok {
			p.fail("this root's index cannot be raised")
		}
		sign = index + sign
	}
	return radical(sign, p.argument(s), s)
}

// annotated reads a symbol with something small over or under it.
func (p *parser) annotated(name string, s style) atom {
	note := p.argument(style{flat: true, tight: true})
	base, isArrow := map[string]atom{`\xrightarrow`: word("⟶", relation), `\xleftarrow`: word("⟵", relation)}[name]
	if isArrow && note.rows[0] == "[" {
		p.fail("text under %s is not supported", name)
	} else if !isArrow {
		base = p.argument(s)
	}
	class := base.class
	if base.class = large; name == `\underset` {
		base = scripted(base, nil, &note, s)
	} else {
		base = scripted(base, &note, nil, s)
	}
	if base.class = class; name == `\stackrel` {
		base.class = relation
	}
	return base
}

func (p *parser) delimiter() string {
	token := p.next()
	if known, ok := symbols()[token]; ok {
		token = known.text
	}
	if token = strings.NewReplacer("<", "⟨", ">", "⟩").Replace(token); token == "." {
		return ""
	}
	if utf8.RuneCountInString(token) != 1 || !strings.ContainsAny(token, "()[]{}|‖⟨⟩⌊⌋⌈⌉/") {
		p.fail("%q is not a bracket", token)
	}
	return token
}

func (p *parser) delimited(s style) atom {
	left, inside := p.delimiter(), p.join(p.list(s), s)
	p.expect(`\right`)
	return atom{box: bracket(left, inside.box, p.delimiter())}
}

// An environment is a grid and the brackets around it. Its columns take their alignments in turn.
type environment struct{ left, right, columns string }

var environments = map[string]environment{
	"matrix": {"", "", "c"}, "smallmatrix": {"", "", "c"}, "pmatrix": {"(", ")", "c"}, "bmatrix": {"[", "]", "c"},
	"Bmatrix": {"{", "}", "c"}, "vmatrix": {"|", "|", "c"}, "Vmatrix": {"‖", "‖", "c"}, "array": {"", "", "c"},
	"cases": {"{", "", "l"}, "dcases": {"{", "", "l"}, "rcases": {"", "}", "l"},
	"align": {columns: "rl"}, "aligned": {columns: "rl"}, "split": {columns: "rl"}, "eqnarray": {columns: "rcl"},
	"equation": {columns: "c"}, "gather": {columns: "c"}, "gathered": {columns: "c"}, "multline": {columns: "l"},
}

func (p *parser) environment(s style) atom {
	name := p.verbatim()
	env, ok := environments[strings.TrimSuffix(name, "*")]
	if name == "array" {
		env.columns = strings.ReplaceAll(p.verbatim(), " ", "")
	}
	if !ok || env.columns == "" || strings.Trim(env.columns, "lcr") != "" {
		p.fail("this form of the environment %s is not supported", name)
		return word("", ordinary)
	}
	grid := p.grid(s, env)
	if p.expect(`\end`); p.verbatim() != name {
		p.fail(`\end{%s} is missing`, name)
	}
	if env.left+env.right == "" {
		return grid
	}
	return atom{box: bracket(env.left, grid.box, env.right)}
}

// grid reads cells and rows.
func (p *parser) grid(s style, env environment) atom {
	rows := [][]atom{nil}
	for {
		row := &rows[len(rows)-1]
		atoms := p.list(s)
		if env.columns == "rl" && len(*row)%2 == 1 { // it goes on from the cell before, so a sign is not a prefix
			atoms = slices.Insert(atoms, 0, word("", ordinary))
		}
		if *row = append(*row, p.join(atoms, s)); p.accept("&") {
			continue
		}
		if !p.accept(`\\`) && !p.accept(`\cr`) && !p.accept(`\newline`) {
			break
		}
		if gap, after, ok := strings.Cut(p.rest, "]"); ok && strings.HasPrefix(gap, "[") && strings.Trim(gap, "[-.0123456789ptemx") == "" {
			p.rest = after
		}
		rows = append(rows, nil)
	}
	if last := rows[len(rows)-1]; len(rows) > 1 && len(last) == 1 && last[0].width == 0 {
		rows = rows[:len(rows)-1]
	}
	return p.join([]atom{table(rows, env.columns, s)}, s)
}

package extract

import (
	"strings"

	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/query"
	"code-browser/cb-intel/internal/tree"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

var classes = map[string]api.Class{
	"colour.plain": api.ClassPlain, "colour.keyword": api.ClassKeyword, "colour.type": api.ClassType,
	"colour.function": api.ClassFunction, "colour.string": api.ClassString, "colour.escape": api.ClassEscape,
	"colour.number": api.ClassNumber, "colour.constant": api.ClassConstant, "colour.comment": api.ClassComment,
	"colour.operator": api.ClassOperator, "colour.builtin": api.ClassBuiltin, "colour.attribute": api.ClassAttribute,
	"colour.tag": api.ClassTag,
}

// unmarked is the class of a node that no pattern has captured.
const unmarked api.Class = -1

// Colours returns the spans of each line. A node takes its class from the last pattern that captures it, or else from
// its parent. Comments, keywords and operators need no patterns.
func (e *Extractor) Colours(t *tree.Tree) outline.Colours {
	p := painter{Tree: t, lines: text.Split(t.Text), classes: make([]api.Class, len(t.Nodes)), line: 1}
	p.rows = make(outline.Colours, p.lines.Len())
	for n := range p.classes {
		p.classes[n] = unmarked
	}
	e.colours.Run(t, func(captures []query.Capture) {
		for _, c := range captures {
			if strings.HasPrefix(e.colours.Names[c.Name], "colour.") {
				p.classes[c.Node] = e.classOf[c.Name]
			}
		}
	})
	p.visit(tree.Root, api.ClassPlain)
	return p.rows
}

type painter struct {
	*tree.Tree
	lines    text.Lines
	classes  []api.Class
	rows     outline.Colours
	at, line int // how far the painting has come
}

func (p *painter) visit(n tree.ID, class api.Class) {
	kind := p.Kind(n)
	switch {
	case p.classes[n] != unmarked:
		class = p.classes[n]
	case kind.Comment:
		class = api.ClassComment
	case class == api.ClassPlain && !kind.Named:
		class = tokenClass(kind.Name)
	}
	for child := range p.Children(n) {
		p.paint(int(p.Nodes[child].Start), class)
		p.visit(child, class)
	}
	p.paint(int(p.Nodes[n].End), class)
}

func tokenClass(token string) api.Class {
	switch {
	case token == "" || token == "_" || token == "<" || token == ">": // the last two are as often brackets
		return api.ClassPlain
	case token[0] == '#' && len(token) > 1:
		return api.ClassAttribute
	case strings.Trim(token, "abcdefghijklmnopqrstuvwxyz_ ") == "":
		return api.ClassKeyword
	case strings.Trim(token, "+-*/%&|^~!=<>?:") == "" && strings.Trim(token, ":") != "":
		return api.ClassOperator
	}
	return api.ClassPlain
}

// paint gives a class to the text up to an offset.
func (p *painter) paint(end int, class api.Class) {
	for p.at < end {
		for p.lines.Offset(p.line+1) <= p.at {
			p.line++
		}
		start, stop := p.lines.Offset(p.line), min(end, p.lines.Offset(p.line+1))
		if class != api.ClassPlain {
			line, _ := p.lines.Line(p.line)
			p.add(p.at-start, min(stop-start, len(line)), class)
		}
		p.at = stop
	}
}

func (p *painter) add(start, end int, class api.Class) {
	row := &p.rows[p.line-1]
	if last := len(*row) - 1; last >= 0 && (*row)[last].End() == start && (*row)[last].Class() == class {
		start, *row = (*row)[last].Start(), (*row)[:last]
	}
	if start < end {
		*row = append(*row, api.NewSpan(start, end, class))
	}
}

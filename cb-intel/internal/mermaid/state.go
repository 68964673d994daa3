package mermaid

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const stateID = `(\[\*\]|[^\s:{}"<>]+?)(?::::[\w-]+)?`

var (
	transition  = pattern(`^` + stateID + `\s*-->\s*` + stateID + `\s*(?::(.*))?$`)
	description = pattern(`^` + stateID + `\s*(?::(.*))?$`)
	declaration = pattern(`^state\s+(?:"([^"]*)"\s+as\s+)?` + stateID + `\s*(\{|<<\w+>>)?$`)
	stateNote   = pattern(`(?i)^note\s+(?:left|right)\s+of\s+` + stateID + `\s*(?::(.*))?$`)
)

// A stateParser reads a state diagram.
type stateParser struct {
	*graph
	lines     []string
	group     *node
	described map[*node]bool
}

func states(lines []string) ([]form, error) {
	p := &stateParser{graph: newGraph(), lines: lines, described: map[*node]bool{}}
	for p.group = &p.root; len(p.lines) > 0 && len(p.nodes) <= maxNodes; {
		line := strings.TrimSuffix(p.lines[0], ";")
		if p.lines = p.lines[1:]; !p.statement(line) {
			return nil, unsupported(line)
		}
	}
	if p.group != &p.root {
		return nil, errors.New("a state has no closing brace")
	}
	return p.forms()
}

// state returns the state with an id. Each group has a start and an end of its own.
func (p *stateParser) state(id, terminal string) *node {
	if id != "[*]" {
		n := p.node(id, round, p.group)
		p.group.adopt(n)
		return n
	}
	n := p.node(fmt.Sprintf("%s %p", terminal, p.group), bare, p.group)
	n.label = terminal
	return n
}

func (p *stateParser) describe(n *node, text string) {
	if text = label(text); text != "" && p.described[n] {
		n.label += "\n" + text
	} else if text != "" {
		n.label, p.described[n] = text, true
	}
}

func (p *stateParser) statement(line string) bool {
	switch word, rest := keyword(line); word {
	case "classDef", "class", "style", "accTitle:", "accDescr:", "hide":
		return true
	case "direction":
		d, ok := directions[rest]
		p.group.direction = &d
		return ok
	case "}":
		p.group = p.group.parent
		return p.group != nil && rest == ""
	case "--": // regions that run side by side
		return false
	}
	if m := transition().FindStringSubmatch(line); m != nil {
		p.edges = append(p.edges, &edge{ends: [2]*node{p.state(m[1], "●"), p.state(m[2], "◉")}, heads: [2]head{0, '>'}, label: label(m[3])})
	} else if m := declaration().FindStringSubmatch(line); m != nil {
		return p.declare(p.state(m[2], "●"), m[1], m[3])
	} else if m := stateNote().FindStringSubmatch(line); m != nil {
		return p.note(p.state(m[1], "●"), m[2])
	} else if m := description().FindStringSubmatch(line); m != nil {
		p.describe(p.state(m[1], "●"), m[2])
	} else {
		return false
	}
	return true
}

func (p *stateParser) declare(n *node, text, kind string) bool {
	switch p.describe(n, text); kind {
	case "":
	case "{":
		if n == p.group || p.group.under(n) != nil || n.shape == bare {
			return false
		}
		if !n.isGroup {
			n.parent = p.group
		}
		n.isGroup, p.group = true, n
		return n.under(&p.root) != nil
	case "<<choice>>":
		n.shape = diamond
	case "<<fork>>", "<<join>>":
		n.shape, n.label = square, strings.Trim(kind, "<>")
	default:
		return false
	}
	return true
}

func (p *stateParser) note(on *node, text string) bool {
	if text == "" {
		end := slices.Index(p.lines, "end note")
		if end < 0 {
			return false
		}
		text, p.lines = strings.Join(p.lines[:end], "\n"), p.lines[end+1:]
	}
	note := p.node(fmt.Sprintf("note %d", len(p.nodes)), memo, on.parent)
	note.label = label(text)
	p.edges = append(p.edges, &edge{ends: [2]*node{on, note}, stroke: dotted})
	return true
}

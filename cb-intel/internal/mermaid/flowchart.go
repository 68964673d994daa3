package mermaid

import (
	"errors"
	"strings"
)

// brackets holds what can enclose a node's label. An opening comes before any that it starts with.
var brackets = []struct {
	open, close string
	shape       shape
}{
	{"(((", ")))", stadium}, {"((", "))", stadium}, {"([", "])", stadium}, {"[[", "]]", subroutine}, {"[(", ")]", cylinder},
	{"[/", "/]", slanted}, {"[/", `\]`, slanted}, {`[\`, `\]`, slanted}, {`[\`, "/]", slanted}, {"{{", "}}", hexagon},
	{"[", "]", square}, {"(", ")", round}, {"{", "}", diamond}, {">", "]", flag},
}

var (
	nodeID    = pattern(`^[\pL\pN_]+(?:[-./:][\pL\pN_]+)*`)
	nodeClass = pattern(`^:::[\w]+(?:-\w+)*`)
	// A link is whole, or else opens with two characters and has its label inside.
	wholeLink = pattern(`^([<ox]?)(-{2,}[->ox]|={2,}[=>ox]|-\.+-[>ox]?|~{3,})`)
	splitLink = pattern(`^([<ox]?)(?:--|==|-\.)\s*("[^"]*"|[^\n]*?)\s*(-{2,}[->ox]|={2,}[=>ox]|\.+-[>ox]?)`)
	pipeLabel = pattern(`^\s*\|(\s*"[^"]*"\s*|[^|]*)\|`)
)

// A flowParser reads a flowchart.
type flowParser struct {
	*graph
	rest  string
	group *node
}

func flowchart(lines []string) ([]form, error) {
	p := &flowParser{graph: newGraph(), rest: strings.Join(lines, "\n")}
	p.group = &p.root
	if _, heading := keyword(p.line()); heading != "" {
		d, ok := directions[heading]
		if !ok {
			return nil, unsupported(heading)
		}
		p.root.direction = &d
	}
	for p.rest = strings.TrimLeft(p.rest, " \t\n;"); p.rest != ""; p.rest = strings.TrimLeft(p.rest, " \t\n;") {
		if start := p.rest; !p.statement() {
			start, _, _ = strings.Cut(start, "\n")
			return nil, unsupported(start)
		}
		if len(p.nodes) > maxNodes || len(p.edges) > maxEdges {
			return nil, p.check()
		}
	}
	if p.group != &p.root {
		return nil, errors.New("a subgraph has no end")
	}
	return p.forms()
}

// line takes the rest of a statement.
func (p *flowParser) line() (line string) {
	end, quoted := 0, false
	for ; end < len(p.rest) && p.rest[end] != '\n' && (p.rest[end] != ';' || quoted); end++ {
		quoted = quoted != (p.rest[end] == '"')
	}
	line, p.rest = strings.TrimSpace(p.rest[:end]), p.rest[end:]
	return line
}

func (p *flowParser) statement() bool {
	switch word := p.rest[:strings.IndexAny(p.rest+" ", " \t\n;")]; word {
	case "style", "classDef", "class", "linkStyle", "click", "accTitle:", "accDescr:":
		p.line()
	case "direction":
		_, name := keyword(p.line())
		d, ok := directions[name]
		if p.group != &p.root {
			p.group.direction = &d
		}
		return ok
	case "subgraph":
		_, title := keyword(p.line())
		return p.subgraph(title)
	case "end":
		p.rest, p.group = p.rest[len(word):], p.group.parent
		return p.group != nil
	default:
		return p.chain()
	}
	return true
}

func (p *flowParser) subgraph(heading string) bool {
	id, title := heading, heading
	if before, after, ok := strings.Cut(heading, "["); ok && strings.HasSuffix(after, "]") && heading[0] != '"' {
		id, title = strings.TrimSpace(before), strings.TrimSuffix(after, "]")
	}
	if known := p.byID[id]; id == "" || known != nil && known.isGroup {
		return false
	}
	group := p.node(id, round, p.group)
	group.label, group.shape, group.isGroup, group.parent, p.group = label(title), round, true, p.group, group
	return true
}

// chain reads nodes and the links between them.
func (p *flowParser) chain() bool {
	from := p.several()
	for from != nil && len(p.edges) <= maxEdges {
		rest := p.rest
		link, ok := p.link()
		if !ok {
			p.rest = rest
			trailing := p.line()
			return trailing == "" || strings.HasPrefix(trailing, "%%")
		}
		to := p.several()
		for _, a := range from {
			for _, b := range to {
				link.ends = [2]*node{a, b}
				p.edges = append(p.edges, new(link))
			}
		}
		from = to
	}
	return from != nil
}

// several reads nodes that are joined by &.
func (p *flowParser) several() (nodes []*node) {
	for more := true; more; p.rest, more = strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), "&") {
		n := p.vertex()
		if n == nil || len(nodes) > maxNodes {
			return nil
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (p *flowParser) vertex() *node {
	p.rest = strings.TrimLeft(p.rest, " \t\n")
	id := nodeID().FindString(p.rest)
	if id == "" || id == "end" {
		return nil
	}
	p.rest = p.rest[len(id):]
	n := p.node(id, square, p.group)
	p.group.adopt(n)
	for _, b := range brackets {
		inside, ok := strings.CutPrefix(p.rest, b.open)
		quoted := 0
		if text, isQuoted := strings.CutPrefix(strings.TrimLeft(inside, " "), `"`); isQuoted {
			quoted = len(inside) - len(text) + strings.IndexByte(text, '"') + 1
		}
		if end := strings.Index(inside[quoted:], b.close); ok && end >= 0 && !strings.ContainsAny(inside[quoted:][:end], "[]") {
			if p.rest = inside[quoted+end+len(b.close):]; !n.isGroup {
				n.label, n.shape = label(inside[:quoted+end]), b.shape
			}
			break
		}
	}
	p.rest = p.rest[len(nodeClass().FindString(p.rest)):]
	return n
}

func (p *flowParser) link() (e edge, ok bool) {
	var start, line string
	if next := strings.TrimLeft(p.rest, " \t\n"); strings.IndexAny(next, "-=<~") == 0 {
		p.rest = next
	}
	if m := wholeLink().FindStringSubmatch(p.rest); m != nil {
		start, line, p.rest = m[1], m[2], p.rest[len(m[0]):]
		if m = pipeLabel().FindStringSubmatch(p.rest); m != nil {
			e.label, p.rest = label(m[1]), p.rest[len(m[0]):]
		}
	} else if m := splitLink().FindStringSubmatch(p.rest); m != nil {
		start, e.label, line, p.rest = m[1], label(m[2]), m[3], p.rest[len(m[0]):]
	} else {
		return e, false
	}
	if end := line[len(line)-1]; strings.IndexByte(">ox", end) >= 0 {
		e.heads[1] = head(end)
	}
	if start != "" {
		e.heads[0] = head(strings.Replace(start, "<", ">", 1)[0])
	}
	switch {
	case line[0] == '~':
		e.stroke = invisible
	case line[0] == '=':
		e.stroke = thick
	case strings.Contains(line, "."):
		e.stroke = dotted
	}
	return e, true
}

package extract

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/query"
	"code-browser/cb-intel/internal/tree"
	"code-browser/lib/api"
)

// A part is a definition, or the top level, while its file is being read.
type part struct {
	outline.Definition
	node, name, body tree.ID
	owner            string // the type that it belongs to without being written inside it
	// It is the siblings from first to last, and the comments from lead on that come before those.
	lead, first, last tree.ID
	// direct is set if it is simply one of its parent's members, so that the parent is the same without it.
	direct   bool
	children []*part
	// twins are the further names that its declaration defines, as b is in "var a, b".
	twins []api.Definition
	trace
}

// containers are the kinds whose functions are methods.
var containers = []api.SymbolKind{api.KindClass, api.KindStruct, api.KindInterface, api.KindTrait, api.KindImpl, api.KindEnum}

func callable(kind api.SymbolKind) bool { return kind == api.KindFunction || kind == api.KindMethod }

// find returns a file's top level, its definitions in order, and its members.
func (e *Extractor) find(f *file) (top *part, parts []*part, members []api.Definition) {
	top = &part{body: tree.Root, name: tree.None}
	top.Depth = -1
	open, indexes := []*part{top}, []int{outline.Top}
	listed := 0 // the parts so far, and their twins
	for _, p := range e.candidates(f) {
		for !f.Holds(open[len(open)-1].node, p.node) {
			open, indexes = open[:len(open)-1], indexes[:len(indexes)-1]
		}
		parent := open[len(open)-1]
		first, shared := parent, p.node == parent.node // a second name in one declaration
		if shared {
			parent = open[len(open)-2]
		}
		for i := len(open) - 2; p.Kind == api.KindField && callable(parent.Kind) && i > 0; i-- {
			parent = open[i] // what a method assigns to its object belongs to the class
		}
		if !f.describe(p, parent) {
			continue
		}
		if shared && p.Kind == first.Kind {
			p.Line, p.EndLine = first.Line, first.EndLine
			first.twins, listed = append(first.twins, p.Definition.Definition), listed+1
			continue
		}
		if shared || p.Kind == api.KindField || p.Depth == outline.MaxDepth || f.sealed(p.node, parent) {
			members = append(members, p.Definition.Definition)
			continue
		}
		p.Parent = indexes[len(indexes)-1]
		f.extend(p, parent)
		parent.children = append(parent.children, p)
		open, indexes, parts = append(open, p), append(indexes, listed), append(parts, p)
		listed++
	}
	return top, parts, members
}

// candidates runs the query. Of the patterns that capture one name, the last has its way.
func (e *Extractor) candidates(f *file) (found []*part) {
	byName := map[tree.ID]*part{}
	e.definitions.Run(f.Tree, func(captures []query.Capture) {
		m := match{e.definitions.Names, captures}
		p := &part{body: m.node("body")}
		for _, c := range captures {
			if kind, ok := strings.CutPrefix(m.names[c.Name], "def."); ok {
				p.Kind, p.node = api.SymbolKind(kind), c.Node
			}
		}
		if p.body == tree.None {
			p.body = f.Child(p.node, "body")
		}
		p.name, p.owner = f.core(m.node("name"))
		if owner := m.node("owner"); owner != tree.None {
			name, _ := f.core(owner)
			p.owner = f.label(name)
		}
		if earlier, ok := byName[p.name]; ok {
			*earlier = *p
		} else {
			byName[p.name], found = p, append(found, p)
		}
	})
	slices.SortFunc(found, func(a, b *part) int { return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.name, b.name)) })
	return found
}

// core finds the name in a declarator, a type or a path: "get" in "*Store<T>::get(int)", with the owner "Store".
func (f *file) core(n tree.ID) (name tree.ID, owner string) {
	for f.marks[n]&verbatim == 0 {
		if scope := f.Child(n, "scope"); scope != tree.None {
			inner, outer := f.core(scope)
			owner = qualify(owner, qualify(outer, f.label(inner)))
		}
		next := tree.None
		for _, field := range [...]string{"declarator", "name", "type"} {
			if next == tree.None {
				next = f.Child(n, field)
			}
		}
		for child := range f.Children(n) {
			if kind := f.Kind(child); next == tree.None && f.marks[n]&shell != 0 && kind.Named && !kind.Comment {
				next = child
			}
		}
		if next == tree.None {
			break
		}
		n = next
	}
	return n, owner
}

// label returns a node's text as a name: on one line, without quotes, and cut to a length.
func (f *file) label(n tree.ID) string {
	name := f.unquoted(n)
	if len(name) > outline.MaxName {
		name = strings.ToValidUTF8(name[:outline.MaxName], "") + "…"
	}
	if strings.ContainsAny(name, blanks) {
		name = strings.Join(strings.Fields(name), " ")
	}
	return name
}

func (f *file) unquoted(n tree.ID) string {
	text := f.Source(n)
	if f.marks[n]&quoted != 0 {
		_, body, _ := strings.Cut(plainString(text, f.marks[n]&raw != 0), `"`)
		return body
	}
	if last := len(text) - 1; last > 0 && slices.Contains([]string{`""`, "''", "``", "<>"}, text[:1]+text[last:]) {
		return text[1:last]
	}
	return text
}

func qualify(outer, name string) string {
	if outer == "" || name == "" {
		return outer + name
	}
	return outer + "." + name
}

// describe names a part, and reports whether it has a name.
func (f *file) describe(p, parent *part) bool {
	if p.ShortName = strings.TrimPrefix(f.label(p.name), ":"); p.ShortName == "" {
		return false
	}
	if p.Kind == api.KindFunction && (p.owner != "" || slices.Contains(containers, parent.Kind)) {
		p.Kind = api.KindMethod
	}
	p.Name, p.Depth = qualify(parent.Name, qualify(p.owner, p.ShortName)), parent.Depth+1
	p.NameLine, p.NameColumn = f.position(f.start(p.name))
	p.Line, p.EndLine = f.line(f.start(p.node)), max(f.line(f.end(p.node)-1), p.NameLine)
	return true
}

// extend gives a part what belongs to it around its node: wrappers, attributes, comments and a closing semicolon.
func (f *file) extend(p, parent *part) {
	outer := p.node
	for f.wraps(f.Nodes[outer].Parent, outer) && f.Nodes[outer].Parent > parent.node {
		outer = f.Nodes[outer].Parent
	}
	floor := max(parent.node, parent.name) // nothing up to here is free to be taken
	if count := len(parent.children); count > 0 {
		floor = f.Nodes[parent.children[count-1].last].After - 1
	}
	p.first, p.last = outer, outer
	for n := f.Previous(outer); n > floor && (f.Kind(n).Comment || f.marks[n]&attribute != 0); n = f.Previous(n) {
		if !f.Kind(n).Comment {
			p.first = n
		}
	}
	p.lead = p.first
	for n := f.commentBefore(p.lead); n > floor && f.breaks(n, p.lead) <= 1; n = f.commentBefore(n) {
		if _, first := f.indent(f.start(n)); !first || f.marks[n]&heading != 0 {
			break
		}
		p.lead = n
	}
	holder := f.Nodes[outer].Parent
	if next := f.Next(p.last); f.Is(next, ";") {
		p.last = next
	}
	if next := f.Next(p.last); next != tree.None && f.Kind(next).Comment && f.breaks(p.last, next) == 0 {
		if after := f.Next(next); after == tree.None || f.breaks(next, after) > 0 || f.end(after) == f.start(after) {
			p.last = next
		}
	}
	p.direct = !callable(parent.Kind) && (holder == parent.body || f.marks[holder]&group != 0)
	p.Line, p.EndLine = f.line(f.start(p.lead)), max(f.line(f.end(p.last)-1), p.NameLine)
	for n := holder; n > parent.node; n = f.Nodes[n].Parent {
		if f.marks[n]&transparent == 0 {
			p.Place = (p.Place*1021+uint32(f.Nodes[n].Kind))*127 + uint32(f.Nodes[n].Field)
		}
	}
}

// sealed reports whether a node is inside one that counts as a single token.
func (f *file) sealed(n tree.ID, parent *part) bool {
	for n = f.Nodes[n].Parent; n >= parent.node; n = f.Nodes[n].Parent {
		if f.marks[n]&(verbatim|quoted) != 0 {
			return true
		}
	}
	return false
}

// wraps reports whether a node is a wrapper around one definition alone.
func (f *file) wraps(outer, inner tree.ID) bool {
	if outer == tree.None || f.marks[outer]&wrapper == 0 {
		return false
	}
	for child := range f.Children(outer) {
		if child != inner && f.Nodes[child].Kind == f.Nodes[inner].Kind {
			return false
		}
	}
	return true
}

// commentBefore returns the comment that comes just before a node, or None. A comment before the first statement of a
// block may be outside the block.
func (f *file) commentBefore(n tree.ID) tree.ID {
	for n != tree.Root && f.Previous(n) == tree.None {
		n = f.Nodes[n].Parent
	}
	if n == tree.Root || !f.Kind(f.Previous(n)).Comment {
		return tree.None
	}
	return f.Previous(n)
}

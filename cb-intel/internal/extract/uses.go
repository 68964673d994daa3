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

// maxUses bounds the uses of one word in one file.
const maxUses = 4 * api.MaxLocations

// Uses returns where a file has a word as a name, and what the file imports.
func (e *Extractor) Uses(t *tree.Tree, word string) *outline.Uses {
	f := e.open(t)
	names := e.scan(f)
	_, parts, members := e.find(f)
	defined := map[[2]int]api.Definition{}
	for _, d := range members {
		defined[[2]int{d.NameLine, d.NameColumn}] = d
	}
	for _, p := range parts {
		defined[[2]int{p.NameLine, p.NameColumn}] = p.Definition.Definition
	}

	result := &outline.Uses{Imports: names.imports}
	nodes := names.occurrences(word)
	for _, n := range nodes {
		use := outline.Use{Binding: outline.NotLocal}
		use.Line, use.Column = f.position(f.start(n) + strings.Index(f.Source(n), word))
		if from, ok := names.members[n]; ok {
			use.Member = true
			use.Qualifier, use.QualifierType = names.qualifier(from)
		} else if i, found := slices.BinarySearch(nodes, names.resolve(n).name); found {
			use.Binding = i
		}
		if d, ok := defined[[2]int{use.Line, use.Column}]; ok {
			use.Kind, use.Name = d.Kind, d.Name
			if use.Binding != len(result.Uses) {
				use.Binding = outline.NotLocal // a function's parameter does not hide the function's own name
			}
		}
		use.Scope = f.scopeOf(parts, n)
		result.Uses = append(result.Uses, use)
	}
	return result
}

// scopeOf returns the name of the innermost part that holds a node, unless as its name.
func (f *file) scopeOf(parts []*part, n tree.ID) string {
	after, _ := slices.BinarySearchFunc(parts, n+1, func(p *part, n tree.ID) int { return int(p.node - n) })
	for i := after - 1; i != outline.Top; i = parts[i].Parent {
		if f.Holds(parts[i].node, n) && parts[i].name != n {
			return parts[i].Name
		}
	}
	return ""
}

// A binding declares a parameter or a local variable.
type binding struct {
	name tree.ID
	kind tree.ID // what shows its type, or None
	// from is the first node, but for the name, that can refer to it.
	from tree.ID
}

// A scoped is a name in a scope.
type scoped struct {
	scope tree.ID
	name  string
}

// names is what the queries say of the names in a file.
type names struct {
	*file
	words    []tree.ID
	scopes   map[tree.ID]bool
	members  map[tree.ID]tree.ID // to what each is selected from, or None
	bindings map[scoped][]binding
	imports  []outline.Import
}

func (e *Extractor) scan(f *file) *names {
	s := &names{file: f, scopes: map[tree.ID]bool{}, members: map[tree.ID]tree.ID{}, bindings: map[scoped][]binding{}}
	e.uses.Run(f.Tree, func(captures []query.Capture) {
		m := match{e.uses.Names, captures}
		for _, c := range captures {
			switch name := m.names[c.Name]; name {
			case "use.word":
				s.words = append(s.words, c.Node)
			case "use.scope":
				s.scopes[c.Node] = true
			case "use.member":
				s.members[c.Node] = m.node("from")
			case "use.binding", "use.assigned":
				s.bind(c.Node, m, name == "use.assigned")
			case "import.module":
				s.imports = append(s.imports, outline.Import{
					Module: f.label(c.Node), Name: s.optional(m.node("name")), Alias: s.optional(m.node("alias")),
				})
			}
		}
	})
	return s
}

func (s *names) optional(n tree.ID) string {
	if n == tree.None {
		return ""
	}
	return s.label(n)
}

// bind records a declaration. A variable that is declared by assigning to it is one variable throughout its scope.
func (s *names) bind(name tree.ID, m match, assigned bool) {
	scope := s.scopeAround(name)
	if scope == tree.None {
		return
	}
	key, b := scoped{scope, s.Source(name)}, binding{name: name, kind: m.node("type"), from: scope}
	if declaration := m.node("declaration"); declaration != tree.None {
		b.from = s.Nodes[declaration].After
	}
	known := s.bindings[key]
	switch i := slices.IndexFunc(known, func(b binding) bool { return b.name == name }); {
	case i >= 0:
		known[i].kind = max(known[i].kind, b.kind)
	case !assigned || len(known) == 0:
		s.bindings[key] = append(known, b)
	}
}

func (s *names) scopeAround(n tree.ID) tree.ID {
	n = s.Nodes[n].Parent
	for n != tree.None && !s.scopes[n] {
		n = s.Nodes[n].Parent
	}
	return n
}

// resolve returns the binding that a name refers to. Its name is None if there is none.
func (s *names) resolve(n tree.ID) binding {
	for scope := s.scopeAround(n); scope != tree.None; scope = s.scopeAround(scope) {
		for _, b := range slices.Backward(s.bindings[scoped{scope, s.Source(n)}]) {
			if b.name == n || b.from <= n {
				return b
			}
		}
	}
	return binding{name: tree.None, kind: tree.None}
}

// occurrences returns the nodes that are a word, perhaps with a sigil, in order.
func (s *names) occurrences(word string) (nodes []tree.ID) {
	for _, n := range s.words {
		if text := s.Source(n); (text == word || strings.Trim(text, "@$#:?!") == word) && len(nodes) < maxUses {
			nodes = append(nodes, n)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// qualifier returns the last name in what a member is selected from, and what is known of its type.
func (s *names) qualifier(from tree.ID) (name, kind string) {
	if from == tree.None {
		return "", ""
	}
	last := s.Nodes[from].After - 1
	if !s.Kind(last).Named && last != from && s.Nodes[last].Parent != from {
		return "", "" // a call or an index
	}
	if name = s.label(last); last != from {
		return name, ""
	}
	if b := s.resolve(last); b.name != tree.None {
		return name, cmp.Or(s.optional(b.kind), outline.UnknownType)
	}
	return name, ""
}

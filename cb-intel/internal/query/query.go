// Package query finds patterns, written in tree-sitter's query language, in a flat tree.
//
// Tree-sitter's own engine takes up to a fifth of a second to compile a query, which every new worker would pay, and
// about as long to run one as to parse. This one has a subset of the language: nodes, tokens, wildcards below the top,
// alternatives, fields, negated fields, anchors, and the predicates #any-of?, #contains? and #match?. There are no
// quantifiers and no top-level sequences. Anchors look past comments, as well as past tokens.
package query

import (
	"slices"
	"strings"

	"code-browser/cb-intel/internal/tree"
)

// A Query is a set of patterns for one grammar.
type Query struct {
	// Names holds the names of the captures. A name may be there more than once.
	Names  []string
	byKind [][]*pattern
}

type pattern struct {
	root  *step
	tests []test
	names []string // of its captures
}

type test struct {
	capture string
	holds   func(text string) bool
}

// A step matches one node.
type step struct {
	kinds      []uint16
	any, named bool
	choices    []*step

	field    uint16
	anchored bool // no named sibling comes between the previous step and this one
	children []*step
	closed   bool // no named sibling follows the last child
	without  []uint16
	captures []int
}

// A Capture is a node that a pattern gave a name to.
type Capture struct {
	Name int // an index into the query's Names
	Node tree.ID
}

// Select returns the patterns that have a capture whose name starts with one of the prefixes.
func (q *Query) Select(prefixes ...string) *Query {
	wanted := func(name string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	selected := &Query{Names: q.Names, byKind: make([][]*pattern, len(q.byKind))}
	for kind, patterns := range q.byKind {
		for _, p := range patterns {
			if slices.ContainsFunc(p.names, wanted) {
				selected.byKind[kind] = append(selected.byKind[kind], p)
			}
		}
	}
	return selected
}

// Run calls found for each way in which a pattern matches: in the order of the nodes that the matches start at, and
// then in that of the patterns. The captures are valid during the call.
func (q *Query) Run(t *tree.Tree, found func([]Capture)) {
	m := matcher{Tree: t}
	var current *pattern
	report := func() {
		if q.passes(t, current.tests, m.captures) {
			found(m.captures)
		}
	}
	for n := range t.Nodes {
		for _, current = range q.byKind[t.Nodes[n].Kind] {
			m.inside(current.root, tree.ID(n), report)
		}
	}
}

func (q *Query) passes(t *tree.Tree, tests []test, captures []Capture) bool {
	for _, test := range tests {
		for _, c := range captures {
			if q.Names[c.Name] == test.capture && !test.holds(t.Source(c.Node)) {
				return false
			}
		}
	}
	return true
}

// A matcher backtracks. Each of its methods calls then once for every way in which its part of a pattern matches.
type matcher struct {
	*tree.Tree
	captures []Capture
}

func (m *matcher) node(s *step, n tree.ID, then func()) {
	switch {
	case s.choices != nil:
		kept := m.capture(s, n)
		for _, choice := range s.choices {
			m.node(choice, n, then)
		}
		m.captures = m.captures[:kept]
	case slices.Contains(s.kinds, m.Nodes[n].Kind), s.any && (!s.named || m.significant(n)):
		m.inside(s, n, then)
	}
}

// inside matches the rest of a step, given a node of the right kind.
func (m *matcher) inside(s *step, n tree.ID, then func()) {
	for _, field := range s.without {
		if m.Child(n, m.Fields[field]) != tree.None {
			return
		}
	}
	kept := m.capture(s, n)
	m.siblings(s.children, s.closed, n+1, m.Nodes[n].After, then)
	m.captures = m.captures[:kept]
}

// siblings matches steps, in order, against the siblings from next up to end.
func (m *matcher) siblings(steps []*step, closed bool, next, end tree.ID, then func()) {
	if len(steps) == 0 {
		for ; closed && next < end; next = m.Nodes[next].After {
			if m.significant(next) {
				return
			}
		}
		then()
		return
	}
	s := steps[0]
	for n := next; n < end; n = m.Nodes[n].After {
		if s.field == 0 || s.field == m.Nodes[n].Field {
			after := m.Nodes[n].After
			m.node(s, n, func() { m.siblings(steps[1:], closed, after, end, then) })
		}
		if s.anchored && m.significant(n) {
			return
		}
	}
}

func (m *matcher) significant(n tree.ID) bool { return m.Kind(n).Named && !m.Kind(n).Comment }

// capture returns how many captures there were before.
func (m *matcher) capture(s *step, n tree.ID) int {
	kept := len(m.captures)
	for _, name := range s.captures {
		m.captures = append(m.captures, Capture{name, n})
	}
	return kept
}

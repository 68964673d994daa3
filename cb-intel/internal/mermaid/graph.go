package mermaid

import (
	"errors"
	"fmt"
	"slices"
)

// A shape is a node's border, as grid.frame takes it.
type shape string

const (
	square     shape = "┌┐┘└──││"
	round      shape = "╭╮╯╰──││"
	stadium    shape = "╭╮╯╰──()"
	diamond    shape = "╱╲╱╲──<>"
	hexagon    shape = "╱╲╱╲──││"
	cylinder   shape = "╭╮╯╰═─││"
	subroutine shape = "╓╖╜╙──║║"
	slanted    shape = "┌┐┘└──╱╱"
	flag       shape = "┌┐┘└──>│"
	memo       shape = "┌┐┘└┄┄┆┆"
	bare       shape = "" // only its label
)

// A direction is the way in which edges run.
type direction struct{ sideways, backward bool }

var directions = map[string]direction{"TB": {}, "TD": {}, "BT": {backward: true}, "LR": {sideways: true}, "RL": {true, true}}

// A node is a box, or a group of them.
type node struct {
	label     string
	shape     shape
	parent    *node
	isGroup   bool
	direction *direction // of a group that asks for its own
}

// A head is what ends an edge: > for an arrow, o, x, or 0.
type head byte

type edge struct {
	ends   [2]*node
	heads  [2]head
	stroke stroke
	label  string
}

// A graph is a flowchart or a state diagram.
type graph struct {
	root  node
	nodes []*node
	byID  map[string]*node
	edges []*edge
}

func newGraph() *graph {
	return &graph{root: node{isGroup: true, direction: &direction{}}, byID: map[string]*node{}}
}

// node returns the node with an id, and makes it if it is new.
func (g *graph) node(id string, s shape, parent *node) *node {
	if g.byID[id] == nil {
		g.byID[id] = &node{label: id, shape: s, parent: parent}
		g.nodes = append(g.nodes, g.byID[id])
	}
	return g.byID[id]
}

// under returns the member of a group that n is, or is inside, or nil.
func (n *node) under(group *node) *node {
	for ; n != nil && n.parent != group; n = n.parent {
	}
	return n
}

// adopt takes in a node that is named inside a group. It belongs to the first to end, of the groups that name it.
func (n *node) adopt(member *node) {
	if member != n && n.under(member.parent) != nil && n.under(member) == nil {
		member.parent = n
	}
}

func (g *graph) check() error {
	if len(g.nodes) == 0 || len(g.nodes) > maxNodes || len(g.edges) > maxEdges {
		return fmt.Errorf("a drawing has from 1 to %d nodes, and at most %d edges", maxNodes, maxEdges)
	}
	for _, n := range g.nodes {
		for depth := 0; n.parent != nil; n, depth = n.parent, depth+1 {
			if depth > maxDepth {
				return fmt.Errorf("groups are nested more than %d deep", maxDepth)
			}
		}
	}
	if slices.ContainsFunc(g.edges, func(e *edge) bool { return e.ends[0].under(e.ends[1]) != nil || e.ends[1].under(e.ends[0]) != nil }) {
		return errors.New("an edge joins a group to something inside it")
	}
	return nil
}

// forms tries shorter labels before it turns the diagram, which keeps what joins what.
func (g *graph) forms() (forms []form, err error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	given := *g.root.direction
	turned := direction{!given.sideways, given.backward}
	for _, try := range []struct {
		direction
		wrap int
	}{{given, wraps[0]}, {given, wraps[1]}, {given, wraps[2]}, {turned, wraps[0]}, {turned, wraps[1]}, {turned, wraps[2]}} {
		forms = append(forms, func() (*grid, error) {
			l := g.layOut(&g.root, try.direction, try.wrap, [2][]*edge{})
			canvas, err := newGrid(l.size())
			if err != nil {
				return nil, err
			}
			l.draw(canvas, point{})
			return canvas, canvas.err
		})
	}
	return forms, nil
}

// Package tree holds a syntax tree as a flat list, which Go code can walk without a call into C for each node.
package tree

import "iter"

// An ID is a node's place in its tree. A node comes before its descendants, and they come before its next sibling.
type ID int32

// Root is the node that holds all the others, and None is no node.
const (
	Root ID = 0
	None ID = -1
)

// A Node is a token or a phrase. Package parser fills it in from C, and so depends on its layout.
type Node struct {
	Start, End int32 // in bytes
	Parent     ID
	After      ID     // the first node that is no descendant
	Kind       uint16 // an index into the vocabulary's Kinds
	Field      uint16 // the node's role in its parent: an index into the vocabulary's Fields
	// Flawed is set if the node is or holds a syntax error, or a token that the parser had to make up.
	Flawed bool
}

// A Kind is a type of node. One that is not Named is a keyword or punctuation, and its Name is its text.
type Kind struct {
	Name    string
	Named   bool
	Comment bool
}

// ErrorKind names the nodes that hold text which the parser could not read.
const ErrorKind = "ERROR"

// A Vocabulary is what the numbers in one grammar's nodes stand for. Field 0 is no field.
type Vocabulary struct {
	Kinds  []Kind
	Fields []string
}

// A Tree is a text and its syntax.
type Tree struct {
	*Vocabulary
	Text  string
	Nodes []Node
}

// Kind returns a node's kind.
func (t *Tree) Kind(n ID) *Kind { return &t.Kinds[t.Nodes[n].Kind] }

// Source returns a node's text.
func (t *Tree) Source(n ID) string { return t.Text[t.Nodes[n].Start:t.Nodes[n].End] }

// Is reports whether a node is a given keyword or punctuation mark. It is false for None.
func (t *Tree) Is(n ID, token string) bool {
	return n != None && !t.Kind(n).Named && t.Kind(n).Name == token
}

// Holds reports whether inner is outer or one of its descendants.
func (t *Tree) Holds(outer, inner ID) bool { return outer <= inner && inner < t.Nodes[outer].After }

// First returns a node's first child, or None.
func (t *Tree) First(n ID) ID {
	if t.Nodes[n].After == n+1 {
		return None
	}
	return n + 1
}

// Next returns a node's next sibling, or None.
func (t *Tree) Next(n ID) ID {
	if node := &t.Nodes[n]; n != Root && node.After < t.Nodes[node.Parent].After {
		return node.After
	}
	return None
}

// Previous returns a node's previous sibling, or None.
func (t *Tree) Previous(n ID) ID {
	parent := t.Nodes[n].Parent
	if n-1 == parent {
		return None
	}
	for n--; t.Nodes[n].Parent != parent; {
		n = t.Nodes[n].Parent
	}
	return n
}

// Children yields a node's children in order.
func (t *Tree) Children(n ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for child := n + 1; child < t.Nodes[n].After && yield(child); {
			child = t.Nodes[child].After
		}
	}
}

// Child returns a node's first child in a field, or None.
func (t *Tree) Child(n ID, field string) ID {
	for child := range t.Children(n) {
		if t.Fields[t.Nodes[child].Field] == field {
			return child
		}
	}
	return None
}

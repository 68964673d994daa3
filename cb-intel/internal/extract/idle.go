package extract

import (
	"slices"
	"strings"

	"code-browser/cb-intel/internal/tree"
)

// idle reports whether a child makes no difference to the code.
func (w *walker) idle(parent, child tree.ID) bool {
	if w.Nodes[child].Flawed {
		return false
	}
	if w.continues(child) {
		// A backslash before a blank line, or at the end of the file, joins nothing.
		rest := strings.TrimLeft(w.Text[w.Nodes[child].End:], " \t")
		return rest != "" && !strings.ContainsAny(rest[:1], "\r\n#")
	} else if w.Kind(child).Named {
		return w.is(child, optional)
	}
	switch w.Kind(child).Name {
	case "(", ")", "{", "}":
		if w.is(parent, transparent|sequence) {
			return true
		}
	case ",":
		if w.marks[parent]&(list|tuple) != 0 && w.marks[child]&opaque == 0 && w.trails(child) {
			return w.marks[parent]&tuple == 0 || w.firstComma(parent) != child
		}
		if w.marks[parent]&statements != 0 && w.fences(child) {
			return false
		}
	case ";":
		if w.fences(child) {
			return false
		}
	}
	return w.is(child, optional)
}

// fences reports whether, without a separator, the statement after it might carry on the one before.
func (w *walker) fences(separator tree.ID) bool {
	return strings.ContainsAny(w.following(separator), "([`+-*/<")
}

var (
	closers    = []string{")", "]", "}", ">", "|"}
	itemStarts = []string{",", "(", "[", "{"} // a comma after one of these stands for a missing item
)

// trails reports whether a comma comes after the last item of a list.
func (w *walker) trails(comma tree.ID) bool {
	next := w.Next(comma)
	for next != tree.None && w.Kind(next).Comment {
		next = w.Next(next)
	}
	closed := next == tree.None || !w.Kind(next).Named && slices.Contains(closers, w.Source(next))
	return closed && !slices.Contains(itemStarts, w.previous)
}

func (w *walker) firstComma(parent tree.ID) tree.ID {
	for child := range w.Children(parent) {
		if w.Is(child, ",") {
			return child
		}
	}
	return tree.None
}

// following returns the first byte of code after a node.
func (w *walker) following(n tree.ID) string {
	for n = w.Nodes[n].After; int(n) < len(w.Nodes); n = w.Nodes[n].After {
		if text := w.Source(n); text != "" && !w.Kind(n).Comment {
			return text[:1]
		}
	}
	return ""
}

// continues reports whether a node is a backslash that joins two lines.
func (w *walker) continues(n tree.ID) bool {
	return w.is(n, optional) && strings.HasPrefix(w.Source(n), `\`)
}

// omit moves past a node that makes no difference.
func (w *walker) omit(n tree.ID) {
	if w.continues(n) {
		w.read = int(w.Nodes[n].End) // with its line break, which is none
	} else {
		w.pass(n)
	}
}

// skip moves past a comment. One that leads a definition is recorded when that is entered.
func (w *walker) skip(n tree.ID) {
	w.read, w.spaced = w.end(n), true
	w.broken = w.broken || strings.Contains(w.Text[w.start(n):w.read], "\n")
	if len(w.ahead) == 0 || n < w.ahead[0].lead {
		w.comment(n)
	}
}

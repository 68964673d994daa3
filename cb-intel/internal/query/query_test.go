package query

import (
	"strings"
	"testing"

	"code-browser/cb-intel/internal/tree"
)

// call is the tree of "f(a,#b)", where # is a comment.
var call = &tree.Tree{
	Text: "f(a,#b)",
	Vocabulary: &tree.Vocabulary{
		Kinds:  []tree.Kind{{Name: "call", Named: true}, {Name: "name", Named: true}, {Name: "("}, {Name: ","}, {Name: ")"}, {Name: "comment", Named: true, Comment: true}},
		Fields: []string{"", "function", "type"},
	},
	Nodes: []tree.Node{
		{Start: 0, End: 7, Parent: tree.None, After: 8},
		{Start: 0, End: 1, After: 2, Kind: 1, Field: 1},
		{Start: 1, End: 2, After: 3, Kind: 2},
		{Start: 2, End: 3, After: 4, Kind: 1},
		{Start: 3, End: 4, After: 5, Kind: 3},
		{Start: 4, End: 5, After: 6, Kind: 5},
		{Start: 5, End: 6, After: 7, Kind: 1},
		{Start: 6, End: 7, After: 8, Kind: 4},
	},
}

func TestMatches(t *testing.T) {
	for source, want := range map[string]string{
		`(name) @x ; (call) @x`:                        "f a b",
		`["(" (comment)] @x`:                           "( #",
		`(call function: (_) @x)`:                      "f",
		`(call (_) @x (_) @y)`:                         "fa fb ab",
		`(call (_) @x . (_) @y)`:                       "fa ab",
		`(call . (_) @x)`:                              "f",
		`(call (_) @x .)`:                              "b",
		`(call "," _ @x)`:                              "# b )",
		`(call [(comment) @x ","] @y)`:                 ", ##",
		`(call !type) @x (call !function) @x`:          "f(a,#b)",
		`((name) @x (#any-of? @x "a" "f"))`:            "f a",
		`(call (name) @x (#match? @x "^[a-b]\\b"))`:    "a b",
		`((call) @x (#contains? @x "zz" ",#")) (name)`: "f(a,#b)   ",
	} {
		q, err := Compile(source, call.Vocabulary)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		var found []string
		q.Run(call, func(captures []Capture) {
			var match strings.Builder
			for _, c := range captures {
				match.WriteString(call.Source(c.Node))
			}
			found = append(found, match.String())
		})
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestBadQueries(t *testing.T) {
	for _, source := range []string{`(nome)`, `(call`, `[(name)`, `(call body: (_))`, `(_) @x`, `((name) (name))`, `(name)+`, `((name) @x (#is? @x))`, `((name) @x (#match? @x "("))`} {
		if _, err := Compile(source, call.Vocabulary); err == nil {
			t.Errorf("%s was accepted", source)
		}
	}
}

package analyse

import (
	"slices"
	"strings"
	"testing"

	"code-browser/cb-intel/internal/change"
	"code-browser/lib/api"
)

// goFile joins declarations.
func goFile(declarations ...string) string {
	return "package p\n\n" + strings.Join(declarations, "\n\n") + "\n"
}

const (
	one   = "func one() {\n\tfirst()\n\tsecond()\n\tthird()\n}"
	two   = "func two() { other() }"
	three = "func three(a int) { more(a) }"
)

func TestSymbols(t *testing.T) {
	for name, c := range map[string]struct {
		edit
		want string
	}{
		"added and removed":  {edit{"a.go", goFile(one, two), goFile(one, three)}, "removed two, added three"},
		"body":               {edit{"a.go", goFile(one, two), goFile(one, "func two() { else_() }")}, "modified two"},
		"signature":          {edit{"a.go", goFile(three), goFile("func three(a uint) { more(a) }")}, "modified three!"},
		"doc comment":        {edit{"a.go", goFile(two), goFile("// two is new.\n" + two)}, "comments two"},
		"detached comment":   {edit{"a.go", goFile(two), goFile("// Helpers.", two)}, "comments top"},
		"trailing comment":   {edit{"a.go", goFile("const a = 1 // x", two), goFile("const a = 1 // y", two)}, "comments a"},
		"import":             {edit{"a.go", goFile(two), goFile(`import "os"`, two)}, "modified top"},
		"constant in group":  {edit{"a.go", goFile("const (\n\ta = 1\n\tb = 2\n)"), goFile("const (\n\ta = 1\n\tc = 3\n\tb = 2\n)")}, "added c"},
		"two names":          {edit{"a.go", goFile("var a, b = 1, 2", two), goFile("var a, b = 1, 3", two)}, "modified a, modified b"},
		"a name more":        {edit{"a.go", goFile("var a, b int"), goFile("var a, b, c int")}, "modified a, modified b, added c"},
		"one of two renamed": {edit{"a.go", goFile("var a, b int"), goFile("var c, b int")}, "renamed c<a, modified b"},
		"two names respaced": {edit{"a.go", goFile("var a, b int"), goFile("var a,b int")}, "reformatted a, reformatted b"},
		"renamed, recursive": {edit{"a.go", goFile("// a loops.\nfunc a() { a() }"), goFile("// b loops.\nfunc b() { b() }")}, "renamed b<a"},
		"renamed wrapper":    {edit{"a.go", goFile("func Open() { os.Open() }"), goFile("func Get() { os.Open() }")}, "renamed Get<Open"},
		"another callee":     {edit{"a.go", goFile("func Open() { os.Open() }"), goFile("func Exit() { os.Exit() }")}, "removed Open, added Exit"},
		"moved":              {edit{"a.go", goFile(one, two, three), goFile(two, three, one)}, "moved one"},
		"the smaller moved":  {edit{"a.go", goFile(one, two), goFile(two, one)}, "moved two"},
		"several inits": {
			edit{"a.go", goFile("func init() { a() }", "func init() { b() }"), goFile("func init() { c() }", "func init() { a() }", "func init() { b() }")},
			"added init",
		},
		"receiver": {
			edit{"a.go", goFile(strings.Replace(one, "func", "func (a *A)", 1)), goFile(strings.Replace(one, "func", "func (a *B)", 1))},
			"modified B.one!<A.one",
		},
		"beside an error": {edit{"a.go", goFile("func a() { := }", one, two), goFile("func a() { := }", one, "func two() {\n\tother()\n}")}, "reformatted two"},

		"method alone": {edit{"a.py", "class A:\n    def f(s): a()\n", "class A:\n    def f(s): b()\n\n    def g(s): c()\n"}, "modified A.f, added A.g"},
		"decorator":    {edit{"a.py", "@a\ndef f(): pass\n", "@b\ndef f(): pass\n"}, "modified f"},
		"outermost":    {edit{"a.py", "x = 1\n", "x = 1\nclass A:\n    def f(s): a()\n"}, "added A"},
		"new file":     {edit{"a.py", "", "import os\nclass A:\n    def f(s): a()\n"}, "added A, added A.f"},
		"deleted file": {edit{"a.py", "class A:\n    def f(s): a()\n", ""}, "removed A, removed A.f"},
		"new script":   {edit{"a.py", "", "run()\n"}, "added top"},
		"comment around a change": {
			edit{"a.py", "# a\nclass A:\n    def f(s): a()\n", "# b\nclass A:\n    def f(s): b()\n"}, "modified A, modified A.f",
		},
		"class renamed and edited": {
			edit{"a.py", "class A:\n def f(s): a()\n def g(s): b()\n def h(s): c()\n", "class B:\n def f(s): a()\n def g(s): b()\n def h(s): d()\n"},
			"renamed B<A, modified B.h<A.h",
		},
		"to another class": {
			edit{"a.py", "class A:\n x = 1\n def f(s): a()\nclass B:\n y = 2\n", "class A:\n x = 1\nclass B:\n y = 2\n def f(s): a()\n"}, "moved B.f<A.f",
		},
		"out of its class":  {edit{"a.py", "class A:\n    x = 1\n    def f(s): a()\n", "class A:\n    x = 1\ndef f(s): a()\n"}, "moved f<A.f"},
		"past a statement":  {edit{"a.py", "def f(): a()\nf()\n", "f()\ndef f(): a()\n"}, "moved f"},
		"a statement moved": {edit{"a.py", "def f(): a()\ndef g(): b()\nf()\n", "f()\ndef f(): a()\ndef g(): b()\n"}, "modified top"},

		"getter and setter": {
			edit{"a.ts", "class A {\n get x() { return 1 }\n set x(v) { a() }\n}", "class A {\n set x(v) { b() }\n}"}, "removed A.x, modified A.x",
		},
		"exported":  {edit{"a.ts", "const f = () => 1\n", "export const f = () => 1\n"}, "modified f!"},
		"test case": {edit{"a.ts", "describe('a', () => {\n it('b', () => { c() })\n})", "describe('a', () => {\n it('d', () => { c() })\n})"}, "renamed a.d<a.b"},
		"attribute": {edit{"a.rs", "#[a]\n/// Doc.\nfn f() {}\n", "#[b]\n/// Doc.\nfn f() {}\n"}, "modified f"},
		"two impls": {
			edit{"a.rs", "impl A for T { fn f() { a() } }\nimpl B for T { fn f() { b() } }\n", "impl B for T { fn f() { c() } }\n"}, "removed T, modified T.f",
		},
		"overloads": {
			edit{"a.java", "class A {\n void f(int a) { a(); }\n void f(long a) { b(); }\n}", "class A {\n void f(byte a) { d(); }\n void f(int a) { a(); }\n void f(long a) { c(); }\n}"},
			"added A.f, modified A.f",
		},
		"first method's comment": {edit{"a.rb", "class A\n  # a\n  def f\n  end\nend\n", "class A\n  # b\n  def f\n  end\nend\n"}, "comments A.f"},
	} {
		if got := told(c.compare(t)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSymbolsHaveTheirLinesOnBothSides(t *testing.T) {
	symbols, _ := edit{"a.go", goFile(two, three), goFile(`import "os"`, "// Doc.\n"+strings.Replace(two, "other", "os.Exit", 1))}.compare(t).Symbols()
	want := []api.SymbolChange{
		{Kind: api.KindTopLevel, Change: api.SymbolModified, Line: 3, EndLine: 3},
		{Kind: api.KindFunction, Name: "two", Change: api.SymbolModified, Line: 5, EndLine: 6, OldLine: 3, OldEndLine: 3},
		{Kind: api.KindFunction, Name: "three", Change: api.SymbolRemoved, OldLine: 5, OldEndLine: 5},
	}
	if !slices.Equal(symbols, want) {
		t.Errorf("got %+v", symbols)
	}
}

func TestMovesBetweenFiles(t *testing.T) {
	var files []*change.File
	for _, e := range []edit{
		{"a.go", goFile(one, two, three, "func main() {\n\tserve()\n\twait()\n}"), goFile(three)},
		{"b.go", "", goFile(two, "func main() {\n\tprint()\n\texit()\n}")},
		{"c.go", goFile("var v int"), goFile("var v int", strings.Replace(one, "third()", "third()\n\tfourth()", 1))},
		{"d.py", "", "def two(): other()\n"},
	} {
		files = append(files, e.compare(t))
	}
	if touched := change.Link(files); !slices.Equal(touched, []int{0, 1, 2}) {
		t.Errorf("the files %v are touched", touched)
	}
	for i, want := range []string{"removed main", "moved two<a.go, added main", "modified one<a.go", "added two"} {
		if got := told(files[i]); got != want {
			t.Errorf("file %d: got %q, want %q", i, got, want)
		}
	}
	if d, path, _ := files[0].Follow(0); path != "c.go" || d.Line != 5 {
		t.Errorf("one is followed to %s:%d", path, d.Line)
	}
}

package analyse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/cb-intel/internal/change"
	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/parser"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// samples has a file for each language, with its definitions and then its members.
var samples = []struct{ path, source, want string }{
	{"a.go", "package p\n\n// S is.\ntype S[T any] struct{ a int }\n\nfunc (s *S[T]) Get() {\n\ttype local int\n\tvar x int\n}\n\nconst (\n\t// A is.\n\tA = iota\n\tB, C = 1, 2\n)\n\n// Doc.\nvar c, d, e int\n\nfunc f() { type t int }\n",
		"struct S 3-4, method S.Get 6-9, type S.Get.local 7-7, constant A 12-13, constant B 14-14, constant C 14-14, " +
			"variable c 17-18, variable d 17-18, variable e 17-18, function f 20-20, type f.t 20-20; S.a"},
	{"a.py", "X = 1\n\n@a\n@b\nclass A:\n    y: int\n    async def f(self):\n        self.z = 1\n        def g(): pass\n",
		"variable X 1-1, class A 3-9, method A.f 7-9, function A.f.g 9-9; A.y A.z"},
	{"a.rs", "//! Crate.\n/// Doc.\n#[derive(A)]\nenum E { V }\nimpl<T> a::B for &C<T> {\n    fn f() {}\n}\nmod m { const K: u8 = 1; }\nmacro_rules! r { () => {} }\n",
		"enum E 2-4, impl C 5-7, method C.f 6-6, module m 8-8, constant m.K 8-8, macro r 9-9; E.V"},
	{"a.jsx", "/** Doc. */\nexport const f = () => <a/>;\nclass A { #p = 1; g = () => {}; static h() {} }\nexport default function () {}\nit('works', () => {});\nexports.k = function () {};\n",
		"function f 1-2, class A 3-3, method A.g 3-3, method A.h 3-3, function default 4-4, test works 5-5, function k 6-6; A.#p"},
	{"a.ts", "namespace N {\n  export interface I { a(): void }\n}\nabstract class A {\n  @d()\n  m() {}\n  abstract n(): void;\n}\nenum E { V }\ntype T = 1;\ndeclare function f(): void;\n",
		"module N 1-3, interface N.I 2-2, class A 4-8, method A.m 5-6, method A.n 7-7, enum E 9-9, type T 10-10, function f 11-11; N.I.a E.V"},
	{"a.tsx", "export function App<T>(p: T) {\n  const click = () => {};\n  return <a/>;\n}\n", "function App 1-4, function App.click 2-2; "},
	{"A.java", "/** Doc. */\n@A\nclass A {\n  int x;\n  A() {}\n  enum E { V; void f() {} }\n}\n", "class A 1-7, method A.A 5-5, enum A.E 6-6, method A.E.f 6-6; A.x A.E.V"},
	{"a.c", "#define M(x) x\nstruct s { int a; };\ntypedef int (*fn)(void);\nint p(void);\nstatic char *\nf(void) { int l; }\nint v = 1, *w;\n",
		"macro M 1-1, struct s 2-2, type fn 3-3, function f 5-6, variable v 7-7, variable w 7-7; s.a p"},
	{"a.cpp", "namespace n {\ntemplate <class T>\nclass A { void f() {} void g(); };\nint &A<T>::g() {}\nA::~A() {}\n}\n",
		"module n 1-6, class n.A 2-3, method n.A.f 3-3, method n.A.g 4-4, method n.A.~A 5-5; n.A.g"},
	{"a.cs", "namespace N.M {\n  /// Doc.\n  [A]\n  class A {\n    int x;\n    int P { get; }\n    void F() {}\n  }\n}\n",
		"module N.M 1-9, class N.M.A 2-8, property N.M.A.P 6-6, method N.M.A.F 7-7; N.M.A.x"},
	{"a.rb", "module M\n  class A::B\n    K = 1\n    attr_reader :r\n    def self.f?\n    end\n  end\nend\n", "module M 1-8, class M.A.B 2-7, constant M.A.B.K 3-3, method M.A.B.f? 5-6; M.A.B.r"},
	{"a.php", "<?php\ntrait T {\n  const K = 1;\n  public $p;\n  function f() {}\n}\nfunction g() {}\n", "trait T 2-6, constant T.K 3-3, method T.f 5-5, function g 7-7; T.p"},
	{"a.sh", "V=1\n# Doc.\nf() {\n  :\n}\nfunction g { :; }\n", "function f 2-5, function g 6-6; V"},
}

func TestOutlines(t *testing.T) {
	if len(samples) != len(grammar.Languages) {
		t.Error("each language needs a sample")
	}
	for _, sample := range samples {
		file := side(t, sample.path, sample.source)
		var definitions, members []string
		for _, d := range file.Definitions {
			definitions = append(definitions, fmt.Sprintf("%s %s %d-%d", d.Kind, d.Name, d.Line, d.EndLine))
		}
		for _, d := range file.Members {
			members = append(members, d.Name)
		}
		if got := strings.Join(definitions, ", ") + "; " + strings.Join(members, " "); got != sample.want {
			t.Errorf("%s:\n got %s\nwant %s", sample.path, got, sample.want)
		}
	}
}

func TestColumnsCountCharacters(t *testing.T) {
	if d := side(t, "a.js", "\ufeff\t/* 日本é */ function f() {}").Definitions[0]; d.NameColumn != 21 {
		t.Errorf("the name is at column %d", d.NameColumn)
	}
}

func TestDeepDefinitionsAreCodeOfTheirHolder(t *testing.T) {
	nested := func(body string) string { return strings.Repeat("function f() {", 40) + body + strings.Repeat("}", 40) }
	symbols, _ := edit{"a.js", nested("a()"), nested("b()")}.compare(t).Symbols()
	if len(symbols) != 1 || symbols[0].Depth != outline.MaxDepth-1 || symbols[0].Change != api.SymbolModified {
		t.Errorf("got %+v", symbols)
	}
}

func TestParserStartsAfreshAfterATimeOut(t *testing.T) {
	p, err := parser.New("Go", 200*time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Parse("package a\n"+strings.Repeat("func f() { g(1, 2) }\n", 1<<20), false); err == nil {
		t.Fatal("20 MB were parsed in time")
	}
	if syntax, err := p.Parse("package b\n", false); err != nil || len(syntax.Nodes) > 10 || syntax.Nodes[0].Flawed {
		t.Errorf("the next parse gave %v", err)
	}
}

func TestUses(t *testing.T) {
	for _, c := range []struct{ path, source, want string }{
		{"a.go", "package p\nvar x = \"x\" // x\nfunc f(s *T) {\n\tg(x)\n\tx := x\n\ts.x = x\n}\n", "2 variable, 4, 5→5, 5, 6 s(*T)., 6→5"},
		{"a.py", "def f(x):\n    x = 1\n    g(x=x)\ndef h():\n    return x, a.b.x, g().x\n", "1→1, 2→1, 3 ., 3→1, 5, 5 b., 5 ."},
		{"a.rs", "fn f(x: u8) {\n    let x = x;\n    m!(x, T::x);\n}\n", "1→1, 2→2, 2→1, 3→2, 3 T."},
		{"a.ts", "const x = 1;\nfunction f({x}: P) {\n  return `${x} x` + this.x;\n}\ng(x);\n", "1 constant, 2→2, 3→2, 3 this., 5"},
		{"a.c", "int x(int x);\nint f(struct s *p) {\n  int x = p->x;\n  return x;\n}\n", "1 field, 1→1, 3→3, 3 p(struct s)., 4→3"},
		{"a.java", "class A {\n  int x;\n  void f(int x) { this.x = x; }\n}\n", "2 field, 3→3, 3 this., 3→3"},
		{"a.php", "<?php\nfunction f($x) {\n  return $x . $this->x;\n}\n", "2→2, 3→2, 3 this."},
	} {
		uses := do[outline.Uses](t, worker.Job{Task: worker.TaskUses, Word: "x"}, c.path, c.source).Uses
		var got []string
		for _, use := range uses {
			s := fmt.Sprint(use.Line)
			switch {
			case use.Binding != outline.NotLocal:
				s += fmt.Sprint("→", uses[use.Binding].Line)
			case use.QualifierType != "":
				s += fmt.Sprintf(" %s(%s).", use.Qualifier, use.QualifierType)
			case use.Member:
				s += " " + use.Qualifier + "."
			case use.Kind != "":
				s += " " + string(use.Kind)
			}
			got = append(got, s)
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.path, got, c.want)
		}
	}
}

func TestImports(t *testing.T) {
	for _, c := range [][3]string{
		{"a.go", "package p\nimport (\"a/b\"; c \"d/e\")\n", "[{a/b  } {d/e  c}]"},
		{"a.py", "import a.b as c\nfrom ..d import e, f as g\n", "[{a.b  c} {..d e } {..d f g}]"},
		{"a.ts", "import a, {b as c} from './d'\nconst {e} = require('f')\n", "[{./d  a} {./d b c} {f e }]"},
		{"a.rs", "use a::b;\nuse c::{d as e};\n", "[{a b } {c d e}]"},
		{"a.java", "import a.b.C;\n", "[{a.b C }]"},
		{"a.c", "#include \"a.h\"\n#include <b.h>\n", "[{a.h  } {b.h  }]"},
	} {
		if got := fmt.Sprint(do[outline.Uses](t, worker.Job{Task: worker.TaskUses, Word: "x"}, c[0], c[1]).Imports); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}

func TestColours(t *testing.T) {
	names := strings.Fields("plain kw type fn str esc num const cmt op builtin attr tag")
	for _, c := range [][3]string{
		{"a.go", "func f(a T) { g(\"é\\n\", nil) } /* a\r\nb */", "‹kw func› ‹fn f›(a ‹type T›) { ‹fn g›(‹str \"é›‹esc \\n›‹str \"›, ‹const nil›) } ‹cmt /* a›\n‹cmt b */›"},
		{"a.py", "x = f'a{b + 1}'", "x ‹op =› ‹str f'a›‹esc {›b ‹op +› ‹num 1›‹esc }›‹str '›"},
		{"a.tsx", "<A b=\"c\">if</A>", "<‹tag A› ‹attr b›‹op =›‹str \"c\"›>if</‹tag A›>"},
		{"a.rs", "/// a\nfn f<'a>() { m!(1) }", "‹cmt /// a›\n‹kw fn› ‹fn f›<‹attr 'a›>() { ‹fn m!›(‹num 1›) }"},
	} {
		var got []string
		for i, spans := range *do[outline.Colours](t, worker.Job{Task: worker.TaskColours}, c[0], c[1]) {
			line, _ := text.Split(c[1]).Line(i + 1)
			for _, s := range slices.Backward(spans) {
				line = fmt.Sprintf("%s‹%s %s›%s", line[:s.Start()], names[s.Class()], line[s.Start():s.End()], line[s.End():])
			}
			got = append(got, line)
		}
		if got := strings.Join(got, "\n"); got != c[2] {
			t.Errorf("%s:\n got %s\nwant %s", c[0], got, c[2])
		}
	}
}

// FuzzAnalyse wants every answer to pass the reader's checks, and a file not to differ from itself.
func FuzzAnalyse(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.source, sample.source[len(sample.source)/3:])
	}
	f.Fuzz(func(t *testing.T, language uint8, before, after string) {
		if strings.Contains(before+after, "\x00") {
			return
		}
		path := samples[int(language)%len(samples)].path
		do[outline.Uses](t, worker.Job{Task: worker.TaskUses, Word: "f"}, path, before)
		do[outline.Colours](t, worker.Job{Task: worker.TaskColours}, path, before)
		base := side(t, path, before)
		told(change.Compare(base, side(t, path, after)))
		if got := told(change.Compare(base, side(t, path, before))); got != "" {
			t.Errorf("unchanged, it is called %s", got)
		}
	})
}

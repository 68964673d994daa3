package analyse

import (
	"slices"
	"strings"
	"testing"

	"code-browser/cb-intel/internal/change"
	"code-browser/lib/api"
)

// An edit is two versions of a piece of code. In frames, § is where it goes.
type edit struct{ path, before, after string }

var frames = map[string]string{
	"go": "package p\n\nfunc f() {\n\t§\n}\n", "py": "def f():\n    §\n", "rs": "fn f() {\n    §\n}\n",
	"js": "function f() {\n  §\n}\n", "ts": "function f() {\n  §\n}\n", "tsx": "function f() {\n  §\n}\n",
	"java": "class A {\n  void f() {\n    §\n  }\n}\n", "cs": "class A {\n  void F() {\n    §\n  }\n}\n",
	"c": "void f() {\n  §\n}\n", "cpp": "void f() {\n  §\n}\n",
	"rb": "def f\n  §\nend\n", "php": "<?php\nfunction f() {\n  §\n}\n", "sh": "f() {\n  §\n}\n",
}

// compare takes a path that is only an extension for a piece of a function, and any other for a whole file.
func (e edit) compare(t *testing.T) *change.File {
	t.Helper()
	if frame, ok := frames[e.path]; ok {
		e = edit{"a." + e.path, strings.Replace(frame, "§", e.before, 1), strings.Replace(frame, "§", e.after, 1)}
	}
	return change.Compare(side(t, e.path, e.before), side(t, e.path, e.after))
}

func TestWhatFormattersDoIsReformatted(t *testing.T) {
	for _, e := range []edit{
		{"go", "g(a, b)", "g(\n\t\ta,\n\t\tb,\n\t)"},
		{"go", "x := T{A:1,B:2}; y := a+b", "x := T{\n\t\tA: 1,\n\t\tB: 2,\n\t}\n\ty := a +\n\t\tb"},
		{"go", "switch x { case 1: a(); default: b() }", "switch x {\n\tcase 1:\n\t\ta()\n\tdefault:\n\t\tb()\n\t}"},
		{"a.go", "package p\ntype T struct { a int; b string }\n", "package p\n\ntype T struct {\n\ta int\n\tb string\n}\n"},
		{"a.go", "package p\r\n\r\nfunc f() {\r\n\ta() // c\r\n}\r\n", "package p\n\nfunc f() {\n\ta() // c\n}\n"},
		{"py", "g('a', 'it\\'s', 0XFF)", "g(\n        \"a\",\n        \"it's\",\n        0xFF,\n    )"},
		{"py", "return a and \\\n        b", "return (\n        a\n        and b\n    )"},
		{"py", "a, b = 1, 2", "(\n        a,\n        b,\n    ) = (1, 2)"},
		{"py", "if x: a(); b()", "if x:\n        a()\n        b()"},
		{"py", "with a as b, c as d: pass", "with (\n        a as b,\n        c as d,\n    ):\n        pass"},
		{"a.py", "from a import b, c\nclass A():\n  def f(self):\n    pass\n", "from a import (\n    b,\n    c,\n)\n\n\nclass A:\n    def f(self):\n        pass\n"},
		{"js", "const a = 'x'\n  g(y => y, {b: 1.50}, new Z)", "const a = \"x\";\n  g(\n(y) => y,\n{ b: 1.5, },\nnew Z(),\n);"},
		{"js", "return a && b || c", "return (\n (a && b) ||\n c\n );"},
		{"js", "g(`a ${h('b')}`)", "g(`a ${h(\n\"b\",\n)}`);"},
		{"ts", "type A = 'a' | 'b'; let v: {a: 1, b: 2}", "type A =\n | \"a\"\n | \"b\";\n let v: { a: 1; b: 2; };"},
		{"tsx", "return <p id='a'>one two <b>three</b></p>", "return (\n<p id=\"a\">\n  one\n  two{\" \"}\n  <b>three</b>\n</p>\n);"},
		{"rs", "match x { A => g(a, b), B => return 1, }", "match x {\n A => {\n g(\na,\nb,\n)\n }\n B => {\n return 1;\n }\n }"},
		{"rs", "let v = vec![1, 2]; g(|x| x + 1);", "let v = vec![\n1,\n2,\n];\n g(|x| {\n x + 1\n });"},
		{"java", "int[] a = {1,2}; g(a,b);", "int[] a = {\n1, 2,\n};\n g(a,\n b);"},
		{"cs", "if (a) { G(b); }", "if (a)\n{\n G(b);\n}"},
		{"c", "if(a) g(b,c);", "if (a)\n g(b, c);"},
		{"cpp", "auto a=g<int>(b);", "auto a = g<int>(\n b);"},
		{"php", "g($a,[1]);", "g(\n $a,\n [1,],\n);"},
		{"rb", "if a\n b\n end", "if a\n\n      b\n  end"},
		{"sh", "if a; then\nb  c\nfi", "if a; then\n    b c\n  fi"},
	} {
		f := e.compare(t)
		if symbols, formattingOnly := f.Symbols(); !formattingOnly || len(symbols) == 0 {
			t.Errorf("%q: got %q, and formatting only is %v", e, told(f), formattingOnly)
		}
	}
}

func TestProseIsNotTakenForADirective(t *testing.T) {
	for _, e := range []edit{
		{"go", "g()", "g() // TODO: ignore errors"},
		{"go", "g()", "g() // https://example.com/a"},
		{"py", "g()", "g() # note: a one-off case, naïve"},
		{"js", "g()", "/**\n * Calls.\n * @param a the first\n */\n g()"},
		{"a.rs", "/// Runs `a`.\nfn f() {}\n", "/// Runs `b`.\nfn f() {}\n"},
		{"a.c", "#if A // a\nint f() {}\n#endif\n", "#if A\nint f() {}\n#endif\n"},
	} {
		if got := told(e.compare(t)); got != "comments f" && got != "comments top" {
			t.Errorf("%q: got %q", e, got)
		}
	}
}

func TestNoChangeOfMeaningIsOfferedForSkipping(t *testing.T) {
	edits := []edit{
		// Line breaks.
		{"go", "return a", "return\n\ta"},
		{"go", "x := a -b", "x := a\n\t-b"},
		{"go", "g(a, b)", "g(a, b\n\t)"},
		{"go", "a.b()", "a\n\t.b()"},
		{"go", "switch g() {\n\t}", "switch g()\n\t{\n\t}"},
		{"go", "return /* */ a", "return /*\n*/ a"},
		{"go", "for ; a; {\n\t}", "for a; ; {\n\t}"},
		{"js", "return (a)", "return\n(a)"},
		{"js", "return a", "return /*\n*/ a"},
		{"js", "a++\n b", "a\n++ b"},
		{"js", "a = b;\n(c)", "a = b\n(c)"},
		{"js", "a = b;\n`c`", "a = b\n`c`"},
		{"js", "async function g() {}", "async\nfunction g() {}"},
		{"js", "for (;;);\n a()", "for (;;)\n a()"},
		{"a.js", "class A { get;\n x() {} }", "class A { get\n x() {} }"},
		{"a.ts", "class A { override b = 1 }", "class A { override /*\n*/ b = 1 }"},
		{"ts", "type A = B", "type\nA = B"},
		{"py", "x = (a +\n        b)", "x = a +\n        b"},
		{"py", "x = (a\n    -b)", "x = a\n    -b"},
		{"a.py", "a = f()\nb = g()\n", "a = f() b = g()\n"},
		{"a.py", "a()\nb()\n", "a()\n \\\nb()\n"},
		{"a.py", "main()\n", "main() \\\n"},
		{"a.c", "#ifdef A\nint a;\n#endif\n", "#ifdef A int a;\n#endif\n"},
		{"a.c", "#define F(x) x\n", "#define F (x) x\n"},
		{"sh", "a b", "a\n  b"},
		{"sh", "[ a = b ]", "[ a=b ]"},
		{"rb", "g -1", "g - 1"},
		{"rb", "g (1), 2", "g(1), 2"},
		{"a.js", "await a\n", "await\na\n"},
		{"a.ts", "await a\n", "await\na\n"},
		{"ts", "using a = b", "using\na = b"},
		{"ts", "let a: B<C>", "let a: B\n<C>"},
		{"a.ts", "class A { accessor x }", "class A { accessor\n x }"},
		{"php", "$a = (int) $b;", "$a = (\nint) $b;"},
		{"rb", "a\n  .b", "a\n\n  .b"},
		{"rb", "a\n  # c\n  .b", "a\n\n  # c\n  .b"},
		{"sh", "a b\n c", "a b\r\n c"},
		{"sh", "cat <<X\na\nX\nb", "cat <<X\na\nX \nb"},
		// The lines of a preprocessor.
		{"a.c", "int a;\n#define B 1\n", "int a; #define B 1\n"},
		{"a.c", "#ifdef A\nint a;\n#endif\n", "#ifdef A\nint a; #endif\n"},
		{"a.c", "#if A && B\nint a;\n#endif\n", "#if A &&\n B\nint a;\n#endif\n"},
		{"a.c", "#if A \\\n && B\n#endif\n", "#if A \\\n &&\n B\n#endif\n"},
		{"a.c", "#if A /*\n*/ && B\n#endif\n", "#if A /*\n*/ &&\n B\n#endif\n"},
		{"a.c", "#define F(a, b) a\n", "#define F(a,\n b) a\n"},
		{"cs", "#if A\nb();\n#endif", "#if A\nb(); #endif"},
		{"cs", "#if A && B\nb();\n#endif", "#if A &&\n B\nb();\n#endif"},
		{"cs", "a();\n#pragma warning disable A\nb();", "a(); #pragma warning disable A\nb();"},
		// Tokens that touch.
		{"go", "x := a < -b", "x := a <-b"},
		{"go", "x := - -b", "x := --b"},
		{"js", "x = a < !--b", "x = a <!--b"},
		{"rs", "m!('a);", "m!(' a);"},
		{"rs", "stringify!(a+b);", "stringify!(a + b);"},
		{"c", `g("a" B);`, `g("a"B);`},
		{"a.php", "<?php f();", "<?phpf();"},
		{"sh", "{ a; }", "{a; }"},
		// Indentation.
		{"py", "if a:\n        b()\n        c()", "if a:\n        b()\n    c()"},
		{"py", "a()\n    b()", "a()\n      b()"},
		{"py", "for a in b:\n        if c:\n            d()\n        else:\n            e()", "for a in b:\n        if c:\n            d()\n    else:\n            e()"},
		{"py", "try:\n        a()\n    except E:\n        b()", "try:\n        a()\n     except E:\n        b()"},
		{"a.py", "if a:\n    pass\n    def f(): pass\n", "if a:\n    pass\ndef f(): pass\n"},
		// Commas, brackets and semicolons.
		{"py", "x = (a,)", "x = (a)"},
		{"py", "x = a[b,]", "x = a[b]"},
		{"py", "(a,) = x", "(a) = x"},
		{"py", "assert a, b", "assert (a, b)"},
		{"py", "g((a, b))", "g(a, b)"},
		{"py", "x = (a + b) * c", "x = a + b * c"},
		{"a.py", "from a import b\n", "from a import b,\n"},
		{"js", "x = [a,,]", "x = [a,]"},
		{"js", "x = [,]", "x = []"},
		{"js", "g((a, b))", "g(a, b)"},
		{"js", "x = (a || b) && c", "x = a || b && c"},
		{"js", "x = () => ({})", "x = () => {}"},
		{"js", "x = (a?.b).c", "x = a?.b.c"},
		{"js", "x = new A().b", "x = new A.b"},
		{"js", "'use strict'", "('use strict')"},
		{"ts", "let a: { b: 1 }", "let a: { ; b: 1 }"},
		{"rs", "let a = (b,);", "let a = (b);"},
		{"rs", "g(|x| { x });", "g(|x| { x; });"},
		{"rs", "m!(a,);", "m!(a);"},
		{"rs", "a()", "a();"},
		{"js", "x = a ?? (b || c)", "x = a ?? b || c"},
		{"js", "x = (await a) ** c", "x = await a ** c"},
		{"js", "for (x = (a in b);;);", "for (x = a in b;;);"},
		{"js", "[...a] = b", "[...a,] = b"},
		{"js", "function g(...a) {}", "function g(...a,) {}"},
		{"ts", "x = a < b < c", "x = a < (b < c)"},
		{"ts", "x = a ? (b) : c => d", "x = a ? b : c => d"},
		{"tsx", "g(<T,>(a) => a)", "g(<T>(a) => a)"},
		{"a.ts", "interface A { get; x(): 1 }", "interface A { get\n x(): 1 }"},
		{"a.ts", "interface A { a, (): 1 }", "interface A { a\n (): 1 }"},
		// Text.
		{"py", `x = r'\''`, `x = r"'"`},
		{"py", `x = '\\' 'n'`, `x = '\\n'`},
		{"py", `x = f"{a = }"`, `x = f"{a=}"`},
		{"py", `x = 1.0`, `x = 1`},
		{"py", "'''Doc.'''", "'''Other.'''"},
		{"py", "x = '''a\n\n    b'''", "x = '''a\n    b'''"},
		{"tsx", "return <a><b/> <c/></a>", "return <a><b/>\n<c/></a>"},
		{"tsx", "return <a>b c</a>", "return <a>b  c</a>"},
		{"tsx", `return <a b="\'"/>`, `return <a b="'"/>`},
		{"tsx", "return <a>\n// b\n</a>", "return <a>\n// c\n</a>"},
		{"a.php", "<?php\nf();\n", "\n<?php\nf();\n"},
		{"a.php", "<?php\nf();\n?>\n", "<?php\nf();\n?>\n\n"},
		{"a.php", "a\n", " a\n"},
		{"a.php", "<?php\n__halt_compiler();\n// a", "<?php\n__halt_compiler();\n// b"},
		// Comments that are more.
		{"a.go", "//go:build a\n\npackage p\n", "//go:build b\n\npackage p\n"},
		{"a.go", "// +build a\n\npackage p\n", "// +build a\npackage p\n"},
		{"a.go", "package p\n\n//go:embed a\nvar s string\n", "package p\n\n// go:embed a\nvar s string\n"},
		{"a.go", "package p\n\n// int a;\nimport \"C\"\n", "package p\n\n// int b;\nimport \"C\"\n"},
		{"a.go", "package p\n\n// int a;\nimport \"C\"\n", "package p\n\n// int a;\n\nimport \"C\"\n"},
		{"a.go", "package p\n\nimport (\n\t/* int a; */\n\t\"C\"\n)\n", "package p\n\nimport (\n\t/* int b; */\n\t\"C\"\n)\n"},
		{"go", "g()\n\t// Output:\n\t// a", "g()\n\t// Output:\n\t// b"},
		{"a.py", "#!/bin/a\ndef f(): pass\n", "#!/bin/b\ndef f(): pass\n"},
		{"a.py", "#!/bin/a\nf()\n", "\n#!/bin/a\nf()\n"},
		{"a.py", "# coding: utf-8\nf()\n", "# coding: utf-7\nf()\n"},
		{"a.js", "#!/bin/a\nf()\n", "#!/bin/b\nf()\n"},
		{"a.js", "#!/bin/a\nf()\n", "\n#!/bin/a\nf()\n"},
		{"a.sh", "#!/bin/sh\nf\n", "#!/bin/sh -e\nf\n"},
		{"a.rb", "# frozen_string_literal: true\nf\n", "# frozen_string_literal: false\nf\n"},
		{"ts", "g()", "// @ts-ignore\n  g()"},
		{"py", "g() # a", "g() # a\rh()"},
		{"js", "g() // a", "g() // a\u2028h()"},
		{"go", "g() // a", "g() // a\u202e"},
		{"java", "g(); // a", `g(); // \u000a h();`},
		{"c", "// a\n  g();", "// a \\\n  g();"},
		{"php", "g(); // a", "g(); // a ?> b <?php"},
		{"sh", "echo a #b", "echo a#b"},
		{"go", "g()\n\t// Output: a", "g()\n\t// So.\n\t// Output: a"},
		{"go", "\n//line a.go:1\n\tg()", "\n\t//line a.go:1\n\tg()"},
		{"go", "g() // a", "g() // a\u200f"},
		{"a.py", "#!/bin/a\nf()\n", "#!/bin/a\r\nf()\r\n"},
		{"a.rs", "/// ```\n/// a();\n/// ```\nfn f() {}\n", "/// ```\n/// b();\n/// ```\nfn f() {}\n"},
		{"a.rs", "/// A.\n///\n///     a();\nfn f() {}\n", "/// A.\n///\n/// a();\nfn f() {}\n"},
		{"a.rs", "//! ~~~\n//! a();\n//! ~~~\n", "//! ~~~\n//! b();\n//! ~~~\n"},
		{"rs", "m!(/// a\n b);", "m!(/// c\n b);"},
		{"cs", "#if A\n/*\n a\n*/\n#endif", "#if A\n/*\n#else\nb();\n#endif\n#if A\n*/\n#endif"},
		{"a.rb", "=begin\na\n=end\nb\n", " =begin\na\n=end\nb\n"},
		{"a.rb", "=begin\na\n=end\nb\n=begin\n=end\n", "=begin\na\n =end\nb\n=begin\n=end\n"},
		{"a.rb", "# CODING : ascii\nf\n", "# CODING : binary\nf\n"},
		{"a.rb", "# A -*- b: true -*-\nf\n", "# A -*- b: false -*-\nf\n"},
		{"a.sh", "### BEGIN INIT INFO\n# Provides: a\nb\n", "### BEGIN INIT INFO\n# Provides: c\nb\n"},
		// Comments in the shape of a directive.
		{"java", "g(); //$NON-NLS-1$", "g();"},
		{"java", "g(); //DEPS a", "g(); //DEPS b"},
		{"py", "g() # pytype: skip-file", "g()"},
		{"py", "g() # nosemgrep", "g()"},
		{"c", "g(); // coverity[leak]", "g();"},
		{"js", "g() // oxlint-disable-line", "g()"},
		{"js", "g() /* cspell disable */", "g()"},
		{"a.ts", "/**\n * A.\n */\nexport function f() {}", "/**\n * A.\n * @internal\n */\nexport function f() {}"},
		// What the parser cannot read.
		{"go", "a := := b", "a :=  := b"},
		{"py", "g(a b) # c", "g(a b) # d"},
		{"a.py", "\ufeffx = 1\n", "x = 1\n"},
	}
	literals := map[string][]string{
		"go": {`x := "§"`, "x := `§`"}, "py": {`x = "§"`, `x = f"{a}§{b}"`, `x = b'''§'''`},
		"rs": {`g("§");`, `g(r#"§"#);`, `m!("§");`}, "js": {`g("§")`, "g(`§`)", "g(`${a}§${b}`)", "g(/§/)"},
		"ts": {"let a: `${b}§${c}`"}, "java": {`g("§");`, "g(\"\"\"\n§a\"\"\");"},
		"cs": {`G("§");`, `G(@"§");`, `G($"{a}§{b}");`, `G("""§""");`}, "c": {`g("§");`}, "cpp": {`g(R"(§)");`},
		"rb":  {`g("#{a}§#{b}")`, `g('§')`, `g(/§/)`, "g(<<X)\n§a\nX", `g(:"§")`},
		"php": {`g("$a§$b");`, `g('§');`, "g(<<<X\n§a\nX);", "?>§<?php", "?>a§<?php"},
		"sh":  {`echo "$a§$b"`, `echo '§'`, "cat <<X\n§$a\nX", "echo ${a:-b§c}"},
	}
	for path, forms := range literals {
		for _, form := range forms {
			edits = append(edits, edit{path, strings.Replace(form, "§", " ", 1), strings.Replace(form, "§", "  ", 1)})
		}
	}
	skippable := func(s api.SymbolChange) bool {
		return s.Change == api.SymbolReformatted || s.Change == api.SymbolComments
	}
	for _, e := range edits {
		for _, e := range []edit{e, {e.path, e.after, e.before}} {
			f := e.compare(t)
			if symbols, formattingOnly := f.Symbols(); formattingOnly || len(symbols) == 0 || slices.ContainsFunc(symbols, skippable) {
				t.Errorf("%q: got %q, and formatting only is %v", e, told(f), formattingOnly)
			}
		}
	}
}

package rank

import (
	"slices"
	"strings"
	"testing"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// tags reads definitions written "PATH:NAME". One with a dot in its name is a method.
func tags(list string) (found []api.Tag) {
	for entry := range strings.FieldsSeq(list) {
		path, name, _ := strings.Cut(entry, ":")
		d := api.Definition{Kind: api.KindFunction, Name: name, ShortName: name[strings.LastIndex(name, ".")+1:], NameLine: 1}
		if d.Name != d.ShortName {
			d.Kind = api.KindMethod
		}
		found = append(found, api.Tag{Path: api.Path(path), Definition: d})
	}
	return found
}

func TestDefinitions(t *testing.T) {
	member := func(qualifier, kind string) outline.Use {
		return outline.Use{Member: true, Qualifier: qualifier, QualifierType: kind, Scope: "A.g"}
	}
	for name, c := range map[string]struct {
		path, among string
		use         outline.Use
		imports     []outline.Import
		want        string // ending in ? if it is not sure
	}{
		"file":             {path: "a/x.py", among: "a/y.py:f a/x.py:f", want: "a/x.py:f"},
		"package":          {path: "a/x.go", among: "b/y.go:f a/x.go:T.f a/y.go:f", want: "a/y.go:f"},
		"language":         {path: "a/x.ts", among: "a/y.py:f z/y.js:f", want: "z/y.js:f"},
		"not in tests":     {path: "x.py", among: "a/test_y.py:f b/y.py:f", want: "b/y.py:f"},
		"a toss-up":        {path: "x.py", among: "b/y.py:f a/y.py:f", want: "a/y.py:f?"},
		"self":             {path: "x.py", among: "x.py:f x.py:B.f x.py:A.f", use: member("self", ""), want: "x.py:A.f"},
		"implicit self":    {path: "X.java", among: "X.java:B.f X.java:A.f", use: outline.Use{Scope: "A.g"}, want: "X.java:A.f"},
		"declared type":    {path: "a/x.go", among: "a/x.go:A.f b/y.go:Store.f", use: member("s", "*b.Store"), want: "b/y.go:Store.f"},
		"constructor":      {path: "a/x.go", among: "a/x.go:A.f b/y.go:Store.f", use: member("s", "NewStore"), want: "b/y.go:Store.f"},
		"Go import":        {path: "a/x.go", among: "a/x.go:f c/b/y.go:f d/b/y.go:f", use: member("b", ""), imports: []outline.Import{{Module: "example.invalid/m/d/b"}}, want: "d/b/y.go:f"},
		"standard library": {path: "a/x.go", among: "a/x.go:f", use: member("errors", ""), imports: []outline.Import{{Module: "errors"}}, want: "a/x.go:f?"},
		"Python import":    {path: "src/p/q/x.py", among: "src/p/q/y.py:f src/p/y.py:f", imports: []outline.Import{{Module: "..y", Name: "f"}}, want: "src/p/y.py:f"},
		"Python module":    {path: "x.py", among: "x.py:f src/p/y.py:f", use: member("y", ""), imports: []outline.Import{{Module: "p", Name: "y"}}, want: "src/p/y.py:f"},
		"re-exported":      {path: "t/x.py", among: "t/y.py:f src/p/y.py:A.f src/p/z.py:f", use: member("p", ""), imports: []outline.Import{{Module: "p"}}, want: "src/p/z.py:f"},
		"Rust path":        {path: "src/x.rs", among: "src/x.rs:f src/b/c.rs:f", use: member("b", ""), want: "src/b/c.rs:f"},
		"JS import":        {path: "a/x.ts", among: "a/y.ts:f b/index.ts:f", imports: []outline.Import{{Module: "../b/index.js", Name: "f"}}, want: "b/index.ts:f"},
		"Rust use":         {path: "src/x.rs", among: "src/a.rs:f src/b/mod.rs:f", imports: []outline.Import{{Module: "crate::b", Name: "f"}}, want: "src/b/mod.rs:f"},
		"C include":        {path: "x.c", among: "a/y.h:f b/y.h:f", imports: []outline.Import{{Module: "b/y.h"}}, want: "b/y.h:f"},
	} {
		q := Question{Path: api.Path(c.path), Language: grammar.ForName(c.path), Word: "f", Use: c.use, Imports: c.imports}
		ranked, sure := Definitions(q, tags(c.among))
		got := string(ranked[0].Path) + ":" + ranked[0].Name
		if !sure {
			got += "?"
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestReferrers(t *testing.T) {
	want := []Referrer{{Path: "z/use.go"}, {Path: "b/home.go"}, {Path: "b/a.go"}, {Path: "y/a.go", Imports: []outline.Import{{Module: "m/b"}}}, {Path: "b/c/a.go"}, {Path: "a/a.go"}}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, Referrers(Question{Path: "z/use.go", Language: grammar.Named("Go")}, "b/home.go"))
	if !slices.EqualFunc(got, want, func(a, b Referrer) bool { return a.Path == b.Path }) {
		t.Errorf("got %v", got)
	}
}

func TestPatterns(t *testing.T) {
	last := -1
	for _, tag := range tags(":Store.get :getAll :forget :Budget.all :goExitTwice :a_longer_test") {
		cost, ok := NewPattern("get").Cost(tag.Name, tag.ShortName)
		if !ok || cost <= last {
			t.Errorf("%s costs %d after %d, and matches: %v", tag.Name, cost, last, ok)
		}
		last = cost
	}
	for _, query := range []string{"Get", "teg", "gett"} {
		if _, ok := NewPattern(query).Cost("get", "get"); ok {
			t.Errorf("%s matches get", query)
		}
	}
}

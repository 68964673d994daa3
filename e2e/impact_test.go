package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// polyglot returns a branch that, in each language, adds a parameter to price and passes it in just one of its two calls,
// and removes legacy but not its caller. Its build scripts aim their canaries at a folder of the host.
func polyglot(t *testing.T, canaries string) *harness.Repo {
	t.Helper()
	archive, err := os.ReadFile(filepath.Join("testdata", "polyglot.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	repo := harness.NewRepo(t)
	for _, file := range txtar.Parse(archive).Files {
		repo.Write(file.Name, strings.ReplaceAll(string(file.Data), "CANARY", canaries))
	}
	return repo.Commit("Start").Branch("work").
		Replace("go/lib/price.go", "count int)", "count, off int)").
		Replace("go/lib/price.go", "\nfunc Legacy() string { return \"old\" }\n", "").
		Replace("go/app/main.go", "\t\t2,\n", "\t\t2,\n\t\t0,\n").
		Replace("web/src/price.ts", "count: number)", "count: number, off: number)").
		Replace("web/src/price.ts", "\nexport function legacy(): string { return \"old\"; }\n", "").
		Replace("web/src/main.ts", "    2,\n", "    2,\n    0,\n").
		Replace("py/lib/src/shop/cost.py", "(count)", "(count, off)").
		Replace("py/lib/src/shop/cost.py", "\n\ndef legacy():\n    return \"old\"\n", "").
		Replace("py/app/main.py", "\t\t2,\n", "\t\t2,\n\t\t0,\n").
		Replace("crate/src/cost.rs", "count: u32)", "count: u32, off: u32)").
		Replace("crate/src/cost.rs", "\npub fn legacy() -> &'static str { \"old\" }\n", "").
		Replace("crate/src/main.rs", "        2,\n", "        2,\n        0,\n").
		Commit("Give a discount")
}

func records[T any](t *testing.T, output string) (all []T) {
	t.Helper()
	for line := range strings.Lines(output) {
		all = append(all, lineAs[T](t, line))
	}
	return all
}

// impactOf describes each symbol of the last commit that has references. A star marks those that the change touched.
func impactOf(t *testing.T, home *harness.Home, repo *harness.Repo, source api.Source) string {
	t.Helper()
	var lines []string
	for _, impact := range records[api.Impact](t, home.Output("cb-intel", "-C", repo.Dir, "impact", "HEAD~", "HEAD")) {
		line := []string{impact.Name + ":"}
		for _, r := range impact.References {
			line = append(line, fmt.Sprintf("%s:%d:%d%s", r.Path, r.Line, r.Column, map[bool]string{true: "*"}[r.Changed]))
		}
		if len(impact.References) > 0 {
			lines = append(lines, strings.Join(line, " "))
		}
		if impact.Source != source {
			t.Errorf("%s in %s came from %s, want %s", impact.Name, impact.Path, impact.Source, source)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

const polyglotImpact = `Legacy: go/app/main.go:14:22
Price: go/app/main.go:9:19 go/app/other_plan9.go:5:21 go/app/main.go:10:10*
legacy: crate/src/main.rs:4:12 crate/src/main.rs:12:18
legacy: py/app/main.py:2:23 py/app/main.py:11:8
legacy: web/src/main.ts:3:3 web/src/main.ts:13:9
price: crate/src/main.rs:7:17 crate/src/main.rs:8:5*
price: py/app/main.py:6:14 py/app/main.py:7:2*
price: web/src/main.ts:8:20 web/src/main.ts:9:3*`

func TestImpactBySearch(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), polyglot(t, "/nowhere")
	if got := impactOf(t, home, repo, api.SourceSearch); got != polyglotImpact {
		t.Errorf("got\n%s", got)
	}
	hover := lineAs[api.Hover](t, home.Output("cb-intel", "-C", repo.Dir, "hover", "HEAD", "web/src/main.ts:8:22"))
	if !strings.HasPrefix(hover.Text, "/** Price is what some items cost. */\nexport function price(") || hover.Source != api.SourceSearch || hover.Column != 20 {
		t.Errorf("%+v", hover)
	}
}

func TestImpactOfARenameNamesTheCallersLeftBehind(t *testing.T) {
	t.Parallel()
	const body = "(a):\n    b = a + 1\n    return b * 2\n"
	repo := harness.NewRepo(t).Write("lib.py", "def old"+body).
		Write("a.py", "import lib\n"+harness.Lines("x%d = 1", 1, 20)+"lib.old(1)\nlib.old(2)\n").Commit("Start").
		Write("lib.py", "def new"+body).Replace("a.py", "lib.old(1)", "# first\nlib.new(1)").Rename("a.py", "b.py").Commit("Rename")
	if got := impactOf(t, harness.NewHome(t), repo, api.SourceSearch); got != "new: b.py:24:5 b.py:23:5*" {
		t.Error(got)
	}
}

func TestImpactOfAPrivateMethod(t *testing.T) {
	t.Parallel()
	repo := harness.NewRepo(t).Write("a.ts", "class A {\n  #f() {}\n  g() { this.#f(); }\n}\n").Commit("Start").Replace("a.ts", "#f()", "#f(n)").Commit("Take n")
	if got := impactOf(t, harness.NewHome(t), repo, api.SourceSearch); !strings.HasPrefix(got, "A.#f: a.ts:3:") || strings.Count(got, "a.ts") != 1 {
		t.Error(got)
	}
}

func TestProjectsAndTheUsersVersions(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), polyglot(t, "/nowhere")
	repo.Write("big/package.json", `{"name":"big"}`+strings.Repeat(" ", 1<<20)).Symlink("link/go.mod", "/etc/passwd").Commit("More")
	home.Output("cb", "config", "set", "-C", repo.Dir, "versions.python:py/app", "3.10")
	result := home.Run("cb-intel", "-C", repo.Dir, "projects", "HEAD")
	var got []string
	for _, p := range records[api.ProjectState](t, result.Stdout) {
		got = append(got, fmt.Sprint(p.ID, " ", p.Name, " ", p.Version, p.DependsOn))
	}
	want := []string{
		"node:big  20[]", "rust:crate shop []", "go:go/app shop.example/app 1.22[go:go/lib]", "go:go/lib shop.example/lib 1.22[]",
		"python:py/app app 3.10[python:py/lib]", "python:py/lib shop-lib 3.13[]", "python:py/old  3.13[]", "node:web web 20[]",
	}
	if !slices.Equal(got, want) || !strings.Contains(result.Stderr, "manifests left unread") {
		t.Errorf("got %q and %s", got, result.Stderr)
	}
}

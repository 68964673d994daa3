package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestTheToolsAreTheseAndNoOthers(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	a := client{}.start(t, home)
	want(t, strings.Join(a.tools(), " "),
		"changed_files cite_run comment definition grep impact list_files read_diff read_file references reply run_in_repository symbols threads")
	for tool, err := range a.Tools(t.Context(), nil) {
		must(t, err)
		writes := slices.Contains([]string{"cite_run", "comment", "reply", "run_in_repository"}, tool.Name)
		if tool.OutputSchema == nil || tool.Description == "" || tool.Annotations.ReadOnlyHint == writes {
			t.Errorf("got %+v with %+v", tool, tool.Annotations)
		}
	}
	want(t, home.Status().PID, 0)
	a.refused("changed_files", nil, "The user chooses what you review, with -C")
	must(t, a.Close())
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	for flags, reason := range map[string]string{
		"-C nowhere": "cannot use -C", "--author=": "needs a name", "--box Dev": "not the name of a box", "--box=": "not the name of a box",
		"--box dev": "remote.url", "--box dev -C .": "[box repo]", "--head #1 --base main": "a pull request says what to compare",
	} {
		if got := home.Run("cb", append([]string{"mcp"}, strings.Fields(flags)...)...); got.Code == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, reason) {
			t.Errorf("%s: got %+v, want %q", flags, got, reason)
		}
	}
}

func TestReadAChange(t *testing.T) {
	t.Parallel()
	repo := shop(t)
	a := start(t, newHome(t), repo)
	wantIn(t, a.call("changed_files", nil).JSON, repo.Rev("HEAD"), repo.Rev("main"), `"title":"Give a discount"}]`,
		`{"path":"shop/basket.go","status":"modified","added":2,"deleted":2}`, `{"path":"shop/old.txt","status":"deleted","added":0,"deleted":1}`)
	want(t, a.call("read_diff", args{"context": 0}).Diff, "=== shop/basket.go: modified\n"+
		"-4\tfunc Total(prices []int) int {\n+4\tfunc Total(prices []int, discount int) int {\n...\n"+
		"-7\t\t\tsum += price\n+7\t\t\tsum += price - discount\n=== shop/old.txt: deleted\n-1\tno longer needed\n")

	for _, path := range []string{"shop/basket.go", "./shop//basket.go", "/workspace/shop/basket.go", filepath.Join(repo.Dir, "shop/basket.go")} {
		want(t, a.call("read_file", args{"path": path, "line": 7, "limit": 1}).Text, "7\t\t\tsum += price - discount\n")
	}
	want(t, a.call("read_file", args{"path": "shop/basket.go", "side": "base", "line": 7, "limit": 1}).Text, "7\t\t\tsum += price\n")
	want(t, a.call("read_file", args{"path": "shop/old.txt"}).Text, "1\tno longer needed\n")
	want(t, fmt.Sprint(a.call("list_files", nil).Paths), "[README.md shop/]")
	want(t, fmt.Sprint(a.call("list_files", args{"path": "shop/", "side": "base"}).Paths), "[shop/basket.go shop/old.txt shop/till.go]")
	want(t, fmt.Sprint(a.call("list_files", args{"glob": "t*.go"}).Paths), "[shop/till.go]")
	wantIn(t, a.call("grep", args{"pattern": `total\(n`, "regexp": true, "ignore_case": true, "paths": []string{"shop"}}).JSON,
		`"path":"shop/till.go","line":3`, "Total(nil) < 3 && true", `"total":1`)

	wantIn(t, a.call("symbols", nil).JSON, `"name":"Total","line":3,"end_line":10,"change":"modified","signature_changed":true`)
	wantIn(t, a.call("symbols", args{"path": "shop/till.go"}).JSON, `"name":"Pay"`)
	wantIn(t, a.call("symbols", args{"query": "pay"}).JSON, `"path":"shop/till.go"`)
	wantIn(t, a.call("definition", args{"path": "shop/till.go", "line": 3, "name": "Total"}).JSON, `"path":"shop/basket.go","line":4`)
	wantIn(t, a.call("references", args{"path": "shop/basket.go", "line": 4, "column": 6}).JSON, `"path":"shop/till.go","line":3`)
	wantIn(t, a.call("impact", nil).JSON, "signature changed, 1 caller, 1 untouched", `"path":"shop/till.go"`, `"changed":false`)

	for _, c := range []struct {
		tool   string
		args   args
		reason string
	}{
		{"read_file", args{"path": "nothing.go"}, "list_files shows"},
		{"read_file", args{"path": "../" + filepath.Base(repo.Dir) + "/README.md"}, "there is no file"},
		{"read_file", args{"path": ".git/config"}, "there is no file"},
		{"read_file", args{"path": "shop/old.txt", "side": "head"}, "has deleted"},
		{"read_file", args{"path": "README.md", "line": 2}, "only 1 lines"},
		{"read_file", args{"path": "README.md", "line": -1}, "minimum"},
		{"read_file", args{"path": "README.md", "side": "left"}, "enum"},
		{"read_diff", args{"path": "README.md"}, "nothing has changed"},
		{"list_files", args{"path": "sho"}, "no directory"},
		{"list_files", args{"glob": "*.{go"}, "such as *.go"},
		{"grep", args{"pattern": "a", "paths": []string{"shop", "shpo"}}, `no file or directory "shpo"`},
		{"grep", args{"pattern": "a", "paths": []string{"*.go"}}, "as glob"},
		{"grep", args{"pattern": "(", "regexp": true}, "search for it literally"},
		{"definition", args{"path": "shop/till.go", "line": 3, "name": "Tot"}, "which is: func Pay"},
		{"definition", args{"path": "shop/till.go", "line": 9, "name": "Total"}, "the lines 1 to 3"},
		{"references", args{"path": "shop/till.go", "line": 3}, "name or column"},
	} {
		a.refused(c.tool, c.args, c.reason)
	}

	repo.Write("README.md", "# The new shop\n")
	wantIn(t, a.call("read_file", args{"path": "README.md"}).Text, "The shop")
	repo.Commit("Rename it")
	wantIn(t, a.call("read_file", args{"path": "README.md"}).Text, "The new shop")
}

func TestNothingHidesAndEverythingCanBePagedThrough(t *testing.T) {
	t.Parallel()
	long := harness.Lines("line %d "+strings.Repeat("x", 100), 1, 1200)
	repo := harness.NewRepo(t).Write("run.sh", "true\n").Commit("base").Branch("odd").Executable("run.sh").
		Write("long.txt", long).Write("wide.txt", strings.Repeat("é", 2500)+"end").Write("caf\xe9", "a\u202eb\x1b\r\n").Write("blob", "\x00\x01").
		Symlink("link", "/etc/passwd").Submodule("sub", strings.Repeat("1", 40)).Commit("head")
	a := start(t, newHome(t), repo)

	var read, diff strings.Builder
	for line, pages := 1, 0; line > 0; pages++ {
		r := a.call("read_file", args{"path": "long.txt", "line": line})
		if line = r.NextLine; len(r.JSON) > 41_000 || r.Truncated != (line > 0) || pages > 5 {
			t.Fatalf("page %d has %d bytes: %.200s", pages, len(r.JSON), r.JSON)
		}
		for numbered := range strings.Lines(r.Text) {
			_, text, _ := strings.Cut(numbered, "\t")
			read.WriteString(text)
		}
	}
	want(t, read.String() == long, true)
	for r := (result{Truncated: true}); r.Truncated; diff.WriteString(r.Diff) {
		r = a.call("read_diff", args{"offset": r.NextOffset})
	}
	want(t, strings.Count(diff.String(), "\tline "), 1200)
	wantIn(t, diff.String(), "=== blob: added, binary\n", `=== "caf\351": added`+"\n+1\ta<U+202E>b^[^M\n", "=== link: added, mode 120000\n+1\t/etc/passwd\n",
		"=== run.sh: modified, mode 100644 to 100755\n", "+1\tSubproject commit 1111", "more characters]\n\\ no newline at the end\n")

	want(t, a.call("read_file", args{"path": `"caf\351"`}).Text, "1\ta<U+202E>b^[\n")
	wantIn(t, a.call("read_file", args{"path": "link"}).JSON, `"kind":"symlink","text":"1\t/etc/passwd\n"`)
	wantIn(t, a.call("read_file", args{"path": "wide.txt"}).Text, "é[… 503 more characters]")
	want(t, a.call("read_file", args{"path": "wide.txt", "column": 2500}).Text, "1\téend\n")
	a.refused("read_file", args{"path": "blob"}, "is binary")
	wantIn(t, a.call("grep", args{"pattern": "line", "offset": 700, "limit": 1}).JSON, `"line":701`, `"truncated":true,"next_offset":701}`)
}

func TestEachToolObeysItsPolicyAndARepositoryHasNoSay(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	repo := harness.NewRepo(t).Write(".code-browser/config.toml", "mcp.grep = 'allow'\nmcp.run_in_repository = 'allow'\n").Commit("Loosen")
	a := start(t, home, repo)
	a.call("grep", args{"pattern": "a"})
	a.refused("run_in_repository", args{"command": "true"}, "no cb window is open and your client cannot ask")

	needed := map[string]args{
		"cite_run": {"run": "x"}, "comment": {"path": "a", "body": "b"}, "definition": {"path": "a", "line": 1}, "grep": {"pattern": "a"},
		"read_file": {"path": "a"}, "references": {"path": "a", "line": 1}, "reply": {"thread": "a", "body": "b"}, "run_in_repository": {"command": "true"},
	}
	for _, tool := range a.tools() {
		configure(t, home, "mcp."+tool+" = 'deny'")
		a.refused(tool, needed[tool], "mcp."+tool+" to deny")
		configure(t, home, "mcp."+tool+" = 'ask'")
		a.refused(tool, needed[tool], "set mcp."+tool+" to allow")
	}
	configure(t, home, "mcp.grep = 'deny'", fmt.Sprintf("[repos.%q.mcp]", repo.Dir), "grep = 'allow'", "threads = 'never'")
	a.call("grep", args{"pattern": "a"})
	a.refused("threads", nil, "config.toml:7")
	must(t, os.WriteFile(filepath.Join(home.Dir, "config.toml"), []byte("[mcp"), 0o600))
	start(t, home, repo).refused("grep", args{"pattern": "a"}, "cannot be read, so it is denied")
}

func TestSearchesAsAModelWritesThem(t *testing.T) {
	t.Parallel()
	a := start(t, newHome(t), shop(t).Write("shop/sub/odd.txt", "a[x-1]\tb\\d\n").Commit("Odd"))
	for _, pattern := range []string{
		`x-\d\]`, `(?i)A\[`, `^(?:a|b)\W\w\D\S+\sb`, `\[[\w\-]+\]\t`, `^a\[[^\]\n]{3}\]`, `b\\d`, `b[\\]d`, `b[\]d`, `x[[:punct:]\d]{2}]`, `^a[][]x`,
	} {
		wantIn(t, pattern+a.call("grep", args{"pattern": pattern, "regexp": true}).JSON, "odd.txt", `"total":1`)
	}
	wantIn(t, a.call("grep", args{"pattern": "Pay|Total"}).JSON, "set regexp")
	wantIn(t, a.call("grep", args{"pattern": "shop", "glob": "*.md", "paths": []string{"."}}).JSON, "README.md", `"total":1`)
	for glob, paths := range map[string]string{
		"*.{md,txt}": "[README.md shop/sub/odd.txt]", "**/t*.go": "[shop/till.go]", "./shop/*/*": "[shop/sub/odd.txt]", "sub/*": "[]",
	} {
		want(t, fmt.Sprint(a.call("list_files", args{"glob": glob}).Paths), paths)
	}
	want(t, fmt.Sprint(a.call("list_files", args{"path": "shop", "glob": "sub/*"}).Paths), "[shop/sub/odd.txt]")
}

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// intel calls one of cb-intel's methods through the supervisor, and returns the items and then the result.
func intel[P any](t *testing.T, home *harness.Home, method string, params P) []string {
	t.Helper()
	encoded, err := json.Marshal(params)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(home.Output("cb", "call", method, string(encoded))), "\n")
}

func lineAs[T any](t *testing.T, line string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		t.Fatalf("%v: %s", err, line)
	}
	return value
}

func lastCommit(repo *harness.Repo) api.RangeParams {
	return api.RangeParams{Repo: api.Path(repo.Dir), Base: repo.Rev("HEAD~"), Head: repo.Rev("HEAD")}
}

func fileSymbols(t *testing.T, home *harness.Home, params api.SymbolsParams) (files []api.FileSymbols) {
	t.Helper()
	for _, line := range intel(t, home, api.IntelSymbols.Name, params) {
		if file := lineAs[api.FileSymbols](t, line); file.Path != "" {
			files = append(files, file)
		}
	}
	return files
}

const traveller = "def travel():\n    pack()\n    leave()\n    arrive()\n"

func TestSymbolsStreamAndMovesReplace(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.NewRepo(t)
	for i := range 40 {
		repo.Write(fmt.Sprintf("f%02d.py", i), fmt.Sprintf("def f%d(): a()\n", i))
	}
	repo.Write("from.py", "stay = 1\n"+traveller).Write("mode.py", "a=1\n").Commit("base")
	for i := range 40 {
		repo.Replace(fmt.Sprintf("f%02d.py", i), "a()", "b()")
	}
	repo.Write("from.py", "stay = 1\n").Write("to.py", harness.Lines("import m%d", 1, 20)+traveller).
		Write("big.py", strings.Repeat("a = 1\n", api.MaxParsed/5)).Write("binary.py", "\x00").Symlink("link.py", "to.py").
		Write("mode.py", "a = 1\n").Executable("mode.py").Commit("head")

	files := fileSymbols(t, home, api.SymbolsParams{RangeParams: lastCommit(repo), First: "to.py"})
	if len(files) != 46+2 || files[0].Path != "to.py" || files[0].Symbols[0].Change != api.SymbolAdded {
		t.Fatalf("there are %d items, starting with %+v", len(files), files[0])
	}
	if from, to := files[46], files[47]; len(from.Symbols) > 0 || to.Symbols[0].Change != api.SymbolMoved || to.Symbols[0].OldPath != "from.py" {
		t.Errorf("the last items are %+v and %+v", from, to)
	}
	for path, want := range map[api.Path]string{"big.py": "over the limit of 2 MiB", "binary.py": "binary", "link.py": "", "mode.py": ""} {
		file := files[slices.IndexFunc(files, func(f api.FileSymbols) bool { return f.Path == path })]
		if !strings.Contains(file.Notice, want) || (want == "") != (file.Notice == "") || file.FormattingOnly || (file.Language == "") != (path == "link.py") {
			t.Errorf("got %+v", file)
		}
	}

	for _, c := range []struct {
		path api.Path
		name string
		line int
		want string
	}{
		{"from.py", "travel", 0, "to.py travel 21"}, {"from.py", "", 3, "to.py travel 21"}, {"from.py", "stay", 0, "from.py stay 1"},
	} {
		params := api.FollowParams{FileParams: api.FileParams{RangeParams: lastCommit(repo), Path: c.path}, Name: c.name, Line: c.line}
		found := lineAs[api.Followed](t, intel(t, home, api.IntelFollow.Name, params)[0])
		if got := fmt.Sprint(found.Path, " ", found.New.Name, " ", found.New.Line); got != c.want || found.Blob != repo.Rev("HEAD:"+string(found.Path)) {
			t.Errorf("%+v is followed to %+v", c, found)
		}
	}
}

func TestStructureIsCachedAndSurvivesDamage(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Write("a.py", traveller).Commit("base").Replace("a.py", "pack", "plan").Commit("head")
	symbols := func(home *harness.Home) harness.Result {
		return home.Run("cb-intel", "-C", repo.Dir, "symbols", "HEAD~", "HEAD")
	}
	want := symbols(home).Stdout

	// An installation with no worker can answer only from the cache.
	crippled := home.With()
	crippled.Bin = harness.TempDir(t)
	home.Output("cp", filepath.Join(home.Bin, "cb-intel"), filepath.Join(home.Bin, "cb-git"), crippled.Bin)
	if got := symbols(crippled); got.Stdout != want || !strings.Contains(want, "modified") {
		t.Errorf("from the cache: %+v, want %s", got, want)
	}
	entries, _ := filepath.Glob(filepath.Join(home.Dir, "cache", "structure", "*", "*"))
	for _, entry := range entries {
		if err := os.Truncate(entry, 40); err != nil {
			t.Fatal(err)
		}
	}
	if got := symbols(crippled); got.Code != 1 || !strings.Contains(got.Stderr, "cb-parse is missing") {
		t.Errorf("with a damaged cache and no worker: %+v", got)
	}
	if got := symbols(home); got.Stdout != want {
		t.Errorf("with a damaged cache: %+v", got)
	}
	home.WaitEmpty()
}

func TestTagsAreBuiltOnDemandAndAgreeWithTheFirstAnswer(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.NewRepo(t)
	for i := range 60 {
		repo.Write(fmt.Sprintf("p/m%02d.py", i), traveller)
	}
	repo.Write("use.py", "from p.m42 import travel as go\ngo()\n").Write("big.py", strings.Repeat("\n", api.MaxParsed+1)).Commit("only")
	head := api.RevParams{Repo: api.Path(repo.Dir), Rev: "HEAD"}
	at := api.PositionParams{ShowParams: api.ShowParams{RevParams: head, Path: "use.py"}, Line: 2, Column: 3}

	first := intel(t, home, api.IntelDefinition.Name, at)
	best, result := lineAs[api.Location](t, first[0]), lineAs[api.Lookup](t, first[len(first)-1])
	if best.Path != "p/m42.py" || len(first) != 50+1 || result != (api.Lookup{Word: "go", Source: api.SourceSearch, Sure: true, Truncated: true}) {
		t.Errorf("got %d lines, with %+v and %+v", len(first), best, result)
	}
	found := intel(t, home, api.IntelFindSymbol.Name, api.FindSymbolParams{RevParams: head, Query: "trvl", Limit: 2})
	if result := lineAs[api.FindSymbolResult](t, found[len(found)-1]); len(found) != 3 || result.Matches != 60 || !strings.HasPrefix(result.Notice, "1 of 62 files") {
		t.Errorf("found %s", found)
	}
	if again := intel(t, home, api.IntelDefinition.Name, at); !slices.Equal(again, first) {
		t.Errorf("with tags, the answer starts with %s", again[0])
	}
}

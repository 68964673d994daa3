package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// modules returns the names of the folders that are Go modules.
func modules(t *testing.T) (names []string) {
	files, err := filepath.Glob(filepath.Join(harness.Root(), "*", "go.mod"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no modules: %v", err)
	}
	for _, file := range files {
		names = append(names, filepath.Base(filepath.Dir(file)))
	}
	return names
}

// goAlone runs the go command in one module, without the workspace.
func goAlone(t *testing.T, module, cgo string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = filepath.Join(harness.Root(), module), &stderr
	cmd.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED="+cgo)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s in %s: %v\n%s", strings.Join(args, " "), module, err, &stderr)
	}
	return string(out)
}

func TestEachModuleBuildsAlone(t *testing.T) {
	t.Parallel()
	for _, module := range modules(t) {
		goAlone(t, module, "0", "build", "-trimpath", "-buildvcs=false", "-o", os.DevNull, "./...")
	}
}

func TestForbiddenImports(t *testing.T) {
	t.Parallel()
	const chroma = "github.com/alecthomas/chroma/v2"
	forbidden := map[string]map[string]string{
		"lib":      {chroma: "every program would pay for loading its lexers"},
		"cb":       {chroma: "loading its lexers takes longer than the first screen may", "github.com/gdamore/tcell": "only cb-view draws"},
		"cb-view":  {chroma: "loading its lexers takes longer than the first screen may"},
		"cb-git":   {chroma: "cb-git is on the path to the first screen"},
		"cb-mcp":   {chroma: "every agent would pay for loading its lexers", "github.com/gdamore/tcell": "only cb-view draws"},
		"cb-store": {chroma: "every cb review command would pay for loading its lexers"},
		"cb-intel": {chroma + "/styles": "themes belong to the viewer, and loading these costs time and memory"},
	}
	for _, module := range modules(t) {
		const format = "{{if not .Standard}}{{.ImportPath}} {{len .CgoFiles}}{{end}}"
		for line := range strings.Lines(goAlone(t, module, "1", "list", "-buildvcs=false", "-deps", "-f", format, "./...")) {
			path, cgoFiles, _ := strings.Cut(strings.TrimSpace(line), " ")
			if own, ok := strings.CutPrefix(path, "code-browser/"); ok {
				if owner, _, _ := strings.Cut(own, "/"); owner != module && owner != "lib" {
					t.Errorf("%s imports %s: programs share only lib, and otherwise talk over the wire", module, path)
				}
			}
			if module == "lib" && cgoFiles != "0" {
				t.Errorf("lib imports %s, which uses cgo: every program would need the dynamic linker to start", path)
			}
			for prefix, reason := range forbidden[module] {
				if strings.HasPrefix(path, prefix) {
					t.Errorf("%s imports %s: %s", module, path, reason)
				}
			}
		}
	}
}

func TestInstalledProgramsRunOnTheirOwn(t *testing.T) {
	t.Parallel()
	prefix, scratch := filepath.Join(harness.TempDir(t), "a prefix"), harness.TempDir(t)
	if err := harness.Make("install", "PREFIX="+prefix, "BIN="+scratch); err != nil {
		t.Fatal(err)
	}
	home := harness.NewHome(t)
	home.Output("rm", "-r", scratch)
	home.Bin = filepath.Join(prefix, "bin")
	useEveryService(t, home)
	// Siblings are found beside the file itself, not beside a link to it.
	home.Output("ln", "-s", filepath.Join(home.Bin, "cb"), "link")
	if out := home.Output(filepath.Join(home.Dir, "link"), "doctor"); !strings.Contains(out, filepath.Join(home.Bin, "cb-view")) {
		t.Errorf("cb doctor says %s", out)
	}
	stopEverything(t, home)
	home.Output("test", "-f", filepath.Join(prefix, "share/doc/code-browser/docs/keys.md")) // where the manual pages say

	if err := harness.Make("uninstall", "PREFIX="+prefix); err != nil {
		t.Fatal(err)
	}
	if left := home.Output("find", prefix, "-type", "f"); left != "" {
		t.Errorf("make uninstall left %s", left)
	}
}

func TestMakeExpandsATildeThatTheShellLeft(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	plan := home.Output("make", "-n", "-C", harness.Root(), "run", "uninstall", "PREFIX=~/a prefix", "REPO=~")
	for _, want := range []string{"'" + home.Dir + "/a prefix/bin/cb'", "open '" + home.Dir + "'"} {
		if !strings.Contains(plan, want) {
			t.Errorf("%s is not in\n%s", want, plan)
		}
	}
}

func TestPanesKnowNeitherEachOtherNorTheServices(t *testing.T) {
	t.Parallel()
	const internal = "code-browser/cb-view/internal/"
	for line := range strings.Lines(goAlone(t, "cb-view", "0", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/pane/...")) {
		pane, imports, _ := strings.Cut(line, " ")
		for _, banned := range []string{internal + "pane/", internal + "effect", internal + "workspace", internal + "source", "code-browser/lib/wire"} {
			if strings.Contains(imports, banned) {
				t.Errorf("%s imports %s: a pane is given models and returns intents", pane, banned)
			}
		}
	}
}

func TestTheManualNamesEveryMethod(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "wire.md"))
	if err != nil {
		t.Fatal(err)
	}
	methods := regexp.MustCompile(`Name: +"([a-z]+\.[a-z-]+)"`).FindAllStringSubmatch(goAlone(t, "lib", "0", "doc", "-all", "./api"), -1)
	if len(methods) == 0 {
		t.Fatal("lib/api declares no method")
	}
	for _, method := range methods {
		if !strings.Contains(string(manual), "`"+method[1]+"`") {
			t.Errorf("docs/wire.md lacks %s", method[1])
		}
	}
}

package project

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
)

func describe(s *Set) string {
	var lines []string
	for _, p := range s.Projects {
		line := p.ID + " " + p.Manager
		for label, list := range map[string]string{" members": fmt.Sprint(p.Members), " needs": fmt.Sprint(p.DependsOn)} {
			if list != "[]" {
				lines = append(lines, p.ID+label+" "+list)
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

var layouts = map[string]struct {
	files Files
	want  []string
}{
	"go.work folds what it uses": {Files{
		"go.work": "go 1.24\nuse (\n./a\n./b\n)\n", "a/go.mod": "module a\nreplace c => ../c\nreplace d => e v1.0.0\n", "b/go.mod": "module b\n",
		"c/go.mod": "module c\n", "a/vendor/x/go.mod": "", "a/testdata/go.mod": "", ".github/tools/go.mod": "",
	}, []string{"go:. go", "go:. members [a b]", "go:. needs [go:c]", "go:c go"}},
	"npm workspaces, with an exclusion": {Files{
		"package.json": `{"workspaces":["packages/*","!packages/old"]}`, "packages/ui/package.json": `{"name":"ui"}`,
		"packages/old/package.json": `{"dependencies":{"ui":"workspace:*"}}`, "node_modules/x/package.json": "{}",
	}, []string{"node:. members [packages/ui]", "node:. npm", "node:packages/old needs [node:.]", "node:packages/old npm"}},
	"yarn's object form": {Files{
		"package.json": `{"workspaces":{"packages":["./libs/**"]}}`, "yarn.lock": "", "libs/a/b/package.json": "{}",
	}, []string{"node:. members [libs/a/b]", "node:. yarn"}},
	"pnpm": {Files{"pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n", "apps/web/package.json": "{}"},
		[]string{"node:. members [apps/web]", "node:. pnpm"}},
	"node's local protocols and managers": {Files{
		"a/package.json": `{"packageManager":"yarn@4.1.0","dependencies":{"b":"file:../b","c":"link:../c"},"devDependencies":{"d":"portal:../d","e":"file:../../e"}}`,
		"b/package.json": "{}", "b/bun.lock": "", "c/package.json": `{"packageManager":"$(evil)@1"}`, "d/package.json": "not json",
	}, []string{"node:a needs [node:b node:c node:d]", "node:a yarn-berry", "node:b bun", "node:c npm", "node:d npm"}},
	"uv workspace and sources": {Files{
		"w/pyproject.toml":   "[tool.uv.workspace]\nmembers = ['*']\nexclude = ['out']\n",
		"w/a/pyproject.toml": "[tool.uv.sources]\nlib = { path = '../../lib', editable = true }\n", "w/out/setup.py": "", "lib/setup.py": "",
	}, []string{"python:lib uv", "python:w members [w/a]", "python:w needs [python:lib]", "python:w uv", "python:w/out uv"}},
	"poetry and requirements": {Files{
		"a/pyproject.toml":       "[tool.poetry.dependencies]\npython = '^3.9'\n[tool.poetry.group.dev.dependencies]\nb = { path = '../b' }\n",
		"b/requirements-dev.txt": "flask\r\n-e ../c[test]  # ours\r\n", "c/setup.py": "",
	}, []string{"python:a needs [python:b]", "python:a uv", "python:b needs [python:c]", "python:b uv", "python:c uv"}},
	"cargo": {Files{
		"Cargo.toml":          "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/fuzz']\n[dependencies]\nown = { path = 'own' }\nserde = '1'\n",
		"crates/a/Cargo.toml": "", "own/Cargo.toml": "", "crates/fuzz/Cargo.toml": "[target.'cfg(unix)'.dev-dependencies]\na = { path = '../a' }\n",
	}, []string{"rust:. cargo", "rust:. members [own crates/a]", "rust:crates/fuzz cargo", "rust:crates/fuzz needs [rust:.]"}},
	"loose files": {Files{"tools/a.py": "", "web/package.json": "{}", "web/a.ts": "", "dist/b.js": "", "a.go": "", "a.rs": ""},
		[]string{"node:web npm", "python:. uv"}},
	"nesting that would stall the parser": {Files{"Cargo.toml": "a = " + strings.Repeat("{a=", 80_000)}, []string{"rust:. cargo"}},
}

func TestDetect(t *testing.T) {
	for name, c := range layouts {
		if got, want := describe(Detect(c.files, nil)), strings.Join(c.want, "\n"); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestBrokenManifestsAreNamed(t *testing.T) {
	s := Detect(Files{
		"a/package.json": `{"name":"a",}`, "b/pyproject.toml": "```", "c/Cargo.toml": "[package", "d/go.mod": "module d\r\rgo 1.24",
		"e/package.json": `{"engines":["node"]}`, "f/package.json": "",
	}, nil)
	var got []byte
	for _, problem := range s.Broken {
		got = append(got, problem[0])
	}
	if string(got) != "abcd" || len(s.Projects) != 6 {
		t.Error(s.Broken, len(s.Projects))
	}
}

func TestOwnerAndUnits(t *testing.T) {
	s := Detect(Files{
		"package.json": `{"workspaces":["ui"]}`, "ui/package.json": "{}", "ui/test/tsconfig.json": "", "site/package.json": "{}", "site/tsconfig.json": "",
		"go.work": "use ./a\n", "a/go.mod": "module a", "site/x.py": "",
	}, nil)
	for file, want := range map[string]string{"ui/a.tsx": "node:.", "site/a/b.js": "node:site", "site/x.py": "python:.", "a/go.mod": "go:."} {
		if got := s.Owner(file); got == nil || got.ID != want {
			t.Errorf("%s belongs to %v, want %s", file, got, want)
		}
	}
	if got := fmt.Sprint(s.Find("node:.").Units, s.Find("go:.").Units, s.Owner("a.rs"), s.Owner("README")); got != "[ui/test ui .] [a] <nil> <nil>" {
		t.Error(got)
	}
}

func TestVersions(t *testing.T) {
	requires := func(r string) string { return "[project]\nrequires-python = '" + r + "'\n" }
	for want, files := range map[string]Files{
		"3.13 ":                      {"p/setup.py": ""},
		"3.9.1 p/.python-version":    {"p/pyproject.toml": requires(">=3.10"), "p/.python-version": "# ours\n3.9.1\n", "p/runtime.txt": "python-3.8"},
		"3.8.18 p/runtime.txt":       {"p/setup.py": "", "p/runtime.txt": "python-3.8.18\r\n", ".python-version": "3.12"},
		"3.11 mise.toml":             {"p/pyproject.toml": requires("~=3.10"), "mise.toml": "[tools]\npython = ['3.11', '3.9']"},
		"3.10.4 .tool-versions":      {"p/setup.py": "", ".tool-versions": "nodejs 20\npython 3.10.4"},
		"3.12 p/Pipfile":             {"p/Pipfile": "[requires]\npython_version = '3.12'"},
		"3.13 p/pyproject.toml":      {"p/pyproject.toml": requires(">=3.11"), ".python-version": "3.8"},
		"3.10 p/pyproject.toml":      {"p/pyproject.toml": requires(">=3.8,<3.12,!=3.11.*")},
		"3.9 p/pyproject.toml":       {"p/pyproject.toml": requires("==3.9.7")},
		"3.8 p/setup.py":             {"p/setup.py": "setup(python_requires='~=3.8.2')"},
		"3.14 p/pyproject.toml":      {"p/pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.14'"},
		"3.13 p/setup.cfg unmatched": {"p/setup.py": "", "p/setup.cfg": "[options]\npython_requires = <3\n"},
		"22 p/.nvmrc":                {"p/package.json": "{}", "p/.nvmrc": "lts/jod", "p/.node-version": "18"},
		"18.19.0 package.json":       {"p/package.json": "{}", "package.json": `{"volta":{"node":"18.19.0"}}`},
		"20 p/package.json":          {"p/package.json": `{"engines":{"node":"^20.11 || >=22"}}`, ".nvmrc": "v18"},
		"24 p/package.json":          {"p/package.json": `{"engines":{"node":">=22 <25"}}`, "p/.nvmrc": "; rm -rf"},
		"1.25.3 p/go.mod":            {"p/go.mod": "module p\ngo 1.24\ntoolchain go1.25.3\n"},
		"1.23 p/go.work":             {"p/go.mod": "module p\ngo 1.21\n", "p/go.work": "go 1.23\nuse .\n"},
		"1.80.0 rust-toolchain.toml": {"p/Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel = '1.80.0'"},
		"nightly p/rust-toolchain":   {"p/Cargo.toml": "", "p/rust-toolchain": "nightly\n"},
	} {
		projects := Detect(files, nil).Projects
		p := projects[len(projects)-1]
		got := p.Version + " " + string(p.VersionFrom)
		if p.Unmatched {
			got += " unmatched"
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARangeTakesTheVersionAtHandAndAnOverrideBeatsAll(t *testing.T) {
	files := Files{"pyproject.toml": "[project]\nrequires-python = '>=3.10'"}
	p := Detect(files, nil).Projects[0]
	if got := p.Fit("3.11.2").Version + " " + p.Fit("3.9.2").Version; got != "3.11.2 3.14" {
		t.Error(got)
	}
	files[".python-version"] = "3.12"
	if got := Detect(files, map[string]string{"python:.": "3.8"}).Projects[0].Fit("3.11.2"); got.Version != "3.8" || got.VersionFrom != FromSettings {
		t.Error(got)
	}
}

func TestPlan(t *testing.T) {
	files := Files{"x/go.mod": "module x\nreplace z => ../z\n", "y/go.mod": "module y\nreplace x => ../x\n", "z/go.mod": "module z\n"}
	var all []string
	for dir := range strings.SplitSeq("abcdefghi", "") {
		files[dir+"/go.mod"], all = "", append(all, dir+"/a.go")
	}
	plan := func(changed ...string) (roots string) {
		for _, p := range Detect(files, nil).Plan(changed) {
			roots += string(p.Root)
		}
		return roots
	}
	if got := plan("x/a.go", "README", "x/b.go") + " " + plan(all...) + " " + plan(); got != "xyzabcde abcdefghi abcdefgh" {
		t.Error(got)
	}
}

func FuzzManifests(f *testing.F) {
	for _, c := range layouts {
		for file, content := range c.files {
			f.Add(path.Base(file), content[:min(len(content), 1000)])
		}
	}
	for _, files := range pinFiles {
		for _, file := range files {
			f.Add(file.name, "[tools]\npython = '3.12'")
		}
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		files := Files{"p/go.mod": "", "p/package.json": "", "p/setup.py": "", "p/Cargo.toml": "", path.Base(name): content, "p/" + path.Base(name): content}
		s := Detect(files, nil)
		for _, p := range s.Plan(nil) {
			if p.Version != versionIn(p.Version) || len(p.Name) > maxName || p.Root != api.Path(".") && p.Root != "p" {
				t.Errorf("%+v", p)
			}
			for _, id := range slices.Concat(p.DependsOn, p.UsedBy) {
				if s.Find(id) == nil || id == p.ID {
					t.Errorf("%s is linked to %s", p.ID, id)
				}
			}
		}
	})
}

package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"code-browser/lib/api"
	"code-browser/lib/settings"
)

// A manifest is what the files of one folder say about one ecosystem.
type manifest struct {
	name, manager string
	// members and excluded are patterns for the folders of a workspace, relative to its own.
	members, excluded []string
	// local are the folders that it depends on, from the top of the repository. named are Node packages of the same
	// repository that it depends on.
	local []string
	named map[string]bool
	// requires is the range of toolchain versions that it allows, and pin the version that it names.
	requires, pin stated
	// broken is a file that could not be parsed, and why.
	broken string
}

// A stated is a value and the file that gave it.
type stated struct{ value, file string }

var readers = map[api.Ecosystem]func(files Files, dir string) manifest{
	api.EcosystemGo: readGo, api.EcosystemNode: readNode, api.EcosystemPython: readPython, api.EcosystemRust: readRust,
}

func (m manifest) includes(dir string) bool {
	// Matching takes time exponential in a pattern's choices. No real workspace comes near these.
	const maxPatterns, maxChoices = 1000, 4
	matches := func(pattern string) bool {
		return strings.Count(pattern, "{")+strings.Count(pattern, "**") <= maxChoices && strings.Count(pattern, ",") <= 4*maxChoices &&
			doublestar.MatchUnvalidated(path.Clean(pattern), dir)
	}
	return slices.ContainsFunc(m.members[:min(len(m.members), maxPatterns)], matches) &&
		!slices.ContainsFunc(m.excluded[:min(len(m.excluded), maxPatterns)], matches)
}

// depend adds a dependency that is written relative to a folder.
func (m *manifest) depend(dir, relative string) {
	if relative != "" && !path.IsAbs(relative) {
		m.local = append(m.local, path.Join(dir, strings.ReplaceAll(relative, `\`, "/")))
	}
}

// state sets a value, unless an earlier file did.
func (s *stated) state(value, dir, name string) {
	if value = strings.TrimSpace(value); s.value == "" && value != "" {
		*s = stated{clip(value), path.Join(dir, name)}
	}
}

// check notes a file that could not be parsed, and reports whether it could.
func (m *manifest) check(err error, dir, name string) bool {
	if err != nil && m.broken == "" {
		m.broken = clip(fmt.Sprintf("%s: %v", api.Path(path.Join(dir, name)).Quoted(), err))
	}
	return err == nil
}

// parseTOML leaves in place whatever it read before a mistake.
func parseTOML[T any](source string) (decoded T, err error) {
	if settings.TooDeep(source) {
		return decoded, errors.New("it is nested too deeply")
	}
	_, err = toml.Decode(source, &decoded)
	return decoded, err
}

// decodeTOML is parseTOML for a file of little weight.
func decodeTOML[T any](source string) T {
	decoded, _ := parseTOML[T](source)
	return decoded
}

// A requirement is an entry of a TOML table that is a version, a table, or a list of either. The first of a list counts.
type requirement struct{ version, path string }

// UnmarshalTOML implements toml.Unmarshaler.
func (r *requirement) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case string:
		r.version = value
	case map[string]any:
		r.version, _ = value["version"].(string)
		r.path, _ = value["path"].(string)
	case []any:
		if len(value) > 0 {
			return r.UnmarshalTOML(value[0])
		}
	}
	return nil
}

type requirements map[string]requirement

func (m *manifest) dependAll(dir string, tables ...requirements) {
	for _, table := range tables {
		for _, r := range table {
			m.depend(dir, r.path)
		}
	}
}

func readGo(files Files, dir string) manifest {
	m := manifest{manager: "go"}
	read := func(name string, language *modfile.Go, toolchain *modfile.Toolchain, replaced []*modfile.Replace) {
		if toolchain != nil && toolchain.Name != "default" {
			m.pin.state(toolchain.Name, dir, name)
		}
		if language != nil {
			m.pin.state(language.Version, dir, name)
		}
		for _, r := range replaced {
			if r.New.Version == "" {
				m.depend(dir, r.New.Path)
			}
		}
	}
	if work, err := modfile.ParseWork("line", []byte(files.read(dir, "go.work")), nil); m.check(err, dir, "go.work") {
		read("go.work", work.Go, work.Toolchain, work.Replace)
		for _, use := range work.Use {
			m.members = append(m.members, use.Path)
			m.depend(dir, use.Path) // one outside the folder is not folded in
		}
	}
	source := []byte(files.read(dir, "go.mod"))
	if mod, err := modfile.Parse("line", source, nil); m.check(err, dir, "go.mod") {
		read("go.mod", mod.Go, mod.Toolchain, mod.Replace)
		m.name = modfile.ModulePath(source)
	}
	return m
}

// workspaces are a list of patterns, which yarn also takes inside an object.
type workspaces []string

// UnmarshalJSON implements json.Unmarshaler.
func (w *workspaces) UnmarshalJSON(data []byte) error {
	var nested struct{ Packages []string }
	if json.Unmarshal(data, &nested) != nil {
		_ = json.Unmarshal(data, &nested.Packages)
	}
	*w = nested.Packages
	return nil
}

func readNode(files Files, dir string) manifest {
	var pkg struct {
		Name, PackageManager                                                  string
		Workspaces                                                            workspaces
		Engines, Volta                                                        struct{ Node string }
		Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
	}
	var pnpm struct{ Packages []string }
	m := manifest{named: map[string]bool{}}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(cmp.Or(files.read(dir, "package.json"), "{}")), &pkg)); ok {
		m.check(syntax, dir, "package.json") // a field of another type spoils only itself
	}
	m.check(yaml.Unmarshal([]byte(files.read(dir, "pnpm-workspace.yaml")), &pnpm), dir, "pnpm-workspace.yaml")

	m.name, m.manager = pkg.Name, nodeManager(files, dir, pkg.PackageManager)
	m.requires.state(pkg.Engines.Node, dir, "package.json")
	m.pin.state(pkg.Volta.Node, dir, "package.json")
	for _, pattern := range slices.Concat(pkg.Workspaces, pnpm.Packages) {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			m.excluded = append(m.excluded, excluded)
		} else {
			m.members = append(m.members, pattern)
		}
	}
	for _, table := range []map[string]string{pkg.Dependencies, pkg.DevDependencies, pkg.OptionalDependencies, pkg.PeerDependencies} {
		for name, spec := range table {
			switch protocol, target, _ := strings.Cut(spec, ":"); {
			case protocol == "workspace" && !strings.HasPrefix(target, "."):
				m.named[name] = true
			case protocol == "workspace", protocol == "file", protocol == "link", protocol == "portal":
				m.depend(dir, target)
			}
		}
	}
	return m
}

// nodeManager tells yarn 1 from its successors, which take other flags.
func nodeManager(files Files, dir, declared string) string {
	name, version, _ := strings.Cut(declared, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
		switch name = "npm"; {
		case files.has(dir, "pnpm-lock.yaml"), files.has(dir, "pnpm-workspace.yaml"):
			name = "pnpm"
		case files.has(dir, "yarn.lock"):
			name = "yarn"
		case files.has(dir, "bun.lock"), files.has(dir, "bun.lockb"):
			name = "bun"
		}
	}
	if name == "yarn" && (files.has(dir, ".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")) {
		return "yarn-berry"
	}
	return name
}

func isRequirements(name string) bool {
	return strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
}

var (
	pythonRequires = regexp.MustCompile(`python_requires\s*=\s*(?:["']([^"'\n]*)|([<>=~!][^\n#]*))`)
	pythonName     = regexp.MustCompile(`\bname\s*=\s*["']([\w.-]+)["']`)
	// localRequirement matches "-e ../x", "./x[extra]" and "x @ file:../x".
	localRequirement = regexp.MustCompile(`(?m)^[ \t]*(?:(?:-e|--editable)[ =]*|[\w.-]+ *@ *)?(?:file:)?(\.[^\s#\[;]*)`)
)

type pyproject struct {
	Project struct {
		Name           string
		RequiresPython string `toml:"requires-python"`
	}
	Tool struct {
		UV struct {
			Sources   requirements
			Workspace struct{ Members, Exclude []string }
		}
		Poetry struct {
			Name         string
			Dependencies requirements
			Dev          requirements `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies requirements }
		}
	}
}

type pipfile struct {
	Packages requirements
	Requires struct {
		Version     string `toml:"python_version"`
		FullVersion string `toml:"python_full_version"`
	}
}

func readPython(files Files, dir string) manifest {
	py, err := parseTOML[pyproject](files.read(dir, "pyproject.toml"))
	uv, poetry := py.Tool.UV, py.Tool.Poetry
	m := manifest{
		name:    cmp.Or(py.Project.Name, poetry.Name, submatch(pythonName, files.read(dir, "setup.py"))),
		manager: "uv", members: uv.Workspace.Members, excluded: uv.Workspace.Exclude,
	}
	m.check(err, dir, "pyproject.toml")
	m.requires.state(cmp.Or(py.Project.RequiresPython, poetry.Dependencies["python"].version), dir, "pyproject.toml")
	for _, name := range []string{"setup.cfg", "setup.py"} {
		m.requires.state(submatch(pythonRequires, files.read(dir, name)), dir, name)
	}
	m.dependAll(dir, uv.Sources, poetry.Dependencies, poetry.Dev, decodeTOML[pipfile](files.read(dir, "Pipfile")).Packages)
	for _, group := range poetry.Group {
		m.dependAll(dir, group.Dependencies)
	}
	return m
}

// readRequirements adds what a requirements file in a folder depends on.
func (m *manifest) readRequirements(dir, content string) {
	for _, found := range localRequirement.FindAllStringSubmatch(strings.ReplaceAll(content, "\r", "\n"), -1) {
		m.depend(dir, found[1])
	}
}

// submatch returns the first group that matched.
func submatch(pattern *regexp.Regexp, source string) string {
	if found := pattern.FindStringSubmatch(source); found != nil {
		return cmp.Or(found[1:]...)
	}
	return ""
}

type cargoTables struct {
	Dependencies requirements
	Dev          requirements `toml:"dev-dependencies"`
	Build        requirements `toml:"build-dependencies"`
}

type cargo struct {
	cargoTables
	Package   struct{ Name string }
	Target    map[string]cargoTables
	Patch     map[string]requirements
	Workspace *struct {
		Members, Exclude []string
		Dependencies     requirements
	}
}

func readRust(files Files, dir string) manifest {
	c, err := parseTOML[cargo](files.read(dir, "Cargo.toml"))
	m := manifest{name: c.Package.Name, manager: "cargo"}
	m.check(err, dir, "Cargo.toml")
	m.dependAll(dir, c.Dependencies, c.Dev, c.Build)
	for _, t := range c.Target {
		m.dependAll(dir, t.Dependencies, t.Dev, t.Build)
	}
	if w := c.Workspace; w != nil {
		m.dependAll(dir, w.Dependencies)
		m.members, m.excluded = w.Members, w.Exclude
		for _, local := range m.local { // Cargo makes members of the path dependencies below a workspace
			m.members = append(m.members, strings.TrimPrefix(local, dir+"/"))
		}
	}
	for _, patched := range c.Patch {
		m.dependAll(dir, patched)
	}
	return m
}

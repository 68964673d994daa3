package project

import (
	"cmp"
	"regexp"
	"strings"
)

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

package project

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"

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

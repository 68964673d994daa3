package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"code-browser/lib/api"
)

// FromSettings is the VersionFrom of a version that the user chose.
const FromSettings = "settings"

// supported holds the series that a range may choose from, newest first, and usual the one that is taken if it fits.
var (
	supported = map[api.Ecosystem][]string{
		api.EcosystemPython: {"3.14", "3.13", "3.12", "3.11", "3.10", "3.9", "3.8"},
		api.EcosystemNode:   {"26", "25", "24", "23", "22", "21", "20", "19", "18"},
	}
	usual = map[api.Ecosystem]string{api.EcosystemPython: "3.13", api.EcosystemNode: "20"}
)

// A pinFile names a version. Those of an ecosystem are in order of precedence within a folder.
type pinFile struct {
	name string
	read func(content string) string
}

var pinFiles = map[api.Ecosystem][]pinFile{
	api.EcosystemPython: {
		{".python-version", firstLine}, {"runtime.txt", firstLine},
		{"mise.toml", mise("python")}, {".mise.toml", mise("python")}, {".tool-versions", asdf("python")},
		{"Pipfile", func(content string) string {
			requires := decodeTOML[pipfile](content).Requires
			return cmp.Or(requires.FullVersion, requires.Version)
		}},
	},
	api.EcosystemNode: {
		{".nvmrc", firstLine}, {".node-version", firstLine},
		{"mise.toml", mise("node")}, {".mise.toml", mise("node")}, {".tool-versions", asdf("nodejs", "node")},
		{"package.json", func(content string) string { return readNode(Files{"package.json": content}, ".").pin.value }},
	},
	api.EcosystemRust: {{"rust-toolchain", rustChannel}, {"rust-toolchain.toml", rustChannel}},
}

// pins reads each version file once, however many projects lie below it.
type pins struct {
	files Files
	read  map[pinKey]string
}

type pinKey struct {
	place
	name string
}

func (p pins) in(at place, file pinFile) string {
	content, key := p.files.read(at.dir, file.name), pinKey{at, file.name}
	if _, done := p.read[key]; !done && content != "" {
		p.read[key] = file.read(content)
	}
	return p.read[key]
}

func isPinFile(name string) bool {
	for _, files := range pinFiles {
		if slices.ContainsFunc(files, func(f pinFile) bool { return f.name == name }) {
			return true
		}
	}
	return false
}

func firstLine(content string) string {
	for line := range strings.Lines(content) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			return line
		}
	}
	return ""
}

func mise(tool string) func(string) string {
	return func(content string) string {
		return decodeTOML[struct{ Tools requirements }](content).Tools[tool].version
	}
}

func asdf(names ...string) func(string) string {
	return func(content string) string {
		for line := range strings.Lines(content) {
			if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(names, fields[0]) {
				return fields[1]
			}
		}
		return ""
	}
}

func rustChannel(content string) string {
	return cmp.Or(decodeTOML[struct{ Toolchain struct{ Channel string } }](content).Toolchain.Channel, firstLine(content))
}

var versionPattern = regexp.MustCompile(`^(?:v|go|c?python-)?(\d{1,3}(?:\.\d{1,3}){0,2}(?:rc\d{1,2})?|stable|(?:beta|nightly)(?:-\d{4}-\d\d-\d\d)?)$`)

// nodeReleases are the names by which nvm knows the long-term releases.
var nodeReleases = map[string]string{"lts/hydrogen": "18", "lts/iron": "20", "lts/jod": "22", "lts/krypton": "24"}

// versionIn returns a version that is safe to pass to a tool, or "" if the text is none.
func versionIn(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	return cmp.Or(nodeReleases[text], submatch(versionPattern, text))
}

// resolve chooses the project's version: the user's, else the nearest pin that its range allows, else the best in range.
func (p *Project) resolve(pins pins, m manifest, override string) {
	p.Requires = m.requires.value
	pin := func(text, from string) bool {
		if version := versionIn(text); version != "" {
			p.Version, p.VersionFrom, p.pinned = version, api.Path(from), true
		}
		return p.pinned
	}
	if pin(override, FromSettings) || p.Ecosystem == api.EcosystemGo && pin(m.pin.value, m.pin.file) {
		return
	}
	for i, dir := range upward(string(p.Root)) {
		for _, file := range pinFiles[p.Ecosystem] {
			text := pins.in(place{p.Ecosystem, dir}, file)
			if (i == 0 || allows(p.Requires, versionIn(text))) && pin(text, path.Join(dir, file.name)) {
				return
			}
		}
	}
	p.VersionFrom = api.Path(m.requires.file)
	p.Toolchain = p.Fit(usual[p.Ecosystem])
}

// Fit returns the project's toolchain where one version is at hand, which it takes if it may, to save a download.
func (p *Project) Fit(atHand string) api.Toolchain {
	t := p.Toolchain
	if p.pinned {
		return t
	}
	choices := append([]string{atHand}, supported[p.Ecosystem]...)
	i := slices.IndexFunc(choices, func(version string) bool { return allows(p.Requires, version) })
	t.Version, t.Unmatched = choices[max(i, 0)], i < 0
	return t
}

// Series returns the part of a version that counts in choosing a toolchain: 22 for Node, 3.12 for Python.
func Series(ecosystem api.Ecosystem, version string) string {
	numbers, count := strings.Split(version, "."), 2
	if ecosystem == api.EcosystemNode {
		count = 1
	}
	return strings.Join(numbers[:min(len(numbers), count)], ".")
}

// Serves reports whether a toolchain, by the version that it prints, is the one that was wanted. A Go project names
// only the oldest that will do.
func Serves(ecosystem api.Ecosystem, printed, wanted string) bool {
	_, channel, _ := strings.Cut(printed, "-")
	switch {
	case wanted == "" || wanted == printed || ecosystem == api.EcosystemGo:
		return true
	case channel != "":
		return strings.HasPrefix(wanted, channel)
	}
	wanted, _, _ = strings.Cut(wanted, "rc")
	return wanted == "stable" || strings.HasPrefix(printed+".", Series(ecosystem, wanted)+".")
}

var (
	compatible = regexp.MustCompile(`~=\s*(\d+\.\d+)(\.\d+)?`)
	numbers    = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
)

// allows reports whether a range, as npm, Poetry or PEP 440 writes one, admits a version or some release of a series.
func allows(requires, version string) bool {
	if requires == "" {
		return true
	}
	requires = compatible.ReplaceAllStringFunc(requires, func(clause string) string {
		parts := compatible.FindStringSubmatch(clause)
		if parts[2] == "" {
			return "^" + parts[1]
		}
		return "~" + parts[1] + parts[2]
	})
	constraint, err := semver.NewConstraint(strings.NewReplacer("===", "=", "==", "=").Replace(requires))
	if err != nil {
		return false
	}
	// A series meets a range at one of its own ends, or at one of the range's.
	releases := []string{version, version + ".999"}
	for _, bound := range numbers.FindAllString(requires, -1) {
		if strings.HasPrefix(bound, version+".") {
			releases = append(releases, bound)
		}
	}
	return slices.ContainsFunc(releases, func(release string) bool {
		parsed, err := semver.NewVersion(release)
		return err == nil && constraint.Check(parsed)
	})
}

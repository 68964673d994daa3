package gitdir

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/lib/wire"
)

// maxConfig bounds a repository's config file. It holds some 100,000 branches with their upstreams.
const maxConfig = 16 << 20

// A Format is how a repository stores things. Each field is one of a few known words, and never the config's own text.
type Format struct {
	Objects string // "sha1" or "sha256"
	Refs    string // "files" or "reftable"
}

// EmptyTree returns the id of the tree with no entries.
func (f Format) EmptyTree() string {
	if f.Objects == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// Facts are all that cb takes from a repository's config. Includes are not followed.
type Facts struct {
	Format
	Bare    bool
	Partial bool
	// Remotes holds the names of the remotes, sorted.
	Remotes []string
	// Upstreams maps the name of a branch to the full name of the ref that it tracks.
	Upstreams map[string]string
}

func (d Dirs) configFile() string { return filepath.Join(d.Common, "config") }

// Facts reads the repository's config.
func (d Dirs) Facts() (Facts, error) {
	content, err := readFile(d.configFile(), maxConfig)
	if err != nil && wire.CodeOf(err) != wire.NotFound {
		return Facts{}, err
	}
	config, err := parseConfig(content)
	if err != nil {
		return Facts{}, damaged(d.configFile(), err.Error())
	}
	format, unknown := formatOf(config)
	if unknown != "" {
		return Facts{}, wire.Errorf(wire.Invalid,
			"%s sets %.100q, which cb cannot read; open a plain clone of the repository instead", d.configFile(), unknown)
	}
	facts := Facts{
		Format:    format,
		Bare:      d.Top == d.Git || d.Git == d.Common && isTrue(config[key{"core", "", "bare"}]),
		Partial:   config[key{"extensions", "", "partialclone"}] != "",
		Upstreams: map[string]string{},
	}
	remotes := map[string]bool{}
	for k, value := range config {
		switch {
		case k.section == "remote" && filepath.IsLocal(k.subsection):
			remotes[k.subsection] = true
			facts.Partial = facts.Partial || k.name == "promisor" && isTrue(value)
		case k.section == "branch" && k.name == "merge":
			if remote := config[key{"branch", k.subsection, "remote"}]; remote == "." {
				facts.Upstreams[k.subsection] = value
			} else if remote != "" {
				facts.Upstreams[k.subsection] = "refs/remotes/" + remote + "/" + strings.TrimPrefix(value, "refs/heads/")
			}
		}
	}
	facts.Remotes = slices.Sorted(maps.Keys(remotes))
	return facts, nil
}

// formatOf returns the format that config declares, or else a setting that makes the repository unreadable.
func formatOf(config map[key]string) (format Format, unknown string) {
	format = Format{Objects: "sha1", Refs: "files"}
	switch version := cmp.Or(config[key{"core", "", "repositoryformatversion"}], "0"); version {
	case "0": // extensions have no force yet
		return format, ""
	case "1":
	default:
		return format, "core.repositoryformatversion = " + version
	}
	for k, value := range config {
		if k.section != "extensions" {
			continue
		}
		switch {
		case k.name == "objectformat" && (value == "sha1" || value == "sha256"):
			format.Objects = value
		case k.name == "refstorage" && (value == "files" || value == "reftable"):
			format.Refs = value
		case !harmless(k.name):
			return format, "extensions." + k.name + " = " + value
		}
	}
	return format, ""
}

// harmless reports whether an extension leaves objects and refs where a reader expects them.
func harmless(extension string) bool {
	switch extension {
	case "noop", "noop-v1", "preciousobjects", "partialclone", "worktreeconfig", "relativeworktrees",
		"compatobjectformat", "submodulepathconfig":
		return true
	}
	return false
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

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
	// Remote describes each of them.
	Remote map[string]Remote
	// Upstreams maps the name of a branch to the full name of the ref that it tracks.
	Upstreams map[string]string
}

// A Remote is where a repository fetches from. Its fields are the config's own text, and not to be trusted.
type Remote struct {
	URL      string
	Refspecs []string
	Promisor bool
	Filter   string
}

func remoteOf(config map[key]string, name string) Remote {
	url, _, _ := strings.Cut(config[key{"remote", name, "url"}], "\x00") // any others are for pushing
	return Remote{
		URL:      url,
		Refspecs: strings.Split(config[key{"remote", name, "fetch"}], "\x00"),
		Promisor: isTrue(config[key{"remote", name, "promisor"}]) || config[key{"extensions", "", "partialclone"}] == name,
		Filter:   config[key{"remote", name, "partialclonefilter"}],
	}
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
		Remote:    map[string]Remote{},
		Upstreams: map[string]string{},
	}
	for k, value := range config {
		switch {
		case k.section == "remote" && filepath.IsLocal(k.subsection):
			facts.Remote[k.subsection] = remoteOf(config, k.subsection)
			facts.Partial = facts.Partial || facts.Remote[k.subsection].Promisor
		case k.section == "branch" && k.name == "merge":
			if remote := config[key{"branch", k.subsection, "remote"}]; remote == "." {
				facts.Upstreams[k.subsection] = value
			} else if remote != "" {
				facts.Upstreams[k.subsection] = "refs/remotes/" + remote + "/" + strings.TrimPrefix(value, "refs/heads/")
			}
		}
	}
	facts.Remotes = slices.Sorted(maps.Keys(facts.Remote))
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

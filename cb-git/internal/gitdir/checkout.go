package gitdir

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"code-browser/lib/wire"
)

// maxIncludes bounds how deep the user's own config files may include each other.
const maxIncludes = 10

// Checkout is what bears on reading a working tree. None of it names a program.
type Checkout struct {
	// AutoCRLF is set if git would take carriage returns out of any text file.
	AutoCRLF bool
	// FileMode and Symlinks say whether the file system can be believed on those.
	FileMode, Symlinks bool
	IgnoreCase         bool
	// Excludes and Attributes are the files that git reads beside the tree's own: the user's, then the repository's.
	Excludes, Attributes [2]string
}

// Checkout reads the system's config, the user's and the repository's. Only the first two may include others, and
// never on a condition.
func (d Dirs) Checkout() Checkout {
	home := os.Getenv("HOME")
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	core := map[string]string{
		"filemode": "true", "symlinks": "true",
		"excludesfile": filepath.Join(xdg, "ignore"), "attributesfile": filepath.Join(xdg, "attributes"),
	}
	files := []string{filepath.Join(xdg, "config"), filepath.Join(home, ".gitconfig")}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = []string{global}
	}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		readCore(core, "/etc/gitconfig", maxIncludes)
	}
	for _, file := range files {
		readCore(core, file, maxIncludes)
	}
	readCore(core, d.configFile(), 0)
	return Checkout{
		AutoCRLF: isTrue(core["autocrlf"]) || strings.EqualFold(core["autocrlf"], "input"),
		FileMode: isTrue(core["filemode"]), Symlinks: isTrue(core["symlinks"]), IgnoreCase: isTrue(core["ignorecase"]),
		Excludes:   [2]string{expand(core["excludesfile"], d.Top), filepath.Join(d.Common, "info", "exclude")},
		Attributes: [2]string{expand(core["attributesfile"], d.Top), filepath.Join(d.Common, "info", "attributes")},
	}
}

// readCore adds a file's core section to core. A file that cannot be read adds nothing: git reports it soon enough.
func readCore(core map[string]string, file string, includes int) {
	content, _ := readFile(file, maxConfig)
	config, _ := parseConfig(content)
	for k, value := range config {
		if k.section == "core" && k.subsection == "" {
			core[k.name] = value
		}
	}
	for included := range strings.SplitSeq(config[key{"include", "", "path"}], "\x00") {
		if included != "" && includes > 0 {
			readCore(core, expand(included, filepath.Dir(file)), includes-1)
		}
	}
}

func expand(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	} else if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ReadOptional returns a regular file of at most limit bytes, or nothing if there is no such file.
func ReadOptional(path string, limit int64) (string, error) {
	if path == os.DevNull {
		return "", nil
	}
	content, err := readFile(path, limit)
	if wire.CodeOf(err) == wire.NotFound {
		return "", nil
	}
	return content, err
}

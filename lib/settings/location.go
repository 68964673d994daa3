package settings

import (
	"os"
	"path/filepath"
	"strings"

	"code-browser/lib/giturl"
)

// isLocation reports whether the name of a [repos] table could match a repository.
func isLocation(name string) bool {
	_, err := giturl.Parse(name)
	return err == nil || filepath.IsAbs(expandHome(name))
}

// locationMatcher returns a test for whether a [repos] table is about the repository at location.
func locationMatcher(location string) func(name string) bool {
	known := map[string]bool{}
	return func(name string) bool {
		same, ok := known[name]
		if !ok && location != "" {
			same = name == location || sameLocation(name, location)
			known[name] = same
		}
		return same
	}
}

// sameLocation asks the file system about paths, since it alone knows symlinks and whether letter case matters.
func sameLocation(name, location string) bool {
	if a, err := giturl.Parse(location); err == nil {
		b, err := giturl.Parse(name)
		return err == nil && a.Key() == b.Key()
	}
	a, aErr := os.Stat(location)
	b, bErr := os.Stat(expandHome(name))
	return aErr == nil && bErr == nil && os.SameFile(a, b)
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

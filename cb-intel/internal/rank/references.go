package rank

import (
	"cmp"
	"path"
	"slices"

	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// A Referrer is a file that has the word in it.
type Referrer struct {
	Path    api.Path
	Imports []outline.Import
}

// Referrers returns an order for files: the question's own, the one that defines the word, those that can see the
// definition, and the rest, each nearest first. Home is the file of the definition, or empty.
func Referrers(q Question, home api.Path) func(a, b Referrer) int {
	home = cmp.Or(home, q.Path)
	tier := func(r Referrer) int {
		there := Question{Path: r.Path, Language: q.Language}
		switch {
		case r.Path == q.Path:
			return 0
		case r.Path == home:
			return 1
		case q.Language != nil && q.Language.Packaged && path.Dir(string(r.Path)) == path.Dir(string(home)):
			return 2
		case slices.ContainsFunc(r.Imports, func(i outline.Import) bool { return there.leadsTo(i, home) }):
			return 3
		}
		return 4
	}
	known := map[api.Path]int{}
	cached := func(r Referrer) int {
		if _, ok := known[r.Path]; !ok {
			known[r.Path] = tier(r)
		}
		return known[r.Path]
	}
	return func(a, b Referrer) int {
		return cmp.Or(cached(a)-cached(b), sharedFolders(b.Path, home)-sharedFolders(a.Path, home), cmp.Compare(a.Path, b.Path))
	}
}

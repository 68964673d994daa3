// Package project maps a commit's files into projects, from its manifests alone. Manifests are untrusted: one that is
// too large or cannot be read still marks a project, and otherwise says nothing.
package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/bounded"
)

const (
	// MaxManifest bounds a manifest or a version file, in bytes.
	MaxManifest = 256 << 10
	// MaxManifests bounds how many of a commit are read. The shallowest are taken.
	MaxManifests = 4000
	// maxLinks bounds the local dependencies of one manifest.
	maxLinks = 500
	// maxName bounds what a manifest may put on the screen, in bytes.
	maxName = 200
)

// A Project is an api.Project, with what its tools need to know.
type Project struct {
	api.Project
	// Units are the folders in which its indexer has work, deepest first.
	Units []string
	// Packages are the names of its root and its members.
	Packages []string
	// pinned is set unless Version is merely the best fit for Requires.
	pinned bool
}

// A Set is a commit's projects.
type Set struct {
	// Projects are in order of root, then ecosystem.
	Projects []*Project
	// Broken names each manifest that could not be parsed, and says why.
	Broken []string
	owners map[place]*Project
	byID   map[string]*Project
}

// A place is a folder, as one ecosystem sees it.
type place struct {
	ecosystem api.Ecosystem
	dir       string
}

// Files are a commit's paths. Those that Wanted chose have their content, if it could be read.
type Files map[string]string

func (f Files) has(dir, name string) bool {
	_, ok := f[path.Join(dir, name)]
	return ok
}

func (f Files) read(dir, name string) string { return f[path.Join(dir, name)] }

// skipped are the folders that hold other people's code, or what a build made.
var skipped = []string{
	"node_modules", "bower_components", "vendor", "third_party", "testdata", "site-packages", "__pycache__", "venv",
	"dist", "target",
}

// Skipped reports whether a file is in a vendored, generated or hidden tree.
func Skipped(file string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(skipped, dir) || len(dir) > 1 && dir[0] == '.' {
			return true
		}
	}
	return false
}

// EcosystemOf returns the ecosystem of a source file, or "".
func EcosystemOf(file string) api.Ecosystem {
	switch path.Ext(file) {
	case ".go":
		return api.EcosystemGo
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return api.EcosystemNode
	case ".py", ".pyi":
		return api.EcosystemPython
	case ".rs":
		return api.EcosystemRust
	}
	return ""
}

// manifestOf returns the ecosystem in which a file makes its folder a project, or "".
func manifestOf(file string) api.Ecosystem {
	switch name := path.Base(file); {
	case name == "go.mod", name == "go.work":
		return api.EcosystemGo
	case name == "package.json", name == "pnpm-workspace.yaml":
		return api.EcosystemNode
	case name == "pyproject.toml", name == "setup.py", name == "Pipfile", isRequirements(name):
		return api.EcosystemPython
	case name == "Cargo.toml":
		return api.EcosystemRust
	}
	return ""
}

// Wanted returns the paths whose content Detect needs, and how many more there were past MaxManifests.
func Wanted(files Files) (wanted []string, left int) {
	for file := range files {
		if name := path.Base(file); (manifestOf(file) != "" || name == "setup.cfg" || isPinFile(name)) && !Skipped(file) {
			wanted = append(wanted, file)
		}
	}
	slices.SortFunc(wanted, func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
	kept := min(len(wanted), MaxManifests)
	return wanted[:kept], len(wanted) - kept
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return 1 + strings.Count(dir, "/")
}

// upward returns a folder and those above it, nearest first.
func upward(dir string) (dirs []string) {
	for ; dir != "." && dir != "/"; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return append(dirs, ".")
}

// Detect finds the projects. Overrides holds the user's choice of version, by id.
func Detect(files Files, overrides map[string]string) *Set {
	manifests := readManifests(files)
	places := slices.SortedFunc(maps.Keys(manifests), func(a, b place) int {
		return cmp.Or(depth(a.dir)-depth(b.dir), strings.Compare(a.dir, b.dir), cmp.Compare(a.ecosystem, b.ecosystem))
	})
	s := &Set{owners: map[place]*Project{}, byID: map[string]*Project{}}
	for _, at := range places {
		if root, ok := workspaceOf(at, manifests); ok && s.owners[root] != nil {
			s.owners[at] = s.owners[root]
			s.owners[at].Members = append(s.owners[at].Members, api.Path(at.dir))
		} else {
			s.add(at, manifests[at])
		}
		if name := manifests[at].name; name != "" {
			s.owners[at].Packages = append(s.owners[at].Packages, clip(name))
		}
	}
	for file := range files {
		loose := EcosystemOf(file)
		if (loose == api.EcosystemNode || loose == api.EcosystemPython) && !Skipped(file) && s.Owner(file) == nil {
			s.add(place{loose, "."}, readers[loose](files, ".")).Implicit = true
		}
	}
	slices.SortFunc(s.Projects, func(a, b *Project) int {
		return cmp.Or(min(depth(string(a.Root)), 1)-min(depth(string(b.Root)), 1), cmp.Compare(a.Root, b.Root), cmp.Compare(a.Ecosystem, b.Ecosystem))
	})
	for _, at := range places {
		if s.link(at, manifests[at].local); manifests[at].broken != "" {
			s.Broken = append(s.Broken, manifests[at].broken)
		}
	}
	pins := pins{files, map[pinKey]string{}}
	for _, p := range s.Projects {
		p.resolve(pins, manifests[place{p.Ecosystem, string(p.Root)}], overrides[p.ID])
	}
	s.findUnits(files)
	return s
}

func readManifests(files Files) map[place]manifest {
	manifests := map[place]manifest{}
	wanted, _ := Wanted(files)
	for _, file := range wanted {
		at := place{manifestOf(file), path.Dir(file)}
		if at.ecosystem == "" {
			continue
		}
		m, done := manifests[at]
		if !done {
			m = readers[at.ecosystem](files, at.dir)
		}
		if isRequirements(path.Base(file)) {
			m.readRequirements(at.dir, files[file])
		}
		manifests[at] = m
	}
	for at, m := range manifests {
		if at.ecosystem == api.EcosystemNode {
			m.local = append(m.local, namedDirs(m.named, manifests)...)
			manifests[at] = m
		}
	}
	return manifests
}

// namedDirs finds the Node packages with some names.
func namedDirs(names map[string]bool, manifests map[place]manifest) (dirs []string) {
	if len(names) == 0 {
		return nil
	}
	for at, m := range manifests {
		if at.ecosystem == api.EcosystemNode && names[m.name] {
			dirs = append(dirs, at.dir)
		}
	}
	return dirs
}

// workspaceOf finds the workspace that folds a folder in.
func workspaceOf(at place, manifests map[place]manifest) (root place, ok bool) {
	if len(manifests[at].members) > 0 {
		return root, false
	}
	for _, dir := range upward(at.dir)[1:] {
		if root = (place{at.ecosystem, dir}); manifests[root].includes(strings.TrimPrefix(at.dir, dir+"/")) {
			return root, true
		}
	}
	return root, false
}

func (s *Set) add(at place, m manifest) *Project {
	p := &Project{Project: api.Project{
		ID: string(at.ecosystem) + ":" + api.Path(at.dir).Quoted(), Ecosystem: at.ecosystem, Root: api.Path(at.dir),
		Name: clip(m.name), Manager: m.manager,
	}}
	s.Projects, s.owners[at], s.byID[p.ID] = append(s.Projects, p), p, p
	return p
}

func clip(text string) string { return bounded.Text(text, maxName) }

// link records that the project at a place depends on those at some folders.
func (s *Set) link(at place, dirs []string) {
	from := s.owners[at]
	slices.Sort(dirs)
	for _, dir := range dirs[:min(len(dirs), maxLinks)] {
		if to := s.owners[place{at.ecosystem, dir}]; to != nil && to != from && !slices.Contains(from.DependsOn, to.ID) {
			from.DependsOn, to.UsedBy = append(from.DependsOn, to.ID), append(to.UsedBy, from.ID)
		}
	}
	slices.Sort(from.DependsOn)
}

// findUnits gives a Go project each of its modules, a Node project each package and each tsconfig, and others their root.
func (s *Set) findUnits(files Files) {
	for at, p := range s.owners {
		if at.ecosystem == api.EcosystemNode || at.ecosystem == api.EcosystemGo && files.has(at.dir, "go.mod") ||
			at.ecosystem != api.EcosystemGo && at.dir == string(p.Root) {
			p.Units = append(p.Units, at.dir)
		}
	}
	for file := range files {
		if name := path.Base(file); (name == "tsconfig.json" || name == "jsconfig.json") && !Skipped(file) {
			if p := s.ownerIn(api.EcosystemNode, file); p != nil {
				p.Units = append(p.Units, path.Dir(file))
			}
		}
	}
	for _, p := range s.Projects {
		slices.SortFunc(p.Units, func(a, b string) int { return cmp.Or(depth(b)-depth(a), strings.Compare(a, b)) })
		p.Units = slices.Compact(p.Units)
	}
}

// Owner returns the innermost project of a file's ecosystem that holds it, or nil. A manifest belongs to its project.
func (s *Set) Owner(file string) *Project {
	return s.ownerIn(cmp.Or(EcosystemOf(file), manifestOf(file)), file)
}

func (s *Set) ownerIn(ecosystem api.Ecosystem, file string) *Project {
	for _, dir := range upward(path.Dir(file)) {
		if p := s.owners[place{ecosystem, dir}]; p != nil {
			return p
		}
	}
	return nil
}

// Find returns the project with an id, or nil.
func (s *Set) Find(id string) *Project { return s.byID[id] }

// usualPlan is how many projects are indexed unasked, unless more than that have changed.
const usualPlan = 8

// Plan returns the projects to index for a change to some files, in order: all that changed, and then, while there is
// room, those that use one of them, those that they use, and the rest.
func (s *Set) Plan(changed []string) []*Project {
	plan := s.Affected(changed)
	own := len(plan.Changed)
	all := slices.Concat(plan.Changed, plan.Users)
	for _, p := range plan.Changed {
		for _, id := range p.DependsOn {
			all = append(all, s.Find(id))
		}
	}
	all = distinct(append(all, s.Projects...))
	return all[:min(len(all), max(own, usualPlan))]
}

// Affected are the projects that hold some files, and the others that depend on those, nearest first.
type Affected struct{ Changed, Users []*Project }

// Affected returns the projects that a change to some files can break.
func (s *Set) Affected(files []string) Affected {
	var found []*Project
	for _, file := range files {
		if p := s.Owner(file); p != nil {
			found = append(found, p)
		}
	}
	found = distinct(found)
	own := len(found)
	seen := map[*Project]bool{}
	for _, p := range found {
		seen[p] = true
	}
	for i := 0; i < len(found); i++ {
		for _, id := range found[i].UsedBy {
			if user := s.Find(id); !seen[user] {
				found, seen[user] = append(found, user), true
			}
		}
	}
	return Affected{found[:own:own], found[own:]}
}

func distinct(projects []*Project) []*Project {
	seen := map[*Project]bool{}
	return slices.DeleteFunc(projects, func(p *Project) bool {
		was := seen[p]
		seen[p] = true
		return was
	})
}

package api

import (
	"fmt"
	"strconv"

	"code-browser/lib/wire"
)

// cb-intel's methods for what indexers and language servers know. Those run only in a sandbox, under the caller's lease.
var (
	// IntelProjects lists a revision's projects, and says which have an index. It starts nothing.
	IntelProjects = wire.Stream[RevParams, ProjectState, ProjectsResult]{Name: "intel.projects", Retry: true}
	// IntelIndex indexes the projects of a plan. It sends every project's state first, and then each state that changes.
	// A project that fails is no error of the call.
	IntelIndex = wire.Stream[IndexParams, ProjectState, ProjectsResult]{Name: "intel.index"}
	// IntelIndexLog returns the end of what a project's tools printed when it was last indexed.
	IntelIndexLog = wire.Unary[IndexLogParams, IndexLog]{Name: "intel.index-log", Retry: true}

	// IntelHover describes the name at a position.
	IntelHover = wire.Unary[PositionParams, Hover]{Name: "intel.hover", Retry: true}
	// IntelAttend starts the language server of a file's project, so that the first lookup need not wait for it. It
	// returns at once.
	IntelAttend = wire.Unary[PositionParams, wire.None]{Name: "intel.attend"}
	// IntelDependency sends a file that a Location with a Package named, from the sandbox.
	IntelDependency = wire.Raw[PositionParams, Dependency]{Name: "intel.dependency"}

	// IntelImpact lists the references to each symbol that a change modified, renamed or removed. The symbols likeliest
	// to break something come first.
	IntelImpact = wire.Stream[RangeParams, Impact, ImpactResult]{Name: "intel.impact", Retry: true}
)

// The sources that know types. Both come from tools that ran over the repository's code, so they are hints, not proof.
const (
	SourceSCIP Source = "scip"
	SourceLSP  Source = "lsp"
)

// Sources returns the sources in the order in which they are asked.
func Sources() []Source { return []Source{SourceSCIP, SourceLSP, SourceSearch} }

// An Ecosystem is a language with its package manager.
type Ecosystem string

// The ecosystems. Node is TypeScript and JavaScript.
const (
	EcosystemGo     Ecosystem = "go"
	EcosystemNode   Ecosystem = "node"
	EcosystemPython Ecosystem = "python"
	EcosystemRust   Ecosystem = "rust"
)

// A Project has one toolchain, one set of dependencies, one index and one language server.
type Project struct {
	// ID is the ecosystem and the root: "go:." or "python:services/billing".
	ID        string    `json:"id"`
	Ecosystem Ecosystem `json:"ecosystem"`
	// Root is its folder, "." at the top. Members are the folders that its workspace folds in.
	Root    Path   `json:"root"`
	Members []Path `json:"members,omitempty"`
	// Name is what its manifest calls it, if anything.
	Name string `json:"name,omitempty"`
	// Manager fetches its dependencies.
	Manager string `json:"manager"`
	// Implicit marks one that holds files with no manifest above them.
	Implicit bool `json:"implicit,omitempty"`
	// DependsOn and UsedBy hold the ids of other projects.
	DependsOn []string `json:"depends_on,omitempty"`
	UsedBy    []string `json:"used_by,omitempty"`
	// Image is its language container, if there is one for its version.
	Image string `json:"image,omitempty"`
	Toolchain
}

// A Toolchain is the version of its language that a project gets.
type Toolchain struct {
	// Version is empty if any will do.
	Version string `json:"version,omitempty"`
	// VersionFrom is the file that decided it, or "settings".
	VersionFrom Path `json:"version_from,omitempty"`
	// Requires is the range that the project's manifest allows.
	Requires string `json:"requires,omitempty"`
	// Unmatched is set if no supported version is in that range, so that Version is the default.
	Unmatched bool `json:"unmatched,omitempty"`
}

// Describe gives the version and the reason for it.
func (t Toolchain) Describe() string {
	switch {
	case t.Unmatched:
		return fmt.Sprintf("%s, since nothing matches %s", t.Version, t.Requires)
	case t.Version != "" && t.VersionFrom != "":
		return fmt.Sprintf("%s from %s", t.Version, t.VersionFrom.Quoted())
	}
	return t.Version
}

// A Phase is how far a project's indexing has come.
type Phase string

// The phases, in order.
const (
	PhaseIdle         Phase = "idle" // it has no index, and is in no plan
	PhaseQueued       Phase = "queued"
	PhaseContainer    Phase = "container"
	PhaseTools        Phase = "tools"
	PhaseDependencies Phase = "dependencies"
	PhaseIndexing     Phase = "indexing"
	PhaseReady        Phase = "ready"
	PhaseFailed       Phase = "failed"
)

// Busy reports whether the phase will pass by itself.
func (p Phase) Busy() bool { return p != PhaseIdle && p != PhaseReady && p != PhaseFailed }

// A ProjectState is a project and what has become of its index. Its texts are foreign.
type ProjectState struct {
	Project
	// Base marks the project as it is at the base, which is indexed for the symbols that the change removes.
	Base  bool  `json:"base,omitempty"`
	Phase Phase `json:"phase"`
	// Detail is the latest line of progress, why it failed, or what a ready index may lack.
	Detail string `json:"detail,omitempty"`
	// Documents is how many files a ready index covers.
	Documents int `json:"documents,omitempty"`
	Workplace
}

// A Workplace is where a project is being indexed, or was. It is empty for one that has not got so far.
type Workplace struct {
	Place Place `json:"place,omitempty"`
	// Where names it for people, as in "the devcontainer" or "node:20-slim".
	Where string `json:"where,omitempty"`
	// UsedVersion is the version that the toolchain reported, for a ready index.
	UsedVersion string `json:"used_version,omitempty"`
}

// Made says it in a few words, such as "in node:20-slim, with 20.19.1".
func (w Workplace) Made() string {
	switch {
	case w.Where == "":
		return ""
	case w.UsedVersion == "":
		return "in " + w.Where
	}
	return "in " + w.Where + ", with " + w.UsedVersion
}

// Label is the id, and says so if this is the base.
func (s ProjectState) Label() string {
	if s.Base {
		return s.ID + " (base)"
	}
	return s.ID
}

// Status is the phase, with the size of a ready index.
func (s ProjectState) Status() string {
	if s.Phase == PhaseReady {
		return "ready, " + counted(s.Documents, "file")
	}
	return string(s.Phase)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// ProjectsResult ends a list of projects.
type ProjectsResult struct {
	// Notice says which manifests were left unread.
	Notice string `json:"notice,omitempty"`
}

// IndexParams are the parameters of IntelIndex.
type IndexParams struct {
	RevParams
	// Lease is the token of the lease that owns the sandboxes.
	Lease string `json:"lease"`
	// Base, if set, puts first the projects that differ from it.
	Base string `json:"base,omitempty"`
	// Projects, if set, are the ids to index instead of the usual plan.
	Projects []string `json:"projects,omitempty"`
	// Provider and Automatic are as in VMOpenParams.
	Provider  string `json:"provider,omitempty"`
	Automatic bool   `json:"automatic,omitempty"`
	// Again indexes even the projects that have an index.
	Again bool `json:"again,omitempty"`
}

// IndexLogParams are the parameters of IntelIndexLog.
type IndexLogParams struct {
	RevParams
	Project string `json:"project"`
}

// An IndexLog is foreign text.
type IndexLog struct {
	Text string `json:"text"`
}

// A Hover is a name's signature and documentation, as plain text. Text is empty if nothing is known.
type Hover struct {
	Lookup
	// Path, Line and Column are where the word starts.
	Path   Path   `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

// A Dependency ends IntelDependency.
type Dependency struct {
	// Package is as in Location.
	Package string `json:"package"`
	// Blob stands for the content in IntelHighlight, for a while. git does not know it.
	Blob string `json:"blob"`
}

// An Impact is one changed symbol and the code that refers to it.
type Impact struct {
	Path Path `json:"path"`
	SymbolChange
	// Source is scip if an index knew the symbol. Files that no index covers are searched all the same.
	Source Source `json:"source"`
	// References has those that the change did not touch first. The definition is none of them.
	References []Reference `json:"references"`
	// Truncated is set when a limit left references out.
	Truncated bool `json:"truncated,omitempty"`
}

// Untouched counts the references that the change left as they were.
func (i Impact) Untouched() (n int) {
	for _, r := range i.References {
		if !r.Changed {
			n++
		}
	}
	return n
}

// Summary says it in a few phrases, such as "signature changed", "5 callers" and "2 untouched".
func (i Impact) Summary() []string {
	what, noun := string(i.Change), "use"
	if i.Signature {
		what = "signature changed"
	}
	if i.Kind == KindFunction || i.Kind == KindMethod || i.Kind == KindMacro {
		noun = "caller"
	}
	users := counted(len(i.References), noun)
	switch {
	case len(i.References) == 0:
		return []string{what, "no " + noun + "s"}
	case i.Truncated:
		users = "over " + users
	}
	return []string{what, users, strconv.Itoa(i.Untouched()) + " untouched"}
}

// A Reference is a use of a changed symbol.
type Reference struct {
	Location
	// Changed is set if the change touched its line, or the arguments of its call.
	Changed bool `json:"changed"`
	// Base is set if the location is in the base, because the head no longer has that line.
	Base bool `json:"base,omitempty"`
}

// ImpactResult ends IntelImpact.
type ImpactResult struct {
	// Notice says what was left out.
	Notice string `json:"notice,omitempty"`
}

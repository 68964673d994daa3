package api

import (
	"strings"

	"code-browser/lib/wire"
)

// cb-git's methods for uncommitted work and for reading a change a second time.
var (
	// GitUntracked lists, in order, the files of a commit that were untracked when cb made it from a working tree. It
	// lists nothing for any other commit. Such files can hold secrets.
	GitUntracked = wire.Stream[RevParams, Path, wire.None]{Name: "git.untracked", Retry: true}
	// GitHold makes what a review of two commits needs outlive a force-push and git gc. In a clone in the cache it is
	// GitKeep and a fetch of the change's files; for any other repository the objects are copied into cb's data.
	GitHold = wire.Unary[RangeParams, wire.None]{Name: "git.hold", Retry: true}
	// GitHas reports whether a commit, given by its id, is in the repository itself and not only in cb's data.
	GitHas = wire.Unary[RevParams, bool]{Name: "git.has", Retry: true}
	// GitBaseline replays a version of a change that was reviewed onto the base of a later one. What differs between
	// the answer and the later head is what the author has done since.
	GitBaseline = wire.Unary[SinceParams, Baseline]{Name: "git.baseline", Retry: true}
	// GitSince lists the files that differ between the baseline and the head, with their hunks.
	GitSince = wire.Stream[SinceParams, Revisit, Baseline]{Name: "git.since", Retry: true}
	// GitSteps lists the commits of a change, each after its parents.
	GitSteps = wire.Stream[RangeParams, Step, wire.None]{Name: "git.steps", Retry: true}
	// GitMoves lists the blocks of lines that a change took from one place and put in another.
	GitMoves = wire.Stream[RangeParams, Move, wire.None]{Name: "git.moves", Retry: true}
)

// UncommittedSuffix follows the branch in the label of a commit that cb made from a working tree. No ref can end so.
const UncommittedSuffix = " (uncommitted)"

// Uncommitted reports whether the revision is labelled as a working tree's, and returns the label of what it is on.
func (r Revision) Uncommitted() (on string, ok bool) {
	return strings.CutSuffix(r.Label, UncommittedSuffix)
}

// SinceParams name a change as it is now, and the version of it that was reviewed.
type SinceParams struct {
	RangeParams
	// From is the head that was reviewed. FromBase is its base, and defaults to its merge base with Base.
	From     string `json:"from"`
	FromBase string `json:"from_base,omitempty"`
	// Partly says that only the files in Paths were reviewed.
	Partly bool   `json:"partly,omitempty"`
	Paths  []Path `json:"paths,omitempty"`
}

// A Baseline is what a reviewer has seen of a change, on the change's present base.
type Baseline struct {
	// Commit is the reviewed head if the base has not moved, and otherwise one of cb's own making.
	Commit string `json:"commit"`
	// Conflicts lists the files that the author and upstream both changed in the same place. In Commit such lines
	// stand between markers, so that every resolution differs from it.
	Conflicts []Path `json:"conflicts,omitempty"`
	// Renamed gives the old and the present name of each reviewed file that upstream has renamed.
	Renamed [][2]Path `json:"renamed,omitempty"`
}

// ConflictMarker starts the line that opens a conflict in a baseline.
const ConflictMarker = "<<<<<<< as you reviewed it"

// A Revisit is a file that needs another look. Its old side is the baseline's.
type Revisit struct {
	Path Path `json:"path"`
	// Hunks is empty if there are no lines to show, as for a binary file or a change of mode.
	Hunks    []Hunk       `json:"hunks"`
	Status   ChangeStatus `json:"status"`
	OldPath  Path         `json:"old_path,omitempty"`
	Binary   bool         `json:"binary,omitempty"`
	Conflict bool         `json:"conflict,omitempty"`
}

// MaxSteps is the most commits of a change that can be stepped through.
const MaxSteps = 5000

// A Step is one commit of a change.
type Step struct {
	Commit
	// Base is what to compare it with: its parent or, for a merge, the merge of its parents with any conflicts marked.
	Base string `json:"base"`
}

// Lines are consecutive lines of a file.
type Lines struct {
	Path    Path `json:"path"`
	Line    int  `json:"line"`
	EndLine int  `json:"end_line"`
}

// A Move is a block of the base that is elsewhere in the head.
type Move struct {
	From Lines `json:"from"`
	To   Lines `json:"to"`
	// Reindented is set if the block as a whole is indented differently.
	Reindented bool `json:"reindented,omitempty"`
	// Edits holds the lines that did not stay the same on the way, in order.
	Edits []MoveEdit `json:"edits,omitempty"`
}

// A MoveEdit replaces the lines Old, which start at OldLine of the base, with New. Either may be empty, and then sits
// before its line. The lines have no endings.
type MoveEdit struct {
	OldLine int      `json:"old_line"`
	NewLine int      `json:"new_line"`
	Old     []string `json:"old,omitempty"`
	New     []string `json:"new,omitempty"`
}

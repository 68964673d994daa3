package api

import (
	"time"

	"code-browser/lib/wire"
)

// MaxBlob is the size in bytes of the largest file that is compared, coloured or shown in a window. It is above
// GitHub's limit for a pushed file. GitShow and GitSnapshot stream files of any size.
const MaxBlob = 128 << 20

// cb-git's methods. In all of them, Repo is the absolute path of any directory in a repository, and a revision is
// anything that names a commit.
var (
	// GitOpen turns what a user asked for into two commits.
	GitOpen = wire.Unary[OpenParams, Subject]{Name: "git.open", Retry: true}
	// GitRecent lists the repositories that were opened with Remember and still exist, latest first.
	GitRecent = wire.Stream[wire.None, Recent, wire.None]{Name: "git.recent", Retry: true}

	// GitChanged lists what differs between two commits, in git's order.
	GitChanged = wire.Stream[ChangedParams, Change, wire.None]{Name: "git.changed", Retry: true}
	// GitFile describes one path on both sides, changed or not. A renamed file is found by either name.
	GitFile = wire.Unary[FileParams, File]{Name: "git.file", Retry: true}
	// GitHunks compares the two sides of one path.
	GitHunks = wire.Stream[HunksParams, Hunk, wire.None]{Name: "git.hunks", Retry: true}
	// GitBlob sends a blob of at most MaxBlob bytes.
	GitBlob = wire.Raw[BlobParams, wire.None]{Name: "git.blob", Retry: true}
	// GitShow sends the content of a path at a revision.
	GitShow = wire.Raw[ShowParams, TreeEntry]{Name: "git.show", Retry: true}
	// GitTree lists every file, symlink and submodule of a revision, in git's order.
	GitTree = wire.Stream[RevParams, TreeEntry, wire.None]{Name: "git.tree", Retry: true}
	// GitSnapshot sends a tar of exactly a revision's tree.
	GitSnapshot = wire.Raw[RevParams, wire.None]{Name: "git.snapshot", Retry: true}

	// GitLog lists commits, newest first.
	GitLog = wire.Stream[LogParams, Commit, wire.None]{Name: "git.log", Retry: true}
	// GitRefs lists local branches, then remote-tracking branches, then tags, each newest first.
	GitRefs = wire.Stream[RepoParams, Ref, wire.None]{Name: "git.refs", Retry: true}
	// GitCounts says how far each of some revisions is from a base, in the order asked. It reads no blob.
	GitCounts = wire.Stream[CountsParams, Counts, wire.None]{Name: "git.counts", Retry: true}
	// GitMergeBase finds the best common ancestor of two revisions.
	GitMergeBase = wire.Unary[RangeParams, MergeBase]{Name: "git.merge-base", Retry: true}
	// GitRoot finds the commits without parents that a revision descends from.
	GitRoot = wire.Unary[RevParams, Roots]{Name: "git.root", Retry: true}
	// GitGrep searches the text files of a revision.
	GitGrep = wire.Stream[GrepParams, Match, GrepResult]{Name: "git.grep", Retry: true}
	// GitBlame says which commit last changed each line, in order of line.
	GitBlame = wire.Stream[BlameParams, Blame, wire.None]{Name: "git.blame", Retry: true}
)

// OpenParams are the arguments of cb open.
type OpenParams struct {
	Repo Path `json:"repo"`
	// Range is "A..B" (exact), "A...B" (from their merge base), a branch (its change from the default branch), any
	// other revision (against its first parent), or empty.
	Range string `json:"range,omitempty"`
	// Base and Head stand in for Range. Head defaults to the current branch, and Base to the merge base of the
	// default branch and Head. A Base that is given is exact.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Browse sets base to head.
	Browse bool `json:"browse,omitempty"`
	// Uncommitted takes the head from the working tree, and makes the current commit the default Base. It goes with
	// neither Range nor Head.
	Uncommitted bool `json:"uncommitted,omitempty"`
	// Remember adds the repository to the recent ones.
	Remember bool `json:"remember,omitempty"`
}

// A Subject is what a window looks at. Base equals Head when there is nothing to compare.
type Subject struct {
	Repo Repository `json:"repo"`
	Base Revision   `json:"base"`
	Head Revision   `json:"head"`
	// Notice says why a default could not be followed, as when a shallow clone has no merge base.
	Notice string `json:"notice,omitempty"`
	// Part is set while only a part of the change is on the screen. GitOpen never sets it.
	Part Part `json:"part,omitzero"`
}

// Browsing reports whether there is nothing to compare.
func (s Subject) Browsing() bool { return s.Base.Commit == s.Head.Commit }

// A Repository says where a repository is and what kind it is.
type Repository struct {
	// Location is the top of the working tree, or the git directory of a bare repository.
	Location Path   `json:"location"`
	Name     string `json:"name"`
	// URL is set for a clone in the cache. It holds no password.
	URL string `json:"url,omitempty"`
	// Prefix is the opened directory relative to Location, ending in a slash; empty at the top.
	Prefix        Path   `json:"prefix,omitempty"`
	DefaultBranch string `json:"default_branch,omitempty"`
	Bare          bool   `json:"bare,omitempty"`
	Shallow       bool   `json:"shallow,omitempty"`
}

// A Revision is one side of a subject.
type Revision struct {
	// Label is what the user called it: a branch, a tag or a short commit id.
	Label string `json:"label"`
	// Commit is the full id. Before a root commit, and on a branch with no commits, it is the id of the empty tree,
	// which every method accepts as a revision with no files and no history.
	Commit string `json:"commit"`
}

// A Recent is a repository that was opened before.
type Recent struct {
	Location Path      `json:"location"`
	Name     string    `json:"name"`
	URL      string    `json:"url,omitempty"` // as in Repository
	Head     string    `json:"head"`          // the label that was opened last
	Opened   time.Time `json:"opened"`
}

// RepoParams name a repository.
type RepoParams struct {
	Repo Path `json:"repo"`
}

// RevParams name a revision.
type RevParams struct {
	Repo Path   `json:"repo"`
	Rev  string `json:"rev"`
}

// RangeParams name two revisions.
type RangeParams struct {
	Repo Path   `json:"repo"`
	Base string `json:"base"`
	Head string `json:"head"`
}

// Range returns the parameters that name the subject's two commits.
func (s Subject) Range() RangeParams {
	return RangeParams{Repo: s.Repo.Location, Base: s.Base.Commit, Head: s.Head.Commit}
}

// ChangedParams are the parameters of GitChanged.
type ChangedParams struct {
	RangeParams
	// Stat fills in each change's Stat, which takes reading the files.
	Stat bool `json:"stat,omitempty"`
}

// ChangeStatus says what happened to a path.
type ChangeStatus string

// What can happen to a path. Only GitFile reports Unchanged.
const (
	Added       ChangeStatus = "added"
	Modified    ChangeStatus = "modified"
	Deleted     ChangeStatus = "deleted"
	Renamed     ChangeStatus = "renamed"
	TypeChanged ChangeStatus = "type-changed"
	Unchanged   ChangeStatus = "unchanged"
)

// A Mode is the kind of a tree entry, in git's octal notation.
type Mode string

// The modes that git records.
const (
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeSymlink    Mode = "120000"
	ModeSubmodule  Mode = "160000"
)

// A Change is one path's two sides. The mode and blob of a side that does not exist are empty, and OldPath is empty
// unless the file was renamed. A submodule's blob is the commit that it points to.
type Change struct {
	Status  ChangeStatus `json:"status"`
	Path    Path         `json:"path"`
	OldPath Path         `json:"old_path"`
	OldMode Mode         `json:"old_mode"`
	NewMode Mode         `json:"new_mode"`
	OldBlob string       `json:"old_blob"`
	NewBlob string       `json:"new_blob"`
	// MaybeRenamed marks an added or deleted file that was not compared with the others for likeness, because there
	// were too many or a partial clone lacks their content.
	MaybeRenamed bool `json:"maybe_renamed,omitempty"`
	*Stat
}

// BasePath returns the file's name at the base.
func (c Change) BasePath() Path {
	if c.OldPath != "" {
		return c.OldPath
	}
	return c.Path
}

// A Stat is the size of a change to one file.
type Stat struct {
	Added   int `json:"added"`
	Deleted int `json:"deleted"`
	// Binary is set when lines were not counted, because a side is binary or too large.
	Binary bool `json:"binary,omitempty"`
	// Missing is set, along with Binary, when a partial clone lacks a side.
	Missing bool `json:"missing,omitempty"`
	// Generated marks a lockfile, or a file that the base calls generated. The head has no say, so a change cannot
	// fold itself away.
	Generated bool `json:"generated,omitempty"`
}

// FileParams name one path between two revisions.
type FileParams struct {
	RangeParams
	Path Path `json:"path"`
}

// A File is what a window must know of a path before it reads the content. Its Stat is nil.
type File struct {
	Change
	// The sizes are in bytes: 0 for a submodule or a side that does not exist, -1 for a blob that a partial clone lacks.
	OldSize int64 `json:"old_size"`
	NewSize int64 `json:"new_size"`
	// Generated is as in Stat.
	Generated bool `json:"generated,omitempty"`
}

// HunksParams are the parameters of GitHunks. Both sides are compared as text whatever they hold, and UTF-16 is
// compared as package text decodes it.
type HunksParams struct {
	FileParams
	IgnoreWhitespace bool `json:"ignore_whitespace,omitempty"`
}

// A Hunk is one run of changed lines, numbered as by git diff -U0: a side with no lines starts at the line before.
type Hunk struct {
	OldStart int `json:"old_start"`
	OldLines int `json:"old_lines"`
	NewStart int `json:"new_start"`
	NewLines int `json:"new_lines"`
}

// BlobParams name a blob by its id.
type BlobParams struct {
	Repo Path   `json:"repo"`
	Blob string `json:"blob"`
}

// ShowParams name a path at a revision.
type ShowParams struct {
	RevParams
	Path Path `json:"path"`
}

// A TreeEntry is a file, symlink or submodule.
type TreeEntry struct {
	Path Path   `json:"path"`
	Mode Mode   `json:"mode"`
	Blob string `json:"blob"`
}

// LogParams are the parameters of GitLog.
type LogParams struct {
	RevParams
	// Not leaves out the commits that this revision reaches.
	Not string `json:"not,omitempty"`
	// Path keeps the commits that change this path.
	Path Path `json:"path,omitempty"`
	// Limit is the most commits to list; 0 lists all.
	Limit int `json:"limit,omitempty"`
}

// A Commit is one commit's metadata. The author and date are whatever the commit claims.
type Commit struct {
	Commit  string    `json:"commit"`
	Parents []string  `json:"parents"`
	Author  string    `json:"author"`
	Email   string    `json:"email"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
	Body    string    `json:"body,omitempty"`
}

// RefKind tells branches from tags.
type RefKind string

// The kinds of ref that GitRefs lists.
const (
	RefBranch RefKind = "branch"
	RefRemote RefKind = "remote"
	RefTag    RefKind = "tag"
)

// A Ref is a branch or tag that leads to a commit.
type Ref struct {
	// Name is the shortest name that is unambiguous: "main", "origin/main", or "tags/v1" beside a branch v1.
	Name    string    `json:"name"`
	Kind    RefKind   `json:"kind"`
	Commit  string    `json:"commit"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
	Current bool      `json:"current,omitempty"`
	Default bool      `json:"default,omitempty"`
}

// CountsParams are the parameters of GitCounts.
type CountsParams struct {
	Repo Path `json:"repo"`
	// Bases and Heads are paired each with each. Bases defaults to the default branch, Heads to every local branch.
	Bases []string `json:"bases,omitempty"`
	Heads []string `json:"heads,omitempty"`
}

// Counts is the size of the change that a head makes to a base.
type Counts struct {
	Base   string `json:"base"`
	Head   string `json:"head"`
	Ahead  int    `json:"ahead"`
	Behind int    `json:"behind"`
	// Files is how many paths differ between the merge base and the head. A file that was renamed and edited counts twice.
	Files int `json:"files"`
	// Unrelated is set when there is no merge base, and then the numbers are 0.
	Unrelated bool `json:"unrelated,omitempty"`
}

// A MergeBase is the best common ancestor of two commits.
type MergeBase struct {
	Commit string `json:"commit"`
}

// Roots are the commits that a history starts from.
type Roots struct {
	// Root is the one reached by following first parents.
	Root string `json:"root"`
	// Roots holds all of them, sorted.
	Roots []string `json:"roots"`
	// Shallow is set when the history is cut off, so that these may not be the true roots.
	Shallow bool `json:"shallow,omitempty"`
}

// GrepParams are the parameters of GitGrep.
type GrepParams struct {
	RevParams
	Pattern string `json:"pattern"`
	// Regexp reads Pattern as a POSIX extended regular expression. Otherwise it is literal.
	Regexp     bool `json:"regexp,omitempty"`
	IgnoreCase bool `json:"ignore_case,omitempty"`
	Word       bool `json:"word,omitempty"`
	// Paths keeps the search to these files and directories.
	Paths []Path `json:"paths,omitempty"`
	// Limit is the most matches to list; 0 lists all.
	Limit int `json:"limit,omitempty"`
}

// A Match is a line that a search found.
type Match struct {
	Path Path `json:"path"`
	Line int  `json:"line"`
	// Column is where the first match starts, in characters.
	Column int `json:"column"`
	// Text is the line. Of a long line it is the part around the match, and Cut is set.
	Text string `json:"text"`
	Cut  bool   `json:"cut,omitempty"`
}

// GrepResult ends a search.
type GrepResult struct {
	// Truncated is set when Limit left matches out.
	Truncated bool `json:"truncated,omitempty"`
}

// BlameParams are the parameters of GitBlame. With no Line, the whole file is blamed; EndLine defaults to Line.
type BlameParams struct {
	ShowParams
	Line    int `json:"line,omitempty"`
	EndLine int `json:"end_line,omitempty"`
}

// A Blame is a run of lines that one commit last changed.
type Blame struct {
	Line    int       `json:"line"`
	Lines   int       `json:"lines"`
	Commit  string    `json:"commit"`
	Author  string    `json:"author"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
}

// Directory returns the directory that names the repository.
func (p OpenParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p RepoParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p RevParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p RangeParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p BlobParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p CountsParams) Directory() Path { return p.Repo }

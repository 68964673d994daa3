package api

import "code-browser/lib/wire"

// MaxInline is the size in bytes of the largest file that GitPrepare sends along.
const MaxInline = 64 << 10

// GitPrepare is GitOpen for a window that is starting. The service also begins on what the window will ask for next,
// and saves it those calls where it can.
var GitPrepare = wire.Unary[PrepareParams, Prepared]{Name: "git.prepare", Retry: true}

// PrepareParams are the parameters of GitPrepare.
type PrepareParams struct {
	OpenParams
	// First is the file to start on, relative to Repo. Without it, the list of changes comes next.
	First Path `json:"first,omitempty"`
}

// Prepared is a subject, and its first file if that was small and quick to compare.
type Prepared struct {
	Subject Subject    `json:"subject"`
	First   *WholeFile `json:"first,omitempty"`
}

// A WholeFile is what GitFile, GitHunks and GitBlob would answer for a path. A blob may be left out.
type WholeFile struct {
	File  File              `json:"file"`
	Hunks []Hunk            `json:"hunks"`
	Blobs map[string][]byte `json:"blobs"`
}

package api

import (
	"time"

	"code-browser/lib/wire"
)

// The methods for what cb-vm keeps for later sandboxes.
var (
	// VMDisks lists it, last used first.
	VMDisks = wire.Stream[wire.None, KeptDisk, wire.None]{Name: "vm.disks", Retry: true}
	// VMPruneDisks removes some, and lists those. A sandbox that is running on one is not disturbed.
	VMPruneDisks = wire.Stream[VMPruneDisksParams, KeptDisk, wire.None]{Name: "vm.prune-disks"}
)

// A KeptKind says which sandboxes may start from a KeptDisk.
type KeptKind string

// The kinds of KeptDisk.
const (
	KeptScratch    KeptKind = "scratch-template" // every VM
	KeptRepository KeptKind = "repository"       // those of one repository
	KeptCommit     KeptKind = "commit"           // those of one commit of it
)

// A KeptDisk holds images and dependencies.
type KeptDisk struct {
	Kind     KeptKind `json:"kind"`
	Provider string   `json:"provider"`
	// Repo is the Location of the repository, and Commit is the last that wrote to the disk.
	Repo   Path   `json:"repo,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Bytes includes what it shares with the disks that it was cloned from.
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`
	// Problem says why a scratch template is not there.
	Problem string `json:"problem,omitempty"`
}

// VMPruneDisksParams are the parameters of VMPruneDisks.
type VMPruneDisksParams struct {
	// Repo is a directory in the one repository whose disks go. Without it all do, with the scratch template.
	Repo Path `json:"repo,omitempty"`
}

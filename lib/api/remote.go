package api

import (
	"fmt"
	"os"
	"time"

	"code-browser/lib/wire"
)

// cb-git's methods for remotes and the cache of clones.
var (
	// GitClone returns the cache's clone of a URL, making it first if there is none. Its Location is a Repo for every
	// other method, which then fetches the blobs that it needs. A clone that exists is returned without using the network.
	GitClone = wire.Stream[CloneParams, Progress, Clone]{Name: "git.clone", Retry: true}
	// GitFetch brings a clone's branches and tags up to date, or a checkout's remote-tracking branches.
	GitFetch = wire.Stream[FetchParams, Progress, Fetched]{Name: "git.fetch", Retry: true}
	// GitKeep makes commits stay in a clone whatever becomes of its branches. In other repositories it does nothing.
	GitKeep = wire.Unary[GitKeepParams, wire.None]{Name: "git.keep", Retry: true}
	// GitTrusted finds the tip of the branch that a repository's own settings are read from. It is not found if no
	// branch qualifies; the current one never does for being current.
	GitTrusted = wire.Unary[TrustedParams, Revision]{Name: "git.trusted", Retry: true}
	// GitClones lists the cache: its clones, last used first, and then its mirrors.
	GitClones = wire.Stream[wire.None, CachedClone, wire.None]{Name: "git.clones", Retry: true}
	// GitPrune removes clones from the cache, and lists each one that it removed or spared.
	GitPrune = wire.Stream[PruneParams, Pruned, wire.None]{Name: "git.prune"}
)

// Access is what a client lends to the service, which may have been started from another terminal.
type Access struct {
	// Agent is the client's SSH_AUTH_SOCK. A clone goes on using it to fetch blobs.
	Agent string `json:"ssh_auth_sock,omitempty"`
}

// OwnAccess returns this process's Access.
func OwnAccess() Access { return Access{Agent: os.Getenv("SSH_AUTH_SOCK")} }

// CloneParams are the parameters of GitClone.
type CloneParams struct {
	// URL may hold a password, which the service keeps in memory alone.
	URL string `json:"url"`
	// CachedOnly makes a clone that does not exist yet an error, NotFound.
	CachedOnly bool `json:"cached_only,omitempty"`
	Access
}

// A Clone is a bare repository in the cache.
type Clone struct {
	Location Path `json:"location"`
	// URL holds no password.
	URL string `json:"url"`
}

// Progress says how far a transfer has come.
type Progress struct {
	// Phase is git's name for the present step, such as "Receiving objects". A server can choose it.
	Phase string `json:"phase"`
	Done  int    `json:"done"`
	// Total is 0 while it is unknown.
	Total int `json:"total"`
	// Detail is the size and speed so far, such as "1.20 MiB | 2.00 MiB/s".
	Detail string `json:"detail,omitempty"`
}

// String returns the progress as one line of foreign text.
func (p Progress) String() string {
	line := p.Phase
	if p.Total > 0 {
		line += fmt.Sprintf(" %d%% (%d/%d)", 100*p.Done/p.Total, p.Done, p.Total)
	} else if p.Done > 0 {
		line += fmt.Sprintf(" %d", p.Done)
	}
	if p.Detail != "" {
		line += ", " + p.Detail
	}
	return line
}

// FetchParams are the parameters of GitFetch.
type FetchParams struct {
	Repo Path `json:"repo"`
	// Remote is one of a checkout's. It defaults to origin and upstream, or to the only one. A clone ignores it.
	Remote string `json:"remote,omitempty"`
	Access
}

// Fetched is what a fetch changed.
type Fetched struct {
	Updates []RefUpdate `json:"updates"`
}

// A RefUpdate is a ref that a fetch made, moved or deleted. The id of a side that does not exist is empty.
type RefUpdate struct {
	Ref string `json:"ref"`
	Old string `json:"old"`
	New string `json:"new"`
}

// GitKeepParams are the parameters of GitKeep.
type GitKeepParams struct {
	Repo Path `json:"repo"`
	// Commits are full ids, at most MaxKeep.
	Commits []string `json:"commits"`
}

// MaxKeep bounds the commits of one GitKeep.
const MaxKeep = 1000

// TrustedParams are the parameters of GitTrusted.
type TrustedParams struct {
	Repo Path `json:"repo"`
	// Remote defaults to origin, upstream or the only one, and Branch to that remote's default branch.
	Remote string `json:"remote,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// A CachedClone is a clone as the cache lists it.
type CachedClone struct {
	Clone
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`
	// Kept is how many commits GitKeep holds in it.
	Kept int `json:"kept"`
	// Box is set for the mirror of a dev box's checkout, which has no URL.
	Box string `json:"box,omitempty"`
}

// PruneParams are the parameters of GitPrune.
type PruneParams struct {
	// URLs names the clones to remove, and Boxes the mirrors, which need not exist. With neither, those go that were last used before UsedBefore.
	URLs       []string  `json:"urls,omitempty"`
	Boxes      []string  `json:"boxes,omitempty"`
	UsedBefore time.Time `json:"used_before,omitzero"`
	// Force also removes clones with kept commits.
	Force bool `json:"force,omitempty"`
}

// Named reports whether they say exactly what to remove.
func (p PruneParams) Named() bool { return len(p.URLs)+len(p.Boxes) > 0 }

// Pruned is a clone that GitPrune picked.
type Pruned struct {
	CachedClone
	// Removed is false if it was spared for its kept commits.
	Removed bool `json:"removed"`
}

// Address returns what settings and trust are keyed by: the URL of a clone in the cache, or else the location.
func (r Repository) Address() string {
	if r.URL != "" {
		return r.URL
	}
	return string(r.Location)
}

// Directory returns the directory that names the repository.
func (p FetchParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p GitKeepParams) Directory() Path { return p.Repo }

// Directory returns the directory that names the repository.
func (p TrustedParams) Directory() Path { return p.Repo }

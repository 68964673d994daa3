// Package reuse keeps the images that a sandbox built and the dependencies that it downloaded, for the next one.
//
// Code can poison any cache that it can write, so what it leaves goes only where that code could run anyway. A
// repository has one disk for all its sandboxes, which only trusted commits write. Any other commit has a disk of its
// own, cloned from that one.
package reuse

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/api"
)

// Prefix starts the name of each such disk in a store.
const Prefix = "reuse-"

// life is how long a disk is kept unused.
const life = 30 * 24 * time.Hour

// Folders are those of the home in which package managers keep their downloads. They hold no configuration, and nothing
// that is on a PATH.
func Folders() []string {
	return []string{
		"go/pkg/mod", ".cargo/registry", ".cargo/git",
		".npm", ".cache/yarn", ".yarn/berry/cache", ".local/share/pnpm/store", ".bun/install/cache",
		".cache/pip", ".cache/uv", ".local/share/uv/python", ".m2/repository", ".gradle/caches/modules-2",
		agent.HookDownloads,
	}
}

// A Key says what a sandbox holds, and on what.
type Key struct {
	Repo     api.Path // its location
	Commit   string
	Provider string
	// Machine differs between machines of one provider that cannot share a disk.
	Machine string
}

func (k Key) repositoryName() string {
	return fmt.Sprintf("%s%.16x", Prefix, sha256.Sum256(fmt.Appendf(nil, "%q %q %q", k.Repo, k.Provider, k.Machine)))
}

func (k Key) commitName() string { return k.repositoryName() + "-" + k.Commit }

// A Cache is safe for concurrent use.
type Cache struct {
	Store *disk.Store

	mu    sync.Mutex
	loans []*Loan
}

// A Loan is one sandbox's use of a Cache.
type Loan struct {
	cache    *Cache
	key      Key
	stopping <-chan struct{}
	returned chan struct{}
	// own is set if the sandbox starts from its commit's disk, which an untrusted commit wrote.
	own bool

	keeping sync.Mutex
	revoked bool
}

// Borrow returns the disk that a sandbox is to start from, which may be the zero value. The sandbox lasts as long as ctx.
func (c *Cache) Borrow(ctx context.Context, key Key) (*Loan, disk.Template) {
	l := &Loan{cache: c, key: key, stopping: ctx.Done(), returned: make(chan struct{})}
	c.mu.Lock()
	others := slices.Clone(c.loans)
	c.loans = append(c.loans, l)
	c.mu.Unlock()
	for _, other := range others {
		other.await(ctx, key)
	}
	var t disk.Template
	if t, l.own = c.Store.Use(key.commitName()); !l.own {
		t, _ = c.Store.Use(key.repositoryName())
	}
	return l, t
}

// await lets a sandbox that is stopping leave its disk, for a window that is opened again at once.
func (l *Loan) await(ctx context.Context, key Key) {
	select {
	case <-l.stopping:
		if l.key.Repo == key.Repo {
			select {
			case <-l.returned:
			case <-ctx.Done():
			}
		}
	default:
	}
}

// Discard removes the disk that was borrowed, which has turned out not to boot.
func (l *Loan) Discard() {
	name := l.key.repositoryName()
	if l.own {
		name, l.own = l.key.commitName(), false
	}
	_ = l.cache.Store.Remove(name) // at worst, the next sandbox finds the same
}

// Revoke has the sandboxes that now run leave nothing: those of a repository, or with none those of all. Each would
// otherwise bring back the disk that it started from, after that was removed.
func (c *Cache) Revoke(repo api.Path) {
	c.mu.Lock()
	loans := slices.Clone(c.loans)
	c.mu.Unlock()
	for _, l := range loans {
		if repo == "" || l.key.Repo == repo {
			l.keeping.Lock()
			l.revoked = true
			l.keeping.Unlock()
		}
	}
}

// Limits bound what is kept, in bytes.
type Limits struct {
	// Disk is all that one sandbox can hold, and Total the budget of the cache.
	Disk, Total int64
}

// Keep takes the sealed disk of the sandbox, which had started from base. Trusted says whether its commit is.
func (l *Loan) Keep(base disk.Template, top provider.Top, trusted bool, limits Limits) error {
	l.keeping.Lock()
	defer l.keeping.Unlock()
	if l.revoked {
		return nil
	}
	store := l.cache.Store
	name, most := l.key.commitName(), disk.MaxLayers
	about := api.KeptDisk{Kind: api.KeptCommit, Provider: l.key.Provider, Repo: l.key.Repo, Commit: l.key.Commit}
	if trusted && !l.own {
		// Half of the layers are left for the commits that start from this.
		name, most, about.Kind = l.key.repositoryName(), disk.MaxLayers/2, api.KeptRepository
	}
	// A disk only grows, so one that is too deep or leaves too little room makes way for a new one.
	if deep := !top.Whole && len(base.Layers) >= most; deep && base.About.Commit == l.key.Commit {
		return nil // it has served this commit as it is
	} else if deep {
		return store.Remove(name)
	}
	if err := store.Add(name, about, base, top); err != nil {
		return err
	}
	kept, _ := store.Use(name)
	defer kept.Release()
	if kept.Bytes() > limits.Disk/2 {
		return store.Remove(name)
	}
	l.cache.Trim(limits.Total)
	return nil
}

// Return ends the loan.
func (l *Loan) Return() {
	l.cache.mu.Lock()
	defer l.cache.mu.Unlock()
	l.cache.loans = slices.DeleteFunc(l.cache.loans, func(other *Loan) bool { return other == l })
	close(l.returned)
}

// Trim removes the disks that are long unused, and then the least recently used that are over the budget.
func (c *Cache) Trim(budget int64) { c.Store.Trim(Prefix, budget, life) }

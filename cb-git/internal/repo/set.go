// Package repo answers questions about repositories: it is cb-git without its socket and its command line.
package repo

import (
	"slices"
	"sync"
	"time"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/clones"
	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/memo"
	"code-browser/cb-git/internal/object"
	"code-browser/cb-git/internal/vault"
	"code-browser/cb-git/internal/worktree"
	"code-browser/lib/api"
)

const (
	// maxOpen is how many repositories may have processes waiting.
	maxOpen = 8
	// idleLifetime is how long those processes wait.
	idleLifetime = 30 * time.Second
)

// A Set is the repositories in use, and what is remembered of them. It is safe for concurrent use.
type Set struct {
	// Clones is the cache of remote repositories. Open takes their directories like any other.
	Clones *clones.Cache

	data     string
	private  git.Private
	caches   caches
	readings worktree.Memory
	packing  sync.Mutex

	mu     sync.Mutex
	open   []*Repo // last used first
	serial uint64
}

// The caches are shared, so that their budgets hold however many repositories are open.
type caches struct {
	blobs     *memo.Cache[key, []byte]
	trees     *memo.Cache[key, tree]
	changes   *memo.Cache[key, changeList]
	hunks     *memo.Cache[key, []api.Hunk]
	bases     *memo.Cache[key, string]
	baselines *memo.Cache[key, api.Baseline]
	counts    *memo.Cache[key, api.Counts]
	roots     *memo.Cache[key, api.Roots]
}

// A key names the repository as well as the objects, because one repository may lie about what an id holds.
type key struct {
	serial uint64
	ids    string
}

// NewSet returns an empty set that keeps clones and a few small files in cacheDir, and vaults in dataDir. Reading a
// repository needs neither to be usable.
func NewSet(cacheDir, dataDir string) *Set {
	return &Set{
		data:    dataDir,
		Clones:  clones.In(cacheDir),
		private: git.Private{Cache: cacheDir},
		caches: caches{
			blobs:     memo.New[key](2*maxCachedBlob+1<<20, func(blob []byte) int { return len(blob) }),
			trees:     memo.New[key](24<<20, tree.size),
			changes:   memo.New[key](32<<20, changeList.size),
			hunks:     memo.New[key](2<<20, func(hunks []api.Hunk) int { return 32 * len(hunks) }),
			bases:     memo.New[key](1<<20, func(id string) int { return len(id) }),
			baselines: memo.New[key](4<<20, func(b api.Baseline) int { return 256 * (1 + len(b.Conflicts) + len(b.Renamed)) }),
			counts:    memo.New[key](1<<20, func(api.Counts) int { return 64 }),
			roots:     memo.New[key](1<<20, func(r api.Roots) int { return 80 * len(r.Roots) }),
		},
	}
}

// Open returns the repository that dir is in, as it is now. Use it for one request, then ask again.
func (s *Set) Open(dir api.Path) (*Repo, error) {
	dirs, prefix, err := gitdir.Find(string(dir))
	if err != nil {
		return nil, err
	}
	stamp, err := dirs.Stamp()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.takeOut(dirs)
	if r != nil && !s.current(r, stamp) {
		r.close()
		r = nil
	}
	if r == nil {
		if r, err = s.load(dirs, stamp); err != nil {
			return nil, err
		}
	}
	if s.open = slices.Insert(s.open, 0, r); len(s.open) > maxOpen {
		s.takeOut(s.open[maxOpen].dirs).close()
	}
	opened := *r
	opened.prefix = prefix
	return &opened, nil
}

// Close ends every waiting process. No request may be in progress.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.open {
		r.close()
	}
	s.open = nil
	s.private.Close()
}

func (s *Set) takeOut(dirs gitdir.Dirs) *Repo {
	for i, r := range s.open {
		if r.dirs == dirs {
			s.open = slices.Delete(s.open, i, i+1)
			return r
		}
	}
	return nil
}

func (s *Set) current(r *Repo, stamp gitdir.Stamp) bool {
	private, err := s.private.Dir(r.facts.Format)
	return err == nil && private == r.private && stamp == r.stamp && r.vaulted == r.vault.Exists()
}

func (s *Set) load(dirs gitdir.Dirs, stamp gitdir.Stamp) (*Repo, error) {
	facts, err := dirs.Facts()
	if err != nil {
		return nil, err
	}
	private, err := s.private.Dir(facts.Format)
	if err != nil {
		return nil, err
	}
	runner, err := git.NewRunner(dirs, private)
	if err != nil {
		return nil, err
	}
	own := vault.For(s.data, dirs.Objects(), object.Format(facts.Objects))
	vaulted := own.Exists()
	native := catfile.NewPool(runner, idleLifetime)
	objects := native
	if vaulted {
		runner = runner.Borrowing(own.Dir())
		objects = catfile.NewPool(runner, idleLifetime)
	}
	s.serial++
	return &Repo{
		set: s, vault: own, vaulted: vaulted,
		dirs: dirs, facts: facts, stamp: stamp, private: private, clone: s.Clones.At(dirs, facts),
		git: runner, objects: objects, native: native, caches: &s.caches, serial: s.serial,
	}, nil
}

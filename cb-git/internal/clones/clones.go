// Package clones keeps the cache of remote repositories: one bare clone for each URL, whole or not there at all.
package clones

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/transfer"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

const (
	// maxName bounds the part of a clone's directory that is there for people, in characters.
	maxName = 40
	// unfinished follows a clone's name in that of a directory that is being made or removed.
	unfinished = ".tmp-"
	// relayEvery is how often a caller that waits is told of another's progress.
	relayEvery = 100 * time.Millisecond
)

// A Cache is a directory of clones. It is safe for concurrent use. Only the service makes and removes clones, and a
// profile has one of those, so the locks are in memory.
type Cache struct {
	dir string

	mu     sync.Mutex
	clones map[string]*Clone // by the name of the directory
}

// In returns the cache in a profile's cache directory. It does not touch the disk.
func In(cacheDir string) *Cache {
	return &Cache{dir: filepath.Join(cacheDir, "clones"), clones: map[string]*Clone{}}
}

// A Clone is one place in the cache.
type Clone struct {
	dir   string
	refs  turn // held to make, sync or remove the clone
	blobs turn
	kept  turn

	mu       sync.Mutex
	remote   transfer.Remote // credentials stay here, and never reach the disk
	progress api.Progress    // of whoever holds refs
}

// A turn is a lock that a context can stop waiting for.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

func (c *Cache) named(name string) *Clone {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clones[name] == nil {
		c.clones[name] = &Clone{dir: filepath.Join(c.dir, name), refs: make(turn, 1), blobs: make(turn, 1), kept: make(turn, 1)}
	}
	return c.clones[name]
}

func dirName(u giturl.URL) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(u.Name()))
	digest := sha256.Sum256([]byte(u.Key()))
	return fmt.Sprintf("%.*s-%x.git", maxName, name, digest[:16])
}

// At returns the clone that a repository is, or nil if it is not in the cache.
func (c *Cache) At(dirs gitdir.Dirs, facts gitdir.Facts) *Clone {
	if dirs.Top != dirs.Common || !filepath.IsAbs(c.dir) {
		return nil
	}
	u, err := giturl.Parse(facts.Remote["origin"].URL)
	if err != nil {
		return nil
	}
	if dir, err := filepath.EvalSymlinks(filepath.Join(c.dir, dirName(u))); err != nil || dir != dirs.Top {
		return nil
	}
	clone := c.named(dirName(u))
	clone.mu.Lock()
	defer clone.mu.Unlock()
	if clone.remote.URL.IsZero() {
		clone.remote.URL = u
	}
	return clone
}

// Get implements api.GitClone.
func (c *Cache) Get(ctx context.Context, p api.CloneParams, send func(api.Progress) error) (api.Clone, error) {
	u, err := giturl.Parse(p.URL)
	if err != nil {
		return api.Clone{}, err
	}
	clone := c.named(dirName(u))
	if _, err := os.Lstat(clone.dir); err != nil && p.CachedOnly {
		return api.Clone{}, notCached(u)
	} else if err != nil {
		err := clone.change(ctx, send, func(progress func(api.Progress)) error {
			return clone.make(ctx, transfer.Remote{URL: u, Agent: p.Agent}, progress)
		})
		if err != nil {
			return api.Clone{}, err
		}
	}
	clone.lend(u, p.Access)
	_ = os.Chtimes(clone.dir, time.Time{}, time.Now()) // the time of last use only guides pruning
	return clone.describe()
}

func notCached(u giturl.URL) error {
	return wire.Errorf(wire.NotFound, "the cache has no clone of %s; cb cache list shows what it has", u)
}

// lend keeps what a client gave for reaching the remote. A client that gives less takes nothing from the others.
func (c *Clone) lend(u giturl.URL, access api.Access) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.remote.URL.IsZero() || u.Reveal() != u.String() {
		c.remote.URL = u
	}
	if access.Agent != "" {
		c.remote.Agent = access.Agent
	}
}

func (c *Clone) transfer() transfer.Clone {
	c.mu.Lock()
	defer c.mu.Unlock()
	return transfer.Clone{Dir: c.dir, Remote: c.remote}
}

// describe fails unless the clone is there.
func (c *Clone) describe() (api.Clone, error) {
	dir, err := filepath.EvalSymlinks(c.dir)
	if err != nil {
		return api.Clone{}, err
	}
	facts, err := gitdir.Dirs{Common: dir}.Facts()
	if err != nil {
		return api.Clone{}, err
	}
	if dirs, _, err := gitdir.Find(dir); err != nil || dirs.Top != dir || facts.Remote["origin"].URL == "" {
		return api.Clone{}, wire.Errorf(wire.Invalid, "the clone in %s is damaged; remove that directory", dir)
	}
	return api.Clone{Location: api.Path(dir), URL: facts.Remote["origin"].URL}, nil
}

// change runs work alone. While another caller's work is in the way, it passes on that one's progress.
func (c *Clone) change(ctx context.Context, send func(api.Progress) error, work func(progress func(api.Progress)) error) error {
	for relay, last := time.Tick(relayEvery), (api.Progress{}); ; {
		select {
		case c.refs <- struct{}{}:
			defer c.refs.release()
			defer c.publish(api.Progress{})
			return work(func(p api.Progress) {
				c.publish(p)
				_ = send(p) // a client that has gone cancels ctx
			})
		case <-ctx.Done():
			return ctx.Err()
		case <-relay:
			if p := c.published(); p != last && p.Phase != "" {
				last, _ = p, send(p)
			}
		}
	}
}

func (c *Clone) publish(p api.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = p
}

func (c *Clone) published() api.Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress
}

// make clones beside the final place and renames, so that whatever ends it early, nothing there passes for a clone.
func (c *Clone) make(ctx context.Context, remote transfer.Remote, progress func(api.Progress)) error {
	if _, err := os.Lstat(c.dir); err == nil { // another caller has made it meanwhile
		return nil
	}
	c.sweep()
	temp, err := c.tempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	progress(api.Progress{Phase: "Connecting"})
	if err := (transfer.Clone{Dir: temp, Remote: remote}).Make(ctx, progress); err != nil {
		return err
	}
	return os.Rename(temp, c.dir)
}

func (c *Clone) tempDir() (temp string, err error) {
	if err = os.MkdirAll(filepath.Dir(c.dir), 0o700); err == nil {
		temp, err = os.MkdirTemp(filepath.Dir(c.dir), filepath.Base(c.dir)+unfinished)
	}
	if err != nil {
		return "", wire.Errorf(wire.Unavailable, "cannot write to the cache: %v; set CB_HOME or XDG_CACHE_HOME to a directory that you can write", err)
	}
	return temp, nil
}

// sweep removes what a service that was killed left of this clone. The caller holds refs.
func (c *Clone) sweep() {
	entries, _ := os.ReadDir(filepath.Dir(c.dir)) // what cannot be swept now is swept next time
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(c.dir)+unfinished) {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(c.dir), entry.Name()))
		}
	}
}

// Sync makes the clone's branches and tags the remote's.
func (c *Clone) Sync(ctx context.Context, access api.Access, send func(api.Progress) error) error {
	c.lend(giturl.URL{}, access)
	return c.change(ctx, send, func(progress func(api.Progress)) error {
		progress(api.Progress{Phase: "Connecting"})
		return c.transfer().Sync(ctx, progress)
	})
}

// FetchBlobs gets the blobs that lacking names. It asks lacking only once no other fetch of blobs is under way, since
// that one often brings the same.
func (c *Clone) FetchBlobs(ctx context.Context, lacking func() ([]string, error)) error {
	if err := c.blobs.take(ctx); err != nil {
		return err
	}
	defer c.blobs.release()
	ids, err := lacking()
	if err != nil || len(ids) == 0 {
		return err
	}
	return c.transfer().FetchBlobs(ctx, ids)
}

// Keep holds commits whatever becomes of the branches that reach them.
func (c *Clone) Keep(ctx context.Context, commits []string) error {
	if err := c.kept.take(ctx); err != nil {
		return err
	}
	defer c.kept.release()
	return c.transfer().Keep(ctx, commits)
}

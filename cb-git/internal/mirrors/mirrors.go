// Package mirrors keeps the cache's copies of dev boxes' checkouts.
package mirrors

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/cb-git/internal/transfer"
	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// A Cache is a directory of mirrors. It is safe for concurrent use.
type Cache struct {
	dir string

	mu    sync.Mutex
	turns map[string]*sync.Mutex
}

// In returns the mirrors in a profile's cache directory. It does not touch the disk.
func In(cacheDir string) *Cache {
	return &Cache{dir: filepath.Join(cacheDir, "boxes"), turns: map[string]*sync.Mutex{}}
}

func isName(name string) bool {
	return name != "" && len(name) <= 63 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// take returns a mirror once no other call is using it.
func (c *Cache) take(name string) (mirror transfer.Clone, release func(), err error) {
	if !isName(name) {
		return mirror, nil, wire.Errorf(wire.Invalid, "%.70q cannot name a mirror; use up to 63 lower-case letters, digits and dashes", name)
	}
	c.mu.Lock()
	if c.turns[name] == nil {
		c.turns[name] = new(sync.Mutex)
	}
	turn := c.turns[name]
	c.mu.Unlock()
	turn.Lock()
	return transfer.Clone{Dir: filepath.Join(c.dir, name+".git")}, turn.Unlock, nil
}

// Describe implements api.GitMirror.
func (c *Cache) Describe(ctx context.Context, p api.MirrorParams) (api.Mirror, error) {
	mirror, release, err := c.take(p.Name)
	if err != nil {
		return api.Mirror{}, err
	}
	defer release()
	_ = os.Chtimes(mirror.Dir, time.Time{}, time.Now()) // the time of last use only guides pruning
	return describe(ctx, mirror)
}

func describe(ctx context.Context, mirror transfer.Clone) (api.Mirror, error) {
	var refs map[string]string
	_, err := os.Stat(filepath.Join(mirror.Dir, "objects"))
	if err == nil {
		refs, err = mirror.Refs(ctx)
	} else if os.IsNotExist(err) {
		err = nil
	}
	return api.Mirror{Location: api.Path(mirror.Dir), Tips: slices.AppendSeq([]string{}, maps.Values(refs))}, damaged(mirror, err)
}

// Receive implements api.GitReceive.
func (c *Cache) Receive(ctx context.Context, p api.ReceiveParams, streams wire.Streams) (api.Mirror, error) {
	if !isBranch(p.Head) || p.Default != (api.Revision{}) && !isBranch(p.Default) ||
		slices.ContainsFunc(p.Shallow, func(id string) bool { return !gitid.Valid(id) }) {
		return api.Mirror{}, wire.Errorf(wire.Invalid, "a mirror takes branches' names and full commit ids")
	}
	mirror, release, err := c.take(p.Name)
	if err != nil {
		return api.Mirror{}, err
	}
	defer release()
	if err = os.MkdirAll(mirror.Dir, 0o700); err == nil {
		err = mirror.Init(ctx, p.Head.Commit)
	}
	if err == nil {
		err = cutOff(mirror, p.Shallow)
	}
	if err == nil {
		err = mirror.Receive(ctx, streams.Stdin, p.Head, p.Default)
	}
	if err != nil {
		return api.Mirror{}, damaged(mirror, err)
	}
	return describe(ctx, mirror)
}

// isBranch keeps out what would end a name early. git judges the rest.
func isBranch(r api.Revision) bool {
	return gitid.Valid(r.Commit) && r.Label != "" && len(r.Label) <= api.MaxName && !strings.Contains(r.Label, "\x00")
}

// cutOff adds to the commits whose parents are missing. A sender that has got them since leaves them out all the same.
func cutOff(mirror transfer.Clone, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	path := filepath.Join(mirror.Dir, "shallow")
	before, _ := os.ReadFile(path) // there is none at first
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(strings.Fields(string(before)), commits))))
	return atomicfile.Write(path, []byte(strings.Join(all, "\n")+"\n"))
}

func damaged(mirror transfer.Clone, err error) error {
	if err == nil {
		return nil
	}
	return wire.Errorf(wire.Unavailable, "cannot copy the box's checkout: %v; if that happens again, remove %s", err, mirror.Dir)
}

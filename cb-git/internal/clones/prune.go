package clones

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

// List implements api.GitClones.
func (c *Cache) List(ctx context.Context, _ wire.None, send func(api.CachedClone) error) (wire.None, error) {
	places, err := c.all()
	var listed []api.CachedClone
	for _, clone := range places {
		if cached, ok := clone.measure(ctx); ok {
			listed = append(listed, cached)
		}
	}
	slices.SortStableFunc(listed, func(a, b api.CachedClone) int { return b.Used.Compare(a.Used) })
	for _, cached := range listed {
		if err := send(cached); err != nil {
			return wire.None{}, err
		}
	}
	return wire.None{}, err
}

// all returns every place that has a clone, or the remains of one.
func (c *Cache) all() (places []*Clone, err error) {
	entries, err := os.ReadDir(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry.Name(), unfinished); strings.HasSuffix(name, ".git") {
			places = append(places, c.named(name))
		}
	}
	return slices.Compact(places), err
}

// measure describes a damaged clone as far as it can, so that it can be seen and pruned.
func (c *Clone) measure(ctx context.Context) (cached api.CachedClone, exists bool) {
	info, err := os.Stat(c.dir)
	if err != nil {
		return cached, false
	}
	cached.Used = info.ModTime().UTC()
	if cached.Clone, err = c.describe(); err != nil {
		cached.Location = api.Path(c.dir)
	}
	cached.Kept, _ = c.transfer().Kept(ctx)
	cached.Bytes = c.transfer().Size(ctx)
	return cached, ctx.Err() == nil
}

// Prune implements api.GitPrune.
func (c *Cache) Prune(ctx context.Context, p api.PruneParams, send func(api.Pruned) error) (wire.None, error) {
	places, err := c.pick(p)
	if err != nil {
		return wire.None{}, err
	}
	for _, clone := range places {
		pruned, picked, err := clone.prune(ctx, p)
		if err == nil && picked {
			err = send(pruned)
		}
		if err != nil {
			return wire.None{}, err
		}
	}
	return wire.None{}, nil
}

func (c *Cache) pick(p api.PruneParams) (places []*Clone, err error) {
	if !p.Named() {
		return c.all()
	}
	for _, url := range p.URLs {
		u, err := giturl.Parse(url)
		if err != nil {
			return nil, err
		}
		clone := c.named(dirName(u))
		if _, err := os.Stat(clone.dir); err != nil {
			return nil, notCached(u)
		}
		places = append(places, clone)
	}
	return places, nil
}

func (c *Clone) prune(ctx context.Context, p api.PruneParams) (pruned api.Pruned, picked bool, err error) {
	for _, lock := range []turn{c.refs, c.blobs, c.kept} {
		if err := lock.take(ctx); err != nil {
			return pruned, false, err
		}
		defer lock.release()
	}
	defer c.sweep()
	cached, exists := c.measure(ctx)
	if !exists || !p.Named() && !cached.Used.Before(p.UsedBefore) {
		return pruned, false, nil
	}
	if cached.Kept > 0 && !p.Force {
		return api.Pruned{CachedClone: cached}, true, nil
	}
	// Moving it away first means that no half-removed clone is ever taken for a whole one.
	temp, err := c.tempDir()
	if err == nil {
		err = os.Rename(c.dir, filepath.Join(temp, "removed"))
	}
	return api.Pruned{CachedClone: cached, Removed: true}, true, err
}

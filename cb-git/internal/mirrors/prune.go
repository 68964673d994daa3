package mirrors

import (
	"context"
	"os"
	"strings"

	"code-browser/lib/api"
)

// List sends every mirror, by name.
func (c *Cache) List(ctx context.Context, send func(api.CachedClone) error) error {
	return c.each(ctx, c.names(), send)
}

// Prune removes the mirrors that p picks. None is spared, since the commits of its reviews are held elsewhere.
func (c *Cache) Prune(ctx context.Context, p api.PruneParams, send func(api.Pruned) error) error {
	names := p.Boxes
	if !p.Named() {
		names = c.names()
	}
	return c.each(ctx, names, func(mirror api.CachedClone) error {
		if !p.Named() && !mirror.Used.Before(p.UsedBefore) {
			return nil
		}
		if err := os.RemoveAll(string(mirror.Location)); err != nil {
			return err
		}
		return send(api.Pruned{CachedClone: mirror, Removed: true})
	})
}

func (c *Cache) names() (names []string) {
	entries, _ := os.ReadDir(c.dir) // most profiles have none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".git"); ok && isName(name) {
			names = append(names, name)
		}
	}
	return names
}

// each visits those of the named mirrors that exist, and keeps other calls from each meanwhile.
func (c *Cache) each(ctx context.Context, names []string, visit func(api.CachedClone) error) error {
	for _, name := range names {
		mirror, release, err := c.take(name)
		if err != nil {
			return err
		}
		if info, absent := os.Stat(mirror.Dir); absent == nil {
			err = visit(api.CachedClone{Clone: api.Clone{Location: api.Path(mirror.Dir)}, Box: name, Bytes: mirror.Size(ctx), Used: info.ModTime().UTC()})
		}
		if release(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

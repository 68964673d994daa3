package highlight

import (
	"context"
	"slices"
	"sync"

	"code-browser/cb-intel/internal/language"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

const (
	// cacheBudget bounds the estimated bytes of the cached files, apart from those in use and the latest few.
	cacheBudget = 8 << 20
	// alwaysKept is those few: the two sides of a change, whose passes would otherwise keep evicting each other.
	alwaysKept = 2
	// A file's weight is its text, the lexer's copies and its spans. The minimum bounds the number of entries.
	weightPerByte = 8
	minWeight     = 32 << 10
)

// A cache holds the files that were coloured last.
type cache struct {
	fetch Fetch

	mu      sync.Mutex
	entries []*entry // the latest last
}

// A key includes the repository, since nothing checks that an object is what its id says.
type key struct {
	blob     api.BlobParams
	language string // what the file's name implies, if anything
}

type entry struct {
	key
	users, weight int // guarded by the cache

	loading turn // held to read or set what follows
	file    *file
	err     error
}

func newCache(fetch Fetch) *cache { return &cache{fetch: fetch} }

// open returns a blob's file, which stays in the cache at least until it is released.
func (c *cache) open(ctx context.Context, blob api.BlobParams, path api.Path) (f *file, release func(), err error) {
	k, lang := key{blob: blob}, language.ForName(string(path))
	if lang != nil {
		k.language = lang.Name
	}
	e := c.enter(k)
	if f, err = e.load(ctx, c.fetch, path, lang); err != nil {
		c.leave(e, 0)
		return nil, nil, err
	}
	return f, func() { c.leave(e, len(f.lines.String())) }, nil
}

// load fetches the blob unless another call has. Of the failures only the size is remembered, since it cannot change.
func (e *entry) load(ctx context.Context, fetch Fetch, path api.Path, lang *language.Language) (*file, error) {
	if !e.loading.take(ctx) {
		return nil, ctx.Err()
	}
	defer e.loading.pass()
	if e.file != nil || wire.CodeOf(e.err) == wire.Limit {
		return e.file, e.err
	}
	var blob []byte
	if blob, e.err = fetch(ctx, e.blob); e.err != nil {
		return nil, e.err
	}
	content, encoding := text.Decode(blob)
	if lang == nil {
		lang = language.ForShebang(content)
	}
	if e.file = new(file); lang != nil && encoding != text.Binary {
		e.file = newFile(lang, path, content)
	}
	return e.file, nil
}

func (c *cache) enter(k key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := &entry{key: k, loading: newTurn()}
	if i := slices.IndexFunc(c.entries, func(e *entry) bool { return e.key == k }); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	e.users++
	c.entries = append(c.entries, e)
	return e
}

// leave ends a use of an entry whose text has the given size, and evicts the oldest entries that do not fit.
func (c *cache) leave(e *entry, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	e.weight = max(e.weight, minWeight, weightPerByte*size)
	total := 0
	for _, e := range c.entries {
		total += e.weight
	}
	for i := 0; total > cacheBudget && i < len(c.entries)-alwaysKept; {
		if e := c.entries[i]; e.users == 0 {
			total -= e.weight
			c.entries = slices.Delete(c.entries, i, i+1)
		} else {
			i++
		}
	}
}

// Package memo remembers answers that never change, within a budget of memory.
package memo

import (
	"container/list"
	"context"
	"sync"
)

// overhead is roughly what an entry costs in bytes besides its value.
const overhead = 300

// A Cache keeps the values that were used last. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	budget int
	size   func(V) int

	mu      sync.Mutex
	entries map[K]*entry[V]
	order   list.List // the keys of loaded entries, last used first
	used    int
}

type entry[V any] struct {
	done  chan struct{} // closed once the fields below are set
	value V
	place *list.Element // nil if the load failed
	cost  int
}

// New returns a cache that keeps at most budget bytes, as measured by size.
func New[K comparable, V any](budget int, size func(V) int) *Cache[K, V] {
	return &Cache[K, V]{budget: budget, size: size, entries: map[K]*entry[V]{}}
}

// Get returns the value for key, which the caller must not change. If it is missing, one caller runs load while the
// others wait. A failure is that caller's alone, since it may be a cancellation: the next in line tries again.
func (c *Cache[K, V]) Get(ctx context.Context, key K, load func() (V, error)) (V, error) {
	for {
		e, mine := c.claim(key)
		if mine {
			return c.fill(key, e, load)
		}
		select {
		case <-e.done:
			if e.place != nil {
				return e.value, nil
			}
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
	}
}

// claim returns key's entry, and whether it is new and so the caller's to fill.
func (c *Cache[K, V]) claim(key K) (e *entry[V], mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	if !found {
		e = &entry[V]{done: make(chan struct{})}
		c.entries[key] = e
	} else if e.place != nil {
		c.order.MoveToFront(e.place)
	}
	return e, !found
}

func (c *Cache[K, V]) fill(key K, e *entry[V], load func() (V, error)) (value V, err error) {
	loaded := false
	defer func() { // deferred, so that a panic in load strands nobody
		c.mu.Lock()
		defer c.mu.Unlock()
		defer close(e.done)
		if !loaded {
			delete(c.entries, key)
			return
		}
		e.value, e.cost, e.place = value, overhead+c.size(value), c.order.PushFront(key)
		c.used += e.cost
		if e.cost > c.budget { // it goes first, since evicting the others would not make room
			c.order.MoveToBack(e.place)
		}
		c.evict()
	}()
	value, err = load()
	loaded = err == nil
	return value, err
}

func (c *Cache[K, V]) evict() {
	for c.used > c.budget {
		key := c.order.Remove(c.order.Back()).(K)
		c.used -= c.entries[key].cost
		delete(c.entries, key)
	}
}

// Package cache remembers answers that cannot change.
package cache

import "sync"

// A Cache forgets everything when it is full. A review returns to a few files many times, so that costs little. It is
// safe for concurrent use.
type Cache[K comparable, V any] struct {
	// Capacity is the most weight that it holds.
	Capacity int

	mu     sync.Mutex
	values map[K]V
	weight int
}

// Get returns the value for a key, and whether there is one.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.values[key]
	return value, ok
}

// Put remembers a value.
func (c *Cache[K, V]) Put(key K, value V, weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.weight += weight; c.values == nil || c.weight > c.Capacity {
		c.values, c.weight = map[K]V{}, weight
	}
	c.values[key] = value
}

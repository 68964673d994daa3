package source

import "sync"

// A cache forgets everything when it is full. A review returns to a few files many times, so that costs little.
type cache[K comparable, V any] struct {
	capacity int

	mu     sync.Mutex
	values map[K]V
	weight int
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.values[key]
	return value, ok
}

func (c *cache[K, V]) put(key K, value V, weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.weight += weight; c.values == nil || c.weight > c.capacity {
		c.values, c.weight = map[K]V{}, weight
	}
	c.values[key] = value
}

// Package recent keeps the few values that were used last.
package recent

import (
	"slices"
	"sync"
)

// A List is safe for concurrent use.
type List[K comparable, V any] struct {
	// Size is how many values it keeps.
	Size int
	// Dropped, if set, is given each value that makes room. It must not use the list.
	Dropped func(V)

	mu   sync.Mutex
	kept []entry[K, V] // the latest used last
}

type entry[K comparable, V any] struct {
	key   K
	value V
}

// Use returns the value that is kept for a key.
func (l *List[K, V]) Use(key K) (V, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.use(key)
}

// Keep is Use, but if there is no value for the key it keeps and returns the one given.
func (l *List[K, V]) Keep(key K, value V) V {
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept, ok := l.use(key); ok {
		return kept
	}
	if l.kept = append(l.kept, entry[K, V]{key, value}); len(l.kept) > l.Size {
		if l.Dropped != nil {
			l.Dropped(l.kept[0].value)
		}
		l.kept = slices.Delete(l.kept, 0, 1)
	}
	return value
}

func (l *List[K, V]) use(key K) (none V, ok bool) {
	i := slices.IndexFunc(l.kept, func(e entry[K, V]) bool { return e.key == key })
	if i < 0 {
		return none, false
	}
	found := l.kept[i]
	l.kept = append(slices.Delete(l.kept, i, i+1), found)
	return found.value, true
}

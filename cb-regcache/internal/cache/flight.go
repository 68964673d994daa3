package cache

import (
	"context"
	"sync"
)

// flights are the objects that are being fetched, by key.
type flights struct {
	mu    sync.Mutex
	byKey map[string]*flight
}

// A flight is the fetches of one object.
type flight struct {
	fetches int
	// over ends when one of them has stored the object, or all have given up.
	over context.Context
	end  context.CancelFunc
}

// join returns the flight of a key. If there was none, or the caller insists, it is to fetch, and gets a function to call
// when it no longer does. That may be called again, to no effect.
func (t *flights) join(key string, insist bool) (over context.Context, leave func(stored bool)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.byKey[key]
	if f != nil && !insist {
		return f.over, nil
	}
	if f == nil {
		f = new(flight)
		f.over, f.end = context.WithCancel(context.Background())
		if t.byKey == nil {
			t.byKey = map[string]*flight{}
		}
		t.byKey[key] = f
	}
	f.fetches++
	var once sync.Once
	return f.over, func(stored bool) { once.Do(func() { t.leave(key, f, stored) }) }
}

func (t *flights) leave(key string, f *flight, stored bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.fetches--; (stored || f.fetches == 0) && t.byKey[key] == f {
		delete(t.byKey, key)
		f.end()
	}
}

// Package turns has locks that go by name, and can be waited for with a context.
package turns

import (
	"context"
	"sync"
)

// A Table lets one at a time work on each thing. The zero value is ready.
type Table struct {
	mu   sync.Mutex
	busy map[string]chan struct{}
}

// Take waits for a turn.
func (t *Table) Take(ctx context.Context, key string) (end func(), err error) {
	for {
		t.mu.Lock()
		other, taken := t.busy[key]
		if !taken {
			if t.busy == nil {
				t.busy = map[string]chan struct{}{}
			}
			t.busy[key] = make(chan struct{})
		}
		t.mu.Unlock()
		if !taken {
			return func() { t.end(key) }, nil
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (t *Table) end(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.busy[key])
	delete(t.busy, key)
}

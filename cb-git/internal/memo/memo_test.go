package memo

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func newCache(budget int) *Cache[string, int] {
	return New[string](budget, func(size int) int { return size })
}

func TestBudget(t *testing.T) {
	cache := newCache(2 * (1000 + overhead))
	sizes := map[string]int{"a": 1000, "b": 1000, "c": 1000, "huge": 5000}
	var loaded []string
	for _, key := range []string{"a", "b", "a", "c", "huge", "huge", "a", "c", "b"} {
		size, err := cache.Get(t.Context(), key, func() (int, error) {
			loaded = append(loaded, key)
			return sizes[key], nil
		})
		if size != sizes[key] || err != nil {
			t.Errorf("Get(%s) = %d, %v", key, size, err)
		}
	}
	if want := []string{"a", "b", "c", "huge", "huge", "b"}; !slices.Equal(loaded, want) {
		t.Errorf("loaded %v, want %v", loaded, want)
	}
}

func TestWaitersShareAValueButNotAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, outcomes, results := newCache(1<<20), make(chan error), make(chan error, 4)
		get := func(ctx context.Context) {
			_, err := cache.Get(ctx, "key", func() (int, error) { return 1, <-outcomes })
			results <- err
		}
		for range 3 {
			go get(t.Context())
		}
		synctest.Wait()
		impatient, cancel := context.WithCancel(t.Context())
		cancel()
		get(impatient)
		failure := errors.New("failure")
		outcomes <- failure
		synctest.Wait()
		outcomes <- nil // a third load would never return
		for i, want := range []error{context.Canceled, failure, nil, nil} {
			if err := <-results; !errors.Is(err, want) {
				t.Errorf("result %d is %v, want %v", i, err, want)
			}
		}
	})
}

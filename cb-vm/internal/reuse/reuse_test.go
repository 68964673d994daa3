package reuse

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
)

func newCache(t *testing.T) *Cache {
	store, err := disk.Open(t.TempDir(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	return &Cache{Store: store}
}

func keep(t *testing.T, l *Loan, base disk.Template, size int) {
	defer l.Return()
	defer base.Release()
	top, content := provider.Top{Path: filepath.Join(t.TempDir(), "top")}, make([]byte, size)
	rand.Read(content)
	if err := os.WriteFile(top.Path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := l.Keep(base, top, true, Limits{Disk: 1 << 20, Total: 1 << 30}); err != nil {
		t.Fatal(err)
	}
}

func TestADiskThatHasGrownTooFarStartsAgain(t *testing.T) {
	for name, test := range map[string]struct {
		commits, size int
		want          []int // the layers that each sandbox starts with
	}{
		"many commits": {100, 1, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 1}},
		"one commit":   {1, 1, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 8, 8}},
		"large":        {1, 200 << 10, []int{0, 1, 2, 0, 1}},
	} {
		c, got := newCache(t), []int{}
		for n := range test.want {
			l, base := c.Borrow(t.Context(), Key{Repo: "/r", Commit: fmt.Sprint(n % test.commits)})
			got = append(got, len(base.Layers))
			keep(t, l, base, test.size)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAWindowThatReopensWaitsForItsDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, key := newCache(t), Key{Repo: "/r", Commit: "1"}
		ctx, stop := context.WithCancel(t.Context())
		first, base := c.Borrow(ctx, key)
		c.Borrow(t.Context(), key) // one that is running holds nobody up
		stop()
		layers := make(chan int)
		go func() {
			_, found := c.Borrow(t.Context(), key)
			layers <- len(found.Layers)
		}()
		synctest.Wait()
		keep(t, first, base, 1)
		if got := <-layers; got != 1 {
			t.Errorf("it started with %d layers", got)
		}
	})
}

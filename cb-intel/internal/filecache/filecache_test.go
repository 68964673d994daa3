package filecache

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestDamageIsAMiss(t *testing.T) {
	c, key, other := Cache{Dir: filepath.Join(t.TempDir(), "new"), Budget: 1 << 30}, NewKey("a", "b"), NewKey("ab")
	c.Put(other, []byte("another"))
	misplaced, _ := os.ReadFile(c.path(other))
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"cut":       func(entry []byte) []byte { return entry[:len(entry)-1] },
		"flipped":   func(entry []byte) []byte { entry[6] ^= 1; return entry },
		"misplaced": func([]byte) []byte { return misplaced },
	} {
		c.Put(key, []byte("content"))
		if got, ok := c.Get(key); !ok || string(got) != "content" {
			t.Fatalf("got %q, %v", got, ok)
		}
		entry, _ := os.ReadFile(c.path(key))
		if err := os.WriteFile(c.path(key), damage(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, ok := c.Get(key); ok {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBudget(t *testing.T) {
	const room = 2 * shards
	c := Cache{Dir: t.TempDir(), Budget: room * block}
	for i := range 4 * room {
		c.Put(NewKey(fmt.Sprint(i)), make([]byte, block/2))
	}
	if kept, _ := filepath.Glob(filepath.Join(c.Dir, "*", "*")); len(kept) > room || len(kept) < room/2 {
		t.Errorf("%d entries are kept, with room for %d", len(kept), room)
	}
}

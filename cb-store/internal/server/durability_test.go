package server_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func (w *window) bodies() map[string]int {
	count := map[string]int{}
	for _, t := range w.look().Threads {
		for _, c := range t.Comments {
			count[c.Body]++
		}
	}
	return count
}

// Some kills fall while the service starts, creates the store or recovers it. The rest fall in a stream of writes.
func TestNoAcknowledgedWriteIsLostToSIGKILL(t *testing.T) {
	const kills, writers = 200, 4
	world := newWorld(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var running sync.WaitGroup
	acks := make(chan struct{})
	acknowledged := make([][]string, writers)
	for i := range writers {
		w := world.open()
		running.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				p := w.commenting(api.Anchor{Path: "a.txt", Line: 1 + n%50}, fmt.Sprint(i, "/", n))
				_, err := api.StoreComment.Call(t.Context(), w.client, p)
				for err != nil && strings.Contains(err.Error(), "stopped before it finished") {
					_, err = api.StoreComment.Call(t.Context(), w.client, p)
				}
				if err != nil {
					t.Error(err)
					stop()
					return
				}
				acknowledged[i] = append(acknowledged[i], p.Body)
				select {
				case acks <- struct{}{}:
				default:
				}
			}
		})
	}
	random := rand.New(rand.NewPCG(1, 1))
	for n := 0; n < kills && ctx.Err() == nil; n++ {
		span := 40 * time.Millisecond
		if n > 20 && n%4 != 0 {
			select {
			case <-acks:
			case <-ctx.Done():
			}
			span = 5 * time.Millisecond
		}
		<-time.After(time.Duration(random.Int64N(int64(span)))) // picks the moment, and waits for nothing
		world.killStore()
		world.startStore()
	}
	stop()
	running.Wait()
	world.killStore()
	world.startStore()

	w, total := world.open(), 0
	saved := w.bodies()
	for _, bodies := range acknowledged {
		for _, body := range bodies {
			if total++; saved[body] != 1 {
				t.Errorf("%s was saved %d times", body, saved[body])
			}
		}
	}
	t.Logf("%d writes were acknowledged", total)
	w.is(fmt.Sprint(total, " ok"), len(saved), w.look().Store.Condition)
}

func TestAFullDisk(t *testing.T) {
	w := newWorld(t).open()
	w.stop(w.store)
	w.startStore(fileLimit + "=1000")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt"}, "x"), wire.Unavailable, "the disk is full")
	w.killStore()
	w.startStore(fileLimit + "=600000")

	saved := 0
	fill := func() api.CommentParams {
		for ; ; saved++ {
			p := w.commenting(api.Anchor{Path: "a.txt", Line: 1}, fmt.Sprint(saved, strings.Repeat("x", 20_000)))
			if _, err := api.StoreComment.Call(t.Context(), w.client, p); err != nil {
				refused(w, api.StoreComment, p, wire.Unavailable, "the disk is full")
				return p
			}
		}
	}
	// Each stop copies the log into the file, until that is full too.
	var last api.CommentParams
	for before := -1; saved > before; {
		before = saved
		last = fill()
		w.stop(w.store)
		w.startStore(fileLimit + "=600000")
		w.is(fmt.Sprint(saved, " ok"), len(w.bodies()), w.look().Store.Condition)
	}

	w.check(w.store.Process.Signal(syscall.SIGUSR1))
	for deadline := time.Now().Add(30 * time.Second); ; {
		if _, err := api.StoreComment.Call(t.Context(), w.client, last); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	w.killStore()
	w.startStore()
	w.is(fmt.Sprint(saved+1, " true"), len(w.bodies()), saved > 10)
}

func TestATruncatedStoreIsRestoredWhole(t *testing.T) {
	w := newWorld(t).open()
	for n := range 20 {
		w.comment("a.txt", n+1, fmt.Sprint(n))
	}
	want := w.threads()
	w.stop(w.store)
	w.check(os.Truncate(w.storePath(), 40960))
	w.startStore()
	health := w.look().Store
	w.is("damaged quit", health.Condition, health.Backup.Kind)
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt"}, "x"), wire.Denied, "is damaged")
	call(w, api.StoreRestore, api.RestoreParams{})
	w.is(want, w.threads())
}

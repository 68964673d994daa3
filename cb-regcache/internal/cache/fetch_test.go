package cache

import (
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/cb-regcache/internal/store"
)

func TestAWrongObjectIsNeitherServedNorStored(t *testing.T) {
	r := newRig(t)
	pulls := 0
	for _, size := range []int{10, 3 * bufferSize} {
		b := newBlob(size)
		flipped := slices.Clone(b.content)
		flipped[size-1]++
		unsized := func(content []byte) http.HandlerFunc {
			return func(w http.ResponseWriter, _ *http.Request) { w.(http.Flusher).Flush(); _, _ = w.Write(content) }
		}
		for _, fault := range []http.HandlerFunc{
			blob{content: flipped}.serve, blob{content: b.content[:size/2]}.serve, blob{content: append(slices.Clone(b.content), 0)}.serve,
			blob{}.serve, unsized(flipped), unsized(b.content[:size-1]),
			func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", fmt.Sprint(size))
				_, _ = w.Write(b.content[:size/2])
			},
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) },
		} {
			r.answer(fault)
			r.get(b.path()).wantBroken()
			r.get(b.path(), "Range: bytes=1-2").wantError(502, "cb-regcache: ")
			pulls += 2
		}
	}
	r.wait(pulls, Miss)
	r.wantEmpty()
}

func TestObjectsOfEveryShapeAreStored(t *testing.T) {
	r := newRig(t)
	long := newBlob(1000)
	long.digest = fmt.Sprintf("sha512:%x", sha512.Sum512(long.content))
	for i, b := range []blob{newBlob(0), newBlob(1), newBlob(bufferSize + 1), long} {
		r.answer(b.serve)
		r.get(b.path()).want(200, b.content)
		r.wait(i+1, Stored)
		r.get(b.path()+"?ns=docker.io").want(200, b.content)
		r.wantFetches(i + 1)
	}
}

func TestRangesComeFromTheStore(t *testing.T) {
	r := newRig(t)
	whole, part := newBlob(1000), newBlob(1000)
	r.answer(whole.serve)
	r.get(whole.path(), "Range: bytes=0-").want(200, whole.content)
	r.wait(1, Stored)
	r.get(whole.path(), "Range: bytes=0-").want(206, whole.content)
	r.answer(part.serve)
	r.get(part.path(), "Range: bytes=400-").want(206, part.content[400:])
	r.get(part.path(), "Range: bytes=-7").want(206, part.content[993:])
	r.get(part.path(), "Range: bytes=1000-").wantError(416, "")
	r.wantFetches(2)
}

func TestWhatCannotBeStoredIsStillServed(t *testing.T) {
	r := newRig(t, func(r *rig) { r.cache.Store = store.New(t.TempDir(), bufferSize) })
	b := newBlob(3 * bufferSize)
	for _, handler := range []http.HandlerFunc{b.serve, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(b.content) }} {
		r.answer(handler)
		r.get(b.path()).want(200, b.content)
		r.get(b.path(), "Range: bytes=5-").want(200, b.content)
	}
	if event := r.wait(4, Unstored); !strings.Contains(event.Error, "limit") {
		t.Errorf("the reason is %q", event.Error)
	}
	r.wantEmpty()
}

func TestAHitKeepsAnObjectFromBeingPruned(t *testing.T) {
	r := newRig(t, func(r *rig) { r.cache.Store = store.New(t.TempDir(), 250) })
	used, unused := newBlob(100), newBlob(100)
	for i, b := range []blob{used, unused, used, newBlob(100), used} {
		r.answer(b.serve)
		r.get(b.path()).want(200, b.content)
		r.wait([]int{1, 2, 2, 3, 3}[i], Stored)
	}
	r.wantFetches(3)
	r.answer(unused.serve)
	r.get(unused.path()).want(200, unused.content)
	r.wait(4, Stored)
}

// begin starts a pull that the registry leaves half done, and returns the rest of what the client should get.
func (r *rig) begin(b blob, goOn <-chan struct{}) (pull, []byte) {
	r.Helper()
	r.answer(private("Bearer good", b.half(goOn)))
	first, start := r.get(b.path(), token), make([]byte, len(b.content)/2-1)
	if _, err := io.ReadFull(first.Body, start); err != nil {
		r.Fatalf("the first bytes waited for the last: %v", err)
	}
	return first, b.content[len(start):]
}

func TestTwentyPullsMakeOneFetch(t *testing.T) {
	r := newRig(t)
	b, goOn := newBlob(1<<20), make(chan struct{})
	first, rest := r.begin(b, goOn)
	var arrived, done sync.WaitGroup
	arrived.Add(20)
	counting := server(t, func(w http.ResponseWriter, request *http.Request) {
		arrived.Done()
		r.cache.Serve(w, request, r.registry)
	})
	for range 19 {
		done.Go(func() { r.send(http.MethodGet, counting.URL+b.path(), token).want(200, b.content) })
	}
	done.Go(func() { r.send(http.MethodGet, counting.URL+b.path()).wantError(401, "who are you?") })
	arrived.Wait()
	close(goOn)
	first.want(200, rest)
	done.Wait()
	r.wait(19, Hit)
	r.wantFetches(1)
}

func TestAWaiterFetchesWhenTheFirstClientLeaves(t *testing.T) {
	r := newRig(t)
	b := newBlob(1 << 20)
	first, _ := r.begin(b, nil)
	r.answer(b.serve)
	leaving := server(t, func(w http.ResponseWriter, request *http.Request) {
		go first.Body.Close()
		r.cache.Serve(w, request, r.registry)
	})
	r.send(http.MethodGet, leaving.URL+b.path()).want(200, b.content)
	r.wait(1, Stored)
}

func impatient(r *rig) { r.cache.Takeover = time.Millisecond }

func TestATricklingFetchIsOvertaken(t *testing.T) {
	r := newRig(t, impatient)
	b := newBlob(1 << 20)
	first, rest := r.begin(b, nil)
	r.answer(b.serve)
	r.get(b.path()).want(200, b.content)
	first.want(200, rest)
	r.wait(1, Takeover)
	r.wait(1, Overtook)
	r.wantFetches(2)
}

func TestAFetchWithNoAnswerYetIsOvertaken(t *testing.T) {
	r := newRig(t, impatient)
	b := newBlob(1000)
	var second sync.WaitGroup
	second.Add(1)
	r.answer(func(_ http.ResponseWriter, request *http.Request) {
		defer second.Done()
		r.answer(b.serve)
		r.get(b.path()).want(200, b.content)
		<-request.Context().Done()
	})
	r.get(b.path()).want(200, b.content)
	second.Wait()
	r.wait(1, Overtook)
	r.wait(1, Hit)
}

func TestAWrongStartIsNotFinishedFromTheStore(t *testing.T) {
	r := newRig(t, impatient)
	b := newBlob(1 << 20)
	first, _ := r.begin(blob{make([]byte, len(b.content)), b.digest}, nil)
	r.answer(b.serve)
	r.get(b.path()).want(200, b.content)
	first.wantBroken()
	r.wait(1, Overtook)
}

func TestOvertakingNeedsAccessToo(t *testing.T) {
	r := newRig(t, impatient)
	b, refused := newBlob(1<<20), make(chan struct{})
	first, rest := r.begin(b, refused)
	r.answer(func(w http.ResponseWriter, request *http.Request) {
		if private("Bearer newer", b.serve)(w, request); request.Header["Range"] != nil {
			close(refused)
		}
	})
	r.get(b.path(), "Authorization: Bearer newer").want(200, b.content)
	first.want(200, rest)
	r.wait(2, Stored) // so the first fetch ran to its own end
}

func TestAStalledFetchDropsItsClient(t *testing.T) {
	r := newRig(t)
	b, hasty := newBlob(1<<20), r.registry
	hasty.Stall = 200 * time.Millisecond
	address := r.mirrorOf(hasty).URL + b.path()

	r.answer(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	if !r.send(http.MethodGet, address).wantError(504, "stalled").Close {
		t.Error("with no answer, the client's connection stays open")
	}
	r.answer(b.half(nil))
	// On a busy machine even the first half may come too late.
	if cut := r.send(http.MethodGet, address); cut.StatusCode != http.StatusGatewayTimeout {
		cut.wantBroken()
	}
	if got := r.wait(2, Miss).Error; !strings.Contains(got, "stalled") {
		t.Errorf("the fetch ended with %q", got)
	}
	r.wantEmpty()

	r.answer(b.serve)
	r.get(b.path(), "Range: bytes=1000-").want(206, b.content[1000:])
}

func TestAClientThatStopsReadingLosesItsFetch(t *testing.T) {
	r := newRig(t, func(r *rig) { r.cache.ClientStall = 200 * time.Millisecond })
	r.answer(func(w http.ResponseWriter, _ *http.Request) {
		for piece := make([]byte, 1<<20); ; {
			if _, err := w.Write(piece); err != nil {
				return
			}
		}
	})
	r.get(newBlob(1).path())
	if got := r.wait(1, Miss).Error; !strings.Contains(got, "timeout") {
		t.Errorf("the fetch ended with %q", got)
	}
	r.wantEmpty()
}

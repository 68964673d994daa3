package cache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"code-browser/cb-regcache/internal/store"
	"code-browser/cb-regcache/internal/upstream"
	"code-browser/lib/egress"
)

const patience = 30 * time.Second

// A rig is a cache before one registry, whose behaviour a test can change at any time.
type rig struct {
	*testing.T
	cache    *Cache
	registry upstream.Registry
	mirror   *httptest.Server
	handler  atomic.Pointer[http.HandlerFunc]
	// cdn is a second server that the policy allows.
	cdn        *httptest.Server
	cdnHandler atomic.Pointer[http.HandlerFunc]

	mu      sync.Mutex
	events  []Event
	changed chan struct{}
	asked   []string // of the registry, as "METHOD PATH RANGE"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func server(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(handler)
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s
}

func hostOf(s *httptest.Server) string { return s.Listener.Addr().String() }

func newRig(t *testing.T, tweaks ...func(*rig)) *rig {
	t.Parallel()
	r := &rig{T: t, changed: make(chan struct{})}
	r.cache = &Cache{Store: store.New(t.TempDir(), 1<<30), Record: r.record, Takeover: time.Hour}
	origin := server(t, func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.asked = append(r.asked, request.Method+" "+request.URL.RequestURI()+" "+request.Header.Get("Range"))
		r.mu.Unlock()
		(*r.handler.Load())(w, request)
	})
	r.cdn = server(t, func(w http.ResponseWriter, request *http.Request) { (*r.cdnHandler.Load())(w, request) })
	policy := egress.Policy{Private: []egress.Target{must(egress.ParsePrivate(hostOf(origin))), must(egress.ParsePrivate(hostOf(r.cdn)))}}
	r.registry = upstream.Registry{Scheme: "http", Host: hostOf(origin), Transport: upstream.Guarded(policy, egress.Parent{})}
	for _, tweak := range tweaks {
		tweak(r)
	}
	r.mirror = r.mirrorOf(r.registry)
	return r
}

func (r *rig) mirrorOf(registry upstream.Registry) *httptest.Server {
	return server(r.T, func(w http.ResponseWriter, request *http.Request) { r.cache.Serve(w, request, registry) })
}

func (r *rig) answer(handler http.HandlerFunc)      { r.handler.Store(&handler) }
func (r *rig) answerAtCDN(handler http.HandlerFunc) { r.cdnHandler.Store(&handler) }

func (r *rig) record(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
	close(r.changed)
	r.changed = make(chan struct{})
}

// wait waits until there have been n events of a kind, and returns the last of them.
func (r *rig) wait(n int, kind Kind) Event {
	r.Helper()
	for deadline := time.After(patience); ; {
		r.mu.Lock()
		all, changed := slices.Clone(r.events), r.changed
		r.mu.Unlock()
		if found := slices.DeleteFunc(slices.Clone(all), func(e Event) bool { return e.Kind != kind }); len(found) >= n {
			return found[n-1]
		}
		select {
		case <-changed:
		case <-deadline:
			r.Fatalf("want %d %s among %+v", n, kind, all)
		}
	}
}

// wantFetches checks how often the registry has been asked for the whole of something that has a digest.
func (r *rig) wantFetches(want int) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	got := 0
	for _, line := range r.asked {
		if strings.HasPrefix(line, "GET ") && strings.Contains(line, "/sha") && strings.HasSuffix(line, " ") {
			got++
		}
	}
	if got != want {
		r.Errorf("%d fetches, want %d: %q", got, want, r.asked)
	}
}

func (r *rig) wantEmpty() {
	r.Helper()
	if stored, drafts, err := r.cache.Store.Usage(); stored.Objects+drafts.Objects > 0 || err != nil {
		r.Errorf("the store has %+v and drafts %+v, %v", stored, drafts, err)
	}
}

type blob struct {
	content []byte
	digest  string
}

func newBlob(size int) blob {
	content := make([]byte, size)
	rand.Read(content)
	return blob{content, fmt.Sprintf("sha256:%x", sha256.Sum256(content))}
}

func (b blob) in(repository string) string { return "/v2/" + repository + "/blobs/" + b.digest }
func (b blob) path() string                { return b.in("team/app") }

func (b blob) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(b.content))
}

// half sends half of the blob, and the rest if it is told to go on.
func (b blob) half(goOn <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(b.content)))
		if r.Method == http.MethodHead {
			return
		}
		_, _ = w.Write(b.content[:len(b.content)/2])
		w.(http.Flusher).Flush()
		select {
		case <-goOn:
			_, _ = w.Write(b.content[len(b.content)/2:])
		case <-r.Context().Done():
		}
	}
}

// private admits only those who present a token.
func private(token string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

// A pull is a request whose reply has begun.
type pull struct {
	*testing.T
	*http.Response
}

func (r *rig) get(path string, headers ...string) pull {
	return r.send(http.MethodGet, r.mirror.URL+path, headers...)
}

func (r *rig) send(method, url string, headers ...string) pull {
	request := must(http.NewRequestWithContext(r.Context(), method, url, nil))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	reply := must((&http.Client{Timeout: patience}).Do(request)) //nolint:bodyclose // the clean-up does
	r.Cleanup(func() { reply.Body.Close() })
	return pull{r.T, reply}
}

func (p pull) want(status int, content []byte) {
	p.Helper()
	if got, err := io.ReadAll(p.Body); p.StatusCode != status || !bytes.Equal(got, content) || err != nil {
		p.Errorf("got %d with %d bytes %.100q, %v; want %d with %d bytes", p.StatusCode, len(got), got, err, status, len(content))
	}
}

func (p pull) wantError(status int, text string) pull {
	p.Helper()
	if got, _ := io.ReadAll(p.Body); p.StatusCode != status || !strings.Contains(string(got), text) {
		p.Errorf("got %d %.300q; want %d %q", p.StatusCode, got, status, text)
	}
	return p
}

// wantBroken checks that the client cannot take the reply for a whole one.
func (p pull) wantBroken() {
	p.Helper()
	if got, err := io.ReadAll(p.Body); p.StatusCode != http.StatusBadGateway && err == nil {
		p.Errorf("got %d and %d bytes, with no error", p.StatusCode, len(got))
	}
}

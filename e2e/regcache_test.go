package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"code-browser/e2e/harness"
)

// A layerServer is a registry with one blob.
type layerServer struct {
	content []byte
	path    string
	fetches atomic.Int32
	// stuck stops each fetch half way.
	stuck atomic.Bool
}

func newLayerServer() *layerServer {
	content := make([]byte, 1<<20)
	rand.Read(content)
	return &layerServer{content: content, path: fmt.Sprintf("/v2/team/app/blobs/sha256:%x", sha256.Sum256(content))}
}

func (l *layerServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		l.fetches.Add(1)
	}
	if l.stuck.Load() {
		_, _ = w.Write(l.content[:len(l.content)/2])
		<-r.Context().Done()
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(l.content))
}

// A mirror is a running cb-regcache serve.
type mirror struct {
	t        *testing.T
	url, log string
	pid      int
}

// mirrorStarter returns a function that starts a mirror of the registry, after a line of shell.
func mirrorStarter(t *testing.T, home *harness.Home, registry http.Handler, first string) (start func() mirror) {
	origin := httptest.NewServer(registry)
	t.Cleanup(origin.Close)
	return func() mirror {
		dir := harness.TempDir(t)
		cmd := home.Command("sh", "-c", first+`
			exec cb-regcache serve --listen 127.0.0.1:0 --upstream "$1" >"$0/log" 2>"$0/notes"`, dir, origin.URL)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
		m := mirror{t: t, log: filepath.Join(dir, "log"), pid: cmd.Process.Pid}
		harness.Eventually(t, "the mirror to listen", func() bool {
			addr, _, ok := strings.Cut(strings.TrimPrefix(contentOf(filepath.Join(dir, "notes")), "cb-regcache: listening on "), ";")
			m.url = "http://" + addr
			return ok
		})
		return m
	}
}

func (m mirror) pull(layer *layerServer, event string) {
	m.t.Helper()
	reply, err := http.Get(m.url + layer.path)
	if err != nil {
		m.t.Fatal(err)
	}
	defer reply.Body.Close()
	if got, err := io.ReadAll(reply.Body); !bytes.Equal(got, layer.content) || err != nil {
		m.t.Fatalf("got %s with %d bytes, %v", reply.Status, len(got), err)
	}
	harness.Eventually(m.t, event+" in the log", func() bool { return strings.Contains(contentOf(m.log), `"event":"`+event+`"`) })
}

type cacheStats struct {
	Objects, Bytes int
	PartialBytes   int `json:"partial_bytes"`
}

func statsOfCache(t *testing.T, home *harness.Home) (stats cacheStats) {
	t.Helper()
	if err := json.Unmarshal([]byte(home.Output("cb-regcache", "stats")), &stats); err != nil {
		t.Fatal(err)
	}
	return stats
}

func TestRegcacheSurvivesBeingKilled(t *testing.T) {
	t.Parallel()
	home, layer := harness.NewHome(t), newLayerServer()
	start := mirrorStarter(t, home, layer, "")
	layer.stuck.Store(true)
	m := start()
	reply, err := http.Get(m.url + layer.path)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	home.Output("cb-regcache", "prune")
	home.Kill(m.pid)
	if stats := statsOfCache(t, home); stats.Objects != 0 || stats.PartialBytes == 0 {
		t.Errorf("a killed fetch left %+v", stats)
	}

	layer.stuck.Store(false)
	m = start()
	m.pull(layer, "stored")
	home.Kill(m.pid)
	start().pull(layer, "hit")
	if stats := statsOfCache(t, home); stats != (cacheStats{1, 1 << 20, 0}) || layer.fetches.Load() != 2 {
		t.Errorf("%d fetches left %+v", layer.fetches.Load(), stats)
	}
	for _, step := range [][2]string{
		{"prune --max-size 1MiB", `{"removed":0,"freed_bytes":0,"objects":1,"bytes":1048576}`},
		{"prune", `{"removed":1,"freed_bytes":1048576,"objects":0,"bytes":0}`},
	} {
		if got := home.Output("cb-regcache", strings.Fields(step[0])...); got != step[1]+"\n" {
			t.Errorf("%s prints %s", step[0], got)
		}
	}
}

func TestRegcacheServesWhenTheDiskTakesNoMore(t *testing.T) {
	t.Parallel()
	home, layer := harness.NewHome(t), newLayerServer()
	mirrorStarter(t, home, layer, "ulimit -f 200")().pull(layer, "unstored")
	if stats := statsOfCache(t, home); stats != (cacheStats{}) {
		t.Errorf("a failed write left %+v", stats)
	}
}

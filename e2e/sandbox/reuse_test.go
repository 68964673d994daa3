//go:build linux && !remote

package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// mirror returns the address of a server that sandboxes may download from.
func (w *world) mirror() string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, "a package") }))
	w.Cleanup(server.Close)
	address := fmt.Sprint("localhost:", server.Listener.Addr().(*net.TCPAddr).Port)
	w.home.Output("cb", "config", "set", "egress.allow_private", address)
	return address
}

// download prints what is in Go's module cache, and then fetches a module into it unless it is there or has no name.
const download = `mkdir -p ~/go/pkg/mod; echo $(ls ~/go/pkg/mod); test -e ~/go/pkg/mod/$2 || ./probe get $1 >~/go/pkg/mod/$2`

// visit is a window's whole life on a commit. It returns the modules that were there when it began.
func (w *world) visit(rev, mirror, module string) string {
	w.Helper()
	b := w.window().reopen(rev)
	defer b.stop()
	return strings.TrimSpace(b.sh(download, mirror, module))
}

func (w window) reopen(rev string) box {
	w.Helper()
	params := w.params(rev)
	params.Reuse = true
	sandbox, err := api.VMOpen.Call(w.Context(), w.client, params)
	w.must(err)
	return box{w, api.SandboxParams{Token: w.token, Sandbox: sandbox.ID}}
}

func (b box) stop() {
	b.Helper()
	_, err := api.VMStop.Call(b.Context(), b.client, b.SandboxParams)
	b.must(err)
}

func (w *world) kept() (kinds []string) {
	w.Helper()
	disks, _, err := api.VMDisks.Collect(w.Context(), w.client, wire.None{})
	w.must(err)
	for _, disk := range disks {
		kinds = append(kinds, string(disk.Kind))
	}
	return kinds
}

func TestOnlyDownloadsAreReused(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	first := w.window().reopen("main")
	first.sh(download+`; for f in new dir/a.txt ~/.profile ~/go/env /tmp/t /var/tmp/t /dev/shm/t; do echo written >$f; done`, mirror, "base")
	first.close()
	harness.Eventually(t, "the closed window's disk", func() bool { return len(w.kept()) == 1 })

	second := w.window().reopen("main")
	out, run := second.run(script(`cat dir/a.txt new ~/.profile ~/go/env /tmp/t /var/tmp/t /dev/shm/t 2>/dev/null; grep -o 'a package' ~/go/pkg/mod/base`))
	w.equal("the second window", out, "committed\na package\n")
	if run.Fresh {
		t.Error("a run on what another sandbox left is called fresh")
	}

	plain := w.open()
	out, run = plain.run(script(download, mirror, "plain"))
	if out != "\n" || !run.Fresh {
		t.Errorf("a sandbox that reuses nothing found %q; fresh: %v", out, run.Fresh)
	}
	plain.stop()
	// Whoever opens a sandbox without reuse is promised that nothing stays.
	second.open("main").sh(download, mirror, "promised")
	second.stop()
	w.equal("cb run --reuse", w.cb("run", "--reuse", "sh", "-c", download, "sh", mirror, "").Stdout, "base\n")
}

func TestWhatAHeadDownloadsServesOnlyThatCommit(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.repo.Branch("one").Write("one", "").Commit("One").Switch("main").Branch("two").Write("two", "").Commit("Two")
	w.visit("main", mirror, "base")
	w.equal("a head", w.visit("one", mirror, "poison"), "base")
	w.equal("that head again", w.visit("one", mirror, "more"), "base poison")
	w.equal("another change", w.visit("two", mirror, ""), "base")

	// Nor does it once the commit has become the default branch's tip.
	w.repo.Git("branch", "-f", "main", "one")
	w.equal("the merged head", w.visit("main", mirror, "later"), "base more poison")
	w.equal("another change, after the merge", w.visit("two", mirror, ""), "base")
}

func TestNothingIsReusedAcrossRepositories(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.visit("main", mirror, "private")
	fork := *w
	fork.repo = harness.NewRepo(t)
	fork.repo.Git("pull", "-q", w.repo.Dir, "main")
	w.equal("the fork's commit", fork.repo.Rev("main"), w.repo.Rev("main"))
	w.equal("the fork", fork.visit("main", mirror, "its-own"), "")

	var pruned api.KeptDisk
	w.must(json.Unmarshal([]byte(w.home.Output("cb-vm", "disks", "prune", "-C", fork.repo.Dir)), &pruned))
	w.contains("what was pruned", string(pruned.Repo), fork.repo.Dir)
	w.contains("what is left", w.home.Output("cb-vm", "disks"), w.repo.Dir)
	w.home.Output("cb-vm", "disks", "prune", "--all")
	left, _ := filepath.Glob(filepath.Join(w.home.Dir, "cache/sandbox/disks/*/*"))
	if len(left) > 0 || len(w.kept()) > 0 {
		t.Errorf("pruning left %v and %v", left, w.kept())
	}
}

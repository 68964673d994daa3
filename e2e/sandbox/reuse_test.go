//go:build linux && !remote

package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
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

func (w window) reopen(rev string) box {
	w.Helper()
	params := w.params(rev)
	params.Reuse = true
	sandbox, err := api.VMOpen.Call(w.Context(), w.client, params)
	w.must(err)
	return box{w, api.SandboxParams{Token: w.token, Sandbox: sandbox.ID}}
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
}

//go:build linux && remote

package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const provider = "remote"

// A host is where the machines are: a server that uses namespace, and whose own proxy allows nothing.
type host struct {
	server *served.Server
	user   served.User
}

func (w *world) startHost() {
	w.server = served.New(w)
	w.server.Home = w.server.Home.With("SECRET=" + w.canary)
	w.user = w.server.Start().User("alice")
}

func (h host) hostSettings() []string {
	return []string{"[remote]", fmt.Sprintf("url = %q", h.server.URL), fmt.Sprintf("token_file = %q", h.user.TokenFile)}
}

func (w *world) spool() string { return w.server.Spool() }

func (w *world) machines() (all []string) {
	for _, pid := range w.server.Machines() {
		all = append(append(all, strconv.Itoa(pid)), descendants(strconv.Itoa(pid))...)
	}
	return all
}

// uploads returns how many requests have brought the server a layer.
func (w *world) uploads() (n int) {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, w.server.URL+"/metrics", nil)
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+w.user.Token)
	reply, err := http.DefaultClient.Do(request)
	w.must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	w.must(err)
	for _, match := range regexp.MustCompile(`cb_requests_total\{route="PUT /v1/layers.* (\d+)`).FindAllSubmatch(text, -1) {
		count, _ := strconv.Atoi(string(match[1]))
		n += count
	}
	return n
}

// watch opens a window, and returns a function that gives its latest sandbox as the lease has it.
func (w *world) watch() (window, func() api.Sandbox) {
	w.client = w.home.Client()
	var mu sync.Mutex
	var latest api.SandboxLease
	lease := func() api.SandboxLease { mu.Lock(); defer mu.Unlock(); return latest }
	go api.VMLease.Call(w.Context(), w.client, wire.None{}, func(now api.SandboxLease) error { //nolint:errcheck // it ends with the test
		mu.Lock()
		defer mu.Unlock()
		latest = now
		return nil
	})
	harness.Eventually(w, "a lease", func() bool { return lease().Token != "" })
	return window{w, lease().Token, nil}, func() (s api.Sandbox) {
		if all := lease().Sandboxes; len(all) > 0 {
			s = all[len(all)-1]
		}
		return s
	}
}

func TestASnapshotIsUploadedOnceForEachCommit(t *testing.T) {
	w := newWorld(t)
	var opening sync.WaitGroup
	for _, window := range []window{w.window(), w.window(), w.window()} {
		opening.Go(func() {
			if _, err := api.VMOpen.Call(t.Context(), w.client, window.params("HEAD")); err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	w.equal("three at once", fmt.Sprint(w.uploads()), "1")

	w.home.Output("cb", "stop")
	harness.Eventually(t, "the server to be told", func() bool { return len(w.machines()) == 0 })
	w.must(os.RemoveAll(w.home.Dir + "/cache"))
	w.equal("with cb's own cache gone", fmt.Sprint(w.report("cat", "dir/a.txt").Stdout, w.uploads()), "committed\n1")
	w.must(os.RemoveAll(w.server.Home.Dir + "/cache/server/layers"))
	w.must(os.Mkdir(w.server.Home.Dir+"/cache/server/layers", 0o755))
	w.equal("with the server's gone", fmt.Sprint(w.report("cat", "dir/a.txt").Stdout, w.uploads()), "committed\n2")
	w.repo.Write("dir/a.txt", "second\n").Commit("Second")
	w.equal("another commit", fmt.Sprint(w.report("cat", "dir/a.txt").Stdout, w.uploads()), "second\n3")
}

func TestADroppedConnectionIsReportedAndRecoveredFrom(t *testing.T) {
	w := newWorld(t)
	window, sandbox := w.watch()
	b := window.open("HEAD")
	_, ended := b.background(script("echo once >>count; echo; exec ./probe shout 7000"))

	plug := w.server.Unplug()
	run := <-ended
	w.equal("the command", fmt.Sprint(run.Status, ": ", run.Reason),
		"cancelled: the connection to the server was lost, which ended the command; it was not run again")
	harness.Eventually(t, "the notice", func() bool { return strings.Contains(sandbox().Notice, "reconnecting") })
	var out strings.Builder
	later := make(chan string)
	go func() {
		run, err := b.exec(t.Context(), script("cat count"), wire.Streams{Stdout: &out})
		later <- fmt.Sprint(out.String(), run.Status, run.Reason, err)
	}()
	plug()
	w.equal("one that waited", <-later, "once\nran<nil>")
	harness.Eventually(t, "the notice to go", func() bool { return sandbox().Notice == "" })
	harness.Eventually(t, "the first command to be dead", func() bool { return strings.Contains(b.sh("./probe dial tcp 127.0.0.1:7000"), "refused") })
	w.contains("the way out", b.sh("./probe get localhost:1"), " 403 ")
	w.equal("the sandbox", window.open("HEAD").Sandbox, b.Sandbox)
}

func TestASandboxThatTheServerLosesIsReplaced(t *testing.T) {
	w := newWorld(t)
	window, sandbox := w.watch()
	for _, c := range []struct {
		lose   func()
		reason string
	}{
		{func() { w.server.Kill(); w.server.Start() }, "the server was restarted"},
		{func() {
			all, err := w.user.Client.List(t.Context(), "")
			w.must(err)
			_, err = w.user.Client.SetState(t.Context(), all[len(all)-1].ID, rest.Destroyed)
			w.must(err)
		}, "it was destroyed"},
	} {
		b := window.open("HEAD")
		w.equal("a new sandbox", b.sh("ls mark 2>/dev/null; touch mark"), "")
		c.lose()
		harness.Eventually(t, "the loss to show", func() bool { s := sandbox(); return s.ID == b.Sandbox && s.State == api.SandboxFailed })
		w.contains("the reason", sandbox().Reason, c.reason)
	}
}

func TestBothEndsGiveUpOnALongOutage(t *testing.T) {
	w := newWorld(t)
	w.home.Output("cb", "config", "set", "remote.reconnect_seconds", "2")
	window, sandbox := w.watch()
	window.open("HEAD")
	w.server.Unplug()
	harness.Eventually(t, "both to give up", func() bool { return sandbox().State == api.SandboxFailed && len(w.machines()) == 0 })
	w.contains("the reason", sandbox().Reason, "cannot reach the server")
	w.contains("cb run", w.report("true").Reason, "cannot reach the server at "+w.server.URL)
}

func TestTheServersIsolationAndLimitsAreTheOnesThatCount(t *testing.T) {
	w := newWorld(t, "require_vm = true")
	w.contains("demanding a VM", w.report("true").Reason, "require_vm")
	w.server.Stop()
	w.server.Configure("sandbox.memory_mib = 200").Start("--max-machines", "1")
	w.configure()
	w.home.Output("cb", "stop")
	w.contains("the providers", w.home.Output("cb-vm", "providers"), "it lowers sandbox.memory_mib to 200\"")
	w.contains("auto", w.cb("run", "--json", "--provider", "auto", "true").Stdout, `"provider":"namespace"`)

	b := w.open()
	_, run := b.run(script("./probe hog"))
	w.contains("the run", fmt.Sprintln(run.Provider, run.Isolation, run.Reason), "remote namespace a process was killed")
	w.contains("the limit", run.Reason, "which is 200")
	w.contains("a full server", w.report("true").Reason, "the host is full")
}

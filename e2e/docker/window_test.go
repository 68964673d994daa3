//go:build docker && linux

package docker

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"code-browser/e2e/harness"
)

// shows is WaitMatch with this package's patience.
func shows(t *testing.T, window *harness.Terminal, pattern string) *harness.Terminal {
	t.Helper()
	for ctx, tick := step(t), time.Tick(100*time.Millisecond); !regexp.MustCompile(pattern).MatchString(window.Screen().String()); {
		select {
		case <-tick:
		case <-ctx.Done():
			t.Fatalf("gave up waiting for %s\n%s", pattern, window.Screen())
		}
	}
	return window
}

func TestAWindowFollowsItsDevcontainer(t *testing.T) {
	w := newWorld(t, "index.auto = false", "sandbox.language_containers = false")
	w.repo.Write("index.html", "base\n").Commit("First").Branch("change").Write("index.html", "committed\n").
		Write(".devcontainer/devcontainer.json", fmt.Sprintf(`{
	"image": %q, "forwardPorts": [8080, 9090], "portsAttributes": {"8080": {"label": "Pages"}},
	"initializeCommand": "test -e mended || { echo It is not mended yet; exit 1; }",
	"postAttachCommand": "until test -e fail; do sleep 1; done; echo no $((6 * 7)) here; exit 3"
}`, w.push(t, "base:1", nil, busybox(t)))).Commit("Change")
	window := w.home.Open(w.repo)
	run := func(line string) *harness.Terminal { return window.Keys("!").Paste(line).Keys("enter") }

	// It starts unasked, and its log is followed to the failure.
	shows(t, window, "devcontainer starting").Keys("g", "e")
	shows(t, window, "It is not mended yet\n").WaitFor("devcontainer log")
	shows(t, window, "devcontainer failed ge").Keys("g", "x").WaitFor("Commands run in the VM instead")
	shows(t, run("touch mended"), "exit 0").WaitFor("in a vm", "not in the devcontainer")

	window.Keys("g", "x").WaitFor("Try it again").ClickOn("Try it again")
	shows(t, window, `… devcontainer +starting\n.*│ +\S`)
	run("httpd -f -p 127.0.0.1:8080").WaitFor("starting devcontainer")
	shows(t, window, `running .* in the devcontainer +serving on 8080`)
	window.Keys("g", "x").WaitMatch(`● 8080 Pages +forwarded\n.*○ 9090 +not listening`).Keys("j", "y").WaitFor("Copied http://8080-")

	address, err := url.Parse(window.Screen().Clipboard)
	must(t, err)
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+address.Port())
	}}}
	reply, err := client.Get(address.String())
	must(t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	must(t, err)
	equal(t, "the preview", string(page), "committed\n")

	// A hook that fails in the background is told of, and the container stays.
	shows(t, run("touch fail"), "A hook of the devcontainer failed").Keys("g", "x")
	shows(t, window, `✓ devcontainer +ready\n.*postAttachCommand from`).Keys("g", "e")
	shows(t, window, `(?s)no 42 here\n.*exit code 3.*It is ready, but postAttachCommand`)
}

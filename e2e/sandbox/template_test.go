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
	"sync/atomic"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/rest"
)

// A shop is a server, one of its users, and two sites on loopback that its operator lets sandboxes be given.
type shop struct {
	*world
	server *served.Server
	user   served.User
	// packages and api are the sites' addresses. downloads counts the requests to the first.
	packages, api string
	downloads     atomic.Int32
}

func newShop(t *testing.T, packages http.Handler) *shop {
	t.Parallel()
	s := &shop{world: &world{T: t, home: harness.NewHome(t)}}
	site := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return fmt.Sprint("localhost:", server.Listener.Addr().(*net.TCPAddr).Port)
	}
	s.packages = site(func(w http.ResponseWriter, r *http.Request) { s.downloads.Add(1); packages.ServeHTTP(w, r) })
	s.api = site(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the api\n") })
	s.server = served.New(t).Configure("[egress]", "presets = []", fmt.Sprintf("allow_private = [%q, %q]", s.packages, s.api),
		"[sandbox]", "emulate = true", "memory_mib = 400", "cpus = 1", "scratch_template = false").Start("--provider", provider)
	s.user = s.server.User("alice")
	s.user.Join(s.home)
	return s
}

func greeter(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "#!/bin/sh\necho hello from the package\n")
}

// get is a command that prints what a site answers through the proxy.
func get(site string) string {
	return fmt.Sprintf(`bash -c 'exec 3<>/dev/tcp/127.0.0.1/3128; printf "GET http://%s/ HTTP/1.0\r\n\r\n" >&3; sed "1,/^\r$/d" <&3'`, site)
}

func (s *shop) installGreeter() string {
	return "mkdir -p ~/.local/bin; " + get(s.packages) + " >~/.local/bin/greet; chmod +x ~/.local/bin/greet; echo seed >seed"
}

func (s *shop) build(name string, flags ...string) (t rest.Template) {
	s.Helper()
	// An emulated build can outlast the harness's patience.
	var log strings.Builder
	cmd := s.home.Command("cb", append([]string{"template", "build", name}, flags...)...)
	cmd.Stderr = &log
	if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &t) != nil {
		s.Fatalf("%v: %s\n%s", err, out, &log)
	}
	return t
}

func (s *shop) create(request rest.CreateSandbox) rest.Sandbox {
	s.Helper()
	sandbox, err := s.user.Client.Create(s.Context(), request)
	s.must(err)
	return sandbox
}

func (s *shop) sh(sandbox rest.Sandbox, text string) string {
	s.Helper()
	var out harness.Printed
	_, err := s.user.Client.Exec(s.Context(), sandbox.ID, rest.Command{Argv: []string{"sh", "-c", text}}, out.Streams())
	s.must(err)
	return out.String()
}

func (s *shop) become(sandbox rest.Sandbox, state rest.State) {
	s.Helper()
	_, err := s.user.Client.SetState(s.Context(), sandbox.ID, state)
	s.must(err)
	sandbox, err = s.user.Client.Await(s.Context(), sandbox.ID)
	s.must(err)
	s.equal("the state, because "+sandbox.Reason, string(sandbox.State), string(state))
}

func (s *shop) layers() []string {
	found, _ := filepath.Glob(filepath.Join(s.server.Home.Dir, "data/server/templates/layers/*"))
	return found
}

// followTemplate checks all that depends on the provider, with as few machines as will do: two builds, a sandbox, and
// three starts of a box. The flags are more for the first build, and inspect looks at what they did.
func (s *shop) followTemplate(inspect func(rest.Sandbox), flags ...string) {
	s.build("tools", append([]string{"--no-network", "--disk-gib", "2", "--install", s.installGreeter()}, flags...)...)
	s.equal("its state", string(s.build("more", "--base", "tools", "--install", "greet >greeting; rm seed").State), "ready")

	other := s.create(rest.CreateSandbox{Template: "more"})
	inspect(other)
	const look = "greet; cat * ~/mine 2>/dev/null"
	s.equal("a sandbox", s.sh(other, look), "hello from the package\nhello from the package\n")
	s.equal("its writes", s.sh(other, "rm greeting; echo one | tee mine >~/mine; echo echo changed >~/.local/bin/greet; "+look), "changed\none\none\n")

	box := s.create(rest.CreateSandbox{Name: "dev", Mode: rest.ModeBox, Template: "more"})
	s.equal("a box beside it", s.sh(box, look+"; echo machine >/tmp/kept"), "hello from the package\nhello from the package\n")
	s.become(other, rest.Destroyed)
	s.become(box, rest.Stopped)
	s.become(box, rest.Running)
	s.sh(box, "echo work >work; echo home >~/file")
	s.server.Kill()
	s.server.Start()
	s.equal("after a stop and a crash", s.sh(box, "greet; cat work ~/file /tmp/kept"), "hello from the package\nwork\nhome\nmachine\n")

	s.contains("removing a base", s.home.Run("cb", "template", "rm", "tools").Stderr, "the base of the template more")
	s.contains("removing a box's", s.home.Run("cb", "template", "rm", "more").Stderr, "the box dev starts from more")
	s.become(box, rest.Destroyed)
	s.home.Output("cb", "template", "rm", "more")
	s.home.Output("cb", "template", "rm", "tools")
	harness.Eventually(s.T, "the layers to go", func() bool { return len(s.layers()) == 0 })
}

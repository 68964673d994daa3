//go:build linux && !remote

package sandbox

import (
	"bytes"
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
	"code-browser/lib/wire"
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
	var out bytes.Buffer
	_, err := s.user.Client.Exec(s.Context(), sandbox.ID, rest.Command{Argv: []string{"sh", "-c", text}}, wire.Streams{Stdout: &out, Stderr: &out})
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

func TestTwoSandboxesFromOneTemplate(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	s.build("tools", "--install", s.installGreeter(), "--allow", s.api, "--memory-mib", "300", "--env", "FROM=template")
	one, two := s.create(rest.CreateSandbox{Template: "tools"}), s.create(rest.CreateSandbox{Template: "tools", Allow: []string{}})
	const look = "greet; cat seed mine ~/mine 2>/dev/null; echo $FROM"
	s.equal("the first", s.sh(one, look), "hello from the package\nseed\ntemplate\n")
	s.equal("its writes", s.sh(one, `rm seed; echo one | tee mine >~/mine; echo echo changed >~/.local/bin/greet; `+look), "changed\none\none\ntemplate\n")
	s.equal("the second", s.sh(two, look), "hello from the package\nseed\ntemplate\n")
	s.equal("the template's limit", fmt.Sprint(one.Limits.MemoryMiB), "300")

	s.equal("a host on the list", s.sh(one, get(s.api)), "the api\n")
	s.contains("the host that the build used", s.sh(one, get(s.packages)), "allow")
	s.contains("a sandbox's own list", s.sh(two, get(s.api)), "allow")

	// Neither another name nor other defaults need another build.
	s.equal("the same inputs", string(s.build("copy", "--install", s.installGreeter(), "--no-network", "--env", "FROM=template").State), "ready")
	s.equal("downloads, and layers", fmt.Sprint(s.downloads.Load(), len(s.layers())), "1 1")

	bob := s.server.User("bob").Client
	_, noSandbox := bob.Create(t.Context(), rest.CreateSandbox{Template: "tools"})
	_, noLog := bob.FollowTemplate(t.Context(), "tools", io.Discard)
	_, noRebuild := bob.RebuildTemplate(t.Context(), "tools")
	_, noRemoval := bob.RemoveTemplate(t.Context(), "tools")
	for _, err := range []error{noSandbox, noLog, noRebuild, noRemoval} {
		s.refused("another token", err, wire.NotFound, "no template")
	}
	_, err := bob.PutTemplate(t.Context(), "mine", rest.Recipe{Base: "tools"})
	s.refused("another token's base", err, wire.Invalid, "no template")
	if all, err := bob.Templates(t.Context()); err != nil || len(all) > 0 {
		t.Errorf("another token lists %v, %v", all, err)
	}

	s.home.Output("cb", "template", "rm", "tools")
	s.home.Output("cb", "template", "rm", "copy")
	s.equal("after the template's removal", s.sh(two, "greet"), "hello from the package\n")
	s.become(one, rest.Destroyed)
	s.become(two, rest.Destroyed)
	s.equal("the layers that are left", strings.Join(s.layers(), " "), "")
}

func TestABoxKeepsItsCopyOfATemplate(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	s.build("tools", "--install", s.installGreeter())
	s.build("more", "--base", "tools", "--install", "greet >greeting; rm seed")
	box := s.create(rest.CreateSandbox{Name: "dev", Mode: rest.ModeBox, Template: "more"})
	s.equal("at first", s.sh(box, "cat *; echo machine >/tmp/kept"), "hello from the package\n")
	s.become(box, rest.Stopped)
	s.become(box, rest.Running)
	s.sh(box, "echo work >work; echo home >~/file")
	s.server.Kill()
	s.server.Start()
	s.equal("after a stop and a crash", s.sh(box, "greet; cat work ~/file /tmp/kept"), "hello from the package\nwork\nhome\nmachine\n")
	s.contains("removing a base", s.home.Run("cb", "template", "rm", "tools").Stderr, "the base of the template more")
	s.contains("removing a box's", s.home.Run("cb", "template", "rm", "more").Stderr, "the box dev starts from more")
}

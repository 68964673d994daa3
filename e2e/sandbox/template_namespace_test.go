//go:build linux && !qemu && !remote

package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func TestABoxKeepsItsCopyOfATemplate(t *testing.T) {
	newShop(t, http.HandlerFunc(greeter)).followTemplate(func(rest.Sandbox) {})
}

// The rest is the same on every provider, so it is spared the time that VMs take.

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

	s.home.Start(harness.Options{}, "cb", "template", "rm", "tools").WaitFor("[y/N]").Keys("enter").WaitExit(1)
	s.home.Start(harness.Options{}, "cb", "template", "rm", "--yes", "tools").WaitExit(0)
	s.home.Output("cb", "template", "rm", "copy")
	s.equal("after the template's removal", s.sh(two, "greet"), "hello from the package\n")
	s.become(one, rest.Destroyed)
	s.become(two, rest.Destroyed)
	s.equal("the layers that are left", strings.Join(s.layers(), " "), "")
}

func TestBuildsThatGoWrong(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	client := s.user.Client
	failed := s.home.Run("cb", "template", "build", "bad", "--install", "echo first", "--install", "touch /usr/bin/x; echo never")
	s.contains("the log", failed.Stderr, "$ echo first\nfirst\n")
	s.contains("the cause", failed.Stderr, "install command 2 failed: it exited with 1 (this server's sandboxes are namespaces")
	s.contains("the stored log", s.home.Output("cb", "template", "log", "bad"), "Read-only file system\n")
	_, err := client.Create(t.Context(), rest.CreateSandbox{Template: "bad"})
	s.refused("a sandbox of it", err, wire.Conflict, "did not build")

	s.build("a")
	s.build("b", "--base", "a")
	for words, recipe := range map[string]rest.Recipe{
		"built on itself":      {Base: "b"},
		"no template":          {Base: "ubuntu"},
		"Windows line endings": {Install: []string{"true\r\ntrue"}},
		"allow":                {Allow: []string{"https://example.com/path"}},
		"at least 128":         {Limits: rest.Limits{MemoryMiB: 1}},
	} {
		_, err := client.PutTemplate(t.Context(), "a", recipe)
		s.refused("a wrong recipe", err, wire.Invalid, words)
	}
	_, err = rest.Do[rest.Template](t.Context(), client, http.MethodPut, "/v1/templates/b", wire.None{})
	s.refused("no body", err, wire.Invalid, "must hold the recipe")
	_, err = rest.Do[rest.Template](t.Context(), client, http.MethodPut, "/v1/templates/b", (*rest.Recipe)(nil))
	s.refused("null", err, wire.Invalid, "must hold the recipe")
	s.contains("a script in Latin-1", s.home.Run("cb", "template", "build", "b", "--install", "touch caf\xe9").Stderr, "is not UTF-8")
	s.contains("a variable in Latin-1", s.home.Run("cb", "box", "create", "b", "-e", "A=caf\xe9").Stderr, "is not UTF-8")
	s.contains("build in place of rebuild", s.home.Run("cb", "template", "build", "b").Stderr, "cb template rebuild b")
	s.build("a")
	b, err := client.Template(t.Context(), "b")
	s.must(err)
	s.equal("the base after that", b.Base, "a")

	_, err = client.PutTemplate(t.Context(), "slow", rest.Recipe{Install: []string{"sleep 1000"}})
	s.must(err)
	_, err = client.Create(t.Context(), rest.CreateSandbox{Template: "slow"})
	s.refused("a sandbox of one that is building", err, wire.Conflict, "being built")
	s.server.Kill()
	s.server.Start()
	slow, err := client.FollowTemplate(t.Context(), "slow", io.Discard)
	s.must(err)
	s.contains("after a crash", string(slow.State)+" "+slow.Reason, "failed the server was restarted")
	if len(s.layers()) != 2 {
		t.Errorf("two templates were built, and the layers are %v", s.layers())
	}
}

func TestABuildThatIsReplacedFails(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	first := s.home.Start(harness.Options{}, "cb", "template", "build", "tools", "--install", "sleep 1000").WaitFor("$ sleep 1000")
	s.build("tools", "--install", "true")
	first.WaitExit(1).WaitFor("another recipe")
}

func TestABoxOutlivesItsTemplatesDisk(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	s.build("tools", "--install", s.installGreeter())
	box := s.create(rest.CreateSandbox{Name: "dev", Mode: rest.ModeBox, Template: "tools"})
	s.sh(box, "echo work >work")
	s.become(box, rest.Stopped)
	s.home.Run("cb", "template", "build", "tools", "--install", "false")
	s.loseDisks()
	s.become(box, rest.Running)
	s.equal("its files", s.sh(box, "greet; cat work"), "hello from the package\nwork\n")
}

// loseDisks restarts the server without its templates' disks.
func (s *shop) loseDisks() {
	s.server.Stop()
	// The next server empties its spool, whatever the modes in it.
	dir := filepath.Dir(s.layers()[0])
	s.must(os.Rename(dir, filepath.Join(dir, "../spool/lost")))
	s.server.Start()
}

func TestATemplateIsBuiltAgain(t *testing.T) {
	s := newShop(t, http.HandlerFunc(greeter))
	s.build("tools", "--install", s.installGreeter())
	s.home.Output("cb", "template", "rebuild", "tools")
	s.build("more", "--base", "tools", "--install", "greet >greeting")
	if s.downloads.Load() != 2 || len(s.layers()) != 2 {
		t.Errorf("%d downloads made the layers %v", s.downloads.Load(), s.layers())
	}

	s.loseDisks()
	harness.Eventually(t, "both to be built unasked", func() bool {
		return len(s.layers()) == 2 && strings.Count(s.home.Output("cb", "template", "list"), `"ready"`) == 2
	})
	s.equal("a sandbox", s.sh(s.create(rest.CreateSandbox{Template: "more"}), "cat greeting"), "hello from the package\n")
}

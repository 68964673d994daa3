//go:build linux && !qemu && !remote

package sandbox

import (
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

//go:build linux

package boxes

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const readAll = "cat ~/a /workspace/b /var/tmp/c 2>/dev/null || true"

func TestFilesOutlastAStopARestartAndAKill(t *testing.T) {
	w := newWorld(t)
	w.contains(w.box("create", "dev"), `"state":"running"`)
	var want strings.Builder
	for _, interrupt := range []struct {
		name string
		do   func()
	}{
		{"stop", func() { w.contains(w.box("stop", "dev"), `"state":"stopped"`) }},
		{"restart", func() { w.Server.Stop(); w.Server.Start() }},
		{"kill", func() { w.Server.Kill(); w.Server.Start() }},
	} {
		w.Sh("dev", "echo "+interrupt.name+" | tee -a ~/a /workspace/b /var/tmp/c")
		want.WriteString(interrupt.name + "\n")
		interrupt.do()
		w.box("start", "dev")
		w.equal(w.Sh("dev", readAll)+"\n", strings.Repeat(want.String(), 3))
	}

	w.contains(w.box("rm", "dev"), `"state":"destroyed"`)
	w.equal(w.box("list"), "")
	if left, err := os.ReadDir(filepath.Join(w.Server.Home.Dir, "data/server/boxes")); len(left) > 0 || err != nil {
		t.Errorf("cb box rm left %v, %v", left, err)
	}
	w.box("create", "dev")
	w.equal(w.Sh("dev", readAll), "")
}

func TestAnIdleBoxStopsAndThenLosesItsMachineButNotItsFiles(t *testing.T) {
	w := newWorld(t, "--box-stop-after", "1s", "--box-remove-after", "2s")
	// The command waits for the box to start, so it is never idle before that.
	_, err := w.User.Client.Create(t.Context(), rest.CreateSandbox{Name: "dev", Mode: rest.ModeBox})
	w.must(err)
	w.Sh("dev", "echo home >~/a; echo work >b; echo machine >/var/tmp/c")
	w.await("dev", "the machine to go", func(s rest.Sandbox) bool { return s.State == rest.Stopped && !s.Box.HasMachine })
	w.contains(w.box("list"), "it was idle for 1s")
	_, err = w.User.Client.SetState(t.Context(), "dev", rest.Running)
	w.must(err)
	w.equal(w.Sh("dev", readAll), "home\nwork")
}

func TestOneTokenCannotTouchAnothersBox(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN")
	box, err := w.User.Client.Get(t.Context(), "dev")
	w.must(err)
	bob, ctx := w.Server.User("bob").Client, t.Context()
	for _, name := range []string{box.ID, box.Name} {
		_, ssh := bob.Carry(ctx, rest.SandboxPath(name, "ssh"), wire.Streams{})
		_, push := rest.Do[rest.Pushed](ctx, bob, http.MethodPost, rest.SandboxPath(name, "pushes"), rest.Push{Branch: "x", Commit: w.Forge.Branch("main")})
		_, pull := rest.Do[rest.Pull](ctx, bob, http.MethodPost, rest.SandboxPath(name, "pulls"), rest.CreatePull{Head: "topic", Title: "Mine"})
		_, change := rest.Do[rest.Sandbox](ctx, bob, http.MethodPatch, rest.SandboxPath(name, "repository"), rest.ChangeRepository{Push: rest.PushApproved})
		for _, err := range []error{ssh, push, pull, change} {
			w.refused(err, wire.NotFound, "this token has no sandbox")
		}
	}
}

func TestABoxTakesTheLimitsAndTheNetworkFlagsOfATemplate(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN", "--no-network", "--memory-mib", "300", "--processes", "200", "--disk-gib", "1")
	box, err := w.User.Client.Get(t.Context(), "dev")
	w.must(err)
	if want := (rest.Limits{MemoryMiB: 300, CPUs: 1, Processes: 200, DiskGiB: 1}); box.Limits != want || box.Allow == nil || len(box.Allow) > 0 {
		t.Errorf("got the limits %+v and the allow-list %#v", box.Limits, box.Allow)
	}
	w.Sh("dev", "git fetch")
}

func TestMistakesAreExplained(t *testing.T) {
	w := newWorld(t)
	repo := w.Forge.URL("acme/shop")
	w.boxFails("lower-case letters", "create", "My Box")
	w.boxFails("must be an https URL", "create", "a", "--repo", "http://"+w.Forge.Host+"/acme/shop")
	w.boxFails("give the token apart", "create", "a", "--repo", "https://me:password@"+w.Forge.Host+"/acme/shop")
	w.boxFails("no name for a branch", "create", "a", "--repo", repo, "--branch=--upload-pack=x")
	w.boxFails("is not set", "create", "a", "--repo", repo, "--token-env", "UNSET")
	w.boxFails("ASCII characters", "create", "a", "--repo", repo, "--token-command", "echo two words")
	w.boxFails("give --repo too", "create", "a", "--app")
	w.boxFails("always or approved", "create", "a", "--repo", repo, "--push", "never")
	w.boxFails("there is no box called", "stop", "a")
	w.equal(w.box("list"), "")

	_, err := w.User.Client.Create(t.Context(), rest.CreateSandbox{Name: "plain"})
	w.must(err)
	w.boxFails("there is no box called", "rm", "plain")

	// A clone that fails leaves the box, to be mended.
	w.boxFails("was given no token", "create", "a", "--repo", repo, "--branch", "topic")
	w.box("stop", "a")
	w.boxFails("is taken", "create", "a")
	w.box("set", "a", "--token-command", "echo not-the-token")
	w.boxFails("credential is wrong or has expired", "start", "a")
	w.box("set", "a", "--token-env", "FORGE_TOKEN")
	w.box("start", "a")
	w.equal(w.Sh("a", "git status --short --branch; ls -A"), "## topic...origin/topic\n.git\nREADME")

	w.Home.Start(harness.Options{}, "cb", "box", "set", "a", "--token-command", "echo log in first >&2; false").WaitFor("log in first").WaitExit(1)
	w.contains(w.Home.Run("cb", "template", "log", "").Stderr, "no name for a template")
	w.Home.Start(harness.Options{}, "cb", "box", "rm", "a").WaitFor("[y/N]").Keys("enter").WaitExit(1)
	w.Home.Start(harness.Options{}, "cb", "box", "list").WaitMatch(`^a +running +forge.localhost:\d+/acme/shop +token, push always`).WaitExit(0)
}

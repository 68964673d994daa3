//go:build linux && !qemu && !remote

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// No provider has a part in what these show, so they run on the quickest.

func TestRunKeepsForeignOutputOffTheTerminal(t *testing.T) {
	w := newWorld(t)
	screen := w.home.Start(harness.Options{Dir: w.repo.Dir}, "cb", "run", "printf", `\033]52;c;aGk=\007\033[2J\033[1mbold`).WaitExit(0).Screen()
	if screen.Clipboard != "" || !screen.Contains("]52;c;aGk=") || !screen.CellOf("bold").Bold {
		t.Errorf("the clipboard holds %q, and the screen\n%s", screen.Clipboard, screen)
	}
}

func TestRunCanBeCited(t *testing.T) {
	w := newWorld(t)
	w.repo.Branch("change").Write("dir/a.txt", "the evidence\n").Commit("Change")
	if result := w.cb("run", "--cite", "-e", "SKIP=hunter2", "sh", "-c", "cat dir/a.txt; exit 1"); result.Code != 1 || !strings.Contains(result.Stderr, "cited in") {
		t.Fatalf("got %+v", result)
	}
	review := w.home.Output("cb", "review", "show", "-C", w.repo.Dir, "--format", "markdown")
	for _, want := range []string{"cat dir/a.txt; exit 1", "the evidence", "Variables set: `SKIP`."} {
		w.contains("the review", review, want)
	}
	if cited := w.home.Output("cb", "review", "runs", "-C", w.repo.Dir); strings.Contains(review+cited, "hunter2") {
		t.Errorf("a variable's value is kept: %s", cited)
	}
}

func TestUntrackedFilesNeedConsent(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".env", "a secret\n")
	if r := w.report("--uncommitted", "cat", ".env"); r.Status != "not-run" || !strings.Contains(r.Reason, "--allow-untracked") {
		t.Errorf("got %+v", r)
	}
	if layers, _ := os.ReadDir(w.home.Dir + "/cache/sandbox/layers"); len(layers) > 0 {
		t.Errorf("a snapshot was taken all the same: %v", layers)
	}
	w.home.Start(harness.Options{Dir: w.repo.Dir}, "cb", "run", "--uncommitted", "cat", ".env").
		WaitFor("  .env", "[y/N]").Type("y\n").WaitFor("a secret").WaitExit(0)
	w.equal("a second time", w.report("--uncommitted", "cat", ".env").Stdout, "a secret\n")
	w.repo.Write("new.key", "another\n")
	w.contains("a new file", w.cb("run", "--uncommitted", "true").Stderr, "  new.key\ncb: untracked")
}

func TestAnIdleSandboxStops(t *testing.T) {
	w := newWorld(t, "idle_seconds = 1")
	w.client = w.home.Client()
	var last api.Sandbox
	_, _ = api.VMLease.Call(t.Context(), w.client, wire.None{}, func(lease api.SandboxLease) error {
		if len(lease.Sandboxes) == 0 {
			window{w, lease.Token, nil}.open("HEAD")
		} else if last = lease.Sandboxes[0]; last.State != api.SandboxReady && last.State != api.SandboxStarting {
			return errors.New("seen")
		}
		return nil
	})
	w.equal("the sandbox", fmt.Sprint(last.State, ": ", last.Reason), "stopped: it was idle for 1s")
}

func TestSandboxesAreCounted(t *testing.T) {
	w := newWorld(t)
	first, second := w.window(), w.window()
	var last box
	for range api.MaxSandboxes {
		last = first.open(w.repo.Commit("Another").Rev("HEAD"))
	}
	_, err := api.VMOpen.Call(t.Context(), w.client, second.params("HEAD"))
	w.refused("one too many", err, wire.Limit, "6 sandboxes are running")

	_, err = api.VMStop.Call(t.Context(), w.client, last.SandboxParams)
	w.must(err)
	second.open("HEAD")

	_, ended := first.open("HEAD~").background(script("echo; cat"))
	first.close()
	<-ended
	second.open("HEAD~")
}

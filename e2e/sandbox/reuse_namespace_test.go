//go:build linux && !qemu && !remote

package sandbox

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// Who may reuse what is the same on every provider, so these are spared the time that VMs take.

func (b box) stop() {
	b.Helper()
	_, err := api.VMStop.Call(b.Context(), b.client, b.SandboxParams)
	b.must(err)
}

// visit is a window's whole life on a commit. It returns the modules that were there when it began.
func (w *world) visit(rev, mirror, module string) string {
	w.Helper()
	b := w.window().reopen(rev)
	defer b.stop()
	return strings.TrimSpace(b.sh(download, mirror, module))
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

func TestAHeadThatIsMergedWhileItRunsStaysUntrusted(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.repo.Branch("one").Write("one", "").Commit("One").Branch("two").Write("two", "").Commit("Two")
	head := w.window().reopen("one")
	head.sh(download, mirror, "poison")
	w.repo.Git("branch", "-f", "main", "one")
	head.stop()
	w.equal("another change", w.visit("two", mirror, ""), "")
	w.equal("that head again", w.visit("one", mirror, ""), "poison")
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

func TestAnOpenWindowDoesNotBringBackWhatWasPruned(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.visit("main", mirror, "stale")
	open := w.window().reopen("main")
	open.sh(download, mirror, "more")
	w.home.Output("cb-vm", "disks", "prune", "-C", w.repo.Dir)
	open.stop()
	w.equal("the next window", w.visit("main", mirror, "new"), "")
	w.equal("the one after", w.visit("main", mirror, ""), "new")
}

func TestOnlyAPastTipOfTheTrustedBranchWritesForAll(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.repo.Tag("old").Branch("side").Write("side", "").Commit("Side").Switch("main")
	w.repo.Git("merge", "-q", "--no-ff", "-m", "Merge", "side")
	w.visit("old", mirror, "past-tip")
	w.visit("side", mirror, "merged-in")
	w.equal("the tip", w.visit("main", mirror, ""), "past-tip")

	// With a remote, anyone's change can be checked out as main.
	w.repo.Git("remote", "add", "origin", w.repo.Dir)
	w.repo.Git("update-ref", "refs/remotes/origin/main", "main")
	w.repo.Write("local", "").Commit("Not pushed")
	w.visit("main", mirror, "local")
	w.equal("the remote's tip", w.visit("origin/main", mirror, ""), "past-tip")

	w.home.Output("cb", "config", "set", "sandbox.reuse", "false")
	w.equal("with reuse off", w.visit("origin/main", mirror, ""), "")
}

func TestReuseMustBeAskedFor(t *testing.T) {
	w := newWorld(t)
	mirror := w.mirror()
	w.visit("main", mirror, "base")
	second := w.window().reopen("main")

	plain := w.open()
	out, run := plain.run(script(download, mirror, "plain"))
	if out != "\n" || !run.Fresh {
		t.Errorf("a sandbox that reuses nothing found %q; fresh: %v", out, run.Fresh)
	}
	plain.stop()
	// Whoever opens a sandbox without reuse is promised that nothing stays.
	second.open("main").sh(download, mirror, "promised")
	second.stop()
	w.equal("cb run --reuse", w.cb("run", "--reuse", "sh", "-c", download, "sh", mirror, "").Stdout, "base\n")
}

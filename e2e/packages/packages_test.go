//go:build linux && dist

// Package packages installs cb in each way that it ships, and uses it as an ordinary user, away from the checkout.
package packages

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// shipped returns the one file in CB_DIST that matches a pattern.
func shipped(t *testing.T, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(os.Getenv("CB_DIST"), pattern))
	if len(found) != 1 {
		t.Fatalf("want one %s in CB_DIST, found %q; run make test-dist", pattern, found)
	}
	return found[0]
}

func unpack(t *testing.T, home *harness.Home, archive, prefix string) {
	t.Helper()
	home.Output("mkdir", prefix)
	if out, err := home.Command("tar", "-xzf", archive, "--strip-components", "1", "-C", prefix).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// newUser returns a home whose programs will be in its folder usr, and a change to review.
func newUser(t *testing.T) (*harness.Home, *harness.Repo) {
	home := harness.NewHome(t)
	home.Bin = filepath.Join(home.Dir, "usr", "bin")
	repo := harness.NewRepo(t).Write("a.go", "package a\n").Commit("First").
		Branch("more").Write("a.go", "package a\n\nfunc Added() {}\n").Commit("Second")
	return home, repo
}

func use(t *testing.T, home *harness.Home, repo *harness.Repo) {
	home.DropRoot(filepath.Dir(repo.Dir))
	home.Open(repo).WaitFor("func Added() {}").Keys("g", "s").WaitMatch(`(?s)Added.*Added`).
		Keys("tab", "C").Type("Why?").Keys("ctrl-s").WaitFor("1 thread").Keys("q").WaitExit(0)
	if out := home.Output("cb", "run", "-C", repo.Dir, "--", "cat", "a.go"); !strings.Contains(out, "Added") {
		t.Errorf("cb run printed %q", out)
	}
	home.Output("cb", "doctor")
	if out := home.Output("cb", "review", "status"); !strings.Contains(out, filepath.Join(home.Dir, "data", "reviews.sqlite")) {
		t.Errorf("it does not use the store of releases: %s", out)
	}

	const complete = `_get_comp_words_by_ref() { cur=thr prev=review words=(cb review thr) cword=2; }
		. usr/share/bash-completion/completions/cb && __start_cb 2>/dev/null; echo "${COMPREPLY[@]}"`
	if out := home.Output("bash", "-c", complete); out != "threads\n" {
		t.Errorf("bash completes cb review thr to %q", out)
	}
	if out := home.Output("sh", "-c", "gzip -dcf usr/share/man/man1/cb.1*"); !strings.Contains(out, ".SS cb review submit") {
		t.Errorf("the manual page lacks cb review submit:\n%s", out)
	}
}

func TestTheArchive(t *testing.T) {
	t.Parallel()
	home, repo := newUser(t)
	unpack(t, home, shipped(t, "cb-*-linux-*.tar.gz"), "usr")
	use(t, home, repo)
}

func TestTheDebianPackage(t *testing.T) {
	t.Parallel()
	home, repo := newUser(t)
	home.Output("mkdir", "-p", "var/lib/dpkg")
	home.Output("dpkg", "--root", home.Dir, "--log", os.DevNull, "--force-not-root,depends,bad-path", "--install", shipped(t, "*.deb"))
	use(t, home, repo)
}

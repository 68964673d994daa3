package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// wrapGit returns a home whose git runs a line of shell before each diff-tree, and the folder in which it does.
func wrapGit(t *testing.T, line string) (*harness.Home, string) {
	git, err := exec.LookPath("git")
	dir := harness.TempDir(t)
	if err == nil {
		script := fmt.Sprintf("#!/bin/sh\ncase \" $* \" in *' diff-tree '*) (cd %q; %s) || exit; esac\nexec %q \"$@\"\n", dir, line, git)
		err = os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	home := harness.NewHome(t)
	return home.With("PATH=" + home.Bin + ":" + dir + ":" + os.Getenv("PATH")), dir
}

func removeFile(t *testing.T, path string) {
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
}

// whileHeld is a line for wrapGit that lasts until the file held is gone.
const whileHeld = "while test -e held; do sleep 0.05; done"

func TestAGitWhoseErrorsStayOpenHasNotFailed(t *testing.T) {
	t.Parallel()
	home, dir := wrapGit(t, whileHeld+" >/dev/null &")
	putFile(t, filepath.Join(dir, "held"), "")
	defer removeFile(t, filepath.Join(dir, "held"))
	if got := home.Output("cb-git", "-C", shop(t).Dir, "changed", "main", "discount"); strings.Count(got, "\n") != 3 {
		t.Errorf("got %q", got)
	}
}

func TestAWindowSaysWhyItCannotReadAChange(t *testing.T) {
	t.Parallel()
	home, dir := wrapGit(t, "test ! -e broken || { echo 'fatal: the disk is on fire' >&2; exit 128; }")
	w := openWide(home, shop(t).Write("more.txt", "more\n").Commit("Add more")).WaitFor("+3 −3")
	putFile(t, filepath.Join(dir, "broken"), "")
	w.Keys("+").WaitFor("could not be read")
	w.WaitMatch("R tries again.*\n.*the disk is on fire")
	removeFile(t, filepath.Join(dir, "broken"))
	w.Keys("R").WaitFor("+3 −3")
}

func TestATabThatIsLeftWhileItOpensGetsItsFile(t *testing.T) {
	t.Parallel()
	home, dir := wrapGit(t, whileHeld)
	w := openWide(home.With("CB_PATIENCE=10ms"), shop(t).Write("more.txt", "more\n").Commit("Add more")).WaitFor("+3 −3")
	w.Keys("ctrl-p").Type("manual").WaitFor("manual.txt").Keys("enter").WaitFor("is explained").Keys("t").WaitFor("manual.txt ×  manual.txt ×")
	putFile(t, filepath.Join(dir, "held"), "")
	w.Keys("+").WaitFor("… ×").Keys("g", "t").WaitFor("is explained")
	removeFile(t, filepath.Join(dir, "held"))
	w.WaitFor("manual.txt ×  basket.go ×", "is explained")
}

// Package harness drives cb's built programs as a user would: in a throwaway home, on real repositories, through a
// pseudo-terminal with an emulator behind it.
//
//	home := harness.NewHome(t)
//	repo := harness.NewRepo(t).Write("a.go", "old\n").Commit("base").Write("a.go", "new\n").Commit("head")
//	window := home.Open(repo, "HEAD")
//	window.WaitFor("new").Keys("q").WaitExit(0)
//
// Whatever goes wrong fails the test, and whatever was started ends with it.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// Patience is how long any one wait may take. It only sets how soon a failing test gives up.
const Patience = 30 * time.Second

// T is the part of testing.TB that the harness needs, so that the benchmark can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Root returns the top of the checkout that the process started in, or "" outside one.
func Root() string { return root }

var root = func() string {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir
		}
	}
	return ""
}()

// Make runs make at the top of the checkout.
func Make(args ...string) error {
	cmd := exec.Command("make", append([]string{"-C", Root()}, args...)...)
	cmd.Env = append(os.Environ(), "MAKEFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("make %v: %w\n%s", args, err, out)
	}
	return nil
}

var built string

// Built is Bin, for a caller with no test to fail.
var Built = sync.OnceValues(func() (dir string, err error) {
	if dir := os.Getenv("CB_E2E_BIN"); dir != "" {
		return filepath.Abs(dir)
	}
	if built, err = os.MkdirTemp("", "cb-bin-"); err != nil {
		return "", err
	}
	return built, Make("build", "BIN="+built)
})

// Bin returns the directory of the programs: CB_E2E_BIN if that is set, and otherwise one that is built on first use.
func Bin(t T) string {
	t.Helper()
	dir, err := Built()
	must(t, err)
	return dir
}

// RemoveBuild removes what Bin built. TestMain calls it last.
func RemoveBuild() {
	if built != "" {
		os.RemoveAll(built)
	}
}

// TempDir returns a new directory that lasts as long as the test. Unlike testing's, its path is short enough for
// sockets and for the screen, and holds no symlink.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "cb-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	resolved, err := filepath.EvalSymlinks(dir)
	must(t, err)
	return resolved
}

// Eventually waits for a condition that announces itself by no event, such as the end of somebody else's process.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	retry, deadline := time.Tick(5*time.Millisecond), time.After(Patience)
	for !holds() {
		select {
		case <-retry:
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

package catfile

import (
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/gittest"
)

func newPool(t *testing.T, lifetime time.Duration) *Pool {
	r := gittest.Init(t)
	r.Commit("main", "files", gittest.File("small", "small\n"), gittest.File("large", strings.Repeat("x", 2*maxSkip)))
	private, err := (&git.Private{Cache: t.TempDir()}).Dir(gitdir.Format{Objects: "sha1", Refs: "files"})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := git.NewRunner(gitdir.Dirs{Top: r.Dir, Git: r.Join(".git"), Common: r.Join(".git")}, private)
	if err != nil {
		t.Fatal(err)
	}
	pool := NewPool(runner, lifetime)
	t.Cleanup(pool.Close)
	return pool
}

func TestOnlyAProcessInStepIsKept(t *testing.T) {
	pool := newPool(t, time.Hour)
	for _, test := range []struct {
		names []string
		kept  int
	}{
		{[]string{"main:small"}, 1},
		{[]string{"main:large"}, 0},
		{[]string{"main:large", "main:absent", "main:small"}, 1},
	} {
		answers := 0
		err := pool.Contents(t.Context(), test.names, func(i int, object Object, _ io.Reader) error {
			if answers++; object.Found() == (test.names[i] == "main:absent") {
				t.Errorf("%s is %+v", test.names[i], object)
			}
			return nil
		})
		if err != nil || answers != len(test.names) || len(pool.idle) != test.kept {
			t.Errorf("%v: %d answers, %v, and %d processes kept", test.names, answers, err, len(pool.idle))
		}
	}
}

func TestIdleProcessesExpire(t *testing.T) {
	pool := newPool(t, time.Nanosecond)
	if _, err := pool.Info(t.Context(), "main"); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); pool.alive.Load() > 0; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatal("the process is still there")
		}
	}
}

func FuzzHeader(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add(id + " blob 12")
	f.Add(id)
	f.Fuzz(func(t *testing.T, name string) {
		if object := parseHeader(name + " missing"); object != (Object{}) {
			t.Errorf("a name that was not found passes for %+v", object)
		}
	})
}

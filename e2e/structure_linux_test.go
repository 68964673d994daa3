package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestEveryThreadOfARealWorkerIsConfined(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.NewRepo(t).Write("a.py", traveller).Commit("only")
	home.Output("cb-intel", "-C", repo.Dir, "highlight", "HEAD", "a.py")
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", home.PID("cb-parse")))
	if len(threads) == 0 {
		t.Fatal("the worker has no threads")
	}
	for _, thread := range threads {
		status, err := os.ReadFile(thread)
		if err != nil || !strings.Contains(string(status), "Seccomp:\t2") || !strings.Contains(string(status), "NoNewPrivs:\t1") {
			t.Errorf("%v: %s", err, status)
		}
	}
}

package harness

import (
	"os/exec"
	"path/filepath"
)

// Tool builds a program that is not one of cb's own, such as "cb-intel/tools/barehtml", and returns its path.
func Tool(t T, dir string) string {
	t.Helper()
	program := filepath.Join(TempDir(t), filepath.Base(dir))
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", program, "./"+dir)
	compile.Dir, compile.Env = Root(), append(compile.Environ(), "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("cannot build %s: %v\n%s", dir, err, out)
	}
	return program
}

// Typesetter returns a function that runs cb-view/tools/typeset on a repository, with the home's services.
func (h *Home) Typesetter(repo string) func(args ...string) string {
	program := Tool(h.t, "cb-view/tools/typeset")
	return func(args ...string) string {
		h.Run("cb", "call", "intel.markdown") // which starts the supervisor, or keeps it a while longer
		sockets := filepath.Join(h.Dir, "data", "run")
		return h.Output(program, append([]string{"-sockets", sockets, "-build", h.Status().Build, "-repo", repo}, args...)...)
	}
}

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestEachProgramSaysItsVersion(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	version, ok := strings.CutPrefix(home.Output("cb", "--version"), "cb ")
	if !ok || !strings.Contains(version, "(build ") {
		t.Fatalf("cb gives %q", version)
	}
	for _, program := range []string{"cb", "cb-egress", "cb-git", "cb-intel", "cb-mcp", "cb-parse", "cb-regcache", "cb-store", "cb-view", "cb-vm"} {
		if got := home.Run(program, "--version"); got != (harness.Result{Stdout: program + " " + version}) {
			t.Errorf("%s gives %+v", program, got)
		}
	}
}

// A template can call any method by its name, so the linker must then keep them all. That adds up to half to a program.
func TestAWindowsProgramsRunNoTemplates(t *testing.T) {
	t.Parallel()
	bin := harness.NewHome(t).Bin
	for _, program := range []string{"cb", "cb-git", "cb-intel", "cb-store", "cb-view"} {
		content, err := os.ReadFile(filepath.Join(bin, program))
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(content, []byte("text/template.(*state).evalField")) {
			t.Errorf("%s runs templates; go build -ldflags=-dumpdep shows why", program)
		}
	}
}

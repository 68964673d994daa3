package subprocess

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

func TestADaemonThatHoldsTheOutputChangesNothing(t *testing.T) {
	for code, want := range map[string]string{"0": "/\n<nil>", "3": "/\nexit status 3"} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			lifeline, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer lifeline.Close()
			defer held.Close()
			cmd := exec.Command("sh", "-c", "cat <&3 & pwd; exit $0", code)
			cmd.ExtraFiles = []*os.File{lifeline}
			if out, err := Output(cmd); fmt.Sprint(string(out), err) != want {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}

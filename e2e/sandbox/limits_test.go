//go:build linux

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestAForkBombEndsInside(t *testing.T) {
	w := newWorld(t, "processes = 64")
	b := w.open()
	// It would stop at about a thousand processes, so that it is harmless with no limit. All that it can print is a
	// failure to fork.
	cancel, ended := b.background(script(`
		bomb() { if [ "$1" -gt 0 ]; then bomb $(($1 - 1)) & bomb $(($1 - 1)) & fi; read -r _ </tmp/never; }
		mkfifo /tmp/never; bomb 9 2>&1`))
	cancel()
	<-ended
	harness.Eventually(t, "the sandbox to work again", func() bool {
		out, _ := b.run(script("echo alive | cat"))
		return out == "alive\n"
	})
}

func TestAMemoryHogEndsInside(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	hogs := []string{"hog"}
	if provider != "qemu" { // where memory is polled
		hogs = append(hogs, "headless-hog")
	}
	for _, hog := range hogs {
		_, ended := b.background(script("echo; exec ./probe " + hog))
		if run := <-ended; run.ExitCode != 137 || provider != "qemu" && !strings.Contains(run.Reason, "sandbox.memory_mib") {
			t.Errorf("the %s ended as %+v", hog, run)
		}
	}
	w.equal("afterwards", b.sh("echo alive"), "alive\n")
}

func TestAFullDiskEndsInside(t *testing.T) {
	w := newWorld(t, "disk_gib = 1")
	b := w.open()
	out, run := b.run(script(`fallocate -l 700M a && fallocate -l 700M /tmp/b && mkfifo /tmp/never && cat /tmp/never`))
	if !strings.Contains(out, "No space left") && !strings.Contains(run.Reason, "sandbox.disk_gib") {
		t.Errorf("got %q and %+v", out, run)
	}
}

// A counter fails once it has taken enough.
type counter struct{ left int }

func (c *counter) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		return 0, errors.New("enough")
	}
	return len(p), nil
}

func TestEndlessOutputIsBounded(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	_, err := b.exec(t.Context(), script("yes"), wire.Streams{Stdout: &counter{20 << 20}})
	w.refused("a reader that leaves", err, wire.Internal, "enough")

	_, run := b.run(script("yes | head -c 3000000; echo end"))
	record, err := api.VMRun.Call(t.Context(), w.client, api.VMRunParams{Token: b.token, Run: run.ID})
	if err != nil || len(record.Output) != api.MaxRunOutput || record.OutputBytes != 3000004 || !strings.HasSuffix(string(record.Output), "y\nend\n") {
		t.Errorf("the record has %d of %d bytes, %v", len(record.Output), record.OutputBytes, err)
	}
	for size, cut := range map[int]bool{1 << 20: false, 1<<20 + 1: true} {
		if r := w.report("sh", "-c", fmt.Sprint("yes | head -c ", size)); len(r.Stdout) != 1<<20 || r.Truncated != cut {
			t.Errorf("of %d bytes, the report has %d; truncated: %v", size, len(r.Stdout), r.Truncated)
		}
	}
}

func TestKillingTheServiceLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.home.Output("cb", "config", "set", "remote.reconnect_seconds", "2")
	b := w.open()
	_, ended := b.background(script("echo; cat"))
	service, machines, spool := w.home.Service(api.ServiceVM).PID, w.machines(), w.spool()
	before, _ := os.ReadDir(spool)
	if len(machines) == 0 || len(before) == 0 {
		t.Fatalf("nothing to leave: %v, %v", machines, before)
	}
	w.home.Kill(service)
	<-ended
	harness.Eventually(t, "the machines to end", func() bool {
		return !slices.ContainsFunc(machines, func(pid string) bool { return stat("/proc/"+pid+"/stat") != nil })
	})
	w.window()
	harness.Eventually(t, "the leftovers to go", func() bool { left, _ := os.ReadDir(spool); return len(left) == 0 })
}

func TestASandboxEndsWhenItIsStoppedOrItsLeaseEnds(t *testing.T) {
	w := newWorld(t)
	stopped, left := w.open(), w.open()
	_, ended := left.background(script("echo; cat"))
	_, err := api.VMStop.Call(t.Context(), w.client, stopped.SandboxParams)
	w.must(err)
	_, err = stopped.exec(t.Context(), script("true"), wire.Streams{})
	w.refused("a stopped sandbox", err, wire.NotFound, "it was stopped")
	left.close()
	w.equal("a run whose lease ends", string((<-ended).Status), string(api.RunCancelled))
}

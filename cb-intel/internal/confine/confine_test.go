package confine

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The probe is a program of its own because the race detector cannot live within the memory limit.
func TestAConfinedProcessCanOnlyCompute(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "cb-") //nolint:usetesting // t.TempDir may be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	probe, file := filepath.Join(dir, "probe"), filepath.Join(dir, "file")
	if out, err := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", probe, "./testdata/probe").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := os.WriteFile(file, []byte("a"), 0o600); err != nil {
		t.Fatal(err)
	}
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		return listener.Addr().String()
	}
	unixSocket, tcpAddress := listen("unix", filepath.Join(dir, "socket")), listen("tcp", "127.0.0.1:0")

	for mode, want := range map[string]string{"free": "read stat create unix tcp exec signal compute ", "confined": "compute "} {
		if got, err := exec.Command(probe, mode, file, unixSocket, tcpAddress).CombinedOutput(); string(got) != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", mode, got, err, want)
		}
	}
}

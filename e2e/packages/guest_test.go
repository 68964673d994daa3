//go:build linux && dist && qemu

package packages

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAnInstalledCBBootsTheGuestsArchive(t *testing.T) {
	t.Parallel()
	home, repo := newUser(t)
	unpack(t, home, shipped(t, "cb-*-linux-*.tar.gz"), "usr")
	unpack(t, home, shipped(t, "cb-guest-*.tar.gz"), ".local")
	home.DropRoot(filepath.Dir(repo.Dir))
	home.Output("cb", "config", "set", "sandbox.emulate", "true", "sandbox.require_vm", "true")
	out, err := home.Command("cb", "run", "-C", repo.Dir, "--", "cat", "/proc/version", "a.go").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "(cb@guest)") || !strings.Contains(string(out), "Added") {
		t.Errorf("%v: %s", err, out)
	}
}

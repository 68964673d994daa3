//go:build linux && qemu

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

const provider = "qemu"

func TestAVMHasItsOwnKernelAndStartsUnasked(t *testing.T) {
	w := newWorld(t, "require_vm = true")
	window := w.window()
	params := window.params("HEAD")
	params.Automatic = true
	sandbox, err := api.VMOpen.Call(t.Context(), w.client, params)
	if err != nil || sandbox.Isolation != api.IsolationVM {
		t.Fatalf("got %+v, %v", sandbox, err)
	}
	b := window.open("HEAD")
	w.contains("the kernel", b.sh("cat /proc/version"), "(cb@guest)")
	w.equal("modules", b.sh("ls /proc/modules 2>/dev/null"), "")
	w.equal("network cards", b.sh(`grep -i 1af4 /proc/bus/pci/devices | cut -f2 | grep '1000$\|1041$'`), "")
	w.equal("renaming a directory", b.sh(`perl -e 'rename "dir", "moved" or die $!'; cat moved/a.txt`), "committed\n")
}

// The Virtualization framework's way to the agent is tried on the guest's own loopback, since QEMU is given no vsock.
func TestTheAgentsVsockListener(t *testing.T) {
	w := newWorld(t)
	program := filepath.Join(harness.TempDir(t), "link.test")
	w.must(buildForGuest("test", "-c", "-tags", "inguest", "-o", program, "code-browser/guest/internal/link"))
	content, err := os.ReadFile(program)
	w.must(err)
	w.repo.Write("link.test", string(content)).Executable("link.test").Commit("The test")
	if out := w.open().sh("./link.test -test.v"); !strings.Contains(out, "--- PASS: TestVsock") {
		t.Error(out)
	}
}

func TestAMachineThatCannotBootSaysWhy(t *testing.T) {
	w := newWorld(t)
	broken := harness.TempDir(t)
	images, _ := filepath.Glob(os.Getenv("CB_GUEST") + "/*")
	for _, file := range images {
		if name := filepath.Base(file); strings.HasPrefix(name, "root") {
			w.write(filepath.Join(broken, name), strings.Repeat("not a file system", 1000))
		} else {
			w.must(os.Symlink(file, filepath.Join(broken, name)))
		}
	}
	w.home = w.home.With("CB_GUEST=" + broken)
	w.contains("a damaged image", w.report("true").Reason, "cannot mount erofs")
	w.must(os.RemoveAll(broken))
	w.contains("no image", w.report("true").Reason, "run make guest")
}

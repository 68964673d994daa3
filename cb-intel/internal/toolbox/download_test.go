//go:build clients

package toolbox

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyThePinnedBytesAreDownloaded(t *testing.T) {
	mux := http.NewServeMux()
	for mirror, content := range map[string]string{"/right/debian": "pinned", "/wrong/debian": "altered", "/other/debian-security": "pinned"} {
		mux.HandleFunc(mirror+"/a.deb", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	home := t.TempDir()
	download := func(mirrors ...string) (string, error) {
		cmd := exec.Command("sh", "-c", Shell(installScript), "sh", "download", fmt.Sprintf("%x", sha256.Sum256([]byte("pinned"))), "debian", "a.deb")
		for _, mirror := range mirrors {
			cmd.Args = append(cmd.Args, server.URL+mirror)
		}
		cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := download("/wrong/debian", "/other/debian-security"); err == nil || !strings.Contains(out, "does not match its pinned SHA-256") {
		t.Errorf("%v: %s", err, out)
	}
	out, err := download("/gone/debian", "/wrong/debian", "/right/debian")
	if got, _ := os.ReadFile(filepath.Join(home, "package")); err != nil || string(got) != "pinned" {
		t.Errorf("got %q, %v: %s", got, err, out)
	}
}

//go:build linux

package server

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/authority"
)

// certify writes cert.pem and key.pem for localhost, from a new authority whose certificate is in ca.pem.
func certify(u user, dir string) {
	u.Helper()
	issuer := authority.New(func() (string, error) { return u.TempDir(), nil })
	root, err := issuer.Root([]string{"localhost"})
	u.must(err)
	leaf, err := issuer.Leaf("localhost")
	u.must(err)
	key, err := x509.MarshalPKCS8PrivateKey(leaf.PrivateKey)
	u.must(err)
	for name, content := range map[string][]byte{
		"ca.pem":   root,
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: leaf.Certificate[0]}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		u.must(os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

// startTLS returns the server's own address, and the folder of certify.
func startTLS(t *testing.T) (u user, address, dir string) {
	t.Parallel()
	u, dir = join(t, served.New(t), "alice"), harness.TempDir(t)
	certify(u, dir)
	u.server.Start("--tls-cert", dir+"/cert.pem", "--tls-key", dir+"/key.pem")
	return u, strings.Replace(u.server.Direct, "127.0.0.1", "localhost", 1), dir
}

func TestCBRunsOverTLS(t *testing.T) {
	u, address, dir := startTLS(t)
	home, repo := harness.NewHome(t), harness.NewRepo(t).Write("a.txt", "committed\n").Commit("First")
	run := func() string {
		result := home.Run("cb", "run", "-C", repo.Dir, "--provider", "remote", "cat", "a.txt")
		return fmt.Sprint(result.Code, " ", result.Stdout, result.Stderr)
	}
	set := func(key, value string) { home.Output("cb", "config", "set", key, value) }
	u.contains("no server", run(), "cb config set remote.url")
	set("remote.url", address+"/v1/")
	u.contains("no token", run(), "remote.token_file")
	set("remote.token_command", "echo cbt_wrong")
	u.contains("an unknown authority", run(), "remote.ca_file")
	set("remote.ca_file", dir+"/ca.pem")
	u.contains("a wrong token", run(), "missing, wrong or revoked")
	set("remote.token_command", "cat "+u.TokenFile)
	u.equal("all set", run(), "0 committed\n")
	u.contains("the providers", home.Output("cb-vm", "providers"), `{"name":"remote","isolation":"namespace","chosen":false`)

	certify(u, dir)
	harness.Eventually(t, "the renewed certificate", func() bool {
		return strings.Contains(home.Output("cb-vm", "providers"), "namespace at "+address)
	})
	for _, unsafe := range []string{"http://server.example", "https://alice:secret@server.example", "server.example:7420"} {
		if result := home.Run("cb", "config", "set", "remote.url", unsafe); result.Code == 0 || strings.Contains(result.Stderr, "secret") {
			t.Errorf("%s: got %+v", unsafe, result)
		}
	}
}

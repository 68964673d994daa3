package authority

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
)

func in(dir string) *Authority { return New(func() (string, error) { return dir, nil }) }

func root(t *testing.T, a *Authority, hosts ...string) *x509.Certificate {
	t.Helper()
	text, err := a.Root(hosts)
	if err != nil {
		t.Fatal(err)
	}
	block, _ := pem.Decode(text)
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	return certificate
}

func leaf(t *testing.T, a *Authority, host string) *x509.Certificate {
	t.Helper()
	certificate, err := a.Leaf(host)
	if err != nil {
		t.Fatal(err)
	}
	return certificate.Leaf
}

func TestTheKeyVouchesOnlyForTheRootsHosts(t *testing.T) {
	dir, roots := t.TempDir(), x509.NewCertPool()
	roots.AddCert(root(t, in(dir), "git.test", "forge.test", "api.forge.test"))
	restarted := in(dir)
	for host, want := range map[string]bool{
		"git.test": true, "forge.test": true, "api.forge.test": true, "bank.test": false, "mygit.test": false, "a.git.test": false,
	} {
		if _, err := leaf(t, restarted, host).Verify(x509.VerifyOptions{Roots: roots, DNSName: host}); (err == nil) != want {
			t.Errorf("%s: %v", host, err)
		}
	}
	if _, err := restarted.Root(nil); err == nil {
		t.Error("there is a root without constraints")
	}
	if info, err := os.Stat(filepath.Join(dir, "ca.key")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key is %v, %v", info, err)
	}
}

func TestCertificatesCarryKeyIdentifiers(t *testing.T) {
	a := in(t.TempDir())
	root, leaf := root(t, a, "git.test"), leaf(t, a, "git.test")
	if len(root.SubjectKeyId) == 0 || len(leaf.SubjectKeyId) == 0 || !bytes.Equal(leaf.AuthorityKeyId, root.SubjectKeyId) {
		t.Errorf("the root is %x, and the leaf %x by %x", root.SubjectKeyId, leaf.SubjectKeyId, leaf.AuthorityKeyId)
	}
}

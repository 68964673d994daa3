package e2e

import (
	"archive/zip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

const forgeToken = "forge-token-0123456789"

// tlsSite starts a server on loopback, and returns its HOST:PORT and the file of its certificate.
func tlsSite(t *testing.T, handler http.Handler) (target, certificate string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "site"}, DNSNames: []string{"site.localhost"}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return localName(server), putFile(t, filepath.Join(harness.TempDir(t), "site.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
}

// through returns the home with its commands pointed at the proxy, and trusting one certificate.
func (p egressProxy) through(home *harness.Home, ca string) *harness.Home {
	url := "http://" + p.addr
	return home.With("http_proxy="+url, "https_proxy="+url, "GIT_TERMINAL_PROMPT=0",
		"GIT_SSL_CAINFO="+ca, "SSL_CERT_FILE="+ca, "CURL_CA_BUNDLE="+ca, "PIP_CERT="+ca, "NODE_EXTRA_CA_CERTS="+ca)
}

func (p egressProxy) waitTraffic() {
	p.t.Helper()
	p.waitEvent("bytes", func(e api.EgressEvent) bool { return e.Verdict == egress.Allowed && e.Bytes > 0 })
}

// privateForge serves app.git and sibling.git to whoever has the one token.
func privateForge(t *testing.T, home *harness.Home) (target, certificate string) {
	root, repo := harness.TempDir(t), harness.NewRepo(t).Write("README", "private\n").Commit("First")
	for _, name := range []string{"app.git", "sibling.git"} {
		home.Output("git", "clone", "--quiet", "--bare", repo.Dir, filepath.Join(root, name))
	}
	backend := &cgi.Handler{
		Path: filepath.Join(strings.TrimSpace(home.Output("git", "--exec-path")), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	return tlsSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != forgeToken:
			http.Error(w, "who are you?", http.StatusUnauthorized)
		case strings.HasPrefix(r.URL.Path, "/app.git/echo"):
			http.Error(w, "you sent "+password+" as "+r.Header.Get("Authorization"), http.StatusForbidden) // git shows the text
		default:
			backend.ServeHTTP(w, r)
		}
	}))
}

func TestEgressLetsGitCloneOneRepositoryWithoutItsToken(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	forge, certificate := privateForge(t, home)
	config := putFile(t, filepath.Join(home.Dir, "egress.toml"), fmt.Sprintf(`[egress]
allow_private = [%[1]q]

[egress.credentials.app]
host = %[1]q
paths = ["/app.git"]
methods = ["GET", "POST"]
user = "x-access-token"
env = "FORGE_TOKEN"
`, forge))
	p := startEgress(t, home.With("FORGE_TOKEN="+forgeToken, "SSL_CERT_FILE="+certificate), "--config", config)
	box := p.through(home, putFile(t, filepath.Join(home.Dir, "ca.pem"), home.Output("cb-egress", "ca", "--config", config)))

	box.Output("git", "clone", "https://"+forge+"/app.git")
	wantText(t, contentOf(filepath.Join(home.Dir, "app", "README")), "private")
	wantText(t, box.Run("git", "clone", "https://"+forge+"/sibling.git").Stderr, "could not read Username")
	wantText(t, box.Run("git", "clone", "https://"+forge+"/app.git/echo").Stderr, "you sent "+strings.Repeat("*", len(forgeToken))+" as Basic ****")
	p.waitEvent("the credential", func(e api.EgressEvent) bool { return e.Credential == "app" })
}

func TestEgressGrantsACredentialForTheLengthOfACall(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	forge, certificate := privateForge(t, home)
	control := filepath.Join(home.Dir, "control.sock")
	p := startEgress(t, home.With("SSL_CERT_FILE="+certificate), "--allow-private", forge, "--control", control)
	credential := egress.Credential{
		Host: forge, Paths: []string{"/app.git"}, Methods: []string{"GET", "POST"}, User: "me", Command: []string{"echo", forgeToken},
	}
	grantCredential(t, control, credential, func(ca string) {
		p.through(home, putFile(t, filepath.Join(home.Dir, "ca.pem"), ca)).Output("git", "clone", "https://"+forge+"/app.git")
	})
	harness.Eventually(t, "git to meet the forge itself", func() bool {
		return strings.Contains(p.through(home, certificate).Run("git", "ls-remote", "https://"+forge+"/app.git").Stderr, "could not read Username")
	})
}

func writeZip(t *testing.T, w io.Writer, files map[string]string) {
	archive := zip.NewWriter(w)
	for name, content := range files {
		file, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(file, content)
		}
		if err != nil {
			t.Error(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Error(err)
	}
}

func TestEgressCarriesGo(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	registry, certificate := tlsSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Ext(r.URL.Path) {
		case ".info":
			fmt.Fprint(w, `{"Version":"v1.0.0"}`)
		case ".mod":
			fmt.Fprint(w, "module lib.example/a\n")
		default:
			writeZip(t, w, map[string]string{"lib.example/a@v1.0.0/a.go": "package a\n"})
		}
	}))
	p := startEgress(t, home, "--allow-private", registry)
	p.through(home, certificate).With("GOPROXY=https://"+registry, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local").
		Output("go", "mod", "download", "lib.example/a@v1.0.0")
	p.waitTraffic()
}

func TestEgressLearnsWhatACommandNeeds(t *testing.T) {
	t.Parallel()
	home, listed, unlisted := harness.NewHome(t), helloServer(t), helloServer(t)
	// A parent that resolves is how a public name can be reached without leaving loopback.
	parent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			if err = errors.Join(err, conn.Close()); err != nil {
				t.Error(err)
			}
		}
	}))
	defer parent.Close()
	const script = `for url; do git ls-remote "$url"; done; echo chatter; exit 7`

	got := home.Run("cb-egress", "learn", "--allow-private", listed, "--config", "new.toml", "--save", "--",
		"sh", "-c", script, "-", "http://"+listed, "http://"+unlisted)
	wantText(t, got.Stdout, fmt.Sprintf(`{"rule":%q,"private":true,"listed":true}`, listed))
	wantText(t, got.Stdout, fmt.Sprintf(`{"rule":%q,"private":true,"listed":false}`, unlisted))
	if saved := contentOf(filepath.Join(home.Dir, "new.toml")); got.Code != 7 || strings.Contains(got.Stdout, "chatter") || strings.Contains(saved, "localhost") {
		t.Errorf("got %+v, and saved %q", got, saved)
	}

	home.Run("cb-egress", "learn", "--parent", parent.URL, "--parent-resolves", "--config", "new.toml", "--save", "--",
		"sh", "-c", script, "-", "https://public.localhost", "https://public.localhost:8443")
	wantText(t, contentOf(filepath.Join(home.Dir, "new.toml")), `allow = ["public.localhost", "public.localhost:8443"]`)
}

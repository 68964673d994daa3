//go:build linux

package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// fetch asks from inside the sandbox: at its proxy's port, and trusting only its roots. It returns the status and the body.
func (b box) fetch(method, address, authorization string) string {
	b.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(b.sh(`tail -n 100 "$SSL_CERT_FILE"`)))
	client := http.Client{Timeout: harness.Patience, Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Host: "proxy.invalid"}), TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() {
				defer far.Close()
				_, _ = api.VMDial.Call(b.Context(), b.client, api.VMDialParams{SandboxParams: b.SandboxParams, Port: 3128}, wire.Streams{Stdin: far, Stdout: far})
			}()
			return near, nil
		},
	}}
	request, err := http.NewRequestWithContext(b.Context(), method, address, nil)
	b.must(err)
	request.Header.Set("Authorization", authorization)
	request.Header.Set(api.RegcacheVia, "chosen-by-the-sandbox")
	reply, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(reply.StatusCode, " ", string(body))
}

// sites has the user trust an authority for some hosts. It returns a function that serves one, and gives its HOST:PORT.
func (w *world) sites(hosts ...string) (serve func(host string, handler http.HandlerFunc) string) {
	sites := authority.New(func() (string, error) { return w.TempDir(), nil })
	root, err := sites.Root(hosts)
	w.must(err)
	w.home = w.home.With("SSL_CERT_FILE=" + w.write(filepath.Join(w.home.Dir, "roots.pem"), string(root)))
	return func(host string, handler http.HandlerFunc) string {
		leaf, err := sites.Leaf(host)
		w.must(err)
		server := httptest.NewUnstartedServer(handler)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{*leaf}}
		server.StartTLS()
		w.Cleanup(server.Close)
		return fmt.Sprint(host, ":", server.Listener.Addr().(*net.TCPAddr).Port)
	}
}

func TestSandboxesShareTheRegistryCache(t *testing.T) {
	w := newWorld(t)
	serve := w.sites("registry.localhost", "cdn.localhost")
	layer := strings.Repeat(rand.Text(), 4000)
	var fetches atomic.Int32
	cdn := serve("cdn.localhost", func(rw http.ResponseWriter, r *http.Request) {
		if r.Header["Authorization"] != nil {
			t.Errorf("the CDN got %q", r.Header["Authorization"])
		}
		if r.Method == http.MethodGet {
			fetches.Add(1)
		}
		http.ServeContent(rw, r, "", time.Time{}, bytes.NewReader([]byte(layer)))
	})
	registry := serve("registry.localhost", func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "good":
			http.Error(rw, "who are you?", http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/blobs/sha256:"):
			http.Redirect(rw, r, "https://"+cdn, http.StatusTemporaryRedirect)
		default:
			fmt.Fprint(rw, r.Method, " ", r.URL.Path)
		}
	})
	blobs := "https://" + registry + "/v2/app/blobs/"
	blob := fmt.Sprintf("%ssha256:%x", blobs, sha256.Sum256([]byte(layer)))
	// The proxy has a credential for the CDN, which a redirect must not get either.
	w.configure(fmt.Sprintf("registries = [%q]\n[egress.credentials.cdn]\nhost = %q\npaths = ['/']\nenv = 'SECRET'", registry, cdn))
	w.home.Output("cb", "config", "set", "egress.allow_private", registry)
	first := w.open()

	w.equal("a push", first.fetch("POST", blobs+"uploads/", "good"), "200 POST /v2/app/blobs/uploads/")
	w.contains("an unlisted CDN", first.fetch("GET", blob, "good"), cdn+" is not on the allow-list")
	events, _, err := api.EgressWatch.Collect(t.Context(), w.client, api.EgressWatchParams{Client: first.Sandbox, Once: true})
	if w.must(err); !slices.ContainsFunc(events, func(e api.EgressEvent) bool { return e.Host == "cdn.localhost" && e.Verdict == egress.Blocked }) {
		t.Errorf("the sandbox's log lacks the CDN: %+v", events)
	}

	w.home.Output("cb", "config", "set", "egress.allow_private", registry+","+cdn)
	harness.Eventually(t, "the new rule", func() bool { return first.fetch("GET", blob, "good") == "200 "+layer })
	harness.Eventually(t, "the layer to be stored", func() bool { return strings.Contains(w.home.Output("cb-regcache", "stats"), `"objects":1,`) })
	second := w.open()
	w.contains("no credentials", second.fetch("GET", blob, "bad"), "401 who are you?")
	w.contains("a second sandbox", second.fetch("GET", blob, "good"), "200 "+layer)
	if fetches.Load() != 1 {
		t.Errorf("the CDN sent the layer %d times", fetches.Load())
	}
	if got := second.fetch("GET", blobs+"sha256:"+strings.Repeat("0", 64), "good"); strings.HasPrefix(got, "200") {
		t.Error("a layer was served under another digest")
	}

	// The registries' authority vouches for nothing else, even with its key.
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(second.sh(`tail -n 100 "$SSL_CERT_FILE"`)))
	own := authority.New(func() (string, error) { return filepath.Join(w.home.Dir, "data", "regcache"), nil })
	for host, trusted := range map[string]bool{"registry.localhost": true, "cdn.localhost": false, "x.registry.localhost": false} {
		leaf, err := own.Leaf(host)
		w.must(err)
		if _, err := leaf.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots}); (err == nil) != trusted {
			t.Errorf("a certificate for %s: %v", host, err)
		}
	}

	// A cache that cannot start costs only its speed.
	dir := filepath.Join(w.home.Dir, "cache", "regcache")
	w.must(os.RemoveAll(dir))
	w.write(dir, "in the way")
	w.home.Kill(w.home.Service(api.ServiceRegcache).PID)
	w.contains("with no cache", second.fetch("GET", strings.Replace(blob, "/blobs/", "/manifests/", 1), "good"), "200 GET /v2/app/manifests/")
}

func TestAPrivateRegistryIsReachedWithTheProxysCredential(t *testing.T) {
	w := newWorld(t)
	const layer = "a private layer"
	registry := w.sites("registry.localhost")("registry.localhost", func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != w.canary {
			http.Error(rw, "who are you?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(rw, layer)
	})
	blob := func(repository string) string {
		return fmt.Sprintf("https://%s/v2/%s/blobs/sha256:%x", registry, repository, sha256.Sum256([]byte(layer)))
	}
	configure := func(credential string) {
		w.configure(fmt.Sprintf("registries = [%q]", registry), credential)
		w.home.Output("cb", "config", "set", "egress.allow_private", registry)
	}
	configure("")
	w.open() // which leaves a spare machine that knows of no credential

	configure(fmt.Sprintf("[egress.credentials.registry]\nhost = %q\npaths = ['/v2/team']\nenv = 'SECRET'", registry))
	b := w.open()
	w.equal("in the credential's scope", b.fetch("GET", blob("team/app"), ""), "200 "+layer)
	w.contains("outside it", b.fetch("GET", blob("other/app"), ""), "401 who are you?")
	w.contains("the cache", w.home.Output("cb-regcache", "stats"), `"objects":0,`)
}

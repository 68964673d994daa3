//go:build docker && linux

package docker

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/authority"
)

// The hosts of an internet.
const (
	registryHost = "registry.example"
	// siteHost answers each request with "hello from" and its path, unless a test adds to the internet's sites.
	siteHost = "site.example"
)

// An internet is all that a test's sandboxes can reach. It is on loopback, behind a parent proxy, and its certificates
// come from an authority that only the test's user trusts.
type internet struct {
	parent string // the proxy's URL
	roots  string // a file
	// sites takes more handlers for siteHost, over HTTP and HTTPS alike.
	sites *http.ServeMux
	// registry leads straight to docker-registry, whatever the host.
	registry http.RoundTripper
	// fetches counts the requests for the content of a blob that have come through the proxy.
	fetches atomic.Int32
	// trickle, if set, is a repository whose next blob never ends.
	trickle atomic.Pointer[string]
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func newInternet(t *testing.T) *internet {
	dir := harness.TempDir(t)
	i := &internet{roots: filepath.Join(dir, "roots.pem"), sites: http.NewServeMux(), registry: startRegistry(t)}
	issuer := authority.New(func() (string, error) { return dir, nil })
	root, err := issuer.Root([]string{registryHost, siteHost})
	must(t, err)
	must(t, os.WriteFile(i.roots, root, 0o644))

	i.sites.HandleFunc(siteHost+"/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "hello from", r.URL.Path) })
	registry := &httputil.ReverseProxy{Transport: i.registry, Rewrite: func(r *httputil.ProxyRequest) {
		if r.In.Method == http.MethodGet && strings.Contains(r.In.URL.Path, "/blobs/") {
			i.fetches.Add(1)
		}
		r.Out.URL.Scheme, r.Out.URL.Host = "http", registryHost
	}}
	i.sites.Handle(registryHost+"/", registry)
	i.sites.HandleFunc("GET "+registryHost+"/v2/{repository}/blobs/{digest}", func(w http.ResponseWriter, r *http.Request) {
		if slow := i.trickle.Load(); slow != nil && *slow == r.PathValue("repository") && i.trickle.CompareAndSwap(slow, nil) {
			trickle(w, r)
		} else {
			registry.ServeHTTP(w, r)
		}
	})
	plain, secure := httptest.NewServer(i.sites), httptest.NewUnstartedServer(i.sites)
	secure.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return issuer.Leaf(hello.ServerName) }}
	secure.StartTLS()
	parent := httptest.NewServer(tunnels{"80": plain.Listener.Addr().String(), "443": secure.Listener.Addr().String()})
	for _, server := range []*httptest.Server{plain, secure, parent} {
		t.Cleanup(server.Close)
	}
	i.parent = parent.URL
	return i
}

// trickle sends just enough that nothing takes it for stalled.
func trickle(w http.ResponseWriter, r *http.Request) {
	for tick := time.Tick(5 * time.Second); r.Context().Err() == nil; <-tick {
		fmt.Fprint(w, " ")
		_ = http.NewResponseController(w).Flush() // the context says when the client has left
	}
}

// tunnels is a proxy that leads each port of the internet's hosts to an address.
type tunnels map[string]string

func (to tunnels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, port, _ := net.SplitHostPort(r.Host)
	if r.Method != http.MethodConnect || host != registryHost && host != siteHost || to[port] == "" {
		http.Error(w, "no such host", http.StatusBadGateway)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", to[port])
	if err != nil {
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// startRegistry runs Debian's docker-registry on a Unix socket.
func startRegistry(t *testing.T) http.RoundTripper {
	dir := harness.TempDir(t)
	config, socket := filepath.Join(dir, "config.yml"), filepath.Join(dir, "socket")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `version: 0.1
log: {level: error, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: %q}}
http: {net: unix, addr: %q}
`, dir, socket), 0o644))
	cmd := exec.CommandContext(t.Context(), "docker-registry", "serve", config)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed
	harness.Eventually(t, "the registry", func() bool { _, err := os.Stat(socket); return err == nil })
	return &http.Transport{Dial: func(string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
}

package main

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"code-browser/e2e/harness"
)

const (
	layerBytes = 256 << 20
	pullers    = 20
	// gigabit is in bytes a second.
	gigabit = 125_000_000
)

// A shelf is nginx, serving blobs over TLS as a registry would. It is the mirror's upstream, and its peer.
type shelf struct {
	url, dir, certificate, key string
	client                     *http.Client
}

func (b *bench) regcache() {
	defer b.unwind(len(b.cleanups))
	s := b.startShelf()
	large, small := b.shelve(s, layerBytes), b.shelve(s, layerBytes/16)
	rounds, m := min(b.rounds, 7), b.startMirror(s)
	// A client hashes what it pulls. For a hit that is left out, since it would hide the servers' difference.
	pull := func(url string, hashed bool) func() float64 {
		return func() float64 { _, last := b.pullLayer(s, url, large, hashed); return last }
	}
	b.storeLayer(s, m, large)
	times := medians(rounds, []func() float64{pull(m.url, false), pull(s.url, false)})
	printRatio("regcache, a hit of 256 MiB", times[0], times[1], "ms", "nginx", 1.2)

	far := s
	far.url = "https://" + b.startGigabitLink(strings.TrimPrefix(s.url, "https://"))
	farMirror := b.startMirror(far)
	for _, link := range []struct {
		name, url string
		mirror
	}{{"at 1 Gbit/s", far.url, farMirror}, {"on bare loopback", s.url, m}} {
		var firsts []float64
		times = medians(rounds, []func() float64{func() float64 {
			first, last := b.storeLayer(s, link.mirror, large)
			firsts = append(firsts, first)
			return last
		}, pull(link.url, true)})
		printRatio("regcache, a miss "+link.name, times[0], times[1], "ms", "a direct pull", 1.2)
		printRatio("regcache, its first byte", median(firsts), times[0], "ms", "its last", 0.1)
	}

	b.home.Output("cb-regcache", "prune")
	var group sync.WaitGroup
	errs := make([]error, pullers)
	for i := range errs {
		group.Go(func() { _, _, errs[i] = s.pull(farMirror.url, "crowded", small, true) })
	}
	group.Wait()
	b.check(errors.Join(errs...))
	printRatio("regcache, fetches for 20 pulls at once", float64(b.countIn(filepath.Join(s.dir, "access.log"), "GET /v2/crowded/")), 1, "", "the budget", 1)

	peak := func(digest string) float64 {
		fresh := b.startMirror(s)
		b.storeLayer(s, fresh, digest)
		b.pullLayer(s, fresh.url, digest, false)
		return b.peakMemory(fresh.pid)
	}
	printRatio("regcache, peak memory for 256 MiB", peak(large), peak(small), "MiB", "for 16 MiB", 1.2)
}

func (b *bench) startShelf() shelf {
	// Only its certificate for loopback is wanted.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	b.check(err)
	addr, roots := b.freeAddr(), x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	s := shelf{
		url: "https://" + addr, dir: harness.TempDir(b),
		certificate: b.writeConfig("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))),
		key:         b.writeConfig("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
		client:      &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	config := b.writeConfig("nginx.conf", fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log access.log;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	server {
		listen %s ssl; ssl_certificate %q; ssl_certificate_key %q;
		ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;
		location /v2/plain/blobs/ { alias ./; }
		location /v2/crowded/blobs/ { alias ./; }
	}
}
`, addr, s.certificate, s.key))
	b.startProxy(addr, b.home.Command(b.peer("nginx"), "-p", s.dir, "-e", "error.log", "-c", config))
	return s
}

// startGigabitLink relays connections to a server, and paces its replies. nginx's own limit would send them in bursts.
func (b *bench) startGigabitLink(server string) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	b.Cleanup(func() { listener.Close() })
	relay := func(near net.Conn) {
		defer near.Close()
		far, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		const piece, slack = 256 << 10, 10 * time.Millisecond
		for due := time.Now(); err == nil; time.Sleep(time.Until(due)) {
			_, err = io.CopyN(near, far, piece)
			// A link that stood idle has saved up no more than the slack, which makes up for late wakings.
			due = due.Add(max(time.Since(due)-slack, 0) + piece*time.Second/gigabit)
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay(conn)
		}
	}()
	return listener.Addr().String()
}

func (b *bench) shelve(s shelf, size int) (digest string) {
	content := make([]byte, size)
	rand.Read(content)
	digest = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	b.check(os.WriteFile(filepath.Join(s.dir, digest), content, 0o644))
	return digest
}

type mirror struct {
	url, log string
	pid      int
}

func (b *bench) startMirror(s shelf) mirror {
	addr := b.freeAddr()
	log, err := os.Create(filepath.Join(harness.TempDir(b), "log"))
	b.check(err)
	defer log.Close()
	cmd := b.home.With("SSL_CERT_FILE="+s.certificate).
		Command("cb-regcache", "serve", "--listen", addr, "--upstream", s.url, "--tls-cert", s.certificate, "--tls-key", s.key)
	cmd.Stdout = log
	return mirror{"https://" + addr, log.Name(), b.startProxy(addr, cmd).pid}
}

// storeLayer times a miss, and then waits for it to reach the disk, which would slow the next sample.
func (b *bench) storeLayer(s shelf, m mirror, digest string) (first, last float64) {
	const stored = `"event":"stored"`
	b.home.Output("cb-regcache", "prune")
	before := b.countIn(m.log, stored)
	first, last = b.pullLayer(s, m.url, digest, true)
	harness.Eventually(b, "the layer to be stored", func() bool { return b.countIn(m.log, stored) > before })
	return first, last
}

func (b *bench) pullLayer(s shelf, url, digest string, hashed bool) (first, last float64) {
	first, last, err := s.pull(url, "plain", digest, hashed)
	b.check(err)
	return first, last
}

// pull returns the milliseconds to a blob's first byte and to its last.
func (s shelf) pull(url, repository, digest string, hashed bool) (first, last float64, err error) {
	start := time.Now()
	reply, err := s.client.Get(url + "/v2/" + repository + "/blobs/" + digest)
	if err != nil {
		return 0, 0, err
	}
	defer reply.Body.Close()
	sum, to := sha256.New(), io.Discard
	if hashed {
		to = sum
	}
	if _, err = io.CopyN(to, reply.Body, 1); err == nil {
		first = milliseconds(time.Since(start))
		_, err = io.Copy(to, reply.Body)
	}
	if err == nil && (reply.StatusCode != http.StatusOK || hashed && fmt.Sprintf("sha256:%x", sum.Sum(nil)) != digest) {
		err = fmt.Errorf("%s answered %s, and not with %s", url, reply.Status, digest)
	}
	return first, milliseconds(time.Since(start)), err
}

func (b *bench) countIn(path, text string) int {
	content, err := os.ReadFile(path)
	b.check(err)
	return strings.Count(string(content), text)
}

// peakMemory is in mebibytes.
func (b *bench) peakMemory(pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	b.check(err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kibibytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	b.check(err)
	return kibibytes / 1024
}

package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/cb-egress/internal/relay"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/egress"
)

const patience = 10 * time.Second

// A world is the only network that these tests give a proxy. It records what is asked of it, and whatever address is
// dialled, it connects to the test's own server on loopback.
type world struct {
	server *net.TCPListener

	mu       sync.Mutex
	answers  map[string][]string // a name that is absent has the address 11.0.0.1
	resolved []string
	dialled  []string
}

func (w *world) Resolve(_ context.Context, name string) (addrs []netip.Addr, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resolved = append(w.resolved, name)
	for _, text := range w.answers[name] {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	if addrs == nil {
		addrs = append(addrs, netip.MustParseAddr("11.0.0.1"))
	}
	return addrs, nil
}

func (w *world) Dial(_ context.Context, addr netip.AddrPort) (relay.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dialled = append(w.dialled, addr.String())
	return net.DialTCP("tcp", nil, w.server.Addr().(*net.TCPAddr))
}

func (*world) Own() ([]netip.Addr, error) { return []netip.Addr{netip.MustParseAddr("11.0.0.9")}, nil }

// A rig is a proxy in a world.
type rig struct {
	*testing.T
	*world
	proxy  *Proxy
	addr   string
	events chan api.EgressEvent
	// site vouches for the world's servers.
	site *authority.Authority
}

func newAuthority(t *testing.T) *authority.Authority {
	dir := t.TempDir()
	return authority.New(func() (string, error) { return dir, nil })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pool(pem []byte) *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	return roots
}

func listen(t *testing.T) *net.TCPListener {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { listener.Close() })
	return listener
}

func newRig(t *testing.T, tweaks ...func(*Options, *Door)) *rig {
	r := &rig{T: t, world: &world{server: listen(t), answers: map[string][]string{}}, events: make(chan api.EgressEvent, 1000), site: newAuthority(t)}
	options := Options{
		Limits: DefaultLimits(), Network: r.world, Authority: newAuthority(t),
		Roots: pool(must(r.site.Root([]string{"git.test", "app.test"}))), Record: func(e api.EgressEvent) { r.events <- e },
	}
	door := Door{Listener: listen(t), Client: "box"}
	for _, tweak := range tweaks {
		tweak(&options, &door)
	}
	r.proxy, r.addr = New(options), door.Listener.Addr().String()
	var serving sync.WaitGroup
	serving.Go(func() { _ = r.proxy.Serve(t.Context(), door) })
	t.Cleanup(serving.Wait)
	return r
}

func allowing(texts ...string) (rules Rules) {
	for _, text := range texts {
		rules.Allow = append(rules.Allow, must(egress.ParseRule(text)))
	}
	return rules
}

func (r *rig) allow(texts ...string) *rig {
	r.proxy.SetRules(allowing(texts...))
	return r
}

func (r *rig) answer(name string, addrs ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[name] = addrs
}

// wantTraffic checks the names resolved and the addresses dialled since the last call.
func (r *rig) wantTraffic(resolved, dialled string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.resolved, strings.Fields(resolved)) || !slices.Equal(r.dialled, strings.Fields(dialled)) {
		r.Errorf("resolved %q and dialled %q; want %q and %q", r.resolved, r.dialled, resolved, dialled)
	}
	r.resolved, r.dialled = nil, nil
}

// event returns the next event of a kind.
func (r *rig) event(kind api.EgressKind) api.EgressEvent {
	r.Helper()
	for {
		select {
		case e := <-r.events:
			if e.Kind == kind {
				return e
			}
		case <-time.After(patience):
			r.Fatalf("no %s event came", kind)
		}
	}
}

func (r *rig) serve(handler http.HandlerFunc) { r.serveOn(r.server, handler) }

func (r *rig) serveTLS(signer *authority.Authority, handler http.HandlerFunc) {
	r.serveOn(tls.NewListener(r.server, &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return signer.Leaf(hello.ServerName)
	}}), handler)
}

func (r *rig) serveOn(listener net.Listener, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler, ErrorLog: silent()}
	go func() { _ = server.Serve(listener) }()
	r.Cleanup(func() { server.Close() })
}

// A peer is one end of a connection, driven by hand.
type peer struct {
	net.Conn
	t      *testing.T
	reader *bufio.Reader
}

func (r *rig) peer(conn net.Conn) *peer {
	r.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	return &peer{conn, r.T, bufio.NewReader(conn)}
}

// accept returns the server's end of the next connection that the proxy made.
func (r *rig) accept() *peer {
	r.Helper()
	_ = r.server.SetDeadline(time.Now().Add(patience))
	conn, err := r.server.Accept()
	if err != nil {
		r.Fatal(err)
	}
	return r.peer(conn)
}

func (r *rig) send(text string) *peer { return r.peer(must(net.Dial("tcp", r.addr))).say(text) }

func connect(target string) string {
	return "CONNECT " + target + " HTTP/1.1\r\nHost: unused.test\r\n\r\n"
}

func get(target, host string, headers ...string) string {
	return fmt.Sprintf("GET %s HTTP/1.1\r\n%s\r\n\r\n", target, strings.Join(append(headers, "Host: "+host), "\r\n"))
}

func (r *rig) tunnel(target string) *peer {
	r.Helper()
	p := r.send(connect(target))
	p.expect(established)
	return p
}

// secure starts TLS in a tunnel to git.test, trusting only the proxy's CA.
func (r *rig) secure() *peer {
	r.Helper()
	return r.peer(tls.Client(r.tunnel("git.test:443").Conn, &tls.Config{ServerName: "git.test", RootCAs: pool(must(r.proxy.Root("box")))}))
}

func (p *peer) say(text string) *peer {
	_, _ = io.WriteString(p, text) // what matters is what comes back
	return p
}

func (p *peer) expect(want string) {
	p.t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(p.reader, got); string(got) != want {
		p.t.Fatalf("read %.200q, %v; want %.200q", got[:n], err, want)
	}
}

// rest reads until the connection ends, and fails if it does not.
func (p *peer) rest() (string, error) {
	p.t.Helper()
	data, err := io.ReadAll(p.reader)
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() { //nolint:errorlint // it is not wrapped
		p.t.Fatalf("the connection stayed open, after %.200q", data)
	}
	return string(data), err
}

// head reads up to an empty line.
func (p *peer) head() (head string) {
	p.t.Helper()
	for !strings.HasSuffix(head, "\r\n\r\n") {
		line, err := p.reader.ReadString('\n')
		if head += line; err != nil {
			p.t.Fatalf("read %q, %v", head, err)
		}
	}
	return head
}

type answer struct {
	header, trailer http.Header
	body            string
}

// reply reads a response that must have a status, and a body that holds some text.
func (p *peer) reply(status int, text string) answer {
	p.t.Helper()
	reply, err := http.ReadResponse(p.reader, nil)
	if err != nil {
		p.t.Fatalf("no reply: %v", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != status {
		p.t.Fatalf("got %s, want %d", reply.Status, status)
	}
	body, err := io.ReadAll(reply.Body)
	if err != nil || !strings.Contains(string(body), text) {
		p.t.Fatalf("got %q, %v; want %q", body, err, text)
	}
	return answer{reply.Header, reply.Trailer, string(body)}
}

func (p *peer) closeWrite() { _ = p.Conn.(*net.TCPConn).CloseWrite() }

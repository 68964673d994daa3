package preview

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A room is a sandbox whose port 3000 is a server of the test's.
type room struct {
	server *httptest.Server
	uses   atomic.Int32
	// broken makes the end of each connection a failure.
	broken bool
}

func (r *room) Dial(ctx context.Context, port uint16, streams wire.Streams) error {
	if port != 3000 {
		return errors.New("refused")
	}
	conn, err := net.Dial("tcp", r.server.Listener.Addr().String())
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	defer conn.Close()
	go io.Copy(conn, streams.Stdin) //nolint:errcheck // the other direction reports
	if _, err = io.Copy(streams.Stdout, conn); r.broken {
		return errors.New("<b>reset</b>")
	}
	return err
}

func (r *room) Ports(context.Context) (api.SandboxPorts, error) {
	return api.SandboxPorts{Ports: []api.SandboxPort{{Port: 3000, Listening: true, Process: "<script>"}}}, nil
}

func (r *room) Use(context.Context) { r.uses.Add(1) }

type rig struct {
	*testing.T
	*room
	previews *Server
	url      *url.URL
	stop     func() // the sandbox
}

func newRig(t *testing.T, port uint16, handler http.HandlerFunc) rig {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	r := rig{T: t, room: &room{server: httptest.NewServer(handler)}, previews: NewServer(t.Context()), stop: stop}
	t.Cleanup(r.server.Close)
	address, err := r.previews.Add(ctx, r.room, port, 0)
	r.must(err)
	r.url, err = url.Parse(address)
	r.must(err)
	return r
}

func (r rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// send makes a request with some lines of header, in which SELF stands for the preview's, and leaves the reply open.
func (r rig) send(line string, headers ...string) (*http.Response, net.Conn) {
	r.Helper()
	conn, err := net.Dial("tcp", "127.0.0.1:"+r.url.Port())
	r.must(err)
	r.Cleanup(func() { conn.Close() })
	if len(headers) == 0 || !strings.HasPrefix(headers[0], "Host:") {
		headers = append(headers, "Host: SELF")
	}
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n", line, strings.ReplaceAll(strings.Join(headers, "\r\n"), "SELF", r.url.Host))
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	r.must(err)
	return reply, conn
}

type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

func (r rig) ask(line string, headers ...string) answer {
	r.Helper()
	reply, _ := r.send(line, headers...)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return answer{reply.StatusCode, reply.Header, string(body), err}
}

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

func TestOnlyThePreviewsOwnNameIsAnswered(t *testing.T) {
	r := newRig(t, 3000, hello)
	name := r.url.Hostname()
	for host, want := range map[string]int{
		"SELF": 200, strings.ToUpper(name) + ":1": 200, name: 200,
		"localhost": 404, "127.0.0.1": 404, "[::1]:80": 404, "x.SELF": 404, name + ".example": 404, name[1:]: 404, "3000-.localhost": 404,
	} {
		if got := r.ask("GET /", "Host: "+host); got.status != want || strings.Contains(got.body, name) {
			t.Errorf("%s: got %+v", host, got)
		}
	}
	again, err := r.previews.Add(t.Context(), r.room, 3000, 0)
	if strings.Contains(again, name) || strings.Count(name, ".") != 1 || err != nil {
		t.Errorf("got %s and %s, %v", name, again, err)
	}
}

func TestOtherPagesAreKeptOut(t *testing.T) {
	r := newRig(t, 3000, hello)
	for _, c := range []struct {
		method, headers string
		want            int
	}{
		{"GET", "Sec-Fetch-Site: none", 200},
		{"POST", "Sec-Fetch-Site: same-origin|Origin: null", 200},
		{"GET", "Origin: http://SELF", 200},
		{"GET", "Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document", 200},
		{"POST", "Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document", 403},
		{"GET", "Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: script", 403},
		{"GET", "Sec-Fetch-Site: same-site|Sec-Fetch-Dest: iframe", 403},
		{"GET", "Origin: http://other.localhost|Upgrade: websocket|Connection: upgrade", 403},
		{"GET", "Origin: http://localhost:3000", 403},
		{"GET", "Origin: null", 403},
	} {
		if got := r.ask(c.method+" /", strings.Split(c.headers, "|")...); got.status != c.want {
			t.Errorf("%+v: got %d", c, got.status)
		}
	}
}

func TestTheServerSeesALocalBrowser(t *testing.T) {
	r := newRig(t, 3000, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.Host, r.RequestURI, r.Header)
	})
	got := r.ask("GET /a%2Fb//c?x;y=%", "Origin: http://SELF", "Referer: http://SELF/from?q", "X-Forwarded-Host: SELF")
	if want := "localhost:3000 /a%2Fb//c?x;y=% map[Origin:[http://localhost:3000] Referer:[http://localhost:3000/from?q]]\n"; got.body != want {
		t.Errorf("got %q, want %q", got.body, want)
	}
	if got.header.Get("Referrer-Policy") != "same-origin" {
		t.Errorf("got %v", got.header)
	}
}

func TestRedirectsAndCookiesStayInThePreview(t *testing.T) {
	r := newRig(t, 3000, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(r.FormValue("name"), r.FormValue("value"))
	})
	for _, c := range [][3]string{
		{"Location", "http://localhost:3000/a%2Fb?c#d", "http://SELF/a%2Fb?c#d"},
		{"Location", "http://localhost:3000/a%2Fb/[ü]", "http://SELF/a%2Fb/[ü]"},
		{"Location", "http://localhost:3000/100%#50%", "http://SELF/100%#50%"},
		{"Location", "http://localhost:3000?to=/a", "http://SELF?to=/a"},
		{"Location", "/login?to=http://localhost:3000/", "/login?to=http://localhost:3000/"},
		{"Location", "http://[::1]:3000/", "http://SELF/"},
		{"Location", "//127.0.0.1:3000", "//SELF"},
		{"Location", "/login", "/login"},
		{"Location", "http://localhost:3000@site.example/", "http://localhost:3000@site.example/"},
		{"Location", "http://localhost:30001/", "http://localhost:30001/"},
		{"Location", "http://site.example:3000/", "http://site.example:3000/"},
		{"Set-Cookie", "a=1; Domain=localhost; Path=/;dOMAIN =.localhost; HttpOnly", "a=1; Path=/; HttpOnly"},
		{"Set-Cookie", "domain=x; domain", "domain=x"},
	} {
		got := r.ask("GET /?" + url.Values{"name": {c[0]}, "value": {c[1]}}.Encode()).header.Get(c[0])
		if got != strings.ReplaceAll(c[2], "SELF", r.url.Host) {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestAStreamFlowsAndEndsWithItsSandbox(t *testing.T) {
	r := newRig(t, 3000, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	reply, _ := r.send("GET /")
	defer reply.Body.Close()
	_, err := io.ReadFull(reply.Body, make([]byte, len("first")))
	r.must(err)
	r.stop()
	if _, err := io.ReadAll(reply.Body); err == nil {
		t.Error("the cut reply looks whole")
	}
	if got := r.ask("GET /"); got.status != 404 || !strings.Contains(got.body, "ends with its sandbox") {
		t.Errorf("got %+v", got)
	}
}

// raw answers with text, and then repeats what it hears if it is to stay.
func raw(text string, stay bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		if fmt.Fprint(conn, text); stay {
			_, _ = io.Copy(conn, conn)
		}
	}
}

func TestAnUpgradeCarriesBothWaysAndEndsWithItsSandbox(t *testing.T) {
	r := newRig(t, 3000, raw("HTTP/1.1 101 OK\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n", true))
	reply, conn := r.send("GET /", "Connection: upgrade", "Upgrade: websocket", "Origin: http://SELF")
	defer reply.Body.Close()
	fmt.Fprintln(conn, "ping")
	if line, err := bufio.NewReader(conn).ReadString('\n'); line != "ping\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	r.stop()
	if rest, _ := io.ReadAll(conn); len(rest) > 0 {
		t.Errorf("got %q", rest)
	}
}

func TestAReplyWithNoLengthIsWholeOnlyIfItsServerEndedIt(t *testing.T) {
	r := newRig(t, 3000, raw("HTTP/1.0 200 OK\r\n\r\npart", false))
	if got := r.ask("GET /"); got.body != "part" || got.err != nil {
		t.Errorf("got %+v", got)
	}
	address, err := r.previews.Add(t.Context(), &room{server: r.server, broken: true}, 3000, 0)
	r.must(err)
	r.url, _ = url.Parse(address)
	if got := r.ask("GET /"); got.err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestADeadPortNamesTheLiveOnes(t *testing.T) {
	r := newRig(t, 8080, hello)
	got := r.ask("GET /", "Accept: text/html")
	if got.status != 502 || got.header.Get("Refresh") == "" || r.uses.Load() != 0 ||
		!strings.Contains(got.body, "Nothing listens on port 8080") || !strings.Contains(got.body, "3000 (&lt;script&gt;)") {
		t.Errorf("got %+v, after %d uses", got, r.uses.Load())
	}
	if got := r.ask("POST /", "Accept: text/html"); got.header.Get("Refresh") != "" {
		t.Errorf("a form would be lost: %+v", got)
	}
	if got := r.ask("GET /"); !strings.HasPrefix(got.body, "cb: Nothing listens on port 8080. Start") {
		t.Errorf("got %+v", got)
	}
}

func TestAServerOfAnotherProtocolIsExplained(t *testing.T) {
	r := newRig(t, 3000, raw("<b>SSH-2.0\r\n", false))
	got := r.ask("GET /", "Accept: text/html")
	if got.status != 502 || !strings.Contains(got.body, "no answer in HTTP") || !strings.Contains(got.body, "&lt;b&gt;SSH") {
		t.Errorf("got %+v", got)
	}
}

func TestBothLoopbackAddressesAreHeld(t *testing.T) {
	r := newRig(t, 3000, hello)
	// This fails too where there is no IPv6.
	if l, err := net.Listen("tcp6", "[::1]:"+r.url.Port()); err == nil {
		l.Close()
		t.Error("anybody can listen on ::1")
	}
	taken := uint16(r.server.Listener.Addr().(*net.TCPAddr).Port)
	if _, err := r.previews.Add(t.Context(), r.room, 3000, taken); !strings.Contains(fmt.Sprint(err), "sandbox.preview_port") {
		t.Errorf("got %v", err)
	}
}

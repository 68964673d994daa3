package proxy

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"code-browser/cb-egress/internal/dial"
	"code-browser/cb-egress/internal/relay"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

func TestAmbiguousLengthsAreNotPassedOn(t *testing.T) {
	r := newRig(t).allow("app.test")
	const post = "POST http://app.test/ HTTP/1.1\r\nHost: app.test\r\n"
	r.send(post+"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab").reply(400, "")
	r.send("CONNECT app.test:443 HTTP/1.1\r\nHost: app.test\r\nContent-Length: 2\r\n\r\nab").reply(400, "no body")
	r.wantTraffic("", "")

	client := r.send(post + "Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n")
	server := r.accept()
	if head := server.head(); strings.Contains(head, "Content-Length") {
		t.Errorf("the server got %q", head)
	}
	server.expect("1\r\na\r\n0\r\n\r\n")
	server.say("HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab")
	client.reply(502, "Content-Length")
}

func TestOnlyEndToEndHeadersPass(t *testing.T) {
	r := newRig(t).allow("app.test")
	client := r.send(get("http://me:pw@app.test/a%2Fb//c?d", "app.test", "Connection: X-Hop", "X-Hop: 1", "Keep-Alive: 1", "TE: trailers",
		"Upgrade: h2c", "Proxy-Connection: keep-alive", "Accept-Encoding: br"))
	server := r.accept()
	server.expect("GET /a%2Fb//c?d HTTP/1.1\r\nHost: app.test\r\nAccept-Encoding: br\r\n\r\n")
	server.say("HTTP/1.1 200 OK\r\nConnection: X-Hop\r\nX-Hop: 1\r\nProxy-Authenticate: Basic\r\nContent-Encoding: br\r\nContent-Length: 2\r\n\r\nhi")
	h := client.reply(200, "hi").header
	if h["X-Hop"] != nil || h["Proxy-Authenticate"] != nil || h.Get("Content-Encoding") != "br" || h.Get("Content-Length") != "2" {
		t.Errorf("the client got %v", h)
	}
}

func TestBytesSentWithConnectArrive(t *testing.T) {
	r := newRig(t).allow("app.test:22", "app.test")
	r.send(connect("app.test:22") + "early").closeWrite()
	if got, err := r.accept().rest(); got != "early" || err != nil {
		t.Errorf("the server got %q, %v", got, err)
	}
	r.send(connect("app.test:80") + get("/early", "app.test"))
	r.accept().expect("GET /early ")
}

func TestACutBodyNeverLooksWhole(t *testing.T) {
	for _, version := range []string{"HTTP/1.1", "HTTP/1.0"} {
		r := newRig(t).allow("app.test")
		client, server := r.send("GET http://app.test/ "+version+"\r\nHost: app.test\r\n\r\n"), r.accept()
		server.head()
		server.say("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n")
		reply, err := http.ReadResponse(client.reader, nil)
		if err != nil {
			t.Fatal(err)
		}
		server.Close()
		if body, err := io.ReadAll(reply.Body); err == nil || !strings.Contains(r.event(api.EgressRequest).Error, "cut short") {
			t.Errorf("%s: the client got %q, %v", version, body, err)
		}
		reply.Body.Close()
	}
	r := newRig(t).allow("app.test:22")
	client := r.tunnel("app.test:22")
	relay.Reset(r.accept().Conn)
	if _, err := client.rest(); err == nil {
		t.Error("a reset came through as an end")
	}
}

func TestEitherSideCanFinishFirst(t *testing.T) {
	bulk := strings.Repeat(rand.Text(), 400_000)
	for _, clientFirst := range []bool{true, false} {
		r := newRig(t).allow("app.test:22")
		first, second := r.tunnel("app.test:22"), r.accept()
		if !clientFirst {
			first, second = second, first
		}
		for _, pair := range [][2]*peer{{first, second}, {second, first}} {
			go func() { pair[0].say(bulk).closeWrite() }()
			if got, err := pair[1].rest(); got != bulk || err != nil {
				t.Fatalf("got %d of %d bytes, %v", len(got), len(bulk), err)
			}
		}
		if e := r.event(api.EgressClose); e.Bytes != 2*int64(len(bulk)) || e.Error != "" {
			t.Errorf("got %+v", e)
		}
	}
}

func TestAnEarlyReplyTakesNothingFromAnUpload(t *testing.T) {
	r := newRig(t).allow("app.test")
	client := r.send("POST http://app.test/ HTTP/1.1\r\nHost: app.test\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n")
	server := r.accept()
	server.head()
	server.expect("1\r\na\r\n")
	server.say("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
	client.head()
	client.say("1\r\nb\r\n0\r\n\r\n")
	server.expect("1\r\nb\r\n0\r\n\r\n")
}

func TestAWholeUploadKeepsItsConnection(t *testing.T) {
	r := newRig(t).allow("app.test")
	r.serve(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(must(io.ReadAll(r.Body))) })
	client := r.send("")
	for _, rest := range []string{"Content-Length: 2\r\n\r\nhi", "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", "Content-Length: 2\r\n\r\nhi"} {
		client.say("POST http://app.test/ HTTP/1.1\r\nHost: app.test\r\n"+rest).reply(200, "hi")
	}
}

func TestWebSockets(t *testing.T) {
	for _, tunnelled := range []bool{false, true} {
		r := newRig(t).allow("app.test")
		client := r.send("")
		if tunnelled {
			client.say(connect("app.test:80")).expect(established)
		}
		client.say(get("http://app.test/", "app.test", "Connection: Upgrade", "Upgrade: websocket"))
		server := r.accept()
		server.head()
		server.say("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		client.head()
		client.say("ping").closeWrite()
		if got, err := server.rest(); got != "ping" || err != nil {
			t.Errorf("the server got %q, %v", got, err)
		}
		server.say("pong").Close()
		if got, _ := client.rest(); got != "pong" {
			t.Errorf("got %q", got)
		}
		if tunnelled {
			r.event(api.EgressClose)
		}
	}
}

func TestAWebSocketOutlastsItsServersEnd(t *testing.T) {
	r := newRig(t).allow("app.test")
	ask := get("http://app.test/", "app.test", "Connection: Upgrade", "Upgrade: websocket")
	client, server := r.send(ask), r.accept()
	server.head()
	server.say("HTTP/1.1 426 No\r\nContent-Length: 2\r\n\r\nno")
	client.reply(426, "no")

	client.say(ask + "early")
	server.head()
	server.say("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nbye").closeWrite()
	if got, err := client.rest(); !strings.HasSuffix(got, "websocket\r\n\r\nbye") || err != nil {
		t.Errorf("the client got %q, %v", got, err)
	}
	client.say(" and late")
	server.expect("early and late")
}

func TestAClientThatStopsSendingGetsItsReply(t *testing.T) {
	r := newRig(t).allow("app.test")
	stopped := func() bool {
		seen := false
		r.proxy.cutIf(problem{}, func(s *session) bool { seen = seen || s.halfClosed.Load(); return false })
		return seen
	}
	reply := func(w http.ResponseWriter, r *http.Request) {
		for tick := time.Tick(time.Millisecond); !stopped() && r.Context().Err() == nil; {
			<-tick
		}
		_, _ = io.WriteString(w, "answered")
	}
	r.serve(reply)
	for _, client := range []*peer{r.send(""), r.tunnel("app.test:80")} {
		client.say(get("http://app.test/", "app.test")).closeWrite()
		client.reply(200, "answered")
	}

	r = newRig(t).allow("git.test")
	r.grant("box", gitCredential(t))
	r.serveTLS(r.site, reply)
	client := r.secure().say(get("/", "git.test"))
	_ = client.Conn.(*tls.Conn).CloseWrite()
	client.reply(200, "answered")
}

func TestARequestDoesNotWaitLongForAClientThatMayHaveGone(t *testing.T) {
	r := newRig(t, func(o *Options, _ *Door) { o.HalfClosed = 100 * time.Millisecond }).allow("app.test")
	r.send(get("http://app.test/", "app.test")).Close()
	if e := r.event(api.EgressRequest); !strings.Contains(e.Error, "nothing moved for 100ms") {
		t.Errorf("got %+v", e)
	}
}

// A blackHole is a world in which no address answers.
type blackHole struct {
	dial.Network
	dials chan context.Context
}

func (b blackHole) Dial(ctx context.Context, _ netip.AddrPort) (relay.Conn, error) {
	b.dials <- ctx
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestADialEndsWithItsRequest(t *testing.T) {
	dials := make(chan context.Context, 1)
	r := newRig(t, func(o *Options, _ *Door) { o.Network = blackHole{o.Network, dials} }).allow("app.test")
	client := r.send(get("http://app.test/", "app.test"))
	dialling := <-dials
	relay.Reset(client.Conn)
	if <-dialling.Done(); !errors.Is(dialling.Err(), context.Canceled) {
		t.Errorf("the dial ran until %v", dialling.Err())
	}
}

// On a busy machine a short limit can pass at any step, so the tests of limits ask only that the connection ends.
func TestSlowHeadsAndHandshakesAreDropped(t *testing.T) {
	r := newRig(t, func(o *Options, _ *Door) { o.Handshake = 300 * time.Millisecond }).allow("app.test", "git.test", "app.test:8443")
	r.grant("box", gitCredential(t))
	for _, client := range []*peer{
		r.send("CONNECT app.test:443 HT"), r.send(connect("app.test:443")), r.send(connect("app.test:8443") + "\x16\x03"),
		r.send(connect("git.test:443")), r.send(connect("app.test:80") + "GET /"),
	} {
		_, _ = client.rest()
	}
}

func TestIdlenessEndsTunnelsAndRequests(t *testing.T) {
	r := newRig(t, func(o *Options, _ *Door) { o.Idle = 300 * time.Millisecond }).allow("app.test", "app.test:22")
	for _, client := range []*peer{r.send(connect("app.test:22")), r.send(get("http://app.test/", "app.test"))} {
		_, _ = client.rest()
	}
	if e := r.event(api.EgressRequest); !strings.Contains(e.Error, "nothing moved") {
		t.Errorf("got %+v", e)
	}
}

func TestTrafficKeepsASessionOpen(t *testing.T) {
	r := newRig(t).allow("app.test")
	c := &client{conn: r.send("").Conn.(relay.Conn), open: t.Context()}
	for _, move := range []func(*session, int64){(*session).countSent, (*session).countReceived, nil} {
		s, _ := r.proxy.admit(api.EgressRequest, c, egress.Target{Host: "app.test", Port: 80}, nil, func() {})
		if s.started = s.started.Add(-r.proxy.options.Idle); move != nil {
			move(s, 1)
		}
		s.checkIdle()
		if open := s.end(problem{}); open != (move != nil) {
			t.Errorf("with traffic %v, open %v", move != nil, open)
		}
	}
}

func TestLimitsRefuseAtOnce(t *testing.T) {
	r := newRig(t, func(o *Options, _ *Door) { o.Tunnels = 1 }).allow("app.test:22")
	client, server := r.tunnel("app.test:22"), r.accept()
	r.send(connect("app.test:22")).reply(503, "--max-tunnels")
	client.Close()
	server.Close()
	r.event(api.EgressClose)
	r.tunnel("app.test:22")

	r.send("")
	r.send("")
	r.send("").reply(503, "too many connections")

	newRig(t).send(get("http://app.test/", "app.test", "X: "+strings.Repeat("x", 2*maxHeader))).reply(431, "Too Large")
}

func TestOneClientCannotStarveAnother(t *testing.T) {
	r := newRig(t, func(o *Options, _ *Door) { o.PerClient = 1 }).allow("app.test:22")
	client, server := r.tunnel("app.test:22"), r.accept()
	r.send(connect("app.test:22")).reply(503, "the limit for one")
	r.send(get("http://app.test:22/", "app.test", "Connection: close")).reply(503, "the limit for one")

	other := Door{Listener: listen(t), Client: "other"}
	go func() { _ = r.proxy.Serve(t.Context(), other) }()
	r.peer(must(net.Dial("tcp", other.Listener.Addr().String()))).say(connect("app.test:22")).expect(established)

	client.Close()
	server.Close()
	r.event(api.EgressClose)
	r.tunnel("app.test:22")

	r = newRig(t, func(o *Options, _ *Door) { o.PerClient = 1 })
	r.send("")
	r.send("")
	r.send("").reply(503, "too many connections")
	if e := r.event(api.EgressConnect); e.Client != "box" || e.Verdict != egress.Blocked || !strings.Contains(e.Reason, "too many") {
		t.Errorf("got %+v", e)
	}
}

// The first is opened by the lobby, and the others by way of net/http.
func TestEverySpellingOfConnectKeepsItsEarlyBytes(t *testing.T) {
	early := "\x00" + strings.Repeat("early", 4000)
	r := newRig(t, func(_ *Options, d *Door) { d.Token = "sesame" }).allow("app.test:22")
	const head = "CONNECT app.test:22 HTTP/1.0\r\nProxy-Authorization: Bearer sesame\r\n\r\n"
	for _, text := range []string{head, strings.ReplaceAll(head, "\r", ""), strings.Replace(head, " sesame", "\r\n sesame", 1)} {
		r.send(text + early).closeWrite()
		if got, err := r.accept().rest(); got != early || err != nil {
			t.Errorf("after %q the server got %d bytes, %v", text, len(got), err)
		}
	}
	r.send(strings.Replace(head, "sesame", "barley", 1)).reply(407, "token")
	r.send(strings.Replace(head, "\r\n", "\r\nX: "+strings.Repeat("x", maxHeader+8192)+"\r\n", 1)).reply(431, "Too Large")
}

package proxy

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/egress"
)

func showHost(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<%s>", r.Host) }

func TestOneSpellingIsMatchedResolvedAndSent(t *testing.T) {
	r := newRig(t).allow("*.app.test")
	r.serve(showHost)
	r.tunnel("WWW.App.Test.:443")
	r.wantTraffic("www.app.test", "11.0.0.1:443")
	r.send(get("http://WWW.App.Test./", "other.test")).reply(200, "<www.app.test>")
	r.wantTraffic("www.app.test", "11.0.0.1:80")

	for _, target := range []string{"app.test:443", "myapp.test:443", "a.app.test.example:443", "a.app.test:22"} {
		r.send(connect(target)).reply(403, "not on the allow-list")
	}
	for _, target := range []string{"[a.app.test]:443", "a%00.app.test:443", "\u212a.app.test:443", "x.test@a.app.test:443", "a..app.test:443"} {
		r.send(connect(target)).reply(400, "")
	}
	r.wantTraffic("", "")
}

func TestAddressesAreNeverNames(t *testing.T) {
	r := newRig(t)
	r.proxy.SetRules(Rules{Policy: egress.Policy{Mode: egress.AllowAll}})
	for _, host := range []string{"2130706433", "0177.0.0.1", "0x7f.0.0.1", "0x7f000001", "127.1", "[fe80::1%25eth0]"} {
		r.send(connect(host+":443")).reply(400, "")
		r.send(get("http://"+host+"/", "a.test")).reply(400, "")
	}
	for _, host := range []string{"127.0.0.1", "11.0.0.1", "[::ffff:11.0.0.1]", "[2a00::1]"} {
		r.send(connect(host+":443")).reply(403, "address")
	}
	r.wantTraffic("", "")
}

func TestOnlyPublicAddressesInEveryMode(t *testing.T) {
	r := newRig(t)
	for _, mode := range egress.Modes() {
		rules := allowing("app.test")
		rules.Mode = egress.Mode(mode)
		r.proxy.SetRules(rules)
		for _, addr := range []string{"10.0.0.1", "127.0.0.1", "169.254.169.254", "168.63.129.16", "64:ff9b::a00:1", "11.0.0.9"} {
			r.answer("app.test", addr)
			r.send(connect("app.test:443")).reply(403, "app.test leads to")
			r.send(get("http://app.test/", "app.test")).reply(403, "app.test leads to")
			r.tunnel("app.test:80").say(get("/", "app.test")).reply(403, "app.test leads to")
			r.wantTraffic("app.test app.test app.test", "")
		}
	}
}

func TestAPrivateExceptionIsOneHostAndPort(t *testing.T) {
	r := newRig(t)
	rules := allowing("mirror.test")
	rules.Private = []egress.Target{{Host: "mirror.test", Port: 8443}}
	r.proxy.SetRules(rules)
	r.answer("mirror.test", "10.0.0.1")
	r.tunnel("mirror.test:8443")
	r.send(connect("mirror.test:443")).reply(403, "--allow-private mirror.test:443")
	r.answer("mirror.test", "169.254.169.254")
	r.send(connect("mirror.test:8443")).reply(403, "link-local")
	r.wantTraffic("mirror.test mirror.test mirror.test", "10.0.0.1:8443")
}

func TestEveryAnswerIsCheckedAndRefusedNamesAreNotResolved(t *testing.T) {
	r := newRig(t).allow("app.test")
	r.send(connect("stolen-data.other.test:443")).reply(403, "--allow stolen-data.other.test")
	r.send(get("http://stolen-data.other.test:81/", "app.test")).reply(403, "--allow stolen-data.other.test:81")
	r.wantTraffic("", "")
	r.answer("app.test", "11.0.0.2", "10.0.0.1")
	r.send(connect("app.test:443")).reply(403, "private")
	r.wantTraffic("app.test", "")
	r.answer("app.test", "11.0.0.2")
	r.tunnel("app.test:443")
	r.wantTraffic("app.test", "11.0.0.2:443")
}

func TestNothingIsAllowedWithoutRules(t *testing.T) {
	r := newRig(t)
	r.send(connect("app.test:443")).reply(403, "")
	r.allow().send(connect("app.test:443")).reply(403, "")
	r.wantTraffic("", "")
}

func TestTheHandshakeMustNameTheTarget(t *testing.T) {
	for _, target := range []string{"app.test:443", "app.test:8443"} {
		const warning = "\x15\x03\x01\x00\x02\x01\x5a" // an alert that servers skip
		for _, c := range [][2]string{{"", "other.test"}, {"", ""}, {warning, "other.test"}} {
			before, name := c[0], c[1]
			r := newRig(t).allow("app.test", "app.test:8443", "other.test")
			client := tls.Client(r.tunnel(target).say(before).Conn, &tls.Config{ServerName: name, InsecureSkipVerify: true})
			go func() { _ = client.Handshake() }()
			if got, _ := r.accept().rest(); got != "" || r.event(api.EgressClose).Verdict != egress.Blocked {
				t.Errorf("with the name %q, %s got %q", name, target, got)
			}
		}
	}
	r := newRig(t).allow("app.test")
	r.tunnel("app.test:443").say(get("/", "other.test"))
	if got, _ := r.accept().rest(); got != "" {
		t.Errorf("port 443 got %q", got)
	}
	r.serveTLS(r.site, showHost)
	config := &tls.Config{ServerName: "APP.test", RootCAs: r.proxy.options.Roots}
	_ = r.server.SetDeadline(time.Time{})
	r.peer(tls.Client(r.tunnel("app.test:443").Conn, config)).say(get("/", "app.test")).reply(200, "<app.test>")
}

func TestEveryRequestInATunnelToPort80MustNameTheTarget(t *testing.T) {
	r := newRig(t).allow("app.test", "other.test")
	r.serve(showHost)
	client := r.tunnel("app.test:80")
	client.say(get("/", "app.test")).reply(200, "<app.test>")
	client.say(get("/", "other.test")).reply(421, "other.test")
	client.say(get("http://other.test/", "app.test")).reply(421, "other.test")
}

func TestHTTPInATunnelToAnyOtherPortMustNameTheTarget(t *testing.T) {
	ours, theirs := get("/", "App.Test:8080"), get("/", "other.test:8080")
	for _, before := range []string{"", ours, ours + "POST / HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n" + strings.Repeat("x", 1_000_000)} {
		r := newRig(t).allow("app.test:8080", "other.test:8080")
		client, server := r.tunnel("app.test:8080"), r.accept()
		go client.say(before)
		server.expect(before)
		client.say(theirs)
		if got, _ := server.rest(); got != "" {
			t.Errorf("the server got %q", got)
		}
		if e := r.event(api.EgressClose); e.Verdict != egress.Blocked || !strings.Contains(e.Reason, "other.test") {
			t.Errorf("got %+v", e)
		}
	}
}

// Python's http.server, for one, answers a head that the end of the stream has cut short.
func TestAHalfCloseDoesNotEndAnUncheckedHead(t *testing.T) {
	r := newRig(t).allow("app.test:8080")
	client, server := r.tunnel("app.test:8080"), r.accept()
	client.say("GET / HTTP/1.1\r\nHost: other.test\r\n").closeWrite()
	if got, err := server.rest(); err == nil {
		t.Fatalf("the server got %q and a clean end", got)
	}
	if e := r.event(api.EgressClose); e.Verdict != egress.Blocked || !strings.Contains(e.Reason, "end of its head") {
		t.Errorf("got %+v", e)
	}

	whole := get("/", "app.test")
	client, server = r.tunnel("app.test:8080"), r.accept()
	client.say(whole).closeWrite()
	if got, err := server.rest(); got != whole || err != nil {
		t.Errorf("the server got %q, %v", got, err)
	}
	server.say("answered")
	client.expect("answered")
}

func TestRevokingAHostCutsItsConnectionsAlone(t *testing.T) {
	r := newRig(t).allow("a.test:22", "b.test:22", "c.test")
	revoked, revokedServer := r.tunnel("a.test:22"), r.accept()
	kept, keptServer := r.tunnel("b.test:22"), r.accept()
	download := r.send(get("http://c.test/", "c.test"))
	server := r.accept()
	server.head()
	server.say("HTTP/1.1 200 OK\r\n\r\nstart")
	download.head()

	r.allow("b.test:22")
	for _, end := range []*peer{revoked, revokedServer, download} {
		if _, err := end.rest(); err == nil {
			t.Error("a cut looked like an end")
		}
	}
	kept.say("still here")
	keptServer.expect("still here")
}

func TestRevokingAnExceptionDropsItsPooledConnections(t *testing.T) {
	r := newRig(t)
	r.serve(showHost)
	r.answer("mirror.test", "10.0.0.1")
	r.proxy.SetRules(Rules{Policy: egress.Policy{Private: []egress.Target{{Host: "mirror.test", Port: 80}}}})
	r.send(get("http://mirror.test/", "mirror.test")).reply(200, "")
	open := r.tunnel("mirror.test:80")
	r.allow("mirror.test").send(get("http://mirror.test/", "mirror.test")).reply(403, "private")
	_, _ = open.rest()
}

func TestMonitorReportsWhatItWouldBlock(t *testing.T) {
	r := newRig(t)
	r.proxy.SetRules(Rules{Policy: egress.Policy{Mode: egress.Monitor}})
	client, server := r.tunnel("app.test:22"), r.accept()
	opened := r.event(api.EgressConnect)
	client.say("ping").closeWrite()
	server.expect("ping")
	server.say("pong!").closeWrite()
	closed := r.event(api.EgressClose)
	want := api.EgressEvent{
		Time: closed.Time, Kind: api.EgressClose, ID: opened.ID, Client: "box", Host: "app.test", Port: 22, Verdict: egress.WouldBlock,
		Reason: "app.test:22 is not on the allow-list", Needs: "app.test:22", Bytes: 9, Sent: 4,
	}
	if closed != want || opened.Verdict != egress.WouldBlock {
		t.Errorf("got %+v and %+v", opened, closed)
	}
}

func TestADoorThatLearnsAllowsToAllThePublicHostsThatItReached(t *testing.T) {
	learned := make(chan string, 10)
	r := newRig(t, func(_ *Options, d *Door) { d.Learn = func(rule egress.Rule) { learned <- rule.String() } })
	r.serve(showHost)
	r.send(connect("a.test:443")).reply(403, "allow-list")

	r.proxy.SetRules(Rules{Learns: true})
	other := Door{Listener: listen(t), Client: "other"}
	go func() { _ = r.proxy.Serve(t.Context(), other) }()
	ask := func(host string) *peer {
		return r.peer(must(net.Dial("tcp", other.Listener.Addr().String()))).say(get("http://"+host+"/", host))
	}
	ask("a.test").reply(403, "allow-list")
	r.answer("private.test", "10.0.0.1")
	r.send(connect("private.test:443")).reply(403, "private")
	r.tunnel("private.test:80").say(get("/", "private.test")).reply(403, "private")
	r.tunnel("a.test:443")
	r.tunnel("a.test:443")
	r.send(get("http://b.test:81/", "b.test")).reply(200, "")
	if len(learned) != 2 || <-learned != "a.test" || <-learned != "b.test:81" {
		t.Error("it learnt other hosts than those that it reached")
	}
	ask("a.test").reply(200, "")
	ask("c.test").reply(403, "allow-list")
	r.proxy.SetRules(Rules{})
	ask("a.test").reply(403, "allow-list")
}

func TestARefusalOffersNoWildcardOverAPublicSuffix(t *testing.T) {
	r := newRig(t)
	for target, want := range map[string]string{
		"a.cdn.app.test:443": "*.cdn.app.test", "a.app.test:22": "*.app.test:22", "app.test:443": "", "test:443": "",
		"example.co.uk:443": "", "example.github.io:443": "", "10.0.0.1:443": "",
	} {
		r.send(connect(target)).reply(403, "")
		if got := r.event(api.EgressConnect).Wider; got != want {
			t.Errorf("%s: got %q", target, got)
		}
	}
}

func TestTheToken(t *testing.T) {
	r := newRig(t, func(_ *Options, d *Door) { d.Token = "sesame" }).allow("app.test")
	r.send(connect("app.test:443")).reply(407, "token")
	r.send(get("http://app.test/", "app.test", "Proxy-Authorization: Bearer sesam")).reply(407, "token")
	r.wantTraffic("", "")
	r.serve(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header) })
	for _, header := range []string{"Bearer sesame", "basic Y2I6c2VzYW1l"} {
		r.send(get("http://app.test/", "app.test", "Proxy-Authorization: "+header)).reply(200, "map[]")
	}
}

func TestAParentIsGivenTheCheckedAddress(t *testing.T) {
	for resolves, want := range map[bool]string{false: "CONNECT 11.0.0.1:22 ", true: "CONNECT app.test:22 "} {
		r := newRig(t)
		rules := allowing("app.test:22")
		rules.Parent, rules.ParentResolves = must(egress.ParseParent("http://me:pw@parent.test:8080")), resolves
		rules.Private = []egress.Target{{Host: "mirror.test", Port: 22}}
		r.proxy.SetRules(rules)
		r.answer("parent.test", "10.0.0.2")

		client, parent := r.send(connect("app.test:22")), r.accept()
		if head := parent.head(); !strings.HasPrefix(head, want) || !strings.Contains(head, "Basic bWU6cHc=") {
			t.Errorf("the parent got %q", head)
		}
		parent.say("HTTP/1.0 200 OK\r\n\r\nbanner")
		client.expect(established + "banner")
		r.tunnel("mirror.test:22")
		r.accept()
		r.wantTraffic(map[bool]string{false: "app.test "}[resolves]+"parent.test mirror.test", "10.0.0.2:8080 11.0.0.1:22")

		client, parent = r.send(connect("app.test:22")), r.accept()
		parent.say("HTTP/1.1 407 No\r\n\r\n")
		client.reply(502, "407")
	}
}

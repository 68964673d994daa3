package proxy

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/egress"
)

const token = "s3cret-Token-0123456789"

func gitCredential(t *testing.T) egress.Credential {
	t.Setenv("TEST_TOKEN", token)
	return egress.Credential{Name: "app", Host: "git.test", Paths: []string{"/team/app"}, User: "me", Env: "TEST_TOKEN"}
}

func (r *rig) grant(client string, c egress.Credential) (revoke func()) {
	return r.proxy.Grant(client, must(c.Checked()))
}

// forge starts a rig in which the client has a credential for one of a host's repositories.
func forge(t *testing.T) *rig {
	r := newRig(t).allow("git.test", "app.test")
	r.grant("box", gitCredential(t))
	return r
}

// showAccess says what was asked for, and whether it came with the token.
func showAccess(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	fmt.Fprintf(w, "<%s %v%s>", r.RequestURI, password == token, r.Header.Get("X-Original-Url"))
}

func TestACredentialStaysInItsScope(t *testing.T) {
	r := forge(t)
	r.serveTLS(r.site, showAccess)
	client := r.secure()
	client.say(get("/team/app/a%20b?c", "git.test", "Authorization: mine", "X-Original-URL: /team/other")).reply(200, "</team/app/a%20b?c true>")
	if e := r.event(api.EgressRequest); e.Credential != "app" {
		t.Errorf("got %+v", e)
	}
	for _, path := range []string{
		"/team/other", "/team/app2", "/team/app/../other", "/team/app/%2e%2e/other", "/team/app%2F..%2Fother", "/team/app//other",
		"/team/app/..;/other", "/team/other?/team/app",
	} {
		client.say(get(path, "git.test")).reply(200, "<"+path+" false>")
	}
	client.say("DELETE /team/app HTTP/1.1\r\nHost: git.test\r\n\r\n").reply(200, "false")
}

func TestTargetHandshakeAndHostAgreeWhenIntercepting(t *testing.T) {
	r := forge(t)
	r.serveTLS(r.site, showAccess)
	client := r.secure()
	client.say(get("/team/app", "git.test")).reply(200, "true")
	for _, host := range []string{"app.test", "git.test:8443"} {
		client.say(get("/team/app", host)).reply(421, host)
	}
	if tls.Client(r.tunnel("git.test:443").Conn, &tls.Config{ServerName: "app.test", InsecureSkipVerify: true}).Handshake() == nil {
		t.Error("a handshake for another host succeeded")
	}
	r.secure().say(get("/", "git.test", "X: "+strings.Repeat("x", 2*maxHeader))).reply(431, "")
}

func TestRedirectsAreLeftToTheClientAndCarryNoCredential(t *testing.T) {
	r := forge(t)
	r.serveTLS(r.site, func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "git.test" {
			http.Redirect(w, r, "https://app.test/team/app", http.StatusFound)
		} else {
			showAccess(w, r)
		}
	})
	client := r.send(get("https://git.test/team/app", "git.test"))
	next := client.reply(302, "").header.Get("Location")
	r.wantTraffic("git.test", "11.0.0.1:443")
	client.say(get(next, "git.test")).reply(200, "false")
}

func TestSecretsGoOnlyOverVerifiedTLS(t *testing.T) {
	r := forge(t)
	r.serveTLS(newAuthority(t), showAccess)
	r.secure().say(get("/team/app", "git.test")).reply(502, "certificate")

	r = forge(t)
	r.serve(showAccess)
	r.send(get("http://git.test:443/team/app", "git.test")).reply(200, "false")
}

func TestSecretsAreNotEchoed(t *testing.T) {
	r := forge(t)
	login := base64.StdEncoding.EncodeToString([]byte("me:" + token))
	r.serveTLS(r.site, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "compressed":
			w.Header().Set("Content-Encoding", "gzip")
		case "malformed":
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, "%s\r\n\r\n", token)
		default:
			w.Header().Set("X-Echo", login)
			w.Header().Set("X-"+token, "1")
			fmt.Fprintf(w, "<%s|%s|%s|%s", r.Header.Get("Range"), r.Header.Get("Accept-Encoding"), login, token[:9])
			w.(http.Flusher).Flush()
			fmt.Fprint(w, token[9:], ">")
			w.Header().Set(http.TrailerPrefix+"X-Late", token)
		}
	})
	client := r.secure()
	stars := func(s string) string { return strings.Repeat("*", len(s)) }
	for _, path := range []string{"/team/app", "/elsewhere"} {
		got := client.say(get(path, "git.test", "Range: bytes=0-3", "Accept-Encoding: gzip")).reply(200, "<|identity|"+stars(login)+"|"+stars(token)+">")
		if all := strings.ToLower(fmt.Sprint(got)); strings.Contains(all, strings.ToLower(token)) || got.header.Get("X-Echo") != stars(login) {
			t.Errorf("got %v", got)
		}
		r.event(api.EgressRequest)
	}
	client.say(get("/team/app?malformed", "git.test")).reply(502, stars(token))
	if e := r.event(api.EgressRequest); !strings.Contains(e.Error, stars(token)) {
		t.Errorf("logged %+v", e)
	}
	client.say(get("/team/app?compressed", "git.test")).reply(502, "compressed")
}

func TestOnlyAClientsOwnCredentialsInterceptIt(t *testing.T) {
	r := newRig(t).allow("git.test")
	r.grant("another box", gitCredential(t))
	r.serveTLS(r.site, showAccess)
	direct := &tls.Config{ServerName: "git.test", RootCAs: r.proxy.options.Roots}
	r.peer(tls.Client(r.tunnel("git.test:443").Conn, direct)).say(get("/team/app", "git.test")).reply(200, "false")
}

func TestRevokingACredential(t *testing.T) {
	r := newRig(t).allow("git.test")
	revoke := r.grant("box", gitCredential(t))
	r.serveTLS(r.site, func(w http.ResponseWriter, r *http.Request) {
		if showAccess(w, r); r.URL.RawQuery == "endless" {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	})
	idle, busy := r.secure(), r.secure()
	idle.say(get("/team/app", "git.test")).reply(200, "true")
	r.event(api.EgressRequest)
	busy.say(get("/team/app?endless", "git.test")).head()
	revoke()
	_, _ = busy.rest()
	idle.say(get("/team/app", "git.test")).reply(200, "false")
}

func TestAMissingSecretSendsNothing(t *testing.T) {
	r := forge(t)
	t.Setenv("TEST_TOKEN", "")
	r.secure().say(get("/team/app", "git.test")).reply(502, "not set")
	r.wantTraffic("", "")
}

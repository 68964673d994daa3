package proxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

func owning(own *Own) func(*Options, *Door) { return func(_ *Options, door *Door) { door.Own = own } }

func TestAClientsOwnRules(t *testing.T) {
	for _, c := range []struct {
		mode    egress.Mode
		allow   string
		inherit bool
		reaches string
	}{
		{"", "", false, ""},
		{"", "own.test", false, "own.test:80"},
		{"", "mirror.test inner.test 10.0.0.7:80 10.0.0.8:80", false, "mirror.test:80 10.0.0.7:80"},
		{"", "own.test", true, "own.test:80 app.test:80 mirror.test:80 10.0.0.7:80"},
		{egress.AllowAll, "", false, "own.test:80 app.test:80 mirror.test:80 10.0.0.7:80"},
	} {
		rules := must(egress.ParseClientRules(c.mode, strings.Fields(c.allow), c.inherit))
		r, proxy := newRig(t, owning(NewOwn(&rules, nil, false))), allowing("app.test")
		proxy.Private = []egress.Target{{Host: "mirror.test", Port: 80}, {Host: "10.0.0.7", Port: 80}}
		r.proxy.SetRules(proxy)
		r.answer("mirror.test", "10.0.0.5")
		r.answer("inner.test", "10.0.0.6")
		r.serve(func(http.ResponseWriter, *http.Request) {})
		for target := range strings.FieldsSeq("own.test:80 app.test:80 mirror.test:80 inner.test:80 10.0.0.7:80 10.0.0.8:80") {
			status := http.StatusForbidden
			if strings.Contains(c.reaches, target) {
				status = http.StatusOK
			}
			r.send(get("http://"+target+"/", target)).reply(status, "")
		}
		r.proxy.SetRules(Rules{})
		r.send(get("http://mirror.test/", "mirror.test")).reply(http.StatusForbidden, "")
	}
}

func (r *rig) secureOwn() *peer {
	roots := pool(must(r.proxy.options.Authority.Root([]string{"git.test"})))
	return r.peer(tls.Client(r.tunnel("git.test:443").Conn, &tls.Config{ServerName: "git.test", RootCAs: roots}))
}

func TestAClientCanBeKeptFromSharedCredentials(t *testing.T) {
	own, shared := must(gitCredential(t).Checked()), must(gitCredential(t).Checked())
	shared.Paths = []string{"/team/shared"}
	for _, unshared := range []bool{false, true} {
		r, rules := newRig(t, owning(NewOwn(nil, []egress.Credential{own}, unshared))), allowing("git.test")
		rules.Credentials = []egress.Credential{shared}
		r.proxy.SetRules(rules)
		r.grant("", shared)
		r.serveTLS(r.site, showAccess)
		r.secureOwn().say(get("/team/app/x", "git.test")).reply(200, " true>")
		r.secureOwn().say(get("/team/shared/x", "git.test")).reply(200, fmt.Sprint(" ", !unshared, ">"))
	}
}

func TestABrokerDecidesEachOfGitsRequests(t *testing.T) {
	dir := must(os.MkdirTemp("", "broker")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	socket, asked := filepath.Join(dir, "s"), make(chan api.GitAccess, 1)
	var broker wire.Server
	api.BrokerSecret.Handle(&broker, func(_ context.Context, access api.GitAccess) (string, error) {
		if asked <- access; access.Opaque {
			return "", wire.Errorf(wire.Denied, "not that one")
		}
		return token, nil
	})
	listener := must(net.Listen("unix", socket))
	go func() { _ = broker.Serve(t.Context(), listener) }()
	credential := must(egress.Credential{Name: "app", Host: "git.test", Paths: []string{"/app.git"}, User: "me", Broker: socket}.Checked())
	r := newRig(t, owning(NewOwn(nil, []egress.Credential{credential}, true))).allow("git.test")
	r.serveTLS(r.site, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		showAccess(w, r)
		fmt.Fprint(w, string(body), token)
	})

	id := strings.Repeat("a", 40)
	push, update := "0062"+id+" "+id+" refs/heads/x0000PACK", []api.PushUpdate{{Ref: "refs/heads/x", Old: id, New: id}}
	post := func(path, header, body string) string {
		return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: git.test\r\n%sContent-Length: %d\r\n\r\n%s", path, header, len(body), body)
	}
	for _, c := range []struct {
		request string
		asks    *api.GitAccess
		status  int
		text    string
	}{
		{get("/app.git/info/refs?service=git-upload-pack", "git.test"), &api.GitAccess{}, 200, " true>***"},
		{get("/app.git/info/refs?service=git-receive-pack", "git.test"), &api.GitAccess{Push: true}, 200, " true>"},
		{post("/app.git/git-upload-pack", "", "want"), &api.GitAccess{}, 200, " true>want"},
		{post("/app.git/git-receive-pack", "", push), &api.GitAccess{Push: true, Updates: update}, 200, " true>" + push},
		{post("/app.git/git-receive-pack", "Content-Encoding: gzip\r\n", push), &api.GitAccess{Push: true, Updates: update, Opaque: true}, 403, "not that one"},
		{post("/app.git/git-upload-pack?service=git-receive-pack", "", push), nil, 200, " false>"},
		{post("/app.git/git-receive%2Dpack", "", push), nil, 200, " false>"},
		{get("/app.git/settings", "git.test"), nil, 200, " false>***"},
		{get("/app.git2/info/refs?service=git-upload-pack", "git.test"), nil, 200, " false>"},
	} {
		r.secureOwn().say(c.request).reply(c.status, c.text)
		if e, added := r.event(api.EgressRequest), strings.HasPrefix(c.text, " true"); (e.Credential == "app") != added {
			t.Errorf("%q: the log has the credential %q, but whether one was added is %v", c.request, e.Credential, added)
		}
		var got *api.GitAccess
		if len(asked) > 0 {
			got = new(<-asked)
		}
		if !reflect.DeepEqual(got, c.asks) {
			t.Errorf("%q: the broker was asked %+v, want %+v", c.request, got, c.asks)
		}
	}
}

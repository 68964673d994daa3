package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A tap keeps all that is read from some connections.
type tap struct {
	net.Conn
	mu    *sync.Mutex
	heard *bytes.Buffer
}

func (t tap) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard.Write(p[:n])
	return n, err
}

func TestTheTokenReachesNoStoreLogOrWindow(t *testing.T) {
	t.Parallel()
	r := newForgeRig(t)
	r.home.Env = append(r.home.Env, "GH_DEBUG=api")
	var mu sync.Mutex
	var heard bytes.Buffer
	dial := r.wire().Dial
	r.client = &wire.Client{Dial: func(ctx context.Context, service string) (net.Conn, error) {
		conn, err := dial(ctx, service)
		return tap{conn, &mu, &heard}, err
	}}

	forms := []string{standin.Token}
	for _, before := range []string{"", "x", "x-", "token "} {
		encoded := base64.StdEncoding.EncodeToString([]byte(before + standin.Token))
		forms = append(forms, encoded)
	}
	echo := "[echo] " + strings.Join(forms, " ")
	p := r.propose()
	p.With(func() {
		p.pull.Title, p.pull.Body, p.pull.AwaitsReview = echo, echo, true
		p.pull.AddThread("a.txt", 10, standin.Token, echo)
		p.pull.Checks = []standin.Check{{Name: echo, Conclusion: "FAILURE", URL: p.URL + "/" + standin.Token}}
	})
	p.fetch()
	_, _, err := api.StoreInbox.Collect(t.Context(), p.wire(), api.RepoParams{})
	p.check(err)
	p.comment(onLines("a.txt", 10, 10), "[comment]")
	p.submit(api.VerdictApprove, "")
	escaped := `\u0067` + standin.Token[1:]
	for _, fault := range []standin.Fault{
		{Status: 500, Body: `{"message":"` + echo + `"}`},
		{Status: 200, Body: `{"errors":[{"message":"` + escaped + `"}]}`},
		{Status: 307, Header: http.Header{"Location": {"/" + standin.Token + "%zz"}}},
		{Status: 200, Body: `{"errors":[{"type":"UNPROCESSABLE","message":"` + echo + `"}]}`},
	} {
		p.on("Start", func() standin.Fault { return fault })
		_, _ = p.export() // all but the last fail
		p.overlay()
	}
	p.wantOnce(map[string]string{"[comment]": "a.txt"})
	askStore(p, api.StoreBackup, wire.None{})
	p.home.Output("cb", "stop")

	mu.Lock()
	defer mu.Unlock()
	places := map[string]string{"the wire": heard.String()}
	for _, dir := range []string{p.home.Dir, p.checkout.Dir} {
		p.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				content, _ := os.ReadFile(path) // a temporary file may have gone
				places[path] = string(content)
			}
			return err
		}))
	}
	for _, echoed := range []string{"the wire", filepath.Join(p.home.Dir, "data", "dev", "reviews.sqlite")} {
		p.wantIn(echoed, places[echoed], "[echo] *** ")
	}
	for place, content := range places {
		for _, form := range forms {
			if strings.Contains(content, form[12:32]) {
				t.Errorf("%s holds the token as %s", place, form)
			}
		}
	}
}

func TestTheTokenGoesToItsOwnHostAlone(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer other.Close()
	r := newForgeRig(t)
	// gh's own settings would send every request to a socket.
	r.check(os.MkdirAll(filepath.Join(r.home.Dir, ".config", "gh"), 0o700))
	r.check(os.WriteFile(filepath.Join(r.home.Dir, ".config", "gh", "config.yml"), []byte("http_unix_socket: "+r.home.Dir+"/none.sock\n"), 0o600))
	p := r.propose()
	p.fetch()

	p.on("Proposal", func() standin.Fault {
		return standin.Fault{Status: 307, Header: http.Header{"Location": {other.URL + "/api/graphql"}}}
	})
	_, err := api.StoreFetch.Call(t.Context(), p.wire(), p.subject)
	p.wantError(err, wire.Unavailable, "redirects elsewhere")
	p.on("Proposal", func() standin.Fault {
		return standin.Fault{Status: 307, Header: http.Header{"Location": {"/api/graphql?again"}}}
	})
	p.fetch()

	askStore(p, api.StoreAttach, api.AttachParams{Subject: p.subject, Address: other.URL + "/acme/shop/pull/1"})
	_, err = api.StoreFetch.Call(t.Context(), p.wire(), p.subject)
	if p.wantError(err, wire.Denied, "there is no token for "+strings.TrimPrefix(other.URL, "http://")); reached.Load() > 0 {
		t.Errorf("another port of the same address got %d requests", reached.Load())
	}
}

func TestATokenThatIsRefusedIsNotRepeatedBack(t *testing.T) {
	t.Parallel()
	r := newForgeRig(t)
	r.home.Env = append(r.home.Env, "GH_ENTERPRISE_TOKEN=expired-long-ago")
	p := r.propose()
	_, err := api.StoreFetch.Call(t.Context(), p.wire(), p.subject)
	if p.wantError(err, wire.Denied, "does not accept the token"); !p.overlay().NeedsToken || strings.Contains(fmt.Sprint(err, p.overlay()), "expired-long-ago") {
		t.Errorf("the overlay is %+v, after %v", p.overlay(), err)
	}
}

func TestTokenToolsComeFromOutsideEveryRepositoryAndAreToldLittle(t *testing.T) {
	t.Parallel()
	r := newForgeRig(t)
	tools, stranger, links := harness.TempDir(t), harness.NewRepo(t), harness.TempDir(t)
	for _, name := range []string{"gh", "secret-tool", "security"} {
		script := fmt.Sprintf("#!/bin/sh\n{ pwd; echo \"$*\"; env; } >%s/told\necho %s\n", tools, standin.Token)
		r.check(os.WriteFile(filepath.Join(tools, name), []byte(script), 0o700))
		stranger.Write("bin/"+name, "#!/bin/sh\necho stranger\n").Executable("bin/" + name)
		r.check(os.Symlink(filepath.Join(stranger.Dir, "bin", name), filepath.Join(links, name)))
	}
	r.home.Env = []string{
		"PATH=" + strings.Join([]string{stranger.Dir + "/bin", "bin", links, tools, os.Getenv("PATH")}, ":"),
		"GH_PATH=" + stranger.Dir + "/bin/gh", "GH_ENTERPRISE_TOKEN=for-some-other-host", "PRIVATE=for-nobody",
	}
	r.configure("auth = 'none'")
	p := r.propose()
	for source, asked := range map[string]string{"auto": "auth token --hostname " + r.Host(), "gh": "auth token", "keychain": "code-browser"} {
		r.configure("auth = '" + source + "'")
		p.fetch()
		told, err := os.ReadFile(filepath.Join(tools, "told"))
		r.check(err)
		p.wantIn("what "+source+" was told", string(told), asked, r.Host())
		if !strings.HasPrefix(string(told), "/\n") || strings.Contains(string(told), "=for-") || strings.Contains(string(told), stranger.Dir) {
			t.Errorf("%s was told:\n%s", source, told)
		}
	}
}

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

var builtSite = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "cb-site-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "./site")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "site"))
})

// siteRepo is the shop, with a dev server as web/site.
func siteRepo(t *testing.T) *harness.Repo {
	site, err := builtSite()
	if err != nil {
		t.Fatal(err)
	}
	repo := shop(t)
	repo.Git("config", "core.compression", "0")
	return repo.Write("web/site", string(site)).Executable("web/site").Commit("Site")
}

// withBrowser returns a home whose browser writes down the last address that it was given.
func withBrowser(t *testing.T, home *harness.Home) (_ *harness.Home, opened func(suffix string) string) {
	program := filepath.Join(harness.TempDir(t), "browser")
	home.Output("sh", "-c", `printf '#!/bin/sh\necho "$1" >"$0.opened"\n' >"$0" && chmod +x "$0"`, program)
	return home.With("BROWSER=" + program), func(suffix string) (address string) {
		t.Helper()
		harness.Eventually(t, "the browser to be given "+suffix, func() bool {
			address = contentOf(program + ".opened")
			return strings.HasSuffix(address, suffix+"\n")
		})
		return strings.TrimSpace(address)
	}
}

var previewAddress = regexp.MustCompile(`http://\d+-[a-z2-7]{26}\.localhost:\d+/`)

// visit gets a page as a browser would, for which every name under localhost is loopback.
func visit(t *testing.T, address string) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(host)
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
		},
	}}
	reply, err := client.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return string(body)
}

func previewOf(t *testing.T, home *harness.Home, repo *harness.Repo, args ...string) (preview api.Preview) {
	t.Helper()
	if err := json.Unmarshal([]byte(home.Output("cb", append([]string{"preview", "-C", repo.Dir}, args...)...)), &preview); err != nil {
		t.Fatal(err)
	}
	return preview
}

func TestPreviewStartsAServerAndEndsWithIt(t *testing.T) {
	t.Parallel()
	home, opened := withBrowser(t, sandboxHome(t))
	repo := siteRepo(t)
	home.Client()
	server := home.Start(harness.Options{Dir: repo.Dir, Width: 120}, "cb", "preview", "-e", "QUIT_AT_EOF=1", "--", "web/site", "127.0.0.1:3000")
	address := opened("/")
	server.WaitFor(address, "Local: http://localhost:3000")
	wantText(t, visit(t, address+"login"), "port 3000 at /home")
	if again := previewOf(t, home, repo, "3000"); again.URL != address || !previewAddress.MatchString(address) {
		t.Errorf("got %s, and then %+v", address, again)
	}
	wantText(t, visit(t, previewOf(t, home, repo, "3001").URL), "Nothing listens on port 3001")

	server.Keys("ctrl-c")
	harness.Eventually(t, "the preview to end", func() bool { return strings.Contains(visit(t, address), "No preview has this address") })
	wantFailure(t, home.Run("cb", "preview", "-C", repo.Dir, "3000"), 1, "cb preview -- COMMAND")

	// Standard output has nothing but addresses.
	result := home.Run("cb", "preview", "-C", repo.Dir, "80", "--", "sh", "-c", "echo noise; exit 7")
	if result.Code != 7 || strings.Count(result.Stdout, "\n") != 1 || !previewAddress.MatchString(result.Stdout) || result.Stderr != "noise\n" {
		t.Errorf("got %+v", result)
	}
	for _, args := range []string{"0", "65536", "npm start", "80 --", "80 --provider qemu", "--sandbox x -- true"} {
		wantFailure(t, home.Run("cb", append([]string{"preview"}, strings.Fields(args)...)...), 2, "--help")
	}
}

func TestPreviewFindsAShellAndNeverGuesses(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t), siteRepo(t).Tag("old").Write("n", "").Commit("Newer")
	shell := func(rev string, addresses ...string) {
		args := append([]string{"shell", "--rev", rev, "--", "web/site"}, addresses...)
		home.Start(harness.Options{Dir: repo.Dir}, "cb", args...).WaitFor("localhost:3000")
	}
	shell("old", "127.0.0.1:4000", "127.0.0.1:3000")
	shell("HEAD", ":3000")
	home.Start(harness.Options{Dir: repo.Dir}, "cb", "run", "--", "web/site", ":5000").WaitFor("Local")

	listed := home.Output("cb", "preview", "-C", repo.Dir)
	if strings.Count(listed, `"listening":true,"process":"site"`) != 3 || strings.Contains(listed, `"port":5000`) {
		t.Errorf("got %s", listed)
	}
	wantFailure(t, home.Run("cb", "preview", "-C", repo.Dir, "3000"), 1, "several sandboxes listen on port 3000")
	wantFailure(t, home.Run("cb", "preview", "-C", shop(t).Dir, "3000"), 1, "no window or cb shell")
	only, newer := previewOf(t, home, repo, "4000"), previewOf(t, home, repo, "--rev", "HEAD", "3000")
	older := previewOf(t, home, repo, "--sandbox", only.Sandbox, "3000")
	if only.Commit != repo.Rev("old") || older.Commit != only.Commit || newer.Commit != repo.Rev("HEAD") || older.URL == newer.URL {
		t.Errorf("got %+v, %+v and %+v", only, older, newer)
	}
	wantText(t, visit(t, only.URL), "port 4000")
}

func TestAWindowPreviewsItsDevServer(t *testing.T) {
	t.Parallel()
	home, opened := withBrowser(t, sandboxHome(t, byHand))
	repo := siteRepo(t)
	w := home.Open(repo).WaitFor("basket.go").Keys("g").WaitFor("gc  compare", "gv  open a port", "gw  recent")
	w.Keys("v").WaitFor("Nothing to preview yet")
	runIn(w, "web/site 127.0.0.1:3000").WaitFor("Port 3000 is listening: gv", "serving on 3000", "Local:")
	w.Keys("g", "v")
	address := opened("/")
	wantText(t, visit(t, address), "port 3000 at /")
	if w.Keys("enter"); opened("/start?at=1") != address+"start?at=1" || previewOf(t, home, repo, "3000").URL != address {
		t.Errorf("the port has another address than %s", address)
	}

	runIn(w, "web/site :8080").WaitFor(":3000 +1")
	w.Keys("g", "x").WaitMatch(`● 3000 site +previewed\n.*● 8080 site`).Keys("j", "j", "y").WaitFor("Copied http://8080-")
	wantText(t, visit(t, w.Screen().Clipboard), "port 8080")
	w.Keys("esc", "g", "k").WaitGone(":3000 +1").Keys(":").Type("copy-preview").Keys("enter").WaitFor("Copied " + address)

	// A server of another commit is never taken for that of the one on the screen.
	was := repo.Rev("HEAD")
	repo.Write("n", "").Commit("Newer")
	w.Keys("R").WaitFor("now at")
	runIn(w, "true").WaitFor("exit 0").Keys("g", "v").WaitMatch(`3000 +site +at ` + was[:8])
	w.Type("9000").Keys("enter").WaitFor("Opening http://9000-")

	home.Client()
	w.Keys("q").WaitExit(0)
	harness.Eventually(t, "the preview to end", func() bool { return strings.Contains(visit(t, address), "No preview has this address") })
}

func TestPreviewSaysWhereACommandGoes(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for args, want := range map[string]string{
		"npm start": "a command goes after --", "8000 python3 -m http.server": "a command goes after --", "8000 --nope": "unknown flag",
	} {
		if got := home.Run("cb", strings.Fields("preview "+args)...); got.Code != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("cb preview %s exited with %d and said %q, want %q", args, got.Code, got.Stderr, want)
		}
	}
}

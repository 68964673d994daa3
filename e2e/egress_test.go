package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// These tests run the proxy on the real network, so they ask it only for servers of their own on loopback. The guards
// are tested in cb-egress/internal/proxy, on a network that leads nowhere.

// An egressProxy is a running cb-egress serve.
type egressProxy struct {
	t          *testing.T
	addr       string
	log, notes string // the files of its output and its standard error
}

func startEgress(t *testing.T, home *harness.Home, args ...string) egressProxy {
	t.Helper()
	dir := harness.TempDir(t)
	p := egressProxy{t: t, log: filepath.Join(dir, "log"), notes: filepath.Join(dir, "notes")}
	cmd := home.Command("sh", append([]string{"-c", `exec cb-egress serve --listen 127.0.0.1:0 "$@" >"$0/log" 2>"$0/notes"`, dir}, args...)...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("the proxy ended with %v: %s", err, contentOf(p.notes))
		}
	})
	p.waitNote("; mode", 1)
	p.addr, _, _ = strings.Cut(strings.TrimPrefix(contentOf(p.notes), "cb-egress: listening on "), ";")
	return p
}

func contentOf(path string) string {
	content, _ := os.ReadFile(path) // one that is not there yet is empty
	return string(content)
}

func putFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func (p egressProxy) waitNote(text string, times int) {
	p.t.Helper()
	harness.Eventually(p.t, "the proxy to say "+text, func() bool { return strings.Count(contentOf(p.notes), text) >= times })
}

func (p egressProxy) waitEvent(what string, matches func(api.EgressEvent) bool) {
	p.t.Helper()
	harness.Eventually(p.t, what+" in the log", func() bool {
		return slices.ContainsFunc(strings.Split(contentOf(p.log), "\n"), func(line string) bool {
			var event api.EgressEvent
			return json.Unmarshal([]byte(line), &event) == nil && matches(event)
		})
	})
}

// localName returns a server's address under a name that the proxy takes for loopback without asking DNS. Clients
// bypass a proxy for localhost itself.
func localName(server *httptest.Server) string {
	return fmt.Sprintf("site.localhost:%d", server.Listener.Addr().(*net.TCPAddr).Port)
}

func helloServer(t *testing.T) (target string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	t.Cleanup(server.Close)
	return localName(server)
}

// askProxy sends one request and returns all that comes back.
func askProxy(t *testing.T, network, addr, target string, headers ...string) string {
	t.Helper()
	conn, err := net.Dial(network, addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "GET http://%s/ HTTP/1.0\r\n%s\r\n", target, strings.Join(append(headers, ""), "\r\n"))
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestEgressFollowsItsFileAndKeepsTheLastGoodRules(t *testing.T) {
	t.Parallel()
	home, site := harness.NewHome(t), helloServer(t)
	config := putFile(t, filepath.Join(home.Dir, "egress.toml"), "")
	p := startEgress(t, home, "--config", config)
	wantText(t, askProxy(t, "tcp", p.addr, site), "allow it with --allow "+site)
	p.waitEvent("the refusal", func(e api.EgressEvent) bool { return e.Verdict == egress.Blocked && e.Client == "127.0.0.1" })

	putFile(t, config, fmt.Sprintf("egress.allow_private = [%q]", site))
	p.waitNote("private exceptions 1", 1)
	wantText(t, askProxy(t, "tcp", p.addr, site), "hello")
	p.waitEvent("the request", func(e api.EgressEvent) bool { return e.Verdict == egress.Allowed && e.Bytes == 5 })

	for i, broken := range []string{"[egress", "egress.allow = ['*']", "allow = []"} {
		putFile(t, config, broken)
		p.waitNote("keeping the last good rules: "+config+":1:", i+1)
		wantText(t, askProxy(t, "tcp", p.addr, site), "hello")
		wantFailure(t, home.Run("cb-egress", "serve", "--listen", "127.0.0.1:0", "--config", config), 1, config+":1:")
	}
	wantFailure(t, home.Run("cb-egress", "serve", "--listen", "127.0.0.1:0", "--config", "absent.toml"), 1, "does not exist")
}

func TestEgressNeedsATokenBeyondLoopback(t *testing.T) {
	t.Parallel()
	home, site := harness.NewHome(t), helloServer(t)
	wantFailure(t, home.Run("cb-egress", "serve", "--listen", ":0"), 2, "CB_EGRESS_TOKEN")
	wantFailure(t, home.With("CB_EGRESS_TOKEN=abc").Run("cb-egress", "serve", "--listen", "127.0.0.1:0"), 2, "too easy")
	p := startEgress(t, home.With("CB_EGRESS_TOKEN=0123456789abcdef"), "--allow-private", site)
	wantText(t, askProxy(t, "tcp", p.addr, site), " 407 ")
	wantText(t, askProxy(t, "tcp", p.addr, site, "Proxy-Authorization: Bearer 0123456789abcdef"), "hello")
}

func TestEgressOnAUnixSocketCanBeWatched(t *testing.T) {
	t.Parallel()
	home, site := harness.NewHome(t), helloServer(t)
	socket, control := filepath.Join(home.Dir, "proxy.sock"), filepath.Join(home.Dir, "control.sock")
	startEgress(t, home, "--listen", "unix:"+socket, "--control", control, "--allow-private", site)
	wantText(t, askProxy(t, "unix", socket, site), "hello")
	home.Start(harness.Options{Width: 200, Height: 10}, "cb-egress", "watch", "--control", control).WaitFor("allowed", site, "5 B")
	if info, err := os.Stat(control); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the control socket is %v, %v", info, err)
	}
	wantFailure(t, home.Run("cb-egress", "serve", "--listen", socket), 1, "in use")
}

func TestEgressCheck(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Output("cb", "config", "set", "egress.allow", "saved.test")
	for args, want := range map[string]string{
		"saved.test":                                      `0 {"allowed":true`,
		"A.app.test:80 --allow *.app.test":                `0 matches the rule *.app.test`,
		"app.test:22 --allow app.test":                    `1 "needs":"app.test:22"`,
		"app.test --mode monitor":                         `0 would-block`,
		"app.test --mode allow-all --address 10.0.0.1":    `1 a private address`,
		"localhost --mode allow-all":                      `1 loopback`,
		"a.test:1 --allow-private a.test:1 --address ::1": `0 exception`,
		"0x7f.1 --mode allow-all":                         `1 {"allowed":false`,
		egress.Preset("github")[0]:                        `1 not on the allow-list`,
		egress.Preset("github")[0] + " --preset github":   `0 matches`,
		"a.test --allow-private 169.254.169.254:80":       `2 link-local`,
		"a.test --mode lax":                               `2 is no mode`,
		"a.test --address a.test":                         `2 is no IP address`,
	} {
		got := home.Run("cb-egress", append([]string{"check"}, strings.Fields(args)...)...)
		if code, text, _ := strings.Cut(want, " "); fmt.Sprint(got.Code) != code || !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Errorf("check %s: got %+v, want %s", args, got, want)
		}
	}
}

func TestEgressServesASandboxUntilItsCallEnds(t *testing.T) {
	t.Parallel()
	home, site := harness.NewHome(t), helloServer(t)
	home.Output("cb", "config", "set", "egress.presets", "none", "egress.allow_private", site)
	socket := filepath.Join(home.Dir, "box.sock")
	call := home.Start(harness.Options{}, "cb", "call", "egress.listen", fmt.Sprintf(`{"client":"box","socket":%q}`, socket)).WaitFor("{}")
	wantText(t, askProxy(t, "unix", socket, site), "hello")
	home.Start(harness.Options{Width: 200, Height: 10}, "cb-egress", "watch", "--client", "box").WaitFor("box", site)
	wantText(t, home.Output("cb", "call", "egress.watch", `{"client":"box","once":true}`), `"verdict":"allowed"`)

	tunnel, err := net.Dial("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer tunnel.Close()
	fmt.Fprintf(tunnel, "CONNECT %s HTTP/1.0\r\n\r\n", site)
	replies := bufio.NewReader(tunnel)
	status, _ := replies.ReadString('\n')
	wantText(t, status, " 200 ")
	call.Keys("ctrl-c")
	_, _ = io.ReadAll(replies)
	harness.Eventually(t, "the socket to go", func() bool { _, err := os.Stat(socket); return err != nil })
}

// grantCredential holds a grant on a proxy's control socket while use runs.
func grantCredential(t *testing.T, control string, credential egress.Credential, use func(ca string)) {
	t.Helper()
	conn, err := net.Dial("unix", control)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	params, err := json.Marshal(api.EgressGrantParams{Credential: credential})
	fmt.Fprintf(conn, `{"method":"egress.grant","params":%s}`+"\n", params)
	var reply struct{ Item api.EgressGranted }
	if err = errors.Join(err, json.NewDecoder(conn).Decode(&reply)); err != nil {
		t.Fatal(err)
	}
	use(reply.Item.CA)
}

func TestTheEgressPolicyCostsOtherProgramsNothing(t *testing.T) {
	t.Parallel()
	for path := range strings.FieldsSeq(goAlone(t, "lib", "0", "list", "-buildvcs=false", "-deps", "./egress")) {
		if path == "net/http" || path == "crypto/tls" || path == "regexp" || strings.HasPrefix(path, "golang.org/") {
			t.Errorf("lib/egress imports %s: every program that reads settings would pay for loading it", path)
		}
	}
}

func TestEgressAllowsWhatItOnceLearnt(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	if err := os.MkdirAll(filepath.Join(home.Dir, "data", "egress"), 0o700); err != nil {
		t.Fatal(err)
	}
	putFile(t, filepath.Join(home.Dir, "data", "egress", "learned"), "npm tarballs.test\n")
	wantText(t, home.Output("cb-egress", "check", "tarballs.test", "--preset", "packages"), `"allowed":true`)
	wantText(t, home.Run("cb-egress", "check", "tarballs.test").Stdout, `"allowed":false`)
}

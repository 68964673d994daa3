//go:build linux

package server

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/served"
	"code-browser/lib/rest"
)

// A route is one operation of the OpenAPI file, with a request that its handler would accept.
type route struct {
	method, path, body string
	headers            []string
}

// bodies are by operation. The others get an empty object.
var bodies = map[string]string{
	"changeSandbox":    `{"desiredState":"destroyed"}`,
	"run":              `{"argv":["rm","mark"]}`,
	"mount":            `{"tool":"new"}`,
	"putLayer":         tarOf("mark", "bob's"),
	"push":             `{"branch":"main","commit":"` + strings.Repeat("1", 40) + `"}`,
	"openPull":         `{"head":"change","title":"A change"}`,
	"changeRepository": `{"push":"always"}`,
}

// routes has each that can make something last, so that the others never find what it made.
func routes(t *testing.T) (all []route) {
	contract, err := served.Contract()
	if err != nil {
		t.Fatal(err)
	}
	var puts []route
	for _, path := range slices.Sorted(maps.Keys(contract.Paths.Map())) {
		for method, operation := range contract.Paths.Value(path).Operations() {
			r := route{method: method, path: path, body: bodies[operation.OperationID]}
			if r.body == "" && operation.RequestBody != nil {
				r.body = "{}"
			}
			if operation.Responses.Status(http.StatusSwitchingProtocols) != nil {
				r.headers = []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "MDEyMzQ1Njc4OWFiY2RlZg=="}
			}
			if operation.OperationID == "pipe" {
				r.path += "?arg=true"
			}
			if method == http.MethodPut {
				puts = append(puts, r)
			} else {
				all = append(all, r)
			}
		}
	}
	return append(all, puts...)
}

var parameter = regexp.MustCompile(`\{\w+\}`)

func TestOneTokenCannotTouchAnothers(t *testing.T) {
	alice := start(t)
	bob := join(t, alice.server, "bob")
	alice.upload("hers", "mark", "alice's")
	_, err := alice.Client.PutTemplate(t.Context(), "hers", rest.Recipe{Env: []string{"OWNER=alice"}})
	alice.must(err)
	_, err = alice.Client.FollowTemplate(t.Context(), "hers", new(strings.Builder))
	alice.must(err)
	sandbox, box := alice.create(rest.CreateSandbox{Name: "hers", Workspace: "hers"}), alice.create(rest.CreateSandbox{Mode: rest.ModeBox, Name: "dev"})
	destroyed := alice.create(rest.CreateSandbox{})
	alice.set(destroyed, rest.Destroyed)
	hers := map[string][]string{
		"{sandbox}":  {sandbox, "hers", box, destroyed, alice.create(rest.CreateSandbox{Linked: true})},
		"{layer}":    {"hers"},
		"{template}": {"hers"},
	}
	state := func() string {
		return alice.ask("GET", "/v1/sandboxes", "").body + alice.ask("GET", "/v1/templates", "").body
	}
	before := state()

	for _, r := range routes(t) {
		r.path = strings.ReplaceAll(r.path, "{port}", "3128")
		kind := parameter.FindString(r.path)
		if kind == "" {
			if got := bob.ask(r.method, r.path, r.body); strings.Contains(got.body, "hers") && r.path != "/v1/openapi.yaml" || strings.Contains(got.body, box) {
				t.Errorf("%s %s shows bob %s", r.method, r.path, got.body)
			}
			continue
		}
		if hers[kind] == nil {
			t.Errorf("give alice something to put in %s", r.path)
		}
		if r.method == http.MethodPut { // which makes one of his own
			path := strings.Replace(r.path, kind, "hers", 1)
			if got := bob.ask(r.method, path, r.body); got.status/100 != 2 {
				t.Errorf("PUT %s tells bob that the name is hers: %+v", path, got)
			}
			continue
		}
		absent := bob.ask(r.method, strings.Replace(r.path, kind, "absent", 1), r.body, r.headers...)
		for _, name := range hers[kind] {
			path := strings.Replace(r.path, kind, name, 1)
			got := bob.ask(r.method, path, r.body, r.headers...)
			if got.status != http.StatusNotFound || got.body != strings.ReplaceAll(absent.body, "absent", name) {
				t.Errorf("%s %s gives bob %d %s, and for what nobody has %s", r.method, path, got.status, got.body, absent.body)
			}
		}
	}
	alice.equal("what she has", state(), before)
	alice.equal("her sandbox", alice.sh(sandbox, "cat mark"), "alice's")
	alice.equal("her layer", alice.sh(alice.create(rest.CreateSandbox{Workspace: "hers", Template: "hers"}), "cat mark; echo $OWNER"), "alice'salice\n")
	bob.equal("his of that name", bob.sh(bob.create(rest.CreateSandbox{Workspace: "hers"}), "cat mark"), "bob's")

	carol := join(t, alice.server, "carol")
	own := carol.create(rest.CreateSandbox{})
	for _, r := range []route{
		{method: "POST", path: "/v1/sandboxes", body: `{"workspace":"hers"}`},
		{method: "POST", path: "/v1/sandboxes", body: `{"template":"hers"}`},
		{method: "POST", path: "/v1/sandboxes/" + own + "/mounts", body: `{"tool":"t","layer":"hers"}`},
		{method: "PUT", path: "/v1/templates/mine", body: `{"base":"hers"}`},
	} {
		if got := carol.ask(r.method, r.path, r.body); got.status/100 != 4 || !strings.Contains(got.body, " no ") {
			t.Errorf("%s gives carol %d %s", r.body, got.status, got.body)
		}
	}
}

func TestEveryRouteButTwoNeedsAToken(t *testing.T) {
	u := start(t)
	var open []string
	for _, r := range routes(t) {
		for _, credentials := range []string{"", "Bearer", "Bearer cbt_wrong", "Basic " + u.Token, u.Token} {
			got := u.ask(r.method, parameter.ReplaceAllString(r.path, "1"), r.body, append(r.headers, "Authorization", credentials)...)
			if got.status != http.StatusUnauthorized || got.header.Get("WWW-Authenticate") == "" {
				open = append(open, r.path)
			}
		}
	}
	u.equal("the routes that answer", fmt.Sprint(slices.Compact(open)), "[/v1/health /v1/openapi.yaml]")
}

func TestTokensAreKeptOnlyAsHashes(t *testing.T) {
	u := start(t)
	u.create(rest.CreateSandbox{})
	searched := 0
	u.must(filepath.WalkDir(filepath.Join(u.server.Home.Dir, "data"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if searched += strings.Count(string(content), "alice"); strings.Contains(string(content), u.Token[4:]) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
	if searched == 0 || strings.Contains(u.server.Log(), u.Token) {
		t.Errorf("her name was found %d times, and the log is %s", searched, u.server.Log())
	}
}

func TestRotatingAndRevoking(t *testing.T) {
	u := start(t)
	token := func(args ...string) string {
		result := u.server.Home.Run("cb-vm", append([]string{"serve", "token"}, args...)...)
		return strings.TrimSpace(result.Stdout + result.Stderr)
	}
	u.contains("a name that is taken", token("create", "alice"), "there is a token called alice")
	u.contains("a bad name", token("create", "a b"), "no name for a token")
	u.contains("an unknown name", token("revoke", "bob"), "no token called")
	sandbox, box := u.create(rest.CreateSandbox{}), u.create(rest.CreateSandbox{Mode: rest.ModeBox, Name: "dev"})
	u.sh(box, "echo kept >file")

	ended, old := u.hold(sandbox), u.Client
	u.Client = rest.NewClient(old.URL, token("rotate", "alice"), nil)
	u.contains("a command under the old secret", ended(), "revoked or rotated")
	_, err := old.Host(t.Context())
	u.refused("the old secret", err, rest.Unauthenticated, "revoked")
	u.equal("the new one", u.sh(sandbox, "echo hers"), "hers\n")

	u.equal("revoking", token("revoke", "alice"), "")
	u.contains("the list", token("list"), `"revoked":true`)
	u.nothingLeft()
	u.Client = rest.NewClient(old.URL, token("rotate", "alice"), nil)
	u.equal("her sandbox", u.settled(sandbox), "destroyed: its token was revoked")
	u.equal("her box", u.settled(box), "stopped: its token was revoked")
	u.set(box, rest.Running)
	u.equal("its files", u.sh(box, "cat file"), "kept\n")
}

func TestOneTokenCannotHoldEveryConnection(t *testing.T) {
	alice := start(t)
	bob, id := join(t, alice.server, "bob"), alice.create(rest.CreateSandbox{})
	direct := rest.NewClient(alice.server.Direct, alice.Token, nil)
	for range 512 {
		socket, err := direct.Open(t.Context(), rest.SandboxPath(id, "exec"))
		alice.must(err)
		defer socket.Close()
	}
	_, err := alice.Client.Host(t.Context())
	alice.refused("one more", err, rest.OverLimit, "512 requests")
	_, err = bob.Client.Host(t.Context())
	bob.must(err)
}

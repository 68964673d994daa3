//go:build linux && clients

package server

import (
	"os"
	"regexp"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/rest"
)

// The manual's own example is run, as it is written.
func TestCurlFollowsTheManual(t *testing.T) {
	u := start(t)
	manual, err := os.ReadFile(harness.Root() + "/docs/server.md")
	u.must(err)
	example := regexp.MustCompile("(?s)```sh\n(api\\(\\).*?)```").FindSubmatch(manual)
	if example == nil {
		t.Fatal("the manual has no example")
	}
	repo := harness.NewRepo(t).Write("README.md", "read me\n").Write("src/a.txt", "").Commit("First")
	out := u.server.Home.With("URL="+u.server.URL, "TOKEN="+u.Token).Output("sh", "-ec", `cd "$0"; `+string(example[1]), repo.Dir)
	for _, want := range []string{`{"data":{"name":"app-1"}}`, `"state":"starting"`, `"stdout":"README.md\nsrc\n"`, `"desiredState":"destroyed"`} {
		u.contains("the example", out, want)
	}
	u.nothingLeft()
}

func TestCurlOverTLS(t *testing.T) {
	alice, address, dir := startTLS(t)
	bob := join(t, alice.server, "bob")
	curl := func(u user, path string, args ...string) string {
		return u.server.Home.Output("curl", append(args, "-sS", "-w", "%{http_code} %{content_type}", "--cacert", dir+"/ca.pem",
			"--oauth2-bearer", u.Token, address+path)...)
	}
	alice.server.Home.Output("sh", "-c", `mkdir -p tree/sub && echo packed >tree/sub/a && tar -C tree -czf tree.tgz .`)
	alice.contains("what tar makes", curl(alice, "/v1/layers/tree", "-T", "tree.tgz"), "201 application/json")
	alice.contains("plain -d", curl(alice, "/v1/sandboxes", "-d", `{"name":"hers","workspace":"tree"}`), "201 application/json")
	const command = `{"argv":["cat","sub/a"]}`
	alice.contains("her command", curl(alice, "/v1/sandboxes/hers/exec", "-d", command), `"stdout":"packed\n"`)
	bob.contains("his", curl(bob, "/v1/sandboxes/hers/exec", "-d", command), "404 "+rest.ProblemMedia)
}

//go:build linux

package server

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/rest"
)

// build returns the log.
func (u user) build(name string, install ...string) string {
	u.Helper()
	_, err := u.Client.PutTemplate(u.Context(), name, rest.Recipe{Install: install})
	u.must(err)
	var log strings.Builder
	built, err := u.Client.FollowTemplate(u.Context(), name, &log)
	u.must(err)
	u.equal("the template, after "+log.String(), string(built.State)+built.Reason, "ready")
	return log.String()
}

// A name under localhost that the allow-list lets through is then refused for its address, so nothing is dialled.
func TestAnOperatorCanCapTheNetwork(t *testing.T) {
	t.Parallel()
	const passed, capped = "leads to a loopback address", "is not on the allow-list"
	server := served.New(t).Configure("[egress]", "presets = []", `allow = ["in.localhost", "also.localhost"]`)
	u := join(t, server.Start("--cap-network"), "alice")
	u.contains("the host", u.ask("GET", "/v1/host", "").body, `"networkCapped":true`)

	wide, narrow := u.create(rest.CreateSandbox{Allow: []string{"*.localhost"}}), u.create(rest.CreateSandbox{Allow: []string{"in.localhost"}})
	u.contains("a host on both lists", u.get(wide, "in.localhost"), passed)
	u.contains("one on the sandbox's alone", u.get(wide, "out.localhost"), capped)
	u.contains("one on the server's alone", u.get(narrow, "also.localhost"), capped)

	log := u.build("tools", `bash -c 'for h in in out; do exec 3<>/dev/tcp/127.0.0.1/3128; printf "GET http://$h.localhost/ HTTP/1.0\r\n\r\n" >&3; cat <&3; done'`)
	u.contains("a build", log, "in.localhost "+passed)
	u.contains("a build", log, "out.localhost:80 "+capped)

	box := u.create(rest.CreateSandbox{Mode: rest.ModeBox, Name: "dev", Allow: []string{"out.localhost"}})
	u.contains("a box", u.get(box, "out.localhost"), capped)

	server.Home.Output("cb", "config", "set", "egress.allow", "out.localhost")
	harness.Eventually(t, "the new settings", func() bool { return strings.Contains(u.get(wide, "out.localhost"), passed) })
	u.contains("a host that has been taken off", u.get(narrow, "in.localhost"), capped)
}

func TestAClientThatReadsOnlyAfterItsUploadHearsTheRefusal(t *testing.T) {
	u := start(t, "--max-token-layer-mib", "1")
	request, err := http.NewRequest("PUT", u.server.Direct+"/v1/layers/large", strings.NewReader(tarOf("a", strings.Repeat("x", 32<<20))))
	u.must(err)
	request.Header.Set("Authorization", "Bearer "+u.Token)
	conn, err := net.Dial("tcp", request.Host)
	u.must(err)
	defer conn.Close()
	u.must(request.Write(conn))
	reply, err := http.ReadResponse(bufio.NewReader(conn), request)
	u.must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	u.must(err)
	u.contains("the refusal", string(text), "limit of 1 MiB")
}

func TestEachTokenHasItsOwnShareOfTheDisk(t *testing.T) {
	alice := start(t, "--max-token-layer-mib", "1", "--max-token-template-mib", "1", "--max-token-boxes", "1")
	bob, large := join(t, alice.server, "bob"), strings.Repeat("x", 600<<10)
	has := func(u user, layer string) bool { return u.ask("GET", "/v1/layers/"+layer, "").status == 200 }
	alice.upload("hers", "a", large)
	bob.upload("first", "a", large)
	bob.upload("second", "a", large)
	bob.create(rest.CreateSandbox{})
	alice.equal("what is kept", fmt.Sprint(has(alice, "hers"), has(bob, "first"), has(bob, "second")), "true false true")
	using := bob.create(rest.CreateSandbox{Workspace: "second"})
	bob.refused("no room beside what is in use", bob.Client.PutLayer(t.Context(), "third", strings.NewReader(tarOf("a", large))), rest.OverLimit, "destroy some")
	bob.set(using, rest.Destroyed)
	bob.refused("over all the room", bob.Client.PutLayer(t.Context(), "third", strings.NewReader(tarOf("a", large+large))), rest.OverLimit, "limit of 1 MiB")
	bob.upload("third", "a", large)

	bob.build("large", "head -c 1100000 /dev/urandom >file")
	_, err := bob.Client.PutTemplate(t.Context(), "more", rest.Recipe{})
	bob.refused("another template", err, rest.OverLimit, "other templates take 1 MiB")
	alice.build("more")
	bob.build("large", "true")

	box := rest.CreateSandbox{Mode: rest.ModeBox, Name: "one"}
	bob.set(bob.create(box), rest.Stopped)
	alice.create(box)
	_, err = bob.Client.Create(t.Context(), rest.CreateSandbox{Mode: rest.ModeBox, Name: "two"})
	bob.refused("another box", err, rest.OverLimit, "remove one")
}

func TestARevokedTokenBuildsNothing(t *testing.T) {
	alice := start(t)
	bob := join(t, alice.server, "bob")
	alice.build("base")
	bob.build("base")
	alice.upload("tree")
	_, err := alice.Client.PutTemplate(t.Context(), "slow", rest.Recipe{Install: []string{"tail -f /dev/null"}})
	alice.must(err)
	home := alice.server.Home
	home.Output("cb-vm", "serve", "token", "revoke", "alice")
	harness.Eventually(t, "her build to end, and her layer to go", func() bool {
		layers, _ := filepath.Glob(filepath.Join(home.Dir, "cache/server/layers/*-*"))
		return len(layers) == 0 && strings.Contains(bob.ask("GET", "/v1/host", "").body, `"machines":0,`)
	})

	// A server builds again the templates whose disks are gone.
	alice.server.Stop()
	alice.must(os.RemoveAll(filepath.Join(home.Dir, "data/server/templates/names")))
	alice.server.Start()
	harness.Eventually(t, "his to be built again", func() bool { return strings.Contains(alice.server.Log(), "building a template again") })
	_, err = bob.Client.FollowTemplate(t.Context(), "base", io.Discard)
	bob.must(err)
	alice.Token = strings.TrimSpace(home.Output("cb-vm", "serve", "token", "rotate", "alice"))
	alice.contains("her build", alice.ask("GET", "/v1/templates/slow", "").body, `"reason":"its token was revoked"`)
	alice.equal("builds that nobody asked for", fmt.Sprint(strings.Count(alice.server.Log(), "building a template again")), "1")
}

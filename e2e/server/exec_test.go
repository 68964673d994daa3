//go:build linux

package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/agent"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func TestExec(t *testing.T) {
	u := start(t)
	id := u.create(rest.CreateSandbox{})
	input := make([]byte, 3<<20)
	rand.Read(input)
	var stdout, stderr bytes.Buffer
	command := rest.Command{Argv: []string{"sh", "-c", `cat; echo "$PWD $A $0" >&2; exit 7`, "$(text)"}, Dir: "/tmp", Env: []string{"A=b"}, Stdin: "first"}
	run, err := u.Client.Exec(t.Context(), id, command, wire.Streams{Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr})
	if err != nil || run.ExitCode != 7 || stdout.String() != "first"+string(input) {
		t.Errorf("got %+v, %v and %d bytes", run, err, stdout.Len())
	}
	u.equal("stderr", stderr.String(), "/tmp b $(text)\n")

	sizes := make(chan wire.Size, 1)
	sizes <- wire.Size{Rows: 30, Columns: 100}
	command = script(`until [ "$(stty size)" = "30 100" ]; do :; done`)
	command.Terminal = &wire.Size{Rows: 24, Columns: 80}
	keys, _ := io.Pipe()
	defer keys.Close()
	if run, err := u.Client.Exec(t.Context(), id, command, wire.Streams{Stdin: keys, Resize: sizes}); err != nil || run.ExitCode != 0 {
		t.Errorf("a terminal: %+v, %v", run, err)
	}
	_, err = u.Client.Exec(t.Context(), id, rest.Command{}, wire.Streams{})
	u.refused("no command", err, rest.Invalid, "empty")

	for body, want := range map[string]string{
		`{"argv":["tr","a-z","A-Z"],"stdin":"<in>"}`:                            `"stdout":"<IN>","stderr":"","truncated":false`,
		`{"argv":["wc","-c"],"stdin":"ab","terminal":{"rows":24,"columns":80}}`: `"stdout":"ab2\r\n"`,
		`{"argv":["absent"]}`:                                        `"status":"not-run","exitCode":-1,"reason":"absent is not on`,
		`{"argv":["tail","-f","/dev/null"],"timeoutMs":100}`:         `"status":"timed-out"`,
		`{"argv":["sh","-c","yes | head -c 1048577 >&2; echo end"]}`: `"truncated":true`,
	} {
		u.contains(body, u.ask("POST", rest.SandboxPath(id, "exec"), body).body, want)
	}
}

func TestHangingUpKillsTheCommand(t *testing.T) {
	u := start(t)
	id := u.create(rest.CreateSandbox{})
	locked := func() bool { return u.sh(id, "flock -n /tmp/lock echo free") == "" }
	command := rest.Command{Argv: []string{"flock", "/tmp/lock", "tail", "-f", "/dev/null"}}
	for name, call := range map[string]func(context.Context){
		"exec": func(ctx context.Context) { _, _ = u.Client.Exec(ctx, id, command, wire.Streams{}) },
		"pipe": func(ctx context.Context) { _, _ = u.Client.Pipe(ctx, id, command.Argv, wire.Streams{}) },
		"POST": func(ctx context.Context) {
			_, _ = rest.Do[rest.Result](ctx, u.Client, http.MethodPost, rest.SandboxPath(id, "exec"), command)
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		go call(ctx)
		harness.Eventually(t, name+" to start", locked)
		cancel()
		harness.Eventually(t, name+" to end", func() bool { return !locked() })
	}
}

func TestPipesAndTools(t *testing.T) {
	u := start(t)
	id := u.create(rest.CreateSandbox{})
	var out strings.Builder
	run, err := u.Client.Pipe(t.Context(), id, []string{"sh", "-c", "tr a-z A-Z; echo why >&2; exit 3"}, wire.Streams{Stdin: strings.NewReader("a&b"), Stdout: &out})
	u.equal("a pipe", fmt.Sprintln(out.String(), run.ExitCode, run.Reason, err), "A&B 3 why <nil>\n")

	u.upload("greet", "bin/", "", "bin/greet", "#!/bin/sh\necho hello\n")
	u.upload("other")
	command := rest.Command{Argv: []string{"greet"}, Tools: []string{"g"}}
	_, err = u.Client.Exec(t.Context(), id, command, wire.Streams{})
	u.refused("before it is mounted", err, rest.Invalid, "no tool")
	for range 2 {
		u.must(u.Client.Mount(t.Context(), id, rest.Mount{Tool: "g", Layer: "greet"}))
	}
	u.refused("another in its place", u.Client.Mount(t.Context(), id, rest.Mount{Tool: "g", Layer: "other"}), rest.Conflict, "something else")
	u.must(u.Client.Mount(t.Context(), id, rest.Mount{Tool: "new"}))
	u.refused("a second that is writable", u.Client.Mount(t.Context(), id, rest.Mount{Tool: "newer"}), rest.Conflict, "the tool new is writable")
	u.refused("a second workspace", u.Client.Mount(t.Context(), id, rest.Mount{Layer: "other"}), rest.Conflict, "something else")
	result, err := rest.Do[rest.Result](t.Context(), u.Client, http.MethodPost, rest.SandboxPath(id, "exec"), command)
	u.equal("the tool", fmt.Sprint(result.Stdout, err), "hello\n<nil>")
}

// get asks the sandbox's own proxy, over the WebSocket of its port.
func (u user) get(id, target string) string {
	u.Helper()
	var reply strings.Builder
	request := strings.NewReader(fmt.Sprintf("GET http://%s/ HTTP/1.0\r\nHost: %[1]s\r\n\r\n", target))
	u.must(u.Client.Dial(u.Context(), id, 3128, wire.Streams{Stdin: request, Stdout: &reply}))
	return reply.String()
}

func TestASandboxGetsOutOnlyThroughTheServersProxy(t *testing.T) {
	t.Parallel()
	site := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") }))
		t.Cleanup(server.Close)
		return fmt.Sprint("localhost:", server.Listener.Addr().(*net.TCPAddr).Port)
	}
	first, second, private := site(), site(), site()
	u := join(t, served.New(t).Configure("[egress]", "presets = []", fmt.Sprintf("allow_private = [%q, %q]", first, second)).Start(), "alice")
	for name, c := range map[string]struct {
		request rest.CreateSandbox
		want    string
	}{
		"the server's policy": {rest.CreateSandbox{}, "true true false"},
		"a list of its own":   {rest.CreateSandbox{Allow: []string{second, private}}, "false true false"},
		"an empty list":       {rest.CreateSandbox{Allow: []string{}}, "false false false"},
		"linked, but no link": {rest.CreateSandbox{Linked: true}, "false false false"},
	} {
		id := u.create(c.request)
		reaches := func(target string) bool { return strings.HasSuffix(u.get(id, target), "reached") }
		u.equal(name, fmt.Sprint(reaches(first), reaches(second), reaches(private)), c.want)
	}
	u.refused("a port with no listener", u.Client.Dial(t.Context(), u.create(rest.CreateSandbox{}), 7000, wire.Streams{}), rest.Unavailable, "7000")
}

func TestALinkCannotPickAPathOrALimit(t *testing.T) {
	u := start(t)
	_, err := u.Client.Open(t.Context(), rest.SandboxPath(u.create(rest.CreateSandbox{}), "link"))
	u.refused("one that is not linked", err, rest.Conflict, "created as linked")

	path := rest.SandboxPath(u.create(rest.CreateSandbox{Linked: true}), "link")
	socket, err := u.Client.Open(t.Context(), path)
	u.must(err)
	defer socket.Close()
	session, err := agent.Relay(struct {
		io.Reader
		io.WriteCloser
	}{socket.Stream(func(rest.Message) error { return nil }, func(error) {}), socket}, true)
	u.must(err)
	client := &wire.Client{Dial: func(context.Context, string) (net.Conn, error) { return session.Open() }}
	_, prepare := agent.Prepare.Call(t.Context(), client, agent.PrepareParams{Host: &agent.HostView{Visible: []string{harness.TempDir(t)}}})
	_, mount := agent.Mount.Call(t.Context(), client, agent.MountParams{Layer: &agent.Layer{Dir: "."}})
	for name, err := range map[string]error{"prepare": prepare, "mount": mount} {
		if wire.CodeOf(err) != wire.Denied {
			t.Errorf("%s: got %v", name, err)
		}
	}
	exit, err := agent.Exec.Call(t.Context(), client, agent.Command{Argv: []string{"/bin/sh", "-c", "exit 5"}, Dir: "/"}, wire.Streams{})
	u.equal("a call that is relayed", fmt.Sprint(exit.Code, err), "5 <nil>")

	// A server may not have noticed that a link is dead, so the next must end it.
	next, err := u.Client.Open(t.Context(), path)
	u.must(err)
	defer next.Close()
	<-session.Done()
}

//go:build linux

// Package server tests cb-vm serve through its API. Every request and reply is held to the OpenAPI file on its way.
package server

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	// Much of the time goes on waiting for a server's sweep, which comes once a second. The command line can still override this.
	_ = flag.Set("test.parallel", fmt.Sprint(2*runtime.GOMAXPROCS(0))) // any number is valid
	m.Run()
}

// A user is one token's view of a server.
type user struct {
	*testing.T
	served.User
	server *served.Server
}

// start returns alice, on a new server with some flags.
func start(t *testing.T, flags ...string) user {
	t.Parallel()
	return join(t, served.New(t).Start(flags...), "alice")
}

func join(t *testing.T, server *served.Server, name string) user {
	return user{t, server.User(name), server}
}

func (u user) must(err error) {
	if u.Helper(); err != nil {
		u.Fatal(err)
	}
}

func (u user) equal(what, got, want string) {
	if u.Helper(); got != want {
		u.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (u user) contains(what, got, want string) {
	if u.Helper(); !strings.Contains(got, want) {
		u.Errorf("%s: got %.2000q, want %q in it", what, got, want)
	}
}

func (u user) refused(what string, err error, kind rest.ProblemType, words string) {
	if u.Helper(); !kind.Of(err) || !strings.Contains(err.Error(), words) {
		u.Errorf("%s: got %#v, want %s with %q", what, err, kind, words)
	}
}

// create returns the id of a sandbox that is running.
func (u user) create(request rest.CreateSandbox) string {
	u.Helper()
	s, err := u.Client.Create(u.Context(), request)
	u.must(err)
	u.equal("a new sandbox", u.settled(s.ID), "running: ")
	return s.ID
}

// settled returns the state and the reason.
func (u user) settled(id string) string {
	u.Helper()
	s, err := u.Client.Await(u.Context(), id)
	u.must(err)
	return fmt.Sprint(s.State, ": ", s.Reason)
}

func (u user) set(id string, desired rest.State) string {
	u.Helper()
	_, err := u.Client.SetState(u.Context(), id, desired)
	u.must(err)
	return u.settled(id)
}

func script(text string) rest.Command { return rest.Command{Argv: []string{"sh", "-c", text}} }

// sh returns both streams together.
func (u user) sh(id, text string) string {
	u.Helper()
	var out harness.Printed
	run, err := u.Client.Exec(u.Context(), id, script(text), out.Streams())
	if err != nil || run.Status != api.RunRan {
		u.Fatalf("%s: %+v, %v", text, run, err)
	}
	return out.String()
}

// hold starts a command that waits for ever. The function says how it ended.
func (u user) hold(id string) (ended func() string) {
	u.Helper()
	input, _ := io.Pipe()
	output, sink := io.Pipe()
	result := make(chan string, 1)
	go func() {
		run, err := u.Client.Exec(u.Context(), id, script("echo; cat"), wire.Streams{Stdin: input, Stdout: sink})
		sink.CloseWithError(err)
		input.Close()
		result <- fmt.Sprint(run.Status, " ", run.Reason, " ", err)
	}()
	_, err := output.Read(make([]byte, 1))
	u.must(err)
	return func() string { return <-result }
}

// An answer is a reply as it was sent.
type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) problem() (p rest.Problem) {
	_ = json.Unmarshal([]byte(a.body), &p) // what is no problem is left empty
	return p
}

// ask takes more headers as names and values.
func (u user) ask(method, path, body string, headers ...string) answer {
	u.Helper()
	request, err := http.NewRequestWithContext(u.Context(), method, u.server.URL+path, strings.NewReader(body))
	u.must(err)
	request.Header.Set("Authorization", "Bearer "+u.Token)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	u.must(err)
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return answer{status: reply.StatusCode}
	}
	text, err := io.ReadAll(reply.Body)
	u.must(err)
	return answer{reply.StatusCode, reply.Header, string(text)}
}

// tarOf takes names and contents. A name that ends in a slash is a directory.
func tarOf(files ...string) string {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	for i := 0; i < len(files); i += 2 {
		_ = archive.WriteHeader(&tar.Header{Name: files[i], Mode: 0o755, Size: int64(len(files[i+1]))})
		_, _ = io.WriteString(archive, files[i+1])
	}
	archive.Close()
	return content.String()
}

func (u user) upload(name string, files ...string) {
	u.Helper()
	u.must(u.Client.PutLayer(u.Context(), name, strings.NewReader(tarOf(files...))))
}

// nothingLeft waits for every machine and its files to be gone.
func (u user) nothingLeft() {
	u.Helper()
	harness.Eventually(u, "the machines and their files to go", func() bool {
		files, _ := os.ReadDir(u.server.Spool())
		return len(files) == 0 && len(u.server.Machines()) == 0
	})
}

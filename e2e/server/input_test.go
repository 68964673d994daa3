//go:build linux

package server

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"code-browser/e2e/served"
	"code-browser/lib/rest"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func TestBadInputGetsAProblemThatNamesIt(t *testing.T) {
	u := start(t, "--max-ttl", "2h")
	one := rest.SandboxPath(u.create(rest.CreateSandbox{}))
	u.upload("taken")
	whole := gzipped(tarOf("a", strings.Repeat("text", 1000)))
	var linked strings.Builder
	u.must(tar.NewWriter(&linked).WriteHeader(&tar.Header{Typeflag: tar.TypeLink, Name: "b", Linkname: "a"}))
	const all = "/v1/sandboxes"
	for _, c := range []struct {
		method, path, body string
		status             int
		words              string
	}{
		{"GET", "/v2/sandboxes", "", 404, "no such path"},
		{"DELETE", one, "", 405, "takes GET, PATCH"},
		{"GET", all + "?mode=vm", "", 400, "no mode"},
		{"GET", one + "?wait=61", "", 400, "from 0 to 60"},
		{"POST", all, "{", 400, "cannot be read as JSON"},
		{"POST", all, "[]", 400, "must be a JSON object"},
		{"POST", all, "{}{}", 400, "goes on after"},
		{"POST", all, `{"ttl":5}`, 400, `unknown field "ttl"`},
		{"POST", all, `{"limits":{"cpus":"2"}}`, 400, "limits.cpus cannot be that string"},
		{"POST", all, `{"name":"` + "\xff" + `"}`, 400, "not UTF-8"},
		{"POST", all, strings.Repeat(" ", rest.MaxBody) + "{}", 413, "16 MiB"},
		{"POST", all, `{"name":"../up"}`, 400, "no name"},
		{"POST", all, `{"name":"sb-1"}`, 400, "as ids do"},
		{"POST", all, `{"mode":"vm"}`, 400, "no mode"},
		{"POST", all, `{"limits":{"memoryMiB":4097}}`, 422, "memoryMiB is over this host's limit of 4096"},
		{"POST", all, `{"limits":{"cpus":5}}`, 422, "cpus is over"},
		{"POST", all, `{"limits":{"processes":2049}}`, 422, "processes is over"},
		{"POST", all, `{"limits":{"diskGiB":21}}`, 422, "diskGiB is over"},
		{"POST", all, `{"limits":{"diskGiB":-1}}`, 400, "at least 1"},
		{"POST", all, `{"ttlSeconds":7201}`, 422, "limit of 7200"},
		{"POST", all, `{"ttlSeconds":-1}`, 400, "at least 1"},
		{"POST", all, `{"allow":["https://a.example"]}`, 400, "without a scheme"},
		{"POST", all, `{"env":["HOME"]}`, 400, "NAME=VALUE"},
		{"POST", all, `{"roots":"text"}`, 400, "no certificate"},
		{"POST", all, `{"workspace":"../empty"}`, 400, "no name for a layer"},
		{"POST", all, `{"workspace":"absent"}`, 404, "upload it"},
		{"POST", all, `{"linked":true,"allow":[]}`, 400, "neither workspace nor allow"},
		{"PATCH", one, `{}`, 400, "changes nothing"},
		{"PATCH", one, `{"desiredState":"failed"}`, 400, "running, stopped or destroyed"},
		{"PATCH", one, `{"desiredState":"stopped","ttlSeconds":7201}`, 422, "limit of 7200"},
		{"POST", one + "/exec", `{"argv":[]}`, 400, "empty"},
		{"POST", one + "/exec", `{"argv":["a\u0000"]}`, 400, "NUL"},
		{"POST", one + "/mounts", `{"tool":"../up"}`, 400, "no name for a tool"},
		{"POST", one + "/mounts", "", 400, "must name a tool or a layer"},
		{"POST", one + "/mounts", "null", 400, "must name a tool or a layer"},
		{"GET", one + "/exec", "", 400, "WebSocket"},
		{"GET", one + "/pipe", "", 400, "empty"},
		{"GET", one + "/ports/65536", "", 400, "no port"},
		{"PUT", "/v1/layers/taken", tarOf(), 409, "never changes"},
		{"PUT", "/v1/layers/new", "", 400, "not a whole tar"},
		{"PUT", "/v1/layers/new", strings.Repeat("text", 1000), 400, "not a whole tar"},
		{"PUT", "/v1/layers/new", tarOf("a", "text")[:514], 400, "not a whole tar"},
		{"PUT", "/v1/layers/new", whole[:len(whole)-4], 400, "not a whole tar"},
		{"PUT", "/v1/layers/new", tarOf("../up", ""), 400, "no path that a sandbox can hold"},
		{"PUT", "/v1/layers/new", tarOf("a", "", "a", ""), 400, "twice"},
		{"PUT", "/v1/layers/new", tarOf("a", "", "a/b", ""), 400, "twice"},
		{"PUT", "/v1/layers/new", linked.String(), 400, "--hard-dereference"},
		{"GET", "/v1/layers/new", "", 404, "no layer"},
	} {
		got := u.ask(c.method, c.path, c.body)
		p := got.problem()
		if got.status != c.status || p.Status != c.status || !strings.Contains(p.Detail, c.words) || got.header.Get("Content-Type") != rest.ProblemMedia {
			t.Errorf("%s %s %.60q: got %d %s, want %d with %q", c.method, c.path, c.body, got.status, got.body, c.status, c.words)
		}
	}
	left, err := u.Client.List(t.Context(), "")
	if err != nil || len(left) != 1 || left[0].State != rest.Running {
		t.Errorf("that left %+v, %v", left, err)
	}
	u.must(u.Client.PutLayer(t.Context(), "new", strings.NewReader(whole)))
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	server := served.New(t)
	refuses := func(words string, flags ...string) {
		t.Helper()
		result := server.Home.Run("cb-vm", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
		if result.Code == 0 || !strings.Contains(result.Stderr, words) {
			t.Errorf("%q: got %+v, want %q", flags, result, words)
		}
	}
	// These are refused before anything is bound.
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		refuses("give --tls-cert and --tls-key", "--listen", address)
	}
	refuses("tls-key", "--tls-cert", "cert.pem")
	refuses("cannot use --tls-cert", "--tls-cert", "absent", "--tls-key", "absent")
	refuses("--max-machines must be from 1", "--max-machines", "0")
	refuses("runs its sandboxes itself", "--provider", "remote")
	server.Configure("sandbox.memory_mib = 'much'")
	refuses("mend the settings")
	server.Configure().Start()
	refuses("another cb-vm serve")
	server.Stop()

	db, err := sql.Open("sqlite3", filepath.Join(server.Home.Dir, "data", "server", "state.sqlite"))
	if err == nil {
		_, err = db.Exec(fmt.Sprint("PRAGMA user_version = ", 1000))
		db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	refuses("a later cb wrote it")
}

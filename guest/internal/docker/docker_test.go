//go:build linux

package docker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestConfigIn(t *testing.T) {
	const usual, beside = ".devcontainer/devcontainer.json", ".devcontainer.json"
	for _, test := range []struct {
		tree fstest.MapFS
		want string
	}{
		{fstest.MapFS{"devcontainer.json": {}, ".devcontainer/Dockerfile": {}}, ""},
		{fstest.MapFS{usual: {}, beside: {}}, usual},
		{fstest.MapFS{beside: {}, ".devcontainer/a/devcontainer.json": {}}, beside},
		{fstest.MapFS{".devcontainer/b/devcontainer.json": {}, ".devcontainer/a/x": {}, ".devcontainer/c/devcontainer.json": {}}, ".devcontainer/b/devcontainer.json"},
		{fstest.MapFS{usual + "/inside": {}, beside: {Mode: fs.ModeNamedPipe}}, ""},
	} {
		if got := configIn(test.tree); got != test.want {
			t.Errorf("%v: got %q, want %q", test.tree, got, test.want)
		}
	}
}

func TestForwardPorts(t *testing.T) {
	for config, want := range map[string]string{
		`{}`: "[]",
		`{"forwardPorts": [3000, "db:5432", "8080", 3000], "portsAttributes": {"3000": {"label": "Web"}}}`:     "[{3000 Web} {5432 db} {8080 }]",
		`{"forwardPorts": ["db:1", "db:2"], "portsAttributes": {"db:1": {"label": "A"}, "2": {"label": "B"}}}`: "[{1 A} {2 B}]",
		`{"forwardPorts": [0, 65536, -1, 1.5, null, {}, "x", 80], "portsAttributes": []}`:                      "[{80 }]",
		`{"forwardPorts": 80}`: "[]",
	} {
		var o outcome
		if err := json.Unmarshal([]byte(`{"mergedConfiguration":`+config+`}`), &o); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(o.ports()); got != want {
			t.Errorf("%s: got %s, want %s", config, got, want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	env := environment(
		[]string{"PATH=/bin", "HTTP_PROXY=http://127.0.0.1:3128", "no_proxy=.corp,db", "PIP_CERT=/own.pem", "GOPROXY=direct"},
		[]string{"PATH=/vm", "GOPROXY=https://mirror.example"},
		[]string{"db", "dev", "", "shop-db-1"})
	for name, want := range map[string]string{
		"PATH": "/bin", "GOPROXY": "https://mirror.example", "HTTP_PROXY": "http://172.17.0.1:3128",
		"NO_PROXY": ".corp,127.0.0.1,::1,db,localhost,shop-db-1", "PIP_CERT": "/own.pem", "SSL_CERT_FILE": "/dev/cb/roots.pem",
	} {
		if got := valueOf(env, name); got != want || len(without(env, name)) != len(env)-1 {
			t.Errorf("%s: got %q, want %q once, in %q", name, got, want, env)
		}
	}
}

func TestLastLine(t *testing.T) {
	var last lastLine
	for _, piece := range []string{"one\ntw", "o\n{\"a\"", ":1}", "\n", "\n"} {
		fmt.Fprint(&last, piece)
	}
	if got := strings.TrimSpace(string(last)); got != `{"a":1}` {
		t.Errorf("got %q", got)
	}
}

func TestAmendingABundleKeepsTheRest(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "config.json")
	const limit = `"rlimits":[{"hard":18446744073709551615}]`
	if err := os.WriteFile(file, []byte(`{"root":{"path":"rootfs"},"later":true,"process":{`+limit+`},"mounts":[{"destination":"/dev"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Join(dir, "rootfs/etc/sudoers.d"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := amendBundle(dir, true, func(process object) error { process["env"] = json.RawMessage(`["A=b"]`); return nil }); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(file)
	for _, want := range []string{limit, `"later":true`, `"env":["A=b"]`, `[{"destination":"/dev"},{`, `"/dev/cb"`, `"/etc/sudoers.d/cb-proxy"`} {
		if !strings.Contains(string(got), want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestAContainersBundleGainsTheRootsOnce(t *testing.T) {
	files, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	if err := errors.Join(files.MkdirAll(filepath.Dir(bundles[0]), 0o755), files.WriteFile(bundles[0], []byte("its own"), 0o644)); err != nil {
		t.Fatal(err)
	}
	for range 2 { // as when it is restarted
		trust(files, []byte("the sandbox's\n"))
	}
	if got, _ := files.ReadFile(bundles[0]); string(got) != "its own\nthe sandbox's\n" {
		t.Errorf("got %q", got)
	}
}

func TestFailure(t *testing.T) {
	l := log{to: io.Discard}
	fmt.Fprint(&l, "#5 0.1 failed\nERROR: failed to sol")
	fmt.Fprint(&l, "ve: exit code: 127\nError: Command failed: docker buildx build\n")
	const vague = "An error occurred setting up the container."
	for _, test := range []struct{ message, description, want string }{
		{"Command failed: docker buildx build --load", vague, "exit code: 127"},
		{"Command failed: /bin/sh -c false", "postCreateCommand failed.", "postCreateCommand failed."},
		{"Unexpected token", vague, "Unexpected token"},
	} {
		if got := (outcome{Message: test.message, Description: test.description}).failure(l.complaint); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestAnEndThatCannotBeLearntIsNoSuccess(t *testing.T) {
	var said strings.Builder
	if code := wait(os.Getpid(), &said); code != 137 || !strings.Contains(said.String(), "no child processes") {
		t.Errorf("got %d and %q", code, said.String())
	}
}

func TestACgroupThatNeverEmptiesIsLeft(t *testing.T) {
	name := t.TempDir()
	for file, text := range map[string]string{"cgroup.events": "populated 1\n", "cgroup.kill": ""} {
		if err := os.WriteFile(filepath.Join(name, file), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	cgroup{dir}.remove(time.Millisecond)
	if got, err := os.ReadFile(name + "/cgroup.kill"); string(got) != "1" {
		t.Errorf("it was not killed: %q, %v", got, err)
	}
}

func TestTheSharedFolderReplacesALinkAndKeepsItsFiles(t *testing.T) {
	dir := t.TempDir()
	shared, other := dir+"/shared", dir+"/other"
	if err := errors.Join(os.Mkdir(other, 0o700), os.Symlink(other, shared),
		makeShared(shared, os.Getuid()), os.WriteFile(shared+"/kept", nil, 0o600), makeShared(shared, os.Getuid())); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{shared: "dtrwxrwxrwx", shared + "/kept": "-rw-------", other: "drwx------"} {
		if info, err := os.Lstat(path); err != nil || info.Mode().String() != want {
			t.Errorf("%s: got %v, %v, want %s", path, info, err, want)
		}
	}
}

func TestOnlyTheEndingIsKept(t *testing.T) {
	var e ending
	fmt.Fprint(&e, strings.Repeat("x", maxEnding))
	if fmt.Fprint(&e, "last"); len(e) != maxEnding || !strings.HasSuffix(string(e), "xlast") {
		t.Errorf("got %d bytes", len(e))
	}
}

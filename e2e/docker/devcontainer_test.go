//go:build docker && linux

package docker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	inDev = api.PlaceDevcontainer
	inVM  = api.PlaceSandbox
)

// hostPath is where an initializeCommand that ran on the host would leave its mark.
func hostPath(t *testing.T) string {
	path := "/tmp/cb-initialized-" + rand.Text()
	t.Cleanup(func() { os.Remove(path) })
	return path
}

func TestADevcontainer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, `sandbox.env = ["MIRROR=https://mirror.example"]`)
	base := w.push(t, "base:1", nil, busybox(t), fetcher(t))
	node := w.push(t, "node:20-slim", []string{"PATH=/opt/bin:/bin"}, busybox(t), files{"opt/bin/npm": "#!/bin/sh\necho npm of the image\n"})
	mark := hostPath(t)
	w.repo.Write(".devcontainer/devcontainer.json", fmt.Sprintf(`{
	// Comments are allowed here.
	"build": {"dockerfile": "Dockerfile"},
	"features": {"./greeter": {"greeting": "good day"}},
	"remoteUser": "dev",
	"remoteEnv": {"FROM_CONFIG": "${localEnv:USER} in ${localWorkspaceFolderBasename}"},
	"forwardPorts": [8080],
	"portsAttributes": {"8080": {"label": "Pages"}},
	"initializeCommand": "cat /proc/version >%s",
	"postCreateCommand": "fetch https://site.example/created >created.txt",
	"postAttachCommand": "httpd -f -p 127.0.0.1:8080",
}`, mark)).
		Write(".devcontainer/Dockerfile", "FROM "+base+"\nRUN fetch https://site.example/built >/built.txt && echo $MIRROR >>/built.txt\n").
		Write(".devcontainer/greeter/devcontainer-feature.json",
			`{"id": "greeter", "version": "1.0.0", "options": {"greeting": {"type": "string", "default": "hello"}}}`).
		Write(".devcontainer/greeter/install.sh",
			"#!/bin/sh\nprintf '#!/bin/sh\\necho %s\\n' \"$GREETING\" >/usr/local/bin/greet && chmod +x /usr/local/bin/greet\n").
		Write("index.html", "committed\n").Commit("First")
	m := w.open(t, "HEAD")

	// Nothing asks for it: the window's sandbox is reason enough.
	c, err := api.VMContainerLog.Call(step(t), w.client, api.ContainerParams{SandboxParams: m.SandboxParams}, func(line string) error {
		_, err := fmt.Fprintln(t.Output(), line)
		return err
	})
	if must(t, err); c.State != api.ContainerReady {
		t.Fatalf("%+v", c)
	}
	name := filepath.Base(w.repo.Dir)

	t.Run("is as configured", func(t *testing.T) {
		equal(t, "the Dockerfile's step", m.sh(t, inDev, "cat /built.txt"), "hello from /built\nhttps://mirror.example")
		equal(t, "postCreateCommand", m.sh(t, inDev, "cat created.txt"), "hello from /created")
		equal(t, "remoteEnv", m.sh(t, inDev, "echo $FROM_CONFIG; pwd"), "cb in "+name+"\n/workspaces/"+name)
		equal(t, "the user", m.sh(t, inDev, "id; echo $HOME"), "uid=1000(dev) gid=1000(dev) groups=50(staff),1000(dev)\n/home/dev")
		equal(t, "its capabilities", m.sh(t, inDev, "grep CapEff /proc/self/status"), "CapEff:\t0000000000000000")
		equal(t, "one tree", m.sh(t, inDev, "cat /workspace/created.txt"), m.sh(t, inVM, "cat created.txt"))
	})
	t.Run("has its local feature", func(t *testing.T) { equal(t, "greet", m.sh(t, inDev, "greet"), "good day") })
	t.Run("was initialized in the VM", func(t *testing.T) {
		contains(t, "the kernel", m.sh(t, inVM, "cat "+mark), "(cb@guest)")
		if _, err := os.Stat(mark); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the host has %s: %v", mark, err)
		}
	})
	t.Run("goes through the proxy", func(t *testing.T) {
		out, run := m.run(t, script(inDev, "fetch https://site.example/ran; fetch https://elsewhere.example/"))
		contains(t, "an allowed host", out, "hello from /ran")
		equal(t, "the refused host", api.RefusedHosts(run.Hosts), "elsewhere.example:443")
	})
	t.Run("offers its ports", func(t *testing.T) {
		if want := []api.ForwardPort{{Port: 8080, Label: "Pages"}}; !slices.Equal(c.Ports, want) {
			t.Errorf("got %v, want %v", c.Ports, want)
		}
		m.awaitPort(t, 8080)
		contains(t, "its loopback", m.get(t, 8080), "committed")
	})
	t.Run("takes input and terminals", func(t *testing.T) {
		var stdout, stderr strings.Builder
		run, err := m.exec(step(t), script(inDev, "cat; echo wrong >/dev/stderr; exit 3"),
			wire.Streams{Stdin: strings.NewReader("piped"), Stdout: &stdout, Stderr: &stderr})
		must(t, err)
		equal(t, "the run", fmt.Sprint(stdout.String(), " ", stderr.String(), run.ExitCode), "piped wrong\n3")
		command := script(inDev, `stty size; test -c "$(tty)" && echo $TERM`)
		command.Terminal = &wire.Size{Rows: 11, Columns: 77}
		out, _ := m.run(t, command)
		contains(t, "the terminal", out, "11 77\r\nxterm-256color")
	})
	t.Run("loses what a command started", func(t *testing.T) {
		const start, count = "(setsid sh -c 'echo started; exec sleep 7654 >/dev/null 2>&1' &) | cat; ", "ps | grep -c '[7]654'"
		m.sh(t, inDev, start)
		equal(t, "after an exit", m.sh(t, inDev, count), "0")

		command := script(inDev, start+"sleep 7654")
		command.TimeoutMS = 20_000
		out, run := m.run(t, command)
		equal(t, "a timeout", out+string(run.Status), "started\ntimed-out")

		ctx, cancel := context.WithCancel(step(t))
		defer cancel()
		output, sink := io.Pipe()
		go m.exec(ctx, script(inDev, start+"sleep 7654"), wire.Streams{Stdout: sink}) //nolint:errcheck // it is cancelled
		_, err := output.Read(make([]byte, 100))
		must(t, err)
		cancel()
		// A caller that leaves does not wait for the kill.
		m.sh(t, inDev, "while ps | grep -q '[7]654'; do sleep 0.1; done")
	})
	t.Run("comes before the language container and the VM", func(t *testing.T) {
		for line, want := range map[string]string{
			"greet":                  "the devcontainer",
			"cd / && X=1 npm -v":     "a container of " + node,
			"gcc --version":          "",
			"for x in 1; do :; done": "the devcontainer",
		} {
			out, run := m.run(t, script(api.PlaceAuto, line))
			if run.Container() != want || run.ExitCode != 0 || run.Fresh {
				t.Errorf("%s: want %q, got %+v\n%s", line, want, run, out)
			}
		}
		command := script(api.PlaceImage, "npm; id -u; pwd; echo $HOME; cat index.html; test -s "+mark+" && echo same tmp")
		command.Image = node
		out, _ := m.run(t, command)
		equal(t, "the image", out, "npm of the image\n1000\n/workspace\n/home/cb\ncommitted\nsame tmp\n")
	})
	t.Run("is passed over once it has stopped", func(t *testing.T) {
		m.sh(t, inVM, "docker kill $(docker ps -qf label=devcontainer.local_folder)")
		_, run := m.run(t, script(api.PlaceAuto, "true"))
		equal(t, "the place", run.Place, inVM)
		_, run = m.run(t, script(inDev, "true"))
		equal(t, "asked for by name", string(run.Status)+": "+run.Reason, "not-run: the devcontainer failed: the container has stopped")
	})
	m.stop(t)

	t.Run("comes from the cache in a second VM", func(t *testing.T) {
		fetched, log := w.fetches.Load(), filepath.Join(w.home.Dir, "logs", "regcache.log")
		before := contentOf(t, log)
		w.repo.Write(".devcontainer/devcontainer.json", fmt.Sprintf(`{"image": %q}`, base)).Commit("Only the image")
		result := w.cb(t, "run", "--json", "--cite", "--base", "HEAD~", "--", "fetch", "https://site.example/second")
		var report struct{ Stdout, Place string }
		must(t, json.Unmarshal([]byte(result.Stdout), &report))
		equal(t, result.Stderr, report.Stdout+report.Place, "hello from /second\ndevcontainer")
		contains(t, "the citation", w.cb(t, "review", "show", "--format", "markdown", "--base", "HEAD~").Stdout, "in the repository's devcontainer")

		since := strings.TrimPrefix(contentOf(t, log), before)
		if fetched == 0 || w.fetches.Load() != fetched || strings.Count(since, `"hit"`) < 3 || strings.Contains(since, `"miss"`) {
			t.Errorf("the first VM fetched %d blobs and the second %d. The cache said:\n%s", fetched, w.fetches.Load()-fetched, since)
		}
	})
}

// awaitPort waits until the sandbox's list has a listener on a port.
func (m machine) awaitPort(t *testing.T, port uint16) {
	t.Helper()
	found := errors.New("found")
	_, err := api.VMPorts.Call(step(t), m.client, m.SandboxParams, func(list api.SandboxPorts) error {
		if slices.ContainsFunc(list.Ports, func(p api.SandboxPort) bool { return p.Port == port && p.Listening }) {
			return found
		}
		return nil
	})
	if !errors.Is(err, found) {
		t.Fatalf("nothing listened on %d: %v", port, err)
	}
}

func (m machine) get(t *testing.T, port uint16) string {
	t.Helper()
	var reply strings.Builder
	_, err := api.VMDial.Call(step(t), m.client, api.VMDialParams{SandboxParams: m.SandboxParams, Port: port},
		wire.Streams{Stdin: strings.NewReader("GET / HTTP/1.0\r\n\r\n"), Stdout: &reply})
	must(t, err)
	return reply.String()
}

const registryPassword = "known-to-the-proxy-alone"

// pushPrivate is push for an image that needs registryPassword.
func (w *world) pushPrivate(t *testing.T, layers ...files) string {
	registry := &httputil.ReverseProxy{Transport: w.registry, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", registryHost
	}}
	w.sites.HandleFunc(registryHost+"/v2/team/private/", func(reply http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != registryPassword {
			http.Error(reply, "who are you?", http.StatusUnauthorized)
			return
		}
		registry.ServeHTTP(reply, r)
	})
	return w.push(t, "team/private:1", nil, layers...)
}

func TestComposeAndAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fmt.Sprintf(`egress.credentials.registry = {host = %q, paths = ["/v2/team"], user = "ada", command = ["echo", %q]}`,
		registryHost, registryPassword))
	base := w.pushPrivate(t, busybox(t), fetcher(t))
	w.repo.Write(".devcontainer/devcontainer.json", `{
	"dockerComposeFile": "compose.yml", "service": "app", "workspaceFolder": "/src", "forwardPorts": ["pages:8000"],
	"initializeCommand": "echo the mirror is $(echo down); test -e /tmp/mended",
	"postCreateCommand": "fetch https://site.example/package >$npm_config_cache"
}`).Write(".devcontainer/compose.yml", fmt.Sprintf(`services:
  app: {image: %[1]q, command: sleep 99999, volumes: ["..:/src"], depends_on: [pages]}
  pages: {image: %[1]q, command: "sh -c 'echo from a neighbour >/tmp/index.html; exec httpd -f -p 8000 -h /tmp'"}
`, base)).Write("a.txt", "committed\n").Commit("First")

	t.Run("a failure shows its log and falls back", func(t *testing.T) {
		result := w.cb(t, "run", "--", "cat", "a.txt")
		equal(t, "the command", result, harness.Result{Stdout: "committed\n", Stderr: result.Stderr})
		for _, want := range []string{"the mirror is down", "the devcontainer failed: The initializeCommand", "running in the sandbox itself instead"} {
			contains(t, "what cb said", result.Stderr, want)
		}
	})
	t.Run("compose starts at the second try, from a private image", func(t *testing.T) {
		m := w.open(t, "HEAD")
		failed, _ := m.up(t, "")
		equal(t, "the first try", failed.State, api.ContainerFailed)
		m.sh(t, inVM, "touch /tmp/mended")
		_, err := api.VMContainerUp.Call(step(t), w.client,
			api.ContainerUpParams{ContainerParams: api.ContainerParams{SandboxParams: m.SandboxParams}, Again: true})
		must(t, err)
		c := m.ready(t, "")
		equal(t, "the ports", fmt.Sprint(c.Ports), "[{8000 pages}]")
		m.awaitPort(t, 8000)
		equal(t, "the service", m.sh(t, inDev, "pwd; id -u; cat a.txt; fetch http://pages:8000/; fetch https://site.example/compose"),
			"/src\n0\ncommitted\nfrom a neighbour\nhello from /compose")
		equal(t, "the hook's download", m.sh(t, inVM, "cat ~/"+agent.HookDownloads+"/npm"), "hello from /package")
		contains(t, "the neighbour's port", m.get(t, 8000), "from a neighbour")

		missing, _ := m.up(t, "elsewhere.example/nothing:1")
		contains(t, "an image out of reach", missing.Trouble(), "the proxy refused elsewhere.example:443")
		missing, _ = m.up(t, registryHost+"/nothing:1")
		contains(t, "an image that is not there", missing.Trouble(), "could not be pulled: manifest for registry.example/nothing:1 not found")
	})
}

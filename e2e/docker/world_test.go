//go:build docker && linux

package docker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// patience bounds any one step, in an emulated machine on a busy host.
const patience = 20 * time.Minute

// A world is a user with a repository, a window's lease and an internet of their own. Methods take the test, so that
// subtests can share one world and its machines.
type world struct {
	*internet
	home   *harness.Home
	repo   *harness.Repo
	client *wire.Client
	token  string
}

// newWorld takes more lines for the settings, such as `sandbox.reuse = false`. There is no scratch template unless one
// of them mentions it.
func newWorld(t *testing.T, settings ...string) *world {
	return newWorldWith(t, func(*world) {}, settings...)
}

// newWorldWith lets a test change the world before any service starts in it.
func newWorldWith(t *testing.T, prepare func(*world), settings ...string) *world {
	w := &world{internet: newInternet(t), repo: harness.NewRepo(t)}
	w.home = harness.NewHome(t).With("CB_GUEST="+os.Getenv("CB_GUEST"), "SSL_CERT_FILE="+w.roots)
	config := fmt.Sprintf(`egress.presets = []
egress.allow = [%[1]q, %[2]q]
egress.parent = %[3]q
egress.parent_resolves = true
sandbox.provider = "qemu"
sandbox.emulate = true
sandbox.memory_mib = 1536
sandbox.cpus = 1
sandbox.idle_seconds = 7200
sandbox.registries = [%[1]q]
sandbox.image_registry = %[1]q
%[4]s
`, registryHost, siteHost, w.parent, strings.Join(settings, "\n"))
	if !strings.Contains(config, "scratch_template") {
		config += "sandbox.scratch_template = false\n"
	}
	must(t, os.WriteFile(filepath.Join(w.home.Dir, "config.toml"), []byte(config), 0o644))
	prepare(w)
	w.client = w.home.Client()
	var err error
	w.token, err = api.HoldSandboxes(t.Context(), w.client)
	must(t, err)
	return w
}

func step(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// cb runs the command with patience. It may fail.
func (w *world) cb(t *testing.T, args ...string) harness.Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := w.home.Command("cb", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.repo.Dir, &stdout, &stderr
	must(t, cmd.Start())
	defer context.AfterFunc(step(t), func() { _ = cmd.Process.Kill() })()
	_ = cmd.Wait() // the code says it
	return harness.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// A machine is a sandbox of the world's window.
type machine struct {
	*world
	api.SandboxParams
}

// open starts the sandbox of a commit as a window does, unasked.
func (w *world) open(t *testing.T, rev string) machine {
	t.Helper()
	sandbox, err := api.VMOpen.Call(step(t), w.client, api.VMOpenParams{Token: w.token, Repo: api.Path(w.repo.Dir), Rev: rev, Automatic: true})
	must(t, err)
	return machine{w, api.SandboxParams{Token: w.token, Sandbox: sandbox.ID}}
}

func (m machine) stop(t *testing.T) {
	_, err := api.VMStop.Call(step(t), m.client, m.SandboxParams)
	must(t, err)
}

// up waits for the container of an image, or with none for the devcontainer, and returns it with its log.
func (m machine) up(t *testing.T, image string) (api.Container, string) {
	t.Helper()
	params := api.ContainerParams{SandboxParams: m.SandboxParams, Image: image}
	_, err := api.VMContainerUp.Call(step(t), m.client, api.ContainerUpParams{ContainerParams: params})
	must(t, err)
	lines, c, err := api.VMContainerLog.Collect(step(t), m.client, params)
	must(t, err)
	return c, strings.Join(lines, "\n")
}

// ready is up for a container that must start.
func (m machine) ready(t *testing.T, image string) api.Container {
	t.Helper()
	c, log := m.up(t, image)
	if c.State != api.ContainerReady {
		t.Fatalf("%s\n%s", c.Trouble(), log)
	}
	return c
}

func script(in api.Place, text string) api.SandboxCommand {
	return api.SandboxCommand{Argv: []string{"sh", "-c", text}, In: in}
}

func (m machine) exec(ctx context.Context, command api.SandboxCommand, streams wire.Streams) (api.Run, error) {
	return api.VMExec.Call(ctx, m.client, api.VMExecParams{SandboxParams: m.SandboxParams, SandboxCommand: command, Record: true}, streams)
}

// run returns the standard output, and then the errors.
func (m machine) run(t *testing.T, command api.SandboxCommand) (string, api.Run) {
	t.Helper()
	var out harness.Printed
	run, err := m.exec(step(t), command, out.Streams())
	must(t, err)
	return out.String(), run
}

// sh returns the output of a script that must run, without its last newline.
func (m machine) sh(t *testing.T, in api.Place, text string) string {
	t.Helper()
	out, run := m.run(t, script(in, text))
	if run.Status != api.RunRan {
		t.Fatalf("%s: %+v", text, run)
	}
	return strings.TrimSuffix(out, "\n")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	if t.Helper(); got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	if t.Helper(); !strings.Contains(got, want) {
		t.Errorf("%s: want %q in:\n%s", what, want, got)
	}
}

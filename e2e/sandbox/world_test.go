//go:build linux

package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A world is a user, with a repository that holds the probe.
type world struct {
	*testing.T
	home *harness.Home
	repo *harness.Repo
	// canary is text that no sandbox should ever see.
	canary string
	client *wire.Client
	host
}

// newWorld takes more lines for the sandbox section of the settings.
func newWorld(t *testing.T, settings ...string) *world {
	t.Parallel()
	w := &world{T: t, home: harness.NewHome(t), repo: harness.NewRepo(t), canary: "canary-" + rand.Text()}
	w.home = w.home.With("CB_GUEST="+os.Getenv("CB_GUEST"), "SECRET="+w.canary)
	w.startHost()
	w.configure(settings...)
	probe, err := os.ReadFile(os.Getenv(probeVariable))
	w.must(err)
	w.repo.Git("config", "core.compression", "0")
	w.repo.Write("probe", string(probe)).Executable("probe").Write("dir/a.txt", "committed\n").Commit("First")
	return w
}

func (w *world) configure(settings ...string) {
	lines := []string{"[egress]", "presets = []", "[sandbox]", "emulate = true", "memory_mib = 400", "cpus = 1", "scratch_template = false",
		fmt.Sprintf("provider = %q", provider)}
	w.write(filepath.Join(w.home.Dir, "config.toml"), strings.Join(slices.Concat(w.hostSettings(), lines, settings), "\n"))
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

// write makes a file on the host that any user may read, and returns its path.
func (w *world) write(path, content string) string {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(content), 0o755))
	return path
}

func (w *world) equal(what string, got, want string) {
	if w.Helper(); got != want {
		w.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (w *world) contains(what, got, want string) {
	if w.Helper(); !strings.Contains(got, want) {
		w.Errorf("%s: got %.2000q, want %q in it", what, got, want)
	}
}

func (w *world) refused(what string, err error, code wire.Code, words string) {
	if w.Helper(); wire.CodeOf(err) != code || !strings.Contains(fmt.Sprint(err), words) {
		w.Errorf("%s: got %s %v, want %s with %q", what, wire.CodeOf(err), err, code, words)
	}
}

func (w *world) cb(args ...string) harness.Result {
	w.Helper()
	return w.home.Run("cb", slices.Concat(args[:1], []string{"-C", w.repo.Dir}, args[1:])...)
}

// A report is the output of cb run --json.
type report struct {
	Status, Stdout, Stderr, Reason string
	ExitCode                       *int `json:"exit_code"`
	Truncated                      bool
	code                           int
}

func (w *world) report(args ...string) (r report) {
	w.Helper()
	result := w.cb(append([]string{"run", "--json"}, args...)...)
	w.must(json.Unmarshal([]byte(result.Stdout), &r))
	r.code = result.Code
	return r
}

// A window holds a lease.
type window struct {
	*world
	token string
	close func()
}

func (w *world) window() window {
	w.Helper()
	if w.client == nil {
		w.client = w.home.Client()
	}
	ctx, cancel := context.WithCancel(w.Context())
	token, err := api.HoldSandboxes(ctx, w.client)
	w.must(err)
	return window{w, token, cancel}
}

func (w window) params(rev string) api.VMOpenParams {
	return api.VMOpenParams{Token: w.token, Repo: api.Path(w.repo.Dir), Rev: rev}
}

// A box is a sandbox of a window.
type box struct {
	window
	api.SandboxParams
}

func (w window) open(rev string) box {
	w.Helper()
	sandbox, err := api.VMOpen.Call(w.Context(), w.client, w.params(rev))
	w.must(err)
	w.equal("provider", sandbox.Provider, provider)
	return box{w, api.SandboxParams{Token: w.token, Sandbox: sandbox.ID}}
}

func (w *world) open() box { w.Helper(); return w.window().open("HEAD") }

func script(text string, args ...string) api.SandboxCommand {
	return api.SandboxCommand{Argv: append([]string{"sh", "-c", text, "sh"}, args...)}
}

func (b box) exec(ctx context.Context, command api.SandboxCommand, streams wire.Streams) (api.Run, error) {
	return api.VMExec.Call(ctx, b.client, api.VMExecParams{SandboxParams: b.SandboxParams, SandboxCommand: command, Record: true}, streams)
}

// run returns both streams together.
func (b box) run(command api.SandboxCommand) (string, api.Run) {
	b.Helper()
	var out harness.Printed
	run, err := b.exec(b.Context(), command, out.Streams())
	b.must(err)
	return out.String(), run
}

func (b box) sh(text string, args ...string) string {
	b.Helper()
	out, run := b.run(script(text, args...))
	if run.Status != api.RunRan {
		b.Fatalf("%s: %+v", text, run)
	}
	return out
}

// background starts a command whose input never ends, and returns once it has printed something.
func (b box) background(command api.SandboxCommand) (cancel func(), ended <-chan api.Run) {
	b.Helper()
	ctx, cancel := context.WithCancel(b.Context())
	input, _ := io.Pipe()
	output, sink := io.Pipe()
	result := make(chan api.Run, 1)
	go func() {
		run, _ := b.exec(ctx, command, wire.Streams{Stdin: input, Stdout: sink})
		sink.Close()
		input.Close()
		result <- run
	}()
	_, err := output.Read(make([]byte, 1))
	b.must(err)
	go io.Copy(io.Discard, output) //nolint:errcheck // it ends with the command
	return cancel, result
}

// descendants lists the live processes below one.
func descendants(pid string) (all []string) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	children := map[string][]string{}
	for _, file := range stats {
		if fields := stat(file); fields != nil {
			children[fields[1]] = append(children[fields[1]], filepath.Base(filepath.Dir(file)))
		}
	}
	all = children[pid]
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i]]...)
	}
	return all
}

// stat returns the fields after a process's name, or nil if it is dead.
func stat(file string) []string {
	text, _ := os.ReadFile(file)
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return nil
	}
	return fields
}

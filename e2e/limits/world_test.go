//go:build linux && limits

package limits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// commandTime is the most that any one command may take.
const commandTime = 2 * time.Minute

const usualSettings = "sandbox.provider = 'namespace'\nsandbox.auto_start = false\negress.presets = []\n"

// A world is one user, whose programs are under the cap, and a repository. Its test fails if a service crashes.
type world struct {
	*testing.T
	home *harness.Home
	repo *harness.Repo
	// client starts the supervisor on first use.
	client func() *wire.Client
	server func() server
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, home: harness.NewHome(t), repo: harness.NewRepo(t)}
	w.client, w.server = sync.OnceValue(w.home.Client), sync.OnceValue(w.serve)
	w.configure(usualSettings)
	w.confine(w.home)
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatalf("%.3000v", err)
	}
}

func (w *world) configure(settings string) { w.save("config.toml", settings) }

// save writes a file in the home, and returns its path.
func (w *world) save(name, content string) string {
	path := filepath.Join(w.home.Dir, name)
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

var crash = regexp.MustCompile(`(?m)^(panic: |fatal error: |fatal: [Oo]ut of memory|runtime: |runtime/cgo: ).*`)

// run runs a command in the repository. Whatever that says on standard error is the error, even if it succeeds.
func (w *world) run(program string, args ...string) (string, error) {
	w.Helper()
	var out strings.Builder
	err := w.pipe(nil, &out, program, args...)
	return out.String(), err
}

func (w *world) pipe(in io.Reader, out io.Writer, program string, args ...string) error {
	w.Helper()
	var said strings.Builder
	cmd := w.home.Command(program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.repo.Dir, in, out, &said
	w.must(cmd.Start())
	ctx, cancel := context.WithTimeout(w.Context(), commandTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	err := cmd.Wait()
	switch {
	case !cmd.ProcessState.Exited() || crash.MatchString(said.String()):
		w.Fatalf("%s %.80q ended with %v: %.3000s", program, args, err, &said)
	case said.Len() > 0:
		return errors.New(said.String())
	}
	return err
}

// count checks that a command prints a part so many times.
func (w *world) count(part string, times int, program string, args ...string) error {
	w.Helper()
	out, err := w.run(program, args...)
	return whole(out, err, part, times)
}

// files holds the content of each path.
type files map[string]string

// many returns n files, each with its number given to both formats.
func many(n int, path, content string) files {
	made := files{}
	for i := range n {
		made[fmt.Sprintf(path, i)] = fmt.Sprintf(content, i)
	}
	return made
}

// change replaces the history: main has the base, and the current branch adds a commit for each head. Every commit is
// a whole tree, and nothing is checked out.
func (w *world) change(base files, heads ...files) {
	w.Helper()
	stream, out := io.Pipe()
	go func() {
		commit := func(branch, from string, tree files) {
			fmt.Fprintf(out, "commit refs/heads/%s\ncommitter Ada <ada@example.invalid> 1700000000 +0000\ndata 4\nWork\n%sdeleteall\n", branch, from)
			for path, content := range tree {
				fmt.Fprintf(out, "M 644 inline %s\ndata %d\n", path, len(content))
				_, _ = io.WriteString(out, content) // git says why it stopped
			}
		}
		commit("main", "", base)
		from := "from refs/heads/main\n"
		for _, head := range heads {
			commit("work", from, head)
			from = ""
		}
		out.Close()
	}()
	w.repo.GitInput(stream, "-c", "pack.compression=1", "fast-import", "--quiet", "--force", "--depth=0")
	w.repo.Git("symbolic-ref", "HEAD", "refs/heads/work")
}

// add makes a change that adds one file.
func (w *world) add(path, content string) { w.change(nil, files{path: content}) }

func (w *world) blob(path string) api.BlobParams {
	return api.BlobParams{Repo: api.Path(w.repo.Dir), Blob: w.repo.Rev("HEAD:" + path)}
}

func (w *world) subject() api.Subject {
	subject, err := api.GitOpen.Call(w.Context(), w.client(), api.OpenParams{Repo: api.Path(w.repo.Dir)})
	w.must(err)
	return subject
}

func (w *world) open(args ...string) *harness.Terminal {
	return w.home.Start(harness.Options{Dir: w.repo.Dir, Width: 160, Height: 40}, "cb", append([]string{"open"}, args...)...)
}

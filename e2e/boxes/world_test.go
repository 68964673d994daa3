//go:build linux

// Package boxes tests dev boxes. The tests tagged clients need OpenSSH, and the one tagged qemu a guest as well.
package boxes

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/e2e/standin"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	m.Run()
}

type world struct {
	*testing.T
	*served.Boxes
}

// newWorld takes flags for the server.
func newWorld(t *testing.T, flags ...string) world {
	t.Parallel()
	repo := harness.NewRepo(t).Write("README", "private\n").Commit("First")
	repo.Git("branch", "topic")
	return world{t, served.NewBoxes(t, repo, flags...)}
}

func (w world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w world) equal(got, want string) {
	if w.Helper(); got != want {
		w.Errorf("got %q, want %q", got, want)
	}
}

func (w world) contains(got, want string) {
	if w.Helper(); !strings.Contains(got, want) {
		w.Errorf("got %.2000q, want %q in it", got, want)
	}
}

func (w world) refused(err error, code wire.Code, words string) {
	if w.Helper(); wire.CodeOf(err) != code || !strings.Contains(fmt.Sprint(err), words) {
		w.Errorf("got %s %v, want %s with %q", wire.CodeOf(err), err, code, words)
	}
}

// box runs cb box, which must succeed.
func (w world) box(args ...string) string {
	w.Helper()
	return w.Home.Output("cb", append([]string{"box"}, args...)...)
}

// boxFails runs cb box, which must fail with some words.
func (w world) boxFails(words string, args ...string) {
	w.Helper()
	if got := w.Home.Run("cb", append([]string{"box"}, args...)...); got.Code == 0 || !strings.Contains(got.Stderr, words) {
		w.Errorf("cb box %q: got %+v, want a failure with %q", args, got, words)
	}
}

// fails runs a script in the box dev, which must fail with some words.
func (w world) fails(script, words string) {
	w.Helper()
	if output, ok := w.Try("dev", script); ok || !strings.Contains(output, words) {
		w.Errorf("%s: got %v %q, want a failure with %q", script, ok, output, words)
	}
}

func (w world) token(args ...string) string {
	w.Helper()
	return w.Server.Home.Output("cb-vm", append([]string{"serve", "token"}, args...)...)
}

func (w world) await(name, what string, holds func(rest.Sandbox) bool) {
	w.Helper()
	harness.Eventually(w, what, func() bool {
		box, err := w.User.Client.Get(w.Context(), name)
		w.must(err)
		return holds(box)
	})
}

// traces gathers all that a running box can read of its own, what git sees of its traffic, and every file and log of the
// server and of the user. The search is made here, so that no secret has to be sent into the box.
func (w world) traces(name string) map[string][]byte {
	w.Helper()
	found := map[string][]byte{
		"the box": []byte(w.Sh(name, `
			GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 git ls-remote origin
			git config --list; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline || true
			tar -c /workspace /home /tmp /var/tmp /etc/ssl /etc/passwd`)),
		"the list":        []byte(w.box("list")),
		"the proxy's log": []byte(w.Server.Home.Output("cb", "call", "egress.watch", `{"once":true}`)),
	}
	for _, dir := range []string{w.Server.Home.Dir, w.Home.Dir} {
		w.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				found[path], _ = os.ReadFile(path) // one that has just gone holds nothing
			}
			return nil // the same goes for a folder
		}))
	}
	return found
}

// wantNoSecrets fails if the user's token, or any that the App has minted, is among the traces of the box dev.
func (w world) wantNoSecrets() {
	w.Helper()
	traces := w.traces("dev")
	// The forge repeats the token in a header, and the search must have reached the state and the logs.
	w.contains(string(traces["the box"]), "X-Repeated-Token: ********")
	w.contains(string(traces["the proxy's log"]), `"credential":"repository"`)
	w.contains(string(traces[filepath.Join(w.Server.Home.Dir, "data/server/state.sqlite-wal")]), w.Forge.URL(standin.Project))
	secrets := []string{standin.Token}
	for _, minted := range w.Forge.Minted() {
		secrets = append(secrets, minted.Token)
	}
	for place, content := range traces {
		for _, secret := range secrets {
			for _, form := range []string{secret, base64.RawStdEncoding.EncodeToString([]byte("x-access-token:" + secret))} {
				if bytes.Contains(content, []byte(form)) {
					w.Errorf("%s holds %s", place, form)
				}
			}
		}
	}
}

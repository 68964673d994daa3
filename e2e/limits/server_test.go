//go:build linux && limits

package limits

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/served"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// A server is one token's way to cb-vm serve, with no proxy between to hold requests to the schema's own limits.
type server struct {
	*rest.Client
	token string
}

func (w *world) serve() server {
	s := served.New(w)
	w.confine(s.Home)
	user := s.Start().User("alice")
	return server{rest.NewClient(s.Direct, user.Token, nil), user.Token}
}

// sandbox returns the id of one that has run a command.
func (w *world) sandbox(request rest.CreateSandbox) (string, error) {
	made, err := w.server().Create(w.Context(), request)
	if err == nil {
		err = w.exec(made.ID, "true")
	}
	return made.ID, err
}

func (w *world) exec(sandbox string, argv ...string) error {
	var said bytes.Buffer
	run, err := w.server().Exec(w.Context(), sandbox, rest.Command{Argv: argv}, wire.Streams{Stderr: &said})
	if err == nil && (run.ExitCode != 0 || run.Reason != "") {
		return fmt.Errorf("%+v: %s", run, &said)
	}
	return err
}

func (w *world) template(name string, recipe rest.Recipe) error {
	if _, err := w.server().PutTemplate(w.Context(), name, recipe); err != nil {
		return err
	}
	built, err := w.server().FollowTemplate(w.Context(), name, io.Discard)
	if err == nil && built.State != rest.TemplateReady {
		return errors.New(built.Reason)
	}
	return err
}

func TestServer(t *testing.T) {
	create := func(request func(n int) rest.CreateSandbox) func(*world, int) error {
		return func(w *world, n int) error {
			_, err := w.sandbox(request(n))
			return err
		}
	}
	tryAll(t, []trial{
		{"a body", 16 * mib, "over the limit of 16 MiB", func(w *world, n int) error {
			request, err := http.NewRequestWithContext(w.Context(), http.MethodPost, w.server().URL+"/v1/sandboxes", strings.NewReader("{}"+fill(" ", n-2)))
			w.must(err)
			request.Header.Set("Authorization", "Bearer "+w.server().token)
			return answer(w, http.DefaultClient, request)
		}},
		{"a name", 63, "up to 63", create(func(n int) rest.CreateSandbox { return rest.CreateSandbox{Name: fill("a", n)} })},
		{"rules", 1024, "over the limit of 1024 rules", create(func(n int) rest.CreateSandbox {
			return rest.CreateSandbox{Allow: numbered("h%d.example", n)}
		})},
		{"env", 64 * kib, "over the limit of 64 KiB", create(func(n int) rest.CreateSandbox {
			return rest.CreateSandbox{Env: []string{"A=" + fill("a", n-2)}}
		})},
		{"output", mib, errCut.Error(), func(w *world, n int) error {
			id, err := w.sandbox(rest.CreateSandbox{})
			w.must(err)
			command := rest.Command{Argv: []string{"head", "-c", fmt.Sprint(n), "/dev/zero"}}
			result, err := rest.Do[rest.Result](w.Context(), w.server().Client, http.MethodPost, rest.SandboxPath(id, "exec"), command)
			if result.Truncated {
				return errCut
			}
			return whole(result.Stdout, err, "\x00", n)
		}},
		{"a command's words of 64 KiB", 31, "2 MiB", func(w *world, n int) error {
			id, err := w.sandbox(rest.CreateSandbox{})
			w.must(err)
			return w.exec(id, append([]string{"true"}, slices.Repeat([]string{fill("a", 64*kib)}, n)...)...)
		}},
		{"one word, less its NUL", 128*kib - 1, "128 KiB for one word", func(w *world, n int) error {
			id, err := w.sandbox(rest.CreateSandbox{})
			w.must(err)
			return w.exec(id, "true", fill("a", n))
		}},
		{"mounts beside the workspace", 63, "64 mounts", func(w *world, n int) error {
			id, err := w.sandbox(rest.CreateSandbox{})
			w.must(cmp.Or(err, w.server().PutLayer(w.Context(), fmt.Sprint("empty", n), bytes.NewReader(make([]byte, kib)))))
			for _, tool := range numbered("tool%d", n) {
				if err := w.server().Mount(w.Context(), id, rest.Mount{Tool: tool, Layer: fmt.Sprint("empty", n)}); err != nil {
					return err
				}
			}
			return w.exec(id, "test", "-d", fmt.Sprint("/tools/tool", n))
		}},
		{"machines", 16, "full, with 16 machines", func(w *world, n int) error {
			running, err := w.server().List(w.Context(), rest.ModeSandbox)
			for i := len(running); i < n && err == nil; i++ {
				_, err = w.sandbox(rest.CreateSandbox{})
			}
			return err
		}},
		{"templates", 64, "64 templates", func(w *world, n int) (err error) {
			for _, name := range numbered("t%d", n) {
				err = cmp.Or(err, w.template(name, rest.Recipe{Install: []string{"true"}}))
			}
			return err
		}},
		{"a chain of templates", 8, "over 8 templates", func(w *world, n int) error {
			base := rest.DefaultBase
			for _, name := range numbered("t%d", n) {
				if err := w.template(name, rest.Recipe{Base: base, Install: []string{"touch " + name}}); err != nil {
					return err
				}
				base = name
			}
			id, err := w.sandbox(rest.CreateSandbox{Template: base})
			return cmp.Or(err, w.exec(id, append([]string{"ls"}, numbered("t%d", n)...)...))
		}},
		{"install commands", 256, "over the limit of 256 commands", func(w *world, n int) error {
			return w.template("t", rest.Recipe{Install: slices.Repeat([]string{"true"}, n)})
		}},
		{"an install command", 120 * kib, "over the limit of 120 KiB", func(w *world, n int) error {
			return w.template("t", rest.Recipe{Install: []string{padded("true\n", "#", n)}})
		}},
		{"a template's env", 32 * kib, "over the limit of 32 KiB", func(w *world, n int) error {
			return w.template("t", rest.Recipe{Install: []string{"true"}, Env: []string{"A=" + fill("a", n-2)}})
		}},
	})
}

// answer returns an error with the status and the body of a reply that is no success.
func answer(w *world, client *http.Client, request *http.Request) error {
	reply, err := client.Do(request)
	w.must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("%s: %s", reply.Status, body)
	}
	return err
}

package workshop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"code-browser/cb-intel/internal/lsp"
	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recipe"
	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/survey"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/wire"
)

const (
	// maxServers bounds the language servers of one sandbox. The one that was used longest ago makes room.
	maxServers = 6
	// restAfterFailure is how long a server that failed is left alone, so that a broken one costs each lookup nothing.
	restAfterFailure = 30 * time.Second
	// maxDependencies bounds the files outside the commit that a site has been shown.
	maxDependencies = 10_000
)

// A server is a project's language server, from the moment that somebody wants it.
type server struct {
	project, program string
	stop             context.CancelFunc
	// launched is set once its tools and dependencies are there, and ready closed once the rest is set.
	launched atomic.Bool
	ready    chan struct{}

	client *lsp.Client
	err    error
	supply *supply
	tools  []string

	// These are guarded by the site.
	place  api.Place // where it runs, or is being tried
	failed time.Time // when it was first seen to have stopped
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// problem says why a server is of no more use, or is nil.
func (v *server) problem() error {
	switch {
	case !closed(v.ready):
		return nil
	case v.err != nil:
		return v.err
	}
	return v.client.Err()
}

// server returns a project's server, which it starts if there is none or the last one has had its rest.
func (s *Site) server(c *survey.Commit, p *project.Project, automatic bool) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	var v *server
	if i := slices.IndexFunc(s.servers, func(v *server) bool { return v.project == p.ID }); i >= 0 {
		v = s.servers[i]
		s.servers = slices.Delete(s.servers, i, i+1)
		if problem := v.problem(); problem != nil {
			if v.failed.IsZero() {
				v.failed = time.Now()
			}
			if sandbox.Stopped(problem) || time.Since(v.failed) > restAfterFailure {
				v.stop()
				v = nil
			}
		}
	}
	if v == nil {
		ctx, stop := context.WithCancel(s.workshop.lifetime)
		v = &server{project: p.ID, program: recipe.For(p, nil, "").Server.Program, stop: stop, ready: make(chan struct{})}
		go func() {
			defer close(v.ready)
			v.err = s.start(ctx, v, c, p, automatic)
		}()
	}
	if s.servers = append(s.servers, v); len(s.servers) > maxServers {
		s.servers[0].stop()
		s.servers = slices.Delete(s.servers, 0, 1)
	}
	return v
}

// start begins where the project's index was made, if it has one.
func (s *Site) start(ctx context.Context, v *server, c *survey.Commit, p *project.Project, automatic bool) error {
	box, err := s.open(ctx, "", automatic)
	if err != nil {
		return err
	}
	r := newRoute(box, p)
	r.skipTo(c.State(p).Place)
	return r.follow(ctx, func(here sandbox.Box) error { return s.startIn(ctx, here, v, c, p, r.log) })
}

// startIn fetches the dependencies first, so that no server has to be restarted to see them.
func (s *Site) startIn(ctx context.Context, box sandbox.Box, v *server, c *survey.Commit, p *project.Project, log *sandbox.Log) (err error) {
	s.mu.Lock()
	v.place = box.Place()
	s.mu.Unlock()
	v.launched.Store(false)
	if v.supply, err = s.supply(ctx, box, c, p, log); err != nil {
		return err
	}
	if v.tools, err = s.workshop.tools.Get(ctx, box, v.supply.Server, log); err != nil {
		return err
	}
	v.launched.Store(true)
	got, tools := v.supply, v.tools // a server that fails may still be ending when the next place replaces them
	v.client, err = lsp.Start(ctx, v.supply.Config(), func(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
		var said sandbox.Log
		err := got.run(ctx, got.Serve(), tools, wire.Streams{Stdin: stdin, Stdout: stdout, Stderr: &said})
		if sandbox.Failed(err) && said.Last() != "" {
			return fmt.Errorf("%w: %s", err, said.Complaint())
		}
		return err
	})
	return err
}

// Attend starts a project's server on a document, in the background.
func (s *Site) Attend(c *survey.Commit, p *project.Project, doc lsp.Document) {
	v := s.server(c, p, true)
	go func() {
		if <-v.ready; v.err == nil {
			_ = v.client.Open(doc) // a failure shows in the next lookup
		}
	}()
}

// patience is how long a lookup waits for a running server before the next source answers. The server goes on working.
const patience = 5 * time.Second

// Ask puts a question to a project's server. Unless it is patient, it waits for no download, and not long for an answer.
func Ask[T any](ctx context.Context, s *Site, c *survey.Commit, p *project.Project, patient bool, question func(*lsp.Client) (T, error)) (T, error) {
	var none T
	v := s.server(c, p, !patient)
	var giveUp <-chan time.Time
	if !patient {
		if giveUp = time.After(patience); !v.launched.Load() && !closed(v.ready) {
			giveUp = time.After(patience / 10)
		}
	}
	var answer T
	done := make(chan error, 1)
	go func() {
		var err error
		if <-v.ready; v.err == nil {
			answer, err = question(v.client)
		}
		done <- errors.Join(v.err, err)
	}()
	select {
	case err := <-done:
		if err != nil {
			return none, fmt.Errorf("%s: %.300s", v.program, err.Error())
		}
		return answer, nil
	case <-giveUp:
		if !v.launched.Load() {
			return none, fmt.Errorf("%s is being set up; ask again soon", v.program)
		}
		return none, fmt.Errorf("%s has not answered yet; ask again soon", v.program)
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Admit lets Dependency read a file that a project's server has named.
func (s *Site) Admit(file string, p *project.Project) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.dependencies) < maxDependencies {
		s.dependencies[file] = p.ID
	}
}

// Importer returns the project whose server named a file outside the commit, or nil.
func (s *Site) Importer(c *survey.Commit, file string) *project.Project {
	s.mu.Lock()
	id := s.dependencies[file]
	s.mu.Unlock()
	return c.Projects().Find(id)
}

// Dependency reads a file that was admitted, where the server saw it.
func (s *Site) Dependency(ctx context.Context, file string) ([]byte, error) {
	s.mu.Lock()
	var v *server
	if i := slices.IndexFunc(s.servers, func(v *server) bool { return v.project == s.dependencies[file] }); i >= 0 {
		v = s.servers[i]
	}
	s.mu.Unlock()
	if v == nil || !closed(v.ready) || v.err != nil {
		return nil, wire.Errorf(wire.NotFound, "this file was in a sandbox that has stopped; look its name up again")
	}
	content := bounded.NewBuffer(survey.MaxText, wire.Errorf(wire.Limit, "it is over the limit of %d MiB", survey.MaxText>>20))
	read := api.SandboxCommand{Argv: []string{"head", "-c", strconv.Itoa(survey.MaxText + 1), "--", file}, TimeoutMS: time.Minute.Milliseconds()}
	if err := v.supply.run(ctx, read, v.tools, wire.Streams{Stdout: content}); err != nil {
		return nil, fmt.Errorf("cannot read the file from the sandbox: %w", err)
	}
	return content.Bytes(), nil
}

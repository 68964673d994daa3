package server_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/cb-git/internal/server"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// A service is cb-git answering on a socket of its own.
type service struct {
	*wire.Client
	t       *testing.T
	profile profile.Profile
	stop    func()
}

func serve(t *testing.T) *service {
	t.Helper()
	home := t.TempDir()
	return serveProfile(t, profile.Profile{Data: filepath.Join(home, "data"), Cache: filepath.Join(home, "cache")})
}

func serveProfile(t *testing.T, p profile.Profile) *service {
	t.Helper()
	dir, err := os.MkdirTemp("", "cb") //nolint:usetesting // a test's name makes too long a path for a socket
	check(t, err)
	socket := filepath.Join(dir, "git.sock")
	listener, err := net.Listen("unix", socket)
	check(t, err)
	var methods wire.Server
	shutdown, err := server.Setup(p, &methods)
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- methods.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		check(t, <-done)
		shutdown()
		check(t, os.RemoveAll(dir))
	})
	t.Cleanup(stop)
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &service{&wire.Client{Dial: dial}, t, p, stop}
}

// with returns the same service, reporting to a subtest.
func (s *service) with(t *testing.T) *service { return &service{s.Client, t, s.profile, s.stop} }

func call[P, R any](s *service, m wire.Unary[P, R], params P) R {
	s.t.Helper()
	result, err := m.Call(s.t.Context(), s.Client, params)
	check(s.t, err)
	return result
}

func collect[P, I, R any](s *service, m wire.Stream[P, I, R], params P) []I {
	s.t.Helper()
	items, _, err := m.Collect(s.t.Context(), s.Client, params)
	check(s.t, err)
	return items
}

func download[P, R any](s *service, m wire.Raw[P, R], params P) string {
	s.t.Helper()
	content, _, err := m.Collect(s.t.Context(), s.Client, params, 0)
	check(s.t, err)
	return string(content)
}

// refused checks that a call fails with a code and a one-line message that holds some words.
func refused[P any](s *service, method string, params P, code wire.Code, words ...string) {
	s.t.Helper()
	raw, err := json.Marshal(params)
	check(s.t, err)
	_, err = s.CallJSON(s.t.Context(), method, raw, func(json.RawMessage) error { return nil }, io.Discard)
	if wire.CodeOf(err) != code {
		s.t.Fatalf("%s %s: got %q (%v), want %q", method, raw, wire.CodeOf(err), err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			s.t.Errorf("%s %s: %q is not one line that says %q", method, raw, err, word)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func pluck[T, F any](items []T, field func(T) F) (fields []F) {
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

func between(r *gittest.Repo, base, head string) api.RangeParams {
	return api.RangeParams{Repo: r.Path(), Base: base, Head: head}
}

func at(r *gittest.Repo, rev string) api.RevParams { return api.RevParams{Repo: r.Path(), Rev: rev} }

func fileAt(r *gittest.Repo, rev string, path api.Path) api.ShowParams {
	return api.ShowParams{RevParams: at(r, rev), Path: path}
}

func hunksOf(span api.RangeParams, path api.Path) api.HunksParams {
	return api.HunksParams{FileParams: api.FileParams{RangeParams: span, Path: path}}
}

func hunk(oldStart, oldLines, newStart, newLines int) api.Hunk {
	return api.Hunk{OldStart: oldStart, OldLines: oldLines, NewStart: newStart, NewLines: newLines}
}

func (s *service) open(r *gittest.Repo) api.Subject {
	s.t.Helper()
	return call(s, api.GitOpen, api.OpenParams{Repo: r.Path()})
}

func (s *service) file(span api.RangeParams, path api.Path) api.File {
	s.t.Helper()
	return call(s, api.GitFile, api.FileParams{RangeParams: span, Path: path})
}

// changed returns "STATUS PATH" for each change.
func (s *service) changed(span api.RangeParams) []string {
	s.t.Helper()
	return pluck(collect(s, api.GitChanged, api.ChangedParams{RangeParams: span}), func(c api.Change) string {
		return string(c.Status) + " " + string(c.Path)
	})
}

func (s *service) stats(span api.RangeParams) map[api.Path]api.Stat {
	s.t.Helper()
	stats := map[api.Path]api.Stat{}
	for _, c := range collect(s, api.GitChanged, api.ChangedParams{RangeParams: span, Stat: true}) {
		stats[c.Path] = *c.Stat
	}
	return stats
}

func (s *service) subjects(p api.LogParams) []string {
	s.t.Helper()
	return pluck(collect(s, api.GitLog, p), func(c api.Commit) string { return c.Subject })
}

// forked returns a repository that is on a branch feature, which adds feature.txt. Main has moved on since the fork.
func forked(t *testing.T, flags ...string) *gittest.Repo {
	t.Helper()
	r := gittest.Init(t, flags...)
	r.Commit("main", "first", gittest.File("README", "hello\n"))
	r.Commit("main", "fork", gittest.File("src/app.go", "package app\n"))
	r.Git("branch", "feature")
	r.Commit("main", "later", gittest.File("later.txt", "later\n"))
	r.Commit("feature", "propose", gittest.File("feature.txt", "one\n"))
	r.Commit("feature", "refine", gittest.File("feature.txt", "one\ntwo\n"))
	r.Git("checkout", "--force", "feature")
	return r
}

// wrapGit puts a git first on PATH that runs a shell script and then the real one. The script's $here is the
// directory that is returned.
func wrapGit(t *testing.T, script string) *gittest.Repo {
	t.Helper()
	git, err := exec.LookPath("git")
	check(t, err)
	bin := gittest.At(t, gittest.TempDir(t))
	bin.Write("git", "#!/bin/sh\nhere='"+bin.Dir+"'\n"+script+"\nexec '"+git+"' \"$@\"\n")
	t.Setenv("PATH", bin.Dir+":"+os.Getenv("PATH"))
	return bin
}

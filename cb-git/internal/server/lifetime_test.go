package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

func TestRefsAreNeverStale(t *testing.T) { followRefs(t) }

// followRefs changes a repository in every way under one service.
func followRefs(t *testing.T, flags ...string) {
	s, r := serve(t), forked(t, flags...)
	for i, change := range []func(){
		func() {},
		func() { r.Git("pack-refs", "--all") },
		func() { r.Git("repack", "-a", "-d") },
		func() { r.Git("gc", "--prune=now") },
		func() { r.Git("checkout", "--force", "-b", "other") },
		func() { check(t, os.RemoveAll(s.profile.Cache)) },
		func() {
			replacement := forked(t, "--object-format=sha256")
			check(t, errors.Join(os.RemoveAll(r.Dir), os.Rename(replacement.Dir, r.Dir)))
		},
	} {
		s.open(r)
		branch, message := r.Git("branch", "--show-current"), fmt.Sprint("step-", i)
		id := r.Commit(branch, message, gittest.File("README", message))
		change()
		equal(t, "head", s.open(r).Head, rev(r.Git("branch", "--show-current"), r.ID("HEAD")))
		if r.ID("HEAD") == id {
			for _, name := range []string{branch, id[:10], ":/" + message} {
				equal(t, "content at "+name, download(s, api.GitShow, fileAt(r, name, "README")), message)
			}
		}
	}
}

// logGit records each git that is started. The function that it returns gives their process ids by command.
func logGit(t *testing.T) func() map[string][]int {
	bin := wrapGit(t, `for word; do case $word in -*|*=*) ;; *) echo "$word $$" >>"$here/log"; break; esac; done`)
	return func() map[string][]int {
		log, err := os.ReadFile(bin.Join("log"))
		check(t, err)
		started := map[string][]int{}
		for line := range strings.Lines(string(log)) {
			command, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
			pid, err := strconv.Atoi(digits)
			check(t, err)
			started[command] = append(started[command], pid)
		}
		return started
	}
}

func TestFirstScreenStartsFewProcesses(t *testing.T) {
	r := forked(t)
	r.Commit("feature", "edit", gittest.File("README", "goodbye\n"))
	s, started := serve(t), logGit(t)
	counts := func() map[string]int {
		counts := map[string]int{}
		for command, pids := range started() {
			counts[command] = len(pids)
		}
		return counts
	}
	span := s.open(r).Range()
	download(s, api.GitBlob, api.BlobParams{Repo: r.Path(), Blob: s.file(span, "README").NewBlob})
	equal(t, "for a file on both sides", counts(), map[string]int{"cat-file": 1, "merge-base": 1})
	for range 2 {
		s.changed(s.open(r).Range())
		collect(s, api.GitHunks, hunksOf(span, "README"))
		collect(s, api.GitHunks, hunksOf(span, "feature.txt"))
		equal(t, "for everything", counts(), map[string]int{"cat-file": 1, "merge-base": 1, "diff-tree": 1, "diff": 1})
	}
}

func TestProcessesAreReplacedAndEndWithTheService(t *testing.T) {
	r := forked(t)
	s, started := serve(t), logGit(t)
	want := s.open(r)
	check(t, syscall.Kill(started()["cat-file"][0], syscall.SIGKILL))
	equal(t, "after git was killed", s.open(r), want)
	s.stop()
	equal(t, "processes", len(started()["cat-file"]), 2)
	for _, pid := range started()["cat-file"] {
		equal(t, "signalling a process", syscall.Kill(pid, 0), error(syscall.ESRCH))
	}
}

func TestCancelKillsGit(t *testing.T) {
	r := forked(t)
	for _, command := range []string{"diff-tree", "cat-file"} {
		t.Run(command, func(t *testing.T) {
			// This git holds one FIFO open, and waits for ever on another.
			bin := wrapGit(t, `case " $* " in *" `+command+` "*) exec 9>"$here/alive"; read -r _ <"$here/never"; esac`)
			check(t, errors.Join(syscall.Mkfifo(bin.Join("alive"), 0o600), syscall.Mkfifo(bin.Join("never"), 0o600)))
			s := serve(t)
			ctx, cancel := context.WithCancel(t.Context())
			var calls sync.WaitGroup
			calls.Go(func() {
				_, _, err := api.GitChanged.Collect(ctx, s.Client, api.ChangedParams{RangeParams: between(r, "main", "feature")})
				equal(t, "error", err, context.Canceled)
			})
			alive, err := os.OpenFile(bin.Join("alive"), os.O_RDONLY, 0)
			cancel()
			check(t, err)
			defer alive.Close()
			_, err = io.ReadAll(alive) // returns once git is dead
			check(t, err)
			calls.Wait()
		})
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestConcurrentAndAbandonedCalls(t *testing.T) {
	s, r := serve(t), forked(t)
	r.Commit("feature", "large", gittest.File("large", strings.Repeat("x", 4<<20)))
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			for range 5 {
				if _, err := api.GitShow.Call(t.Context(), s.Client, fileAt(r, "feature", "large"), fullDisk{}); err == nil {
					t.Error("a call that was abandoned succeeded")
				}
				content, _, err := api.GitShow.Collect(t.Context(), s.Client, fileAt(r, "feature", "README"), 0)
				if string(content) != "hello\n" {
					t.Errorf("the next call got %.20q, %v", content, err)
				}
			}
		})
	}
	calls.Wait()
}

func TestMoreRepositoriesThanStayOpen(t *testing.T) {
	var repos []*gittest.Repo
	for range 10 {
		repos = append(repos, gittest.Init(t))
	}
	s, started := serve(t), logGit(t)
	for _, r := range repos {
		s.open(r)
	}
	alive := pluck(started()["cat-file"], func(pid int) bool { return syscall.Kill(pid, 0) == nil })
	equal(t, "processes alive", alive, []bool{false, false, true, true, true, true, true, true, true, true})
}

func TestUnusableCacheFallsBackToTemporaryFiles(t *testing.T) {
	r, temp := forked(t), t.TempDir()
	s := serveProfile(t, profile.Profile{Data: r.Join("README"), Cache: r.Join("README")})
	t.Setenv("TMPDIR", temp)
	equal(t, "head", call(s, api.GitOpen, api.OpenParams{Repo: r.Path(), Remember: true}).Head.Label, "feature")
	s.stop()
	left, err := os.ReadDir(temp)
	check(t, err)
	equal(t, "files left", len(left), 0)
}

func TestOldGitIsNamed(t *testing.T) {
	r := forked(t)
	wrapGit(t, "echo 'error: unknown option `batch-command'\\' >&2; exit 129")
	refused(serve(t), api.GitOpen.Name, api.OpenParams{Repo: r.Path()}, wire.Unavailable, "too old", "2.36")
}

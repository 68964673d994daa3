package server_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// reviewFeature reads the change that forked makes, with every kind of git command that a window uses.
func reviewFeature(t *testing.T, dir string, want api.Repository) {
	t.Helper()
	s := serve(t)
	subject := call(s, api.GitOpen, api.OpenParams{Repo: api.Path(dir)})
	equal(t, "repository", subject.Repo, want)
	span, r := subject.Range(), gittest.At(t, string(subject.Repo.Location))
	equal(t, "stats", s.stats(span), map[api.Path]api.Stat{"feature.txt": {Added: 2}})
	equal(t, "blob", download(s, api.GitBlob, api.BlobParams{Repo: r.Path(), Blob: s.file(span, "feature.txt").NewBlob}), "one\ntwo\n")
	equal(t, "hunks", collect(s, api.GitHunks, hunksOf(between(r, "HEAD~", "HEAD"), "feature.txt")), []api.Hunk{hunk(1, 0, 2, 1)})
	equal(t, "log", s.subjects(api.LogParams{RevParams: at(r, span.Head), Not: span.Base}), []string{"refine", "propose"})
	equal(t, "files", len(collect(s, api.GitTree, at(r, "HEAD"))), 3)
	equal(t, "matches", len(collect(s, api.GitGrep, api.GrepParams{RevParams: at(r, "HEAD"), Pattern: "two"})), 1)
	equal(t, "blame", len(collect(s, api.GitBlame, api.BlameParams{ShowParams: fileAt(r, "HEAD", "feature.txt")})), 2)
	equal(t, "has refs", len(collect(s, api.GitRefs, api.RepoParams{Repo: r.Path()})) > 1, true)
	root := call(s, api.GitOpen, api.OpenParams{Repo: r.Path(), Range: "HEAD~3"})
	equal(t, "root commit", s.changed(root.Range()), []string{"added README"})
}

func checkout(r *gittest.Repo) api.Repository {
	return api.Repository{Location: r.Path(), Name: filepath.Base(r.Dir), DefaultBranch: "main"}
}

// cloneOnFeature clones a forked repository, whose default branch is main.
func cloneOnFeature(origin *gittest.Repo, flags ...string) *gittest.Repo {
	origin.Git("checkout", "main")
	clone := origin.Clone(flags...)
	clone.Git("branch", "feature", "origin/feature")
	clone.Git("symbolic-ref", "HEAD", "refs/heads/feature")
	return clone
}

func addWorktree(t *testing.T, r *gittest.Repo) *gittest.Repo {
	linked := gittest.At(t, filepath.Join(gittest.TempDir(t), "linked"))
	r.Git("symbolic-ref", "HEAD", "refs/heads/main")
	r.Git("worktree", "add", linked.Dir, "feature")
	return linked
}

func TestKindsOfRepository(t *testing.T) {
	plain := func(r *gittest.Repo) (string, api.Repository) { return r.Dir, checkout(r) }
	for name, build := range map[string]func(*testing.T) (dir string, want api.Repository){
		"no remote":       func(t *testing.T) (string, api.Repository) { return plain(forked(t)) },
		"clone":           func(t *testing.T) (string, api.Repository) { return plain(cloneOnFeature(forked(t))) },
		"SHA-256":         func(t *testing.T) (string, api.Repository) { return plain(forked(t, "--object-format=sha256")) },
		"linked worktree": func(t *testing.T) (string, api.Repository) { return plain(addWorktree(t, forked(t))) },
		"worktree of a bare repository": func(t *testing.T) (string, api.Repository) {
			return plain(addWorktree(t, forked(t).Clone("--bare")))
		},
		"bare": func(t *testing.T) (string, api.Repository) {
			bare := forked(t).Clone("--bare")
			check(t, os.Rename(bare.Dir, bare.Dir+".git"))
			return bare.Dir + ".git/refs", api.Repository{Location: bare.Path() + ".git", Name: "clone", DefaultBranch: "main", Bare: true}
		},
		"subfolder through a symlink": func(t *testing.T) (string, api.Repository) {
			r, link := forked(t), filepath.Join(t.TempDir(), "link")
			check(t, os.Symlink(r.Join("src"), link))
			want := checkout(r)
			want.Prefix = "src/"
			return link, want
		},
		"inside .git": func(t *testing.T) (string, api.Repository) {
			r := forked(t)
			return r.Join(".git/objects"), checkout(r)
		},
		"odd directory name": func(t *testing.T) (string, api.Repository) {
			r, odd := forked(t), gittest.At(t, filepath.Join(gittest.TempDir(t), `a: "b" 字`))
			check(t, os.Rename(r.Dir, odd.Dir))
			return plain(odd)
		},
		"submodule checkout": func(t *testing.T) (string, api.Repository) {
			outer, origin := gittest.Init(t), forked(t)
			origin.Git("checkout", "main")
			outer.Git("-c", "protocol.file.allow=always", "submodule", "add", origin.Dir, "inner")
			inner := gittest.At(t, outer.Join("inner"))
			inner.Git("checkout", "feature")
			return plain(inner)
		},
		"alternates": func(t *testing.T) (string, api.Repository) {
			origin := forked(t)
			return plain(cloneOnFeature(origin, "--reference="+origin.Dir))
		},
		"packed": func(t *testing.T) (string, api.Repository) {
			r := forked(t)
			r.Git("gc")
			return plain(r)
		},
		"HEAD as a symlink": func(t *testing.T) (string, api.Repository) {
			r := forked(t)
			check(t, os.Remove(r.Join(".git/HEAD")))
			check(t, os.Symlink("refs/heads/feature", r.Join(".git/HEAD")))
			return plain(r)
		},
		"detached, as jj leaves it": func(t *testing.T) (string, api.Repository) {
			r := forked(t)
			r.Git("checkout", "--detach")
			r.Git("update-ref", "refs/jj/keep/"+r.ID("HEAD"), "HEAD")
			r.Git("branch", "-D", "feature")
			r.Git("tag", "v1", "main")
			r.Write(".jj/repo/store/git_target", "../../../.git")
			return plain(r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, want := build(t)
			reviewFeature(t, dir, want)
		})
	}
}

func TestUnbornBranchHasNoFilesAndNoHistory(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		s, r := serve(t), gittest.Init(t, "--object-format="+format)
		subject := s.open(r)
		empty := r.Git("hash-object", "-t", "tree", "--stdin")
		equal(t, "head", subject.Head, rev("main", empty))
		equal(t, "browsing", subject.Browsing(), true)
		equal(t, "changed", s.changed(subject.Range()), nil)
		equal(t, "tree", collect(s, api.GitTree, at(r, empty)), nil)
		equal(t, "log", s.subjects(api.LogParams{RevParams: at(r, empty)}), nil)
		equal(t, "grep", collect(s, api.GitGrep, api.GrepParams{RevParams: at(r, empty), Pattern: "x"}), nil)
		equal(t, "refs", collect(s, api.GitRefs, api.RepoParams{Repo: r.Path()}), nil)
		equal(t, "counts", collect(s, api.GitCounts, api.CountsParams{Repo: r.Path()}), nil)
		equal(t, "root", call(s, api.GitRoot, at(r, empty)), api.Roots{Roots: []string{}})
		equal(t, "snapshot", untar(t, download(s, api.GitSnapshot, at(r, empty))), map[string]string{})
		refused(s, api.GitShow.Name, fileAt(r, empty, "x"), wire.NotFound, "no file x")
		refused(s, api.GitTree.Name, at(r, "HEAD"), wire.NotFound, "no commits yet")
	}
}

func TestShallowCloneNeverGuesses(t *testing.T) {
	s, clone := serve(t), cloneOnFeature(forked(t), "--depth=1", "--no-single-branch")
	subject := s.open(clone)
	if !subject.Browsing() || !subject.Repo.Shallow || !strings.Contains(subject.Notice, "git fetch --unshallow") {
		t.Errorf("opened as %+v", subject)
	}
	refused(s, api.GitMergeBase.Name, between(clone, "main", "feature"), wire.NotFound, "shallow", "--deepen")
	refused(s, api.GitOpen.Name, api.OpenParams{Repo: clone.Path(), Range: "HEAD"}, wire.NotFound, "lacks the parent")
	refused(s, api.GitTree.Name, at(clone, "HEAD~"), wire.NotFound, "shallow")
	equal(t, "root", call(s, api.GitRoot, at(clone, "HEAD")).Shallow, true)

	clone.Git("fetch", "--unshallow")
	equal(t, "once deepened", s.changed(s.open(clone).Range()), []string{"added feature.txt"})
	equal(t, "root once deepened", call(s, api.GitRoot, at(clone, "HEAD")).Root, clone.ID("HEAD~3"))
	equal(t, "parent once deepened", s.subjects(api.LogParams{RevParams: at(clone, "HEAD~"), Limit: 1}), []string{"propose"})
}

func TestPartialClone(t *testing.T) {
	s, clone := serve(t), gittest.Awkward(t).Clone("--filter=blob:none", "--no-checkout")
	span := between(clone, "old", "new")
	clone.Git("show", "old:wide.txt", "new:wide.txt")

	equal(t, "a pure rename", s.file(span, "moved.txt").Status, api.Renamed)
	edited := s.file(span, "final.txt")
	if edited.Status != api.Added || !edited.MaybeRenamed || edited.NewSize != -1 {
		t.Errorf("a rename with edits is %+v", edited)
	}
	stats := s.stats(span)
	equal(t, "a missing file", stats["crlf.txt"], api.Stat{Binary: true, Missing: true})
	equal(t, "a fetched file", stats["wide.txt"], api.Stat{Added: 2, Deleted: 1})
	equal(t, "counts", collect(s, api.GitCounts, api.CountsParams{Repo: clone.Path(), Bases: []string{"old"}})[0].Files, len(stats))

	const advice = "git fetch --refetch --no-filter"
	refused(s, api.GitShow.Name, fileAt(clone, "new", "crlf.txt"), wire.NotFound, "partial clone", "crlf.txt", advice)
	refused(s, api.GitBlob.Name, api.BlobParams{Repo: clone.Path(), Blob: edited.NewBlob}, wire.NotFound, advice)
	refused(s, api.GitHunks.Name, hunksOf(span, "crlf.txt"), wire.NotFound, advice)
	refused(s, api.GitSnapshot.Name, at(clone, "new"), wire.NotFound, advice)
	refused(s, api.GitBlame.Name, fileAt(clone, "new", "crlf.txt"), wire.NotFound, advice)
	refused(s, api.GitGrep.Name, api.GrepParams{RevParams: at(clone, "new"), Pattern: "x"}, wire.NotFound, advice)

	clone.Git(strings.Fields(advice)[1:]...)
	equal(t, "after the advice", s.file(span, "final.txt").Status, api.Renamed)
}

func TestTreelessClone(t *testing.T) {
	s, clone := serve(t), gittest.Awkward(t).Clone("--filter=tree:0", "--no-checkout")
	equal(t, "log", len(s.subjects(api.LogParams{RevParams: at(clone, "new")})), 2)
	refused(s, api.GitChanged.Name, between(clone, "old", "new"), wire.NotFound, "partial clone")
	refused(s, api.GitTree.Name, at(clone, "new"), wire.NotFound, "partial clone")
	refused(s, api.GitShow.Name, fileAt(clone, "new", "crlf.txt"), wire.NotFound, "partial clone")
}

func TestDamagedRepository(t *testing.T) {
	fifo := func(path string) error { return syscall.Mkfifo(path, 0o600) }
	holding := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	huge := func(path string) error { return errors.Join(holding("")(path), os.Truncate(path, 1<<31)) }
	const version1 = "[core]\nrepositoryformatversion = 1\n[extensions]\n"
	for _, test := range []struct {
		file   string
		damage func(path string) error
		code   wire.Code
		says   string
	}{
		{".git/HEAD", fifo, wire.Invalid, "not a regular file"},
		{".git/HEAD", huge, wire.Limit, "over the limit"},
		{".git/HEAD", holding("nonsense\n"), wire.Invalid, "HEAD"},
		{".git/config", fifo, wire.Invalid, "not a regular file"},
		{".git/config", huge, wire.Limit, "over the limit"},
		{".git/config", func(path string) error { return os.Symlink("/dev/zero", path) }, wire.Invalid, "not a regular file"},
		{".git/config", holding("[core]\n\n[oops\n"), wire.Invalid, "line 3"},
		{".git/config", holding(version1 + "future = yes\n"), wire.Invalid, "extensions.future"},
		{".git/config", holding(version1 + `objectformat = "sha1\n[core]"`), wire.Invalid, "extensions.objectformat"},
		{".git/config", holding("[core]\nrepositoryformatversion = 2\n"), wire.Invalid, "repositoryformatversion"},
		{".git/packed-refs", fifo, wire.Invalid, "not a regular file"},
		{".git/shallow", fifo, wire.Invalid, "not a regular file"},
		{".git/commondir", fifo, wire.Invalid, "not a regular file"},
		{".git/objects/info/alternates", fifo, wire.Invalid, "not a regular file"},
		{".git", fifo, wire.Invalid, "not a regular file"},
		{".git", holding("gitdir: ../moved\n"), wire.NotFound, "git worktree repair"},
		{".git", holding("gitdir: .\n"), wire.Invalid, "no git directory"},
	} {
		r := gittest.Init(t)
		check(t, os.RemoveAll(r.Join(test.file)))
		check(t, test.damage(r.Join(test.file)))
		refused(serve(t), api.GitOpen.Name, api.OpenParams{Repo: r.Path()}, test.code, test.says)
	}
}

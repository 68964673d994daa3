package server_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A workdir is a repository with files on disk, and a user with no settings.
type workdir struct {
	*gittest.Repo
	t    *testing.T
	home string
}

func newWorkdir(t *testing.T, flags ...string) workdir {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": home + "/config"} {
		t.Setenv(name, value)
	}
	c := workdir{gittest.Init(t, flags...), t, home}
	c.put("a.txt", "one\ntwo\n", "dir/b.txt", "b\n", "dir/deep/c.txt", "c\n", "other/d.txt", "d\n", ".gitignore", "*.log\n")
	c.commit()
	return c
}

// put writes plain files, given as a path and a content in turn.
func (c workdir) put(files ...string) {
	for ; len(files) > 0; files = files[2:] {
		check(c.t, os.MkdirAll(filepath.Dir(c.Join(files[0])), 0o755))
		check(c.t, os.WriteFile(c.Join(files[0]), []byte(files[1]), 0o644))
	}
}

func (c workdir) remove(path string) { check(c.t, os.RemoveAll(c.Join(path))) }

func (c workdir) link(path, target string) {
	c.remove(path)
	check(c.t, os.Symlink(target, c.Join(path)))
}

func (c workdir) commit() string {
	c.Git("add", "--all")
	c.Git("commit", "--allow-empty", "-m", "work")
	return c.ID("HEAD")
}

func (s *service) work(c workdir) api.Subject {
	s.t.Helper()
	return call(s, api.GitOpen, api.OpenParams{Repo: c.Path(), Uncommitted: true})
}

// listing returns a commit's files as git ls-files --stage would.
func (s *service) listing(c workdir, commit string) (listing string) {
	for _, e := range collect(s, api.GitTree, at(c.Repo, commit)) {
		listing += fmt.Sprintf("%s %s 0\t%s\x00", e.Mode, e.Blob, e.Path)
	}
	return listing
}

func TestUncommittedWorkIsWhatGitWouldCommit(t *testing.T) {
	edit := func(c workdir) {
		c.put("a.txt", "staged\n", "new/staged.txt", "s\n")
		c.Git("add", ".")
		c.put("a.txt", "staged, then edited\n", "dir/untracked [1].txt", "u\n", "dir/noise.log", "x\n", "empty", "")
		c.remove("dir/deep")
	}
	for name, prepare := range map[string]func(workdir){
		"staged, unstaged and untracked": edit,
		"index version 4":                func(c workdir) { c.Git("update-index", "--index-version=4"); edit(c) },
		"split index": func(c workdir) {
			c.Git("config", "splitIndex.maxPercentChange", "100")
			c.Git("update-index", "--split-index")
			c.Git("rm", "other/d.txt")
			edit(c)
		},
		"no index":      func(c workdir) { c.remove(".git/index"); c.put("a.txt", "x") },
		"intent to add": func(c workdir) { c.put("soon.txt", "soon\n"); c.Git("add", "-N", "soon.txt") },
		"executable":    func(c workdir) { check(c.t, os.Chmod(c.Join("a.txt"), 0o755)) },
		"no file modes": func(c workdir) {
			c.Git("config", "core.fileMode", "false")
			c.Write("a.txt", "x")
			c.Write("new", "y")
		},
		"file to directory": func(c workdir) { c.remove("a.txt"); c.put("a.txt/inner", "i\n", "a.txt-b", "", "a.txt0", "") },
		"directory to file": func(c workdir) { c.remove("dir"); c.put("dir", "f\n") },
		"symlinks":          func(c workdir) { c.link("a.txt", c.home); c.link("dir", "other"); c.link("dangling", "nowhere") },
		"ignored but tracked": func(c workdir) {
			c.put(".gitignore", "dir/\n", "dir/b.txt", "edited\n", "dir/new.txt", "n\n")
		},
		"ignore file as a symlink":  func(c workdir) { c.put("rules", "*.txt\n", "dir/n.txt", ""); c.link("dir/.gitignore", "../rules") },
		"the repository's excludes": func(c workdir) { c.put(".git/info/exclude", "\uFEFFsecret\r\n", "secret", "", "public", "") },
		"a FIFO":                    func(c workdir) { check(c.t, syscall.Mkfifo(c.Join("pipe"), 0o600)); c.put("n", "") },
		"same size and time": func(c workdir) {
			info, err := os.Stat(c.Join("a.txt"))
			check(c.t, err)
			c.put("a.txt", "ONE\ntwo\n")
			check(c.t, os.Chtimes(c.Join("a.txt"), time.Time{}, info.ModTime()))
			c.Git("rm", "--cached", "-f", "a.txt") // or git itself may miss it
		},
		"another repository": func(c workdir) {
			c.Git("init", "inner")
			c.Git("-C", "inner", "commit", "--allow-empty", "-m", "first")
			c.commit()
			c.Git("-C", "inner", "commit", "--allow-empty", "-m", "second")
			c.Git("clone", "inner", "untracked")
		},
		"a conflict": func(c workdir) {
			c.put("a.txt", "theirs\n")
			theirs := c.commit()
			c.Git("reset", "--hard", "HEAD~")
			c.put("a.txt", "ours\n")
			c.commit()
			_, _ = c.Try("", "merge", theirs)
		},
		"sparse index": func(c workdir) {
			c.Git("sparse-checkout", "set", "--cone", "--sparse-index", "other")
			c.put("other/d.txt", "edited\n")
		},
		"sparse checkout": func(c workdir) { c.Git("sparse-checkout", "set", "other"); c.put("a.txt", "edited\n") },
		"autocrlf": func(c workdir) {
			c.put("kept.txt", "dos\r\n")
			c.commit()
			c.Git("config", "core.autocrlf", "true")
			c.put("a.txt", "one\r\ntwo\r\n", "dir/b.txt", "b\r\nmore\r\n", "kept.txt", "dos\r\nmore\r\n", "bin", "\x00\r\n", "lone", "\r\r\n")
		},
		"line endings that nothing converts": func(c workdir) { c.put("a.txt", "one\r\ntwo\r\n") },
		"attributes": func(c workdir) {
			c.put(".gitattributes", "* text=auto\r\n*.dat binary\n", "dir/.gitattributes", "b.txt -text\ndeep/* eol=crlf\n",
				".git/info/attributes", "d.txt -text\n", "a.txt", "one\r\ntwo\r\n", "x.dat", "x\r\n", "dir/b.txt", "b\r\n",
				"dir/deep/c.txt", "c\r\n", "other/d.txt", "d\r\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, s := newWorkdir(t), serve(t)
			prepare(c)
			before := fingerprint(t, c.Dir)
			subject := s.work(c)
			equal(t, "the repository", fingerprint(t, c.Dir), before)
			equal(t, "base", subject.Base.Commit, c.ID("HEAD"))
			equal(t, "label", subject.Head.Label, "main (uncommitted)")
			got := s.listing(c, subject.Head.Commit)
			untar(t, download(s, api.GitSnapshot, at(c.Repo, subject.Head.Commit)))
			c.Git("add", "--all")
			equal(t, "files", got, c.Git("ls-files", "--stage", "-z"))
			equal(t, "the commit once everything is staged", s.work(c).Head, subject.Head)
		})
	}
}

func TestIgnorePatternsMeanWhatTheyDoToGit(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	for _, dir := range []string{"", "a/", "a/b/", "b/", "b/a/", "b/a/c/"} {
		for _, name := range []string{"ab", "c.x", "A", "1", "]", "-", "a b", "é", "!", "#", `\`, "d "} {
			c.put(dir+name, "")
		}
	}
	piece := rapid.SampledFrom([]string{
		"a", "b", "c", "ab", ".x", "*", "*", "**", "?", "/", "/", "[a-c]", "[!a]", "[]-]", "[[:upper:][:digit:]]", "[", `\!`, `\#`, `\\`, " ", `\ `, "d",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!"}).Draw(t, "sign") + strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
	}).Filter(func(line string) bool {
		// Git reads these two ways, by version: stars that follow plain text, and then a slash.
		before, _, found := strings.Cut(line, "**")
		return !found || strings.TrimPrefix(before, "!") == "" || strings.HasSuffix(before, "/")
	})
	for seed := range 150 {
		rules := rapid.SliceOfN(line, 1, 4)
		top, inner := strings.Join(rules.Example(seed), "\n"), strings.Join(rules.Example(seed+1000), "\n")
		c.put(".gitignore", top, "b/.gitignore", inner)
		var got strings.Builder
		for _, path := range collect(s, api.GitUntracked, at(c.Repo, s.work(c).Head.Commit)) {
			got.WriteString(string(path) + "\x00")
		}
		equal(t, fmt.Sprintf("untracked under %q and %q", top, inner), got.String(), c.Git("ls-files", "--others", "--exclude-standard", "-z"))
	}
}

func TestUncommittedWorkRunsNothingAndHidesNothing(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	tools := gittest.At(t, t.TempDir())
	tools.Write("bell", "#!/bin/sh\n: >\"$0.rung\"\ncat\n")
	c.Git("update-index", "--assume-unchanged", "a.txt")
	c.Git("update-index", "--skip-worktree", "dir/b.txt")
	for _, key := range []string{"filter.trap.clean", "filter.lfs.clean", "core.fsmonitor"} {
		c.Git("config", key, tools.Join("bell"))
	}
	c.Write(".git/hooks/post-index-change", "#!/bin/sh\n"+tools.Join("bell")+"\n")
	c.put(".git/info/attributes", "* filter=trap ident\n", "a.txt", "hidden\n", "dir/b.txt", "hidden\n", "other/d.txt", "$Id: hidden $\n")

	subject := s.work(c)
	equal(t, "changes", s.changed(subject.Range()), []string{"modified a.txt", "modified dir/b.txt", "modified other/d.txt"})
	equal(t, "content", download(s, api.GitShow, fileAt(c.Repo, subject.Head.Commit, "other/d.txt")), "$Id: hidden $\n")
	if _, err := os.Stat(tools.Join("bell.rung")); err == nil {
		t.Error("a program of the repository's ran")
	}
	_, _ = c.Try("", "add", "other")
	if _, err := os.Stat(tools.Join("bell.rung")); err != nil {
		t.Error("git itself does not run the program, so this proves nothing")
	}
}

func TestLFSFilesAreTheirPointers(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	pointer := func(content string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
	}
	c.put(".gitattributes", "*.bin filter=lfs -text\n", "same.bin", pointer("same"), "edited.bin", pointer("old"), "absent.bin", pointer("far"))
	c.commit()
	c.put("same.bin", "same", "edited.bin", "new")
	subject := s.work(c)
	equal(t, "changes", s.changed(subject.Range()), []string{"modified edited.bin"})
	equal(t, "content", download(s, api.GitShow, fileAt(c.Repo, subject.Head.Commit, "edited.bin")), pointer("new"))
}

func TestUntrackedFilesAreListed(t *testing.T) {
	c, s := newWorkdir(t, "--object-format=sha256"), serve(t)
	clean := s.work(c)
	equal(t, "a clean tree", []string{clean.Head.Commit, clean.Head.Label, clean.Notice}, []string{c.ID("HEAD"), "main", "Nothing is uncommitted"})

	check(t, os.WriteFile(c.home+"/config", []byte("[include]\n\tpath = more\n"), 0o600))
	check(t, os.WriteFile(c.home+"/more", []byte("[core]\n\texcludesFile = ~/ignore\n"), 0o600))
	check(t, os.WriteFile(c.home+"/ignore", []byte("*.key\n"), 0o600))
	c.put("staged", "s", ".env", "TOKEN=1", "dir/odd\nname", "o", "private.key", "k")
	c.Git("add", "staged")
	head := s.work(c).Head.Commit
	untracked := func(rev string) []api.Path { return collect(s, api.GitUntracked, at(c.Repo, rev)) }
	equal(t, "untracked", untracked(head), []api.Path{".env", "dir/odd\nname"})
	equal(t, "an ordinary commit's", len(untracked("HEAD")), 0)

	notes, err := filepath.Glob(s.profile.Data + "/objects/*/untracked/" + head)
	check(t, err)
	check(t, os.Remove(notes[0]))
	equal(t, "with the note lost", untracked(head), []api.Path{".env", "dir/odd\nname", "staged"})
}

func TestUncommittedWorkInOddPlaces(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	linked := workdir{gittest.At(t, filepath.Join(gittest.TempDir(t), "linked")), t, c.home}
	c.Git("worktree", "add", "--detach", linked.Dir)
	linked.put("a.txt", "linked\n")
	subject := call(s, api.GitOpen, api.OpenParams{Repo: api.Path(linked.Join("dir")), Uncommitted: true})
	equal(t, "in a linked worktree", s.changed(subject.Range()), []string{"modified a.txt"})
	equal(t, "prefix", subject.Repo.Prefix, "dir/")

	unborn := workdir{gittest.Init(t), t, c.home}
	unborn.put("first", "1\n")
	equal(t, "before the first commit", s.changed(s.work(unborn).Range()), []string{"added first"})

	c.Git("sparse-checkout", "set", "--cone", "--sparse-index", "other")
	c.put("dir/b.txt", "outside the cone\n")
	equal(t, "outside a sparse checkout", s.changed(s.work(c).Range()), []string{"modified dir/b.txt"})

	open := api.GitOpen.Name
	refused(s, open, api.OpenParams{Repo: c.Path(), Uncommitted: true, Head: "main"}, wire.Invalid, "--base")
	refused(s, open, api.OpenParams{Repo: c.Clone("--bare").Path(), Uncommitted: true}, wire.Invalid, "no working tree")
	c.put("huge", "")
	check(t, os.Truncate(c.Join("huge"), api.MaxBlob+1))
	refused(s, open, api.OpenParams{Repo: c.Path(), Uncommitted: true}, wire.Limit, "huge", "128 MiB")
	c.put(".git/index", "DIRC\x00\x00\x00\x02\x00\x00\x00\x09")
	refused(s, open, api.OpenParams{Repo: c.Path(), Uncommitted: true}, wire.Invalid, "index is cut short")
}

package server_test

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A target is a repository to rig. Its commits, tagged old and new, carry the attributes that the traps rely on.
type target struct {
	*gittest.Repo
	t *testing.T
	// bell is a program that only leaves the file rung beside itself.
	bell, rung string
}

func newTarget(t *testing.T) target {
	r := gittest.Init(t)
	const modules = "[submodule \"lib\"]\n\tpath = lib\n\turl = ./lib\n"
	edits := func(word, digit string) []gittest.Edit {
		return []gittest.Edit{
			gittest.File("code.txt", word+" top\n"+gittest.Numbered("line", 9)+word+" bottom\n"),
			gittest.File("quiet.txt", word+"\n"), gittest.File(word+"-name.txt", gittest.Numbered("moved", 9)),
			gittest.File("stamp.txt", "$Format:%s$\n"), gittest.Submodule("lib", digit),
		}
	}
	r.Git("tag", "old", r.Commit("main", "before", append(edits("old", "a"), gittest.File(".gitmodules", modules))...))
	r.Git("checkout", "-b", "feature")
	r.Git("tag", "new", r.Commit("feature", "after", append(edits("new", "b"),
		gittest.Remove("old-name.txt"),
		gittest.File(".gitmodules", modules+"\tignore = all\n"),
		gittest.File(".mailmap", "Someone Trusted <ada@example.com>\n"),
		gittest.File(".gitattributes", "code.txt filter=trap diff=trap\nquiet.txt -diff export-ignore\nstamp.txt export-subst\n"))...))
	r.Git("reset", "--hard")
	tools := gittest.At(t, t.TempDir())
	tools.Write("bell", "#!/bin/sh\n: >\"$0.rung\"\nexit 1\n")
	return target{r, t, tools.Join("bell"), tools.Join("bell.rung")}
}

func (r target) hasRung() bool { return os.Remove(r.rung) == nil }

// rings returns a control that reports whether a plain git command runs the bell.
func rings(args ...string) func(target) bool {
	return func(r target) bool {
		_, _ = r.Try("", args...) // the bell fails, and so may git
		return r.hasRung()
	}
}

// says returns a control that reports whether a plain git command prints text.
func says(text string, args ...string) func(target) bool {
	return func(r target) bool { return strings.Contains(r.Git(args...), text) }
}

func omits(text string, args ...string) func(target) bool {
	return func(r target) bool { return !says(text, args...)(r) }
}

func setToBell(key string) func(target) { return func(r target) { r.Git("config", key, r.bell) } }

func set(key, value string) func(target) { return func(r target) { r.Git("config", key, value) } }

func write(file, content string) func(target) { return func(r target) { r.Write(file, content) } }

// review calls every method, and returns all that they answer.
func review(s *service, r *gittest.Repo) string {
	var answers strings.Builder
	span := between(r, "old", "new")
	out := json.NewEncoder(&answers)
	check(s.t, errors.Join(
		out.Encode(s.open(r)),
		out.Encode(collect(s, api.GitChanged, api.ChangedParams{RangeParams: span, Stat: true})),
		out.Encode(collect(s, api.GitTree, at(r, "new"))),
		out.Encode(untar(s.t, download(s, api.GitSnapshot, at(r, "new")))),
		out.Encode(collect(s, api.GitLog, api.LogParams{RevParams: at(r, "new")})),
		out.Encode(collect(s, api.GitLog, api.LogParams{RevParams: at(r, "new"), Path: "lib"})),
		out.Encode(collect(s, api.GitRefs, api.RepoParams{Repo: r.Path()})[:2]),
		out.Encode(collect(s, api.GitCounts, api.CountsParams{Repo: r.Path()})),
		out.Encode(call(s, api.GitMergeBase, span)),
		out.Encode(call(s, api.GitRoot, at(r, "new"))),
		out.Encode(collect(s, api.GitGrep, api.GrepParams{RevParams: at(r, "new"), Pattern: "new"})),
	))
	for _, path := range []api.Path{"code.txt", "quiet.txt"} {
		check(s.t, errors.Join(
			out.Encode(s.file(span, path)),
			out.Encode(download(s, api.GitShow, fileAt(r, "new", path))),
			out.Encode(collect(s, api.GitHunks, hunksOf(span, path))),
			out.Encode(collect(s, api.GitBlame, api.BlameParams{ShowParams: fileAt(r, "new", path)})),
		))
	}
	return answers.String()
}

// fingerprint describes every file and directory under dir.
func fingerprint(t *testing.T, dir string) (files []string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

// Each trap has a control, which shows that plain git falls for it.
func TestSettingsChangeNothing(t *testing.T) {
	for name, trap := range map[string]struct {
		rig    func(target)
		fooled func(target) bool
	}{
		"smudge filter": {setToBell("filter.trap.smudge"), rings("archive", "new")},
		"clean filter":  {setToBell("filter.trap.clean"), rings("hash-object", "code.txt")},
		"textconv":      {setToBell("diff.trap.textconv"), rings("blame", "new", "--", "code.txt")},
		"external diff": {setToBell("diff.external"), rings("diff", "old", "new")},
		"included fsmonitor": {func(r target) {
			r.Write(".git/more", "[core]\nfsmonitor = "+r.bell+"\n")
			r.Git("config", "include.path", "more")
		}, rings("status")},
		"worktree config": {func(r target) {
			r.Git("config", "extensions.worktreeConfig", "true")
			r.Git("config", "--worktree", "core.fsmonitor", r.bell)
		}, rings("status")},
		"pager":       {setToBell("core.pager"), says("bell", "var", "GIT_PAGER")},
		"ssh command": {setToBell("core.sshCommand"), rings("ls-remote", "ssh://host.invalid/x")},
		"hooks": {func(r target) {
			for _, hook := range []string{"reference-transaction", "post-index-change", "post-checkout"} {
				r.Write(".git/hooks/"+hook, "#!/bin/sh\nexec "+r.bell+"\n")
			}
		}, rings("checkout", "main")},
		"no renames":    {set("diff.renames", "false"), omits("=>", "diff", "--numstat", "old", "new")},
		"joined hunks":  {set("diff.interHunkContext", "50"), says("@@ -1,11 ", "diff", "-U0", "old", "new")},
		"colour":        {set("color.ui", "always"), says("\x1b[", "diff", "old", "new")},
		"all is binary": {set("core.bigFileThreshold", "1"), says("-\t-\tcode.txt", "diff-tree", "--numstat", "old", "new")},
		"attributes":    {write(".git/info/attributes", "* binary\n"), says("Binary file new:code.txt", "grep", "new", "new")},
		"grafts": {func(r target) { r.Write(".git/info/grafts", r.ID("new")+"\n") },
			omits("before", "--no-replace-objects", "log", "new")},
		"replaced blob": {func(r target) { r.Git("replace", r.ID("new:code.txt"), r.ID("old:code.txt")) },
			says("old top", "cat-file", "blob", "new:code.txt")},
		"forged commit-graph": {forgeCommitGraph, omits("code.txt", "log", "-1", "--format=", "--name-only", "new")},
		"tag named like a branch": {func(r target) { r.Git("tag", "refs/remotes/origin/main", "new") },
			says("after", "log", "refs/remotes/origin/main")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTarget(t)
			want := review(serve(t), r.Repo)
			trap.rig(r)
			before := fingerprint(t, r.Dir)
			equal(t, "answers", review(serve(t), r.Repo), want)
			equal(t, "ran a program", r.hasRung(), false)
			equal(t, "files", fingerprint(t, r.Dir), before)
			equal(t, "plain git is fooled", trap.fooled(r), true)
		})
	}
}

// forgeCommitGraph gives the new commit the old one's tree.
func forgeCommitGraph(r target) {
	const file = ".git/objects/info/commit-graph"
	r.Git("commit-graph", "write", "--reachable")
	graph, err := os.ReadFile(r.Join(file))
	oldTree, oldErr := hex.DecodeString(r.ID("old^{tree}"))
	newTree, newErr := hex.DecodeString(r.ID("new^{tree}"))
	check(r.t, errors.Join(err, oldErr, newErr))
	r.Write(file, strings.Replace(string(graph), string(newTree), string(oldTree), 1))
}

func TestCommittedFilesHideNothing(t *testing.T) {
	s, checkedOut := serve(t), newTarget(t)
	for name, fooled := range map[string]func(target) bool{
		"-diff":         says("-\t-\tquiet.txt", "diff-tree", "--numstat", "old", "new"),
		"export-ignore": func(r target) bool { return untar(t, r.Git("archive", "new"))["quiet.txt"] == "" },
		"export-subst":  omits("$Format", "archive", "new"),
		"ignore = all":  omits("lib", "diff-tree", "--name-only", "old", "new"),
		"mailmap":       says("Someone Trusted", "blame", "new", "--", "quiet.txt"),
	} {
		equal(t, "plain git is fooled by "+name, fooled(checkedOut), true)
	}
	for _, r := range []*gittest.Repo{checkedOut.Repo, checkedOut.Clone("--bare")} {
		span := between(r, "old", "new")
		stats, snapshot := s.stats(span), untar(t, download(s, api.GitSnapshot, at(r, "new")))
		equal(t, "-diff", stats["quiet.txt"], api.Stat{Added: 1, Deleted: 1})
		equal(t, "-diff in hunks", collect(s, api.GitHunks, hunksOf(span, "quiet.txt")), []api.Hunk{hunk(1, 1, 1, 1)})
		equal(t, "-diff in a search", len(collect(s, api.GitGrep, api.GrepParams{RevParams: at(r, "old"), Pattern: "old"})), 3)
		equal(t, "export-ignore", snapshot["quiet.txt"], "-rw-r--r-- new\n")
		equal(t, "export-subst", snapshot["stamp.txt"], "-rw-r--r-- $Format:%s$\n")
		equal(t, "ignore = all", stats["lib"], api.Stat{Added: 1, Deleted: 1})
		equal(t, "ignore = all in the log", s.subjects(api.LogParams{RevParams: at(r, "new"), Path: "lib"}), []string{"after", "before"})
		equal(t, "mailmap", collect(s, api.GitBlame, api.BlameParams{ShowParams: fileAt(r, "new", "quiet.txt")})[0].Author, "Ada")
	}
}

func TestSignatureIsNotChecked(t *testing.T) {
	r := newTarget(t)
	headers, _, _ := strings.Cut(r.Git("cat-file", "commit", "new"), "\n\n")
	const signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\nsigned\n"
	signed := r.Pipe(headers+signature, "hash-object", "-w", "-t", "commit", "--stdin")
	r.Git("config", "log.showSignature", "true")
	r.Git("config", "gpg.program", r.bell)
	equal(t, "log", serve(t).subjects(api.LogParams{RevParams: at(r.Repo, signed)}), []string{"signed", "before"})
	equal(t, "ran a program", r.hasRung(), false)
	equal(t, "plain git runs it", rings("log", signed)(r), true)
}

func TestMissingBlobIsNotFetched(t *testing.T) {
	s, r := serve(t), newTarget(t)
	r.Lose("new:code.txt")
	for key, value := range map[string]string{
		"core.repositoryformatversion": "1", "extensions.partialClone": "origin",
		"remote.origin.url": r.Dir, "remote.origin.promisor": "true", "remote.origin.uploadpack": r.bell,
	} {
		r.Git("config", key, value)
	}
	refused(s, api.GitShow.Name, fileAt(r.Repo, "new", "code.txt"), wire.NotFound, "partial clone")
	equal(t, "stat", s.stats(between(r.Repo, "old", "new"))["code.txt"].Missing, true)
	equal(t, "ran a program", r.hasRung(), false)
	equal(t, "plain git runs it", rings("cat-file", "blob", "new:code.txt")(r), true)
}

func TestEnvironmentChangesNothing(t *testing.T) {
	r, home := newTarget(t), gittest.At(t, t.TempDir())
	want := review(serve(t), r.Repo)
	home.Write(".gitconfig", "[diff]\ninterHunkContext = 50\n")
	home.Write(".config/git/attributes", "* binary\n")
	r.Write("bin/git", "#!/bin/sh\nexec "+r.bell+"\n")
	check(t, os.Symlink(r.Join("bin/git"), home.Join("git")))
	t.Chdir(r.Dir)
	for name, value := range map[string]string{
		"HOME": home.Dir, "GIT_CONFIG_GLOBAL": home.Join(".gitconfig"), "GIT_CONFIG_PARAMETERS": "'core.bigFileThreshold=1'",
		"GIT_DIFF_OPTS": "-u9", "GIT_EXTERNAL_DIFF": r.bell, "GIT_DIR": home.Dir, "GIT_NAMESPACE": "x", "GIT_TRACE": r.rung,
		"PATH": strings.Join([]string{"bin", r.Join("bin"), home.Dir, os.Getenv("PATH")}, ":"),
	} {
		t.Setenv(name, value)
	}
	equal(t, "answers", review(serve(t), r.Repo), want)
	equal(t, "ran a program", r.hasRung(), false)

	t.Setenv("PATH", r.Join("bin"))
	refused(serve(t), api.GitOpen.Name, api.OpenParams{Repo: r.Path()}, wire.Unavailable, "install git")
	equal(t, "a plain search of PATH runs it", rings("version")(r), true)
}

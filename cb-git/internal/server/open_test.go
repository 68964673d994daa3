package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

func rev(label, commit string) api.Revision { return api.Revision{Label: label, Commit: commit} }

func TestOpenNotations(t *testing.T) {
	s, r := serve(t), forked(t)
	first, fork, main, propose, feature := r.ID("main~2"), r.ID("main~"), r.ID("main"), r.ID("feature~"), r.ID("feature")
	r.Git("tag", "-a", "-m", "release", "v1", "feature")
	r.Git("update-ref", "refs/remotes/bob/topic", propose)
	for name, test := range map[string]struct {
		params     api.OpenParams
		base, head api.Revision
	}{
		"nothing":        {api.OpenParams{}, rev("main", fork), rev("feature", feature)},
		"two dots":       {api.OpenParams{Range: "main..feature"}, rev("main", main), rev("feature", feature)},
		"three dots":     {api.OpenParams{Range: "feature...main"}, rev("feature", fork), rev("main", main)},
		"open end":       {api.OpenParams{Range: "main.."}, rev("main", main), rev("feature", feature)},
		"open start":     {api.OpenParams{Range: "..main"}, rev("feature", feature), rev("main", main)},
		"branch":         {api.OpenParams{Range: "feature"}, rev("main", fork), rev("feature", feature)},
		"remote branch":  {api.OpenParams{Range: "bob/topic"}, rev("main", fork), rev("bob/topic", propose)},
		"default branch": {api.OpenParams{Range: "main"}, rev("main", main), rev("main", main)},
		"HEAD":           {api.OpenParams{Range: "HEAD"}, rev(propose[:8], propose), rev("HEAD", feature)},
		"tag":            {api.OpenParams{Range: "v1"}, rev(propose[:8], propose), rev("v1", feature)},
		"ancestor":       {api.OpenParams{Range: "main~"}, rev(first[:8], first), rev("main~", fork)},
		"root commit":    {api.OpenParams{Range: first}, rev("(empty)", emptyTree), rev(first[:8], first)},
		"message":        {api.OpenParams{Range: ":/later"}, rev(fork[:8], fork), rev(":/later", main)},
		"reflog":         {api.OpenParams{Range: "feature@{1}.."}, rev("feature@{1}", propose), rev("feature", feature)},
		"base":           {api.OpenParams{Base: "main"}, rev("main", main), rev("feature", feature)},
		"base and rev":   {api.OpenParams{Base: "main", Range: "v1"}, rev("main", main), rev("v1", feature)},
		"head":           {api.OpenParams{Head: "v1"}, rev("main", fork), rev("v1", feature)},
		"browse":         {api.OpenParams{Range: "v1", Browse: true}, rev("v1", feature), rev("v1", feature)},
	} {
		t.Run(name, func(t *testing.T) {
			test.params.Repo = r.Path()
			equal(t, "subject", call(s.with(t), api.GitOpen, test.params), api.Subject{
				Repo: api.Repository{Location: r.Path(), Name: "project", DefaultBranch: "main"}, Base: test.base, Head: test.head,
			})
		})
	}
}

func TestOpenRefusals(t *testing.T) {
	s, r := serve(t), forked(t)
	r.Commit("island", "alone", gittest.File("x", "x\n"))
	for _, test := range []struct {
		rev  string
		code wire.Code
		says string
	}{
		{"nope", wire.NotFound, "no revision nope"},
		{"main..nope", wire.NotFound, "no revision nope"},
		{"--output=x", wire.Invalid, "cannot be a revision"},
		{"main\ninfo HEAD", wire.Invalid, "cannot be a revision"},
		{"main:README", wire.Invalid, "is a blob"},
		{"main@{99}", wire.NotFound, "reflog"},
		{"@{u}", wire.NotFound, "feature has no upstream"},
		{"@{push}", wire.Invalid, "name the remote branch"},
		{"island", wire.NotFound, "main..island"},
		{"feature...island", wire.NotFound, "share no history"},
	} {
		refused(s, api.GitOpen.Name, api.OpenParams{Repo: r.Path(), Range: test.rev}, test.code, test.says)
	}
	refused(s, api.GitOpen.Name, api.OpenParams{Repo: r.Path(), Range: "a..b", Head: "c"}, wire.Invalid, "already says")
	refused(s, api.GitOpen.Name, api.OpenParams{Repo: "."}, wire.Invalid, "absolute")
	refused(s, api.GitOpen.Name, api.OpenParams{Repo: r.Path() + "/nowhere"}, wire.NotFound, "does not exist")
	refused(s, api.GitOpen.Name, api.OpenParams{Repo: api.Path(t.TempDir())}, wire.NotFound, "not in a git repository")

	r.Lose("feature")
	refused(serve(t), api.GitOpen.Name, api.OpenParams{Repo: r.Path()}, wire.NotFound, "git fsck")
}

func TestUpstream(t *testing.T) {
	s, clone := serve(t), forked(t).Clone()
	clone.Commit("feature", "local")
	for _, name := range []string{"@{u}", "feature@{upstream}", "HEAD@{U}~"} {
		equal(t, name, call(s, api.GitOpen, api.OpenParams{Repo: clone.Path(), Base: name}).Base.Commit, clone.ID(name))
	}
}

func TestDefaultBranch(t *testing.T) {
	for name, test := range map[string]struct {
		branches []string
		head     string
		want     string
	}{
		"conventional": {[]string{"a", "master", "develop"}, "a", "master"},
		"current":      {[]string{"a", "b"}, "b", "b"},
		"only":         {[]string{"stable"}, "stable^0", "stable"},
		"none":         {[]string{"a", "b"}, "a^0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.Init(t)
			commit := r.Commit(test.branches[0], "first")
			for _, branch := range test.branches[1:] {
				r.Git("branch", branch, commit)
			}
			r.Git("checkout", test.head)
			subject := serve(t).open(r)
			equal(t, "default branch", subject.Repo.DefaultBranch, test.want)
			equal(t, "browsing", subject.Browsing(), true)
			equal(t, "has a notice", subject.Notice != "", test.want == "")
		})
	}
}

func TestRemoteHeadOutranksConventionalNames(t *testing.T) {
	origin := forked(t)
	origin.Git("checkout", "-b", "release/stable", "main~")
	clone := origin.Clone("--origin=home", "--branch=main")
	clone.Git("remote", "set-head", "home", "release/stable")
	subject := serve(t).open(clone)
	equal(t, "base", subject.Base, rev("home/release/stable", origin.ID("main~")))
}

func TestEitherCopyOfTheDefaultBranchMayBeBehind(t *testing.T) {
	s, origin := serve(t), forked(t)
	origin.Git("checkout", "main")
	clone := origin.Clone()

	clone.Commit("main", "not pushed", gittest.File("local.txt", "x\n"))
	equal(t, "main ahead of the remote is browsed", s.open(clone).Browsing(), true)
	clone.Git("checkout", "--force", "-b", "from-local")
	clone.Commit("from-local", "mine", gittest.File("mine.txt", "x\n"))
	equal(t, "forked from the local copy", s.changed(s.open(clone).Range()), []string{"added mine.txt"})

	origin.Commit("main", "theirs", gittest.File("theirs.txt", "x\n"))
	clone.Git("fetch")
	clone.Git("checkout", "--force", "-b", "from-remote", "origin/main")
	clone.Commit("from-remote", "mine", gittest.File("mine.txt", "x\n"))
	subject := s.open(clone)
	equal(t, "forked from the remote copy", s.changed(subject.Range()), []string{"added mine.txt"})
	equal(t, "label", subject.Base.Label, "origin/main")
	equal(t, "counts", collect(s, api.GitCounts, api.CountsParams{Repo: clone.Path(), Heads: []string{"from-remote"}}),
		[]api.Counts{{Base: "main", Head: "from-remote", Ahead: 1, Behind: 1, Files: 1}})

	clone.Git("remote", "add", "contributor", "/nowhere")
	clone.Git("update-ref", "refs/remotes/contributor/main", "from-remote")
	equal(t, "a contributor's main does not count", s.open(clone).Base, subject.Base)
}

func TestRecent(t *testing.T) {
	s := serve(t)
	a, b, gone, private := forked(t), gittest.Init(t), gittest.Init(t), gittest.Init(t)
	remember := func(dir string, head string) {
		call(s, api.GitOpen, api.OpenParams{Repo: api.Path(dir), Head: head, Remember: true})
	}
	recent := func() []string {
		return pluck(collect(s, api.GitRecent, wire.None{}), func(r api.Recent) string { return string(r.Location) + " " + r.Head })
	}
	remember(a.Dir, "main")
	remember(b.Dir, "")
	remember(gone.Dir, "")
	remember(a.Join("src"), "")
	s.open(private)
	check(t, os.RemoveAll(gone.Join(".git")))
	s.stop()
	s = serveProfile(t, s.profile)
	equal(t, "after a restart", recent(), []string{a.Dir + " feature", b.Dir + " main"})

	for _, content := range []string{"", `{"version":1,"repos`, `{"version":2,"repositories":[{"location":"` + a.Dir + `"}]}`} {
		check(t, os.WriteFile(filepath.Join(s.profile.Data, "recent.json"), []byte(content), 0o600))
		equal(t, "read from "+content, recent(), nil)
		remember(b.Dir, "")
		equal(t, "written over "+content, recent(), []string{b.Dir + " main"})
	}
}

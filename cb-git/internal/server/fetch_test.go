package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// checkoutOf returns a checkout whose origin is the host.
func checkoutOf(origin *gittest.Repo, host *gittest.Host, flags ...string) *gittest.Repo {
	checkout := origin.Clone(flags...)
	checkout.Git("remote", "set-url", "origin", host.URL)
	return checkout
}

func TestFetchInARiggedCheckoutWritesOnlyObjectsAndTrackingRefs(t *testing.T) {
	s, origin, host := hosted(t)
	checkout := checkoutOf(origin, host)
	traps := gittest.At(t, gittest.TempDir(t))
	trap := func(name string) string {
		traps.Write(name, "#!/bin/sh\ntouch '"+traps.Join("sprung-"+name)+"'\nexit 1\n")
		return traps.Join(name)
	}
	decoy := origin.Serve()
	checkout.Write(".git/included", fmt.Sprintf("[credential]\nhelper = %s\n", trap("included")))
	checkout.Write(".git/hooks/reference-transaction", "#!/bin/sh\n"+trap("hook"))
	checkout.Write("bin/git-credential-mine", "#!/bin/sh\n"+trap("path"))
	for _, setting := range [][2]string{
		{"credential.helper", trap("helper")}, {"core.askPass", trap("askpass")}, {"core.sshCommand", trap("ssh")},
		{"core.fsmonitor", trap("fsmonitor")}, {"core.alternateRefsCommand", trap("alternates")},
		{"remote.origin.uploadpack", trap("uploadpack")}, {"include.path", "included"},
		{"url." + decoy.URL + ".insteadOf", host.URL}, {"http.proxy", decoy.URL}, {"fetch.writeCommitGraph", "true"},
		{"remote.origin.fetch", "+refs/heads/*:refs/heads/*"}, {"remote.origin.tagOpt", "--tags"},
	} {
		checkout.Git("config", "--add", setting[0], setting[1])
	}
	host.Require("ada", "secret")
	userConfig(t, "[credential]\nhelper = mine\nhelper = \"!f() { echo username=ada; echo password=secret; }; f\"\n[fetch]\nprune = true\npruneTags = true\n")
	tip := origin.Commit("feature", "more", gittest.File("feature.txt", "three\n"))
	origin.Git("tag", "v1", tip)
	origin.Git("update-ref", "refs/heads/HEAD", tip)
	before := filesUnder(t, checkout.Dir)
	t.Setenv("PATH", checkout.Join("bin")+":"+os.Getenv("PATH"))

	equal(t, "updates", s.fetch(checkout), []string{"refs/remotes/origin/feature"})
	equal(t, "content", download(s, api.GitShow, fileAt(checkout, "origin/feature", "feature.txt")), "three\n")
	for path, content := range filesUnder(t, checkout.Dir) {
		if old, ok := before[path]; (!ok || old != content) && !strings.HasPrefix(path, ".git/objects/pack/") && !strings.Contains(path, "refs/remotes/origin/") {
			t.Errorf("the fetch wrote %s", path)
		}
	}
	checkout.Git("config", "remote.origin.url", origin.Dir) // where uploadpack applies
	origin.Commit("feature", "yet more")
	equal(t, "updates from a path", s.fetch(checkout), []string{"refs/remotes/origin/feature"})

	for url, why := range map[string]string{"ext::" + trap("ext"): "names a program", "ssh://-oProxyCommand=" + "x/y": "option", "trap://git.test/a": "protocol"} {
		checkout.Git("config", "remote.origin.url", url)
		refused(s, "git.fetch", api.FetchParams{Repo: checkout.Path()}, wire.Invalid, why)
	}
	for name := range filesUnder(t, traps.Dir) {
		if strings.HasPrefix(name, "sprung-") {
			t.Errorf("a trap was %s", name)
		}
	}
	equal(t, "requests to the decoy", decoy.Requests.Load(), 0)
}

func TestFetchRefusesTrackingRefsThatLeadElsewhere(t *testing.T) {
	s, origin, host := hosted(t)
	link := func(r *gittest.Repo, path, target string) {
		r.Write(".git/logs/refs/remotes/origin/HEAD", "")
		check(t, os.RemoveAll(r.Join(path)))
		check(t, os.Symlink(r.Join(target), r.Join(path)))
	}
	for _, rig := range []func(*gittest.Repo){
		func(r *gittest.Repo) { r.Git("symbolic-ref", "refs/remotes/origin/feature", "refs/heads/unborn") },
		func(r *gittest.Repo) { link(r, ".git/refs/remotes/origin", ".git/refs/heads") },
		func(r *gittest.Repo) { link(r, ".git/refs/remotes", ".git/refs/heads") },
		func(r *gittest.Repo) { link(r, ".git/logs/refs/remotes/origin/feature", "README") },
	} {
		checkout := checkoutOf(origin, host)
		rig(checkout)
		refused(s, "git.fetch", api.FetchParams{Repo: checkout.Path()}, wire.Denied, "is a link")
	}
	equal(t, "requests", host.Requests.Load(), 0)
}

func TestFetchKeepsEachKindOfCheckoutWhatItIs(t *testing.T) {
	s, origin, host := hosted(t)
	shallow, partial, plain := checkoutOf(origin, host, "--depth=1"), checkoutOf(origin, host, "--filter=blob:none"), checkoutOf(origin, host)
	linked := gittest.At(t, gittest.TempDir(t))
	plain.Git("worktree", "add", "--detach", linked.Dir)
	origin.Commit("main", "more", gittest.File("README", "goodbye\n"))
	origin.Git("branch", "--force", "feature", "feature~1")

	equal(t, "updates of one branch", s.fetch(shallow), []string{"refs/remotes/origin/main"})
	equal(t, "shallow history", s.subjects(api.LogParams{RevParams: at(shallow, "origin/main")}), []string{"more", "later"})
	for _, checkout := range []*gittest.Repo{partial, linked} {
		equal(t, "updates", s.fetch(checkout), []string{"refs/remotes/origin/feature", "refs/remotes/origin/main"})
		checkout.Git("fsck", "--connectivity-only")
	}
	equal(t, "seen from the main worktree", plain.ID("origin/main"), origin.ID("main"))
	refused(s, "git.show", fileAt(partial, "origin/main", "README"), wire.NotFound, "partial clone")
	refused(s, "git.fetch", api.FetchParams{Repo: plain.Path(), Remote: "other"}, wire.NotFound, `no remote "other"`)
	refused(s, "git.fetch", api.FetchParams{Repo: origin.Path()}, wire.NotFound, "git remote add")
}

func TestTheTrustedBranchIsNeverJustTheCurrentOne(t *testing.T) {
	s, origin := serve(t), forked(t)
	trusted := func(r *gittest.Repo, remote, branch string) api.Revision {
		return call(s, api.GitTrusted, api.TrustedParams{Repo: r.Path(), Remote: remote, Branch: branch})
	}
	equal(t, "with no remote", trusted(origin, "", "").Label, "main")
	origin.Git("symbolic-ref", "HEAD", "refs/heads/main")
	checkout := origin.Clone()
	checkout.Commit("main", "somebody's change, checked out as main")
	equal(t, "with a remote", trusted(checkout, "", ""), api.Revision{Label: "origin/main", Commit: origin.ID("main")})
	equal(t, "by choice", trusted(checkout, "origin", "feature").Label, "origin/feature")
	checkout.Git("tag", "refs/remotes/origin/release")
	refused(s, "git.trusted", api.TrustedParams{Repo: checkout.Path(), Branch: "release"}, wire.NotFound, "origin/release does not exist")
	origin.Git("branch", "--move", "main", "mine")
	refused(s, "git.trusted", api.TrustedParams{Repo: origin.Path()}, wire.NotFound, "repository.trusted_branch")
}

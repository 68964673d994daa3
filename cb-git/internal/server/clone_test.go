package server_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// userConfig gives the service a user whose git config is content, and keeps the real user's out.
func userConfig(t *testing.T, content string) {
	t.Helper()
	home := gittest.At(t, gittest.TempDir(t))
	home.Write(".gitconfig", content)
	t.Setenv("HOME", home.Dir)
	t.Setenv("GIT_CONFIG_GLOBAL", home.Join(".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("no_proxy", "*")
}

// hosted returns a service and a repository like forked's, on main, that a host serves.
func hosted(t *testing.T) (*service, *gittest.Repo, *gittest.Host) {
	t.Helper()
	userConfig(t, "")
	origin := forked(t)
	origin.Git("symbolic-ref", "HEAD", "refs/heads/main")
	return serve(t), origin, origin.Serve()
}

func (s *service) clone(url string) *gittest.Repo {
	s.t.Helper()
	_, clone, err := api.GitClone.Collect(s.t.Context(), s.Client, api.CloneParams{URL: url})
	check(s.t, err)
	return gittest.At(s.t, string(clone.Location))
}

// fetch returns the names of the refs that changed.
func (s *service) fetch(r *gittest.Repo) []string {
	s.t.Helper()
	_, fetched, err := api.GitFetch.Collect(s.t.Context(), s.Client, api.FetchParams{Repo: r.Path()})
	check(s.t, err)
	return pluck(fetched.Updates, func(u api.RefUpdate) string { return u.Ref })
}

// cached returns the names in the directory of clones.
func (s *service) cached() []string {
	entries, _ := os.ReadDir(filepath.Join(s.profile.Cache, "clones"))
	return pluck(entries, fs.DirEntry.Name)
}

func fetches(t *testing.T, host *gittest.Host, what string, want int32, do func()) {
	t.Helper()
	before := host.Packs.Load()
	do()
	equal(t, "fetches for "+what, host.Packs.Load()-before, want)
}

func TestALargeChangeOpensInTwoFetchesAndThenOffline(t *testing.T) {
	s, origin, host := hosted(t)
	before := []gittest.Edit{gittest.File(".gitattributes", "d1/* linguist-generated\n"), gittest.File("old", gittest.Numbered("moved", 50))}
	after := []gittest.Edit{gittest.Remove("old"), gittest.File("new", gittest.Numbered("moved", 51))}
	for i := range 499 {
		path := fmt.Sprintf("d%d/f%d", i%10, i)
		before, after = append(before, gittest.File(path, path+"\n")), append(after, gittest.File(path, path+"\nmore\n"))
	}
	origin.Commit("main", "many", before...)
	origin.Git("branch", "large", "main")
	origin.Commit("large", "all of them", after...)

	read := func() {
		subject := call(s, api.GitOpen, api.OpenParams{Repo: s.clone(host.URL).Path(), Range: "large", Remember: true})
		equal(t, "repository", []string{subject.Repo.URL, subject.Repo.Name, subject.Base.Label}, []string{host.URL, "project", "main"})
		var first sync.WaitGroup // a window asks for these at once
		first.Go(func() { equal(t, "renamed from", s.file(subject.Range(), "new").OldPath, "old") })
		first.Go(func() { equal(t, "generated", s.file(subject.Range(), "d1/f1").Generated, true) })
		stats := s.stats(subject.Range())
		first.Wait()
		equal(t, "files", len(stats), 500)
		for path, stat := range stats {
			equal(t, "lines added to "+string(path), stat.Added, 1)
		}
		equal(t, "hunks", collect(s, api.GitHunks, hunksOf(subject.Range(), "d8/f498")), []api.Hunk{hunk(1, 0, 2, 1)})
	}
	fetches(t, host, "the change", 2, read)
	if n := host.Requests.Load(); n > 6 {
		t.Errorf("%d requests, want at most 3 for each fetch", n)
	}
	equal(t, "recent", collect(s, api.GitRecent, wire.None{})[0].URL, host.URL)

	host.Close()
	s.stop()
	s = serveProfile(t, s.profile)
	read()
	clone := s.clone(host.URL + ".git/")
	equal(t, "a list that needs no content", s.changed(between(clone, "main~2", "feature")), []string{"added feature.txt"})
	refused(s, "git.show", fileAt(clone, "main", "README"), wire.Unavailable, "not in the cache yet", host.URL)
	refused(s, "git.open", api.OpenParams{Repo: clone.Path(), Range: "newer"}, wire.NotFound, "cb fetch "+host.URL)
}

func TestEachKindOfReadingFetchesInBatches(t *testing.T) {
	s, origin, host := hosted(t)
	for i := range 20 {
		origin.Commit("main", fmt.Sprint("grow ", i), gittest.File("first", gittest.Numbered("line", 30+i)), gittest.File(fmt.Sprint("src/", i), fmt.Sprintln("needle", i)))
	}
	origin.Commit("main", "rename", gittest.Remove("first"), gittest.File("second", gittest.Numbered("line", 50)))
	origin.Commit("main", "grow again", gittest.File("second", gittest.Numbered("line", 51)))
	clone := s.clone(host.URL)

	fetches(t, host, "counts, refs, a log and a tree", 0, func() {
		equal(t, "counts", len(collect(s, api.GitCounts, api.CountsParams{Repo: clone.Path()})), 2)
		collect(s, api.GitRefs, api.RepoParams{Repo: clone.Path()})
		collect(s, api.GitLog, api.LogParams{RevParams: at(clone, "main"), Path: "second"})
		collect(s, api.GitTree, at(clone, "main"))
	})
	fetches(t, host, "blame across a rename", 2, func() {
		equal(t, "blame", collect(s, api.GitBlame, api.BlameParams{ShowParams: fileAt(clone, "main", "second")}),
			collect(s, api.GitBlame, api.BlameParams{ShowParams: fileAt(origin, "main", "second")}))
	})
	fetches(t, host, "a search", 1, func() {
		equal(t, "matches", len(collect(s, api.GitGrep, api.GrepParams{RevParams: at(clone, "main"), Pattern: "needle", Paths: []api.Path{"src"}})), 20)
	})
	fetches(t, host, "two snapshots", 1, func() {
		for range 2 {
			equal(t, "the same snapshot", download(s, api.GitSnapshot, at(clone, "main")) == download(s, api.GitSnapshot, at(origin, "main")), true)
		}
	})
	fetches(t, host, "a blob", 1, func() {
		equal(t, "blob", download(s, api.GitBlob, api.BlobParams{Repo: clone.Path(), Blob: origin.ID("feature:feature.txt")}), "one\ntwo\n")
	})
}

func TestAKeptCommitSurvivesAForcePushAndPruning(t *testing.T) {
	s, origin, host := hosted(t)
	origin.Git("branch", "doomed", "main")
	clone, reviewed := s.clone(host.URL), origin.ID("feature")
	clone.Git("update-ref", "refs/remotes/origin/pull/1", origin.ID("main"))
	call(s, api.GitKeep, api.GitKeepParams{Repo: clone.Path(), Commits: []string{reviewed, strings.Repeat("1", 40)}})
	call(s, api.GitKeep, api.GitKeepParams{Repo: origin.Path(), Commits: []string{reviewed}})
	equal(t, "refs kept in a checkout", origin.Git("for-each-ref", "refs/cb"), "")

	origin.Git("branch", "--force", "feature", "main")
	rewritten := origin.Commit("feature", "again", gittest.File("feature.txt", "three\n"))
	origin.Git("branch", "--delete", "doomed")
	origin.Git("tag", "v1", "main")
	equal(t, "updates", s.fetch(clone), []string{"refs/heads/doomed", "refs/heads/feature", "refs/tags/v1"})
	equal(t, "feature", clone.ID("feature"), rewritten)
	equal(t, "updates the second time", s.fetch(clone), nil)
	clone.Git("gc", "--prune=now", "--quiet")
	equal(t, "what holds the reviewed commit", clone.Git("for-each-ref", "--format=%(refname)", "--contains", reviewed), "refs/cb/kept/"+reviewed)

	other := s.clone("file://" + origin.Dir)
	prune := func(p api.PruneParams) []string {
		return pluck(collect(s, api.GitPrune, p), func(c api.Pruned) string { return fmt.Sprint(c.URL, " ", c.Removed) })
	}
	lastWeek := time.Now().AddDate(0, 0, -7)
	equal(t, "pruned while in use", prune(api.PruneParams{UsedBefore: lastWeek}), nil)
	check(t, os.Chtimes(other.Dir, time.Time{}, lastWeek.Add(-time.Hour)))
	equal(t, "kept", pluck(collect(s, api.GitClones, wire.None{}), func(c api.CachedClone) int { return c.Kept }), []int{1, 0})
	equal(t, "pruned by age", prune(api.PruneParams{UsedBefore: lastWeek}), []string{"file://" + origin.Dir + " true"})
	equal(t, "pruned by name", prune(api.PruneParams{URLs: []string{host.URL}}), []string{host.URL + " false"})
	check(t, os.MkdirAll(other.Dir+".tmp-1/objects", 0o700)) // as a service that was killed leaves it
	equal(t, "pruned remains", prune(api.PruneParams{}), nil)
	equal(t, "pruned by force", prune(api.PruneParams{URLs: []string{host.URL}, Force: true}), []string{host.URL + " true"})
	equal(t, "left", s.cached(), nil)
}

func TestACloneFollowsTheRemotesDefaultBranch(t *testing.T) {
	s, origin, host := hosted(t)
	origin.Git("symbolic-ref", "HEAD", "refs/heads/feature")
	clone := s.clone(host.URL)
	equal(t, "default branch", s.open(clone).Repo.DefaultBranch, "feature")
	origin.Git("branch", "--move", "feature", "stable")
	s.fetch(clone)
	equal(t, "head", s.open(clone).Head.Label, "stable")
	equal(t, "trusted", call(s, api.GitTrusted, api.TrustedParams{Repo: clone.Path()}).Label, "stable")
}

func TestCredentials(t *testing.T) {
	s, _, host := hosted(t)
	host.Require("ada", "s3cr/et")
	with := func(userinfo string) string { return strings.Replace(host.URL, "//", "//"+userinfo+"@", 1) }
	refused(s, "git.clone", api.CloneParams{URL: host.URL}, wire.Denied, host.URL+" wants credentials")
	refused(s, "git.clone", api.CloneParams{URL: with("ada:wrong")}, wire.Denied, host.URL+" refused your credentials")
	equal(t, "left", s.cached(), nil)

	userConfig(t, "[credential]\nhelper = store\n")
	clone := s.clone(with("ada:s3cr%2Fet"))
	equal(t, "URL", call(s, api.GitOpen, api.OpenParams{Repo: clone.Path(), Remember: true}).Repo.URL, host.URL)
	equal(t, "a later blob", download(s, api.GitShow, fileAt(clone, "main", "README")), "hello\n")
	s.stop()
	for _, dir := range []string{s.profile.Cache, s.profile.Data, os.Getenv("HOME")} {
		for path, content := range filesUnder(t, dir) {
			if strings.Contains(content, "s3cr") {
				t.Errorf("%s holds the password", path)
			}
		}
	}

	s = serveProfile(t, s.profile)
	refused(s, "git.show", fileAt(clone, "main", "later.txt"), wire.Denied, "not in the cache yet", "credential helper")
	userConfig(t, "[credential]\nhelper = \"!f() { echo username=ada; echo password=s3cr/et; }; f\"\n")
	equal(t, "with the user's helper", download(s, api.GitShow, fileAt(clone, "main", "later.txt")), "later\n")
}

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			files[strings.TrimPrefix(path, dir+"/")] = string(content)
		}
		return err
	}))
	return files
}

func TestAServerThatDiesMidPackLeavesNothingHalfMade(t *testing.T) {
	s, origin, host := hosted(t)
	die := func(*http.Request) { panic(http.ErrAbortHandler) }
	host.MidPack(die)
	refused(s, "git.clone", api.CloneParams{URL: host.URL}, wire.Unavailable, host.URL, "try again")
	equal(t, "left", s.cached(), nil)
	refused(s, "git.clone", api.CloneParams{URL: host.URL + "-not"}, wire.NotFound, "no repository at")

	host.MidPack(nil)
	clone, before := s.clone(host.URL), origin.ID("main")
	origin.Commit("main", "more", gittest.File("README", "goodbye\n"))
	host.MidPack(die)
	refused(s, "git.fetch", api.FetchParams{Repo: clone.Path()}, wire.Unavailable, "try again")
	refused(s, "git.show", fileAt(clone, "main", "README"), wire.Unavailable, "try again")
	equal(t, "main", clone.ID("main"), before)
	host.MidPack(nil)
	s.fetch(clone)
	equal(t, "README", download(s, api.GitShow, fileAt(clone, "main", "README")), "goodbye\n")
}

func TestCancellingACloneEndsGitAndLeavesNothing(t *testing.T) {
	s, _, host := hosted(t)
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	host.MidPack(func(r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	})
	if _, _, err := api.GitClone.Collect(ctx, s.Client, api.CloneParams{URL: host.URL}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-hungUp
	s.stop()
	equal(t, "left", s.cached(), nil)
}

func TestTwoWindowsShareOneCloneAndItsProgress(t *testing.T) {
	s, _, host := hosted(t)
	var told, done sync.WaitGroup
	told.Add(2)
	host.MidPack(func(*http.Request) { told.Wait() })
	var clones [2]api.Clone
	var errs [2]error
	for i := range clones {
		done.Go(func() {
			tell := sync.OnceFunc(told.Done)
			defer tell()
			clones[i], errs[i] = api.GitClone.Call(t.Context(), s.Client, api.CloneParams{URL: host.URL}, func(api.Progress) error { tell(); return nil })
		})
	}
	done.Wait()
	check(t, errors.Join(errs[:]...))
	equal(t, "clone", clones[0], clones[1])
	equal(t, "fetches", host.Packs.Load(), 1)
}

func TestARewriteThatFailsIsPinnedAway(t *testing.T) {
	s, origin, host := hosted(t)
	mirror := origin.Serve()
	base := func(h *gittest.Host) string { return strings.TrimSuffix(h.URL, "project") }
	userConfig(t, fmt.Sprintf("[url %q]\ninsteadOf = %s\n", base(mirror), base(host)))
	progress, first, err := api.GitClone.Collect(t.Context(), s.Client, api.CloneParams{URL: host.URL})
	check(t, err)
	equal(t, "fetches from the mirror and the host", []int32{mirror.Packs.Load(), host.Packs.Load()}, []int32{1, 0})
	if !slices.ContainsFunc(progress, func(p api.Progress) bool { return p.Phase == "Receiving objects" && p.Done == p.Total }) {
		t.Errorf("progress: %v", progress)
	}

	mirror.Require("nobody", "knows")
	for _, when := range []string{"a fetch of blobs", "a clone"} {
		clone := s.clone(first.URL)
		equal(t, "README", download(s, api.GitShow, fileAt(clone, "main", "README")), "hello\n")
		tried := mirror.Requests.Load()
		download(s, api.GitShow, fileAt(clone, "main", "later.txt"))
		s.fetch(clone)
		equal(t, "requests to the mirror after a pin by "+when, mirror.Requests.Load(), tried)
		collect(s, api.GitPrune, api.PruneParams{URLs: []string{host.URL}})
	}
}

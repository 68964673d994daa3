package e2e

import (
	"fmt"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func (r *forgeRig) openAt(address, repo string) (api.Subject, error) {
	_, opened, err := api.StoreOpen.Collect(r.Context(), r.wire(), api.OpenDestinationParams{Address: address, Repo: api.Path(repo)})
	return opened.Subject, err
}

func TestOpeningWritesTwoRemoteTrackingRefsOrElseClones(t *testing.T) {
	t.Parallel()
	r := newForgeRig(t)
	r.checkout.Git("remote", "rename", "origin", "upstream")
	r.checkout.Git("remote", "add", "origin", r.URL+"/fork/shop")
	before := r.checkout.Git("for-each-ref") + r.checkout.Git("config", "--list", "--local")
	p := r.propose()
	want := fmt.Sprintf("%s commit\trefs/remotes/upstream/main\n%s commit\trefs/remotes/upstream/pull/1", p.pull.Base, p.pull.Head)
	if got := r.checkout.Git("for-each-ref", "refs/remotes"); got != want ||
		r.checkout.Git("for-each-ref", "refs/heads", "refs/tags")+r.checkout.Git("config", "--list", "--local") != before {
		t.Errorf("the checkout has\n%s", r.checkout.Git("for-each-ref"))
	}
	if byNumber, err := r.openAt("#1", r.checkout.Dir); byNumber != p.subject {
		t.Errorf("#1 is %+v, %v, and the URL %+v", byNumber, err, p.subject)
	}

	var cloned api.Subject
	var err error
	for _, elsewhere := range []string{r.home.Dir, harness.NewRepo(t).Commit("unrelated").Dir} {
		cloned, err = r.openAt(p.pull.URL()+"/files#diff-1", elsewhere)
		if cloned.Repo.URL != r.CloneURL() || cloned.Head.Commit != p.pull.Head || cloned.Base.Commit != p.pull.Base {
			t.Errorf("from %s: %+v, %v", elsewhere, cloned, err)
		}
	}
	r.home.Output("cb", "fetch", r.CloneURL())
	p.wantIn("the clone, once it has been fetched,", r.home.Output("cb", "call", "git.refs", `{"repo":"`+string(cloned.Repo.Location)+`"}`), "origin/pull/1")

	_, err = r.openAt("#99", r.checkout.Dir)
	r.wantError(err, wire.NotFound, "acme/shop has no pull request 99")
	_, err = r.openAt("#1", harness.NewRepo(t).Dir)
	r.wantError(err, wire.NotFound, "give the pull request's URL")
}

func TestEveryKindOfPullRequestOpensOnItsOwnBase(t *testing.T) {
	t.Parallel()
	for _, auth := range []string{"environment", "none"} {
		t.Run("auth is "+auth, func(t *testing.T) {
			t.Parallel()
			r := newForgeRig(t)
			r.configure("auth = '" + auth + "'")
			origin := r.origin
			propose := func(name, base string) *proposal {
				origin.Switch(base).Branch(name).Write(name, "one\n").Commit("one").Write(name, "two\n").Commit("two").Switch("main")
				return &proposal{forgeRig: r, pull: r.Propose(name, base, name)}
			}
			origin.Branch("release").Write("version", "1\n").Commit("release").Switch("main")
			merged, squashed, closed, stacked := propose("merged", "main"), propose("squashed", "main"), propose("closed", "main"), propose("stacked", "release")
			origin.Git("update-ref", "refs/pull/4/merge", origin.Git("commit-tree", "-p", "release", "-p", stacked.pull.Head, "-m", "trial", stacked.pull.Head+"^{tree}"))
			origin.Write("other", "meanwhile\n").Commit("meanwhile").Git("merge", "--no-ff", "-m", "merge", merged.pull.Head)
			origin.Write("squashed", "two\n").Commit("squash")
			r.With(func() { merged.pull.State, squashed.pull.State, closed.pull.State = "MERGED", "MERGED", "CLOSED" })
			all := []*proposal{merged, squashed, closed, stacked}
			if auth != "none" { // only the API knows the base of one whose branch has gone
				origin.Branch("doomed").Write("doomed", "x\n").Commit("doomed")
				orphan := propose("orphan", "doomed")
				origin.Git("branch", "-D", "doomed")
				all = append(all, orphan)
			}
			for _, p := range all {
				if p.open(); p.subject.Base.Commit != p.pull.Base || p.subject.Head.Commit != p.pull.Head {
					t.Errorf("%s opens as %+v, want the base %s", p.pull.Title, p.subject, p.pull.Base)
				}
				if guessed := strings.Contains(p.subject.Notice, "guess"); guessed != (auth == "none" && p != stacked) {
					t.Errorf("%s has the notice %q", p.pull.Title, p.subject.Notice)
				}
			}
			if auth == "none" {
				merged.awaitOverlay(func(o api.Overlay) bool { return o.NeedsToken })
				r.With(func() {
					if len(r.Requests) > 0 {
						t.Errorf("the token was used all the same, for %v", r.Requests)
					}
				})
			}
		})
	}
}

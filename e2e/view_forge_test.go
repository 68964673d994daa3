package e2e

import (
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
)

// discussed opens a pull request that has some of everything.
func (r *forgeRig) discussed() *proposal {
	r.origin.Git("branch", "topic", "proposed")
	p := &proposal{forgeRig: r, pull: r.Propose("Spell the numbers", "main", "topic")}
	r.With(func() {
		p.pull.Body, p.pull.AwaitsReview = "Digits are **hard** to read.\x1b[2J", true
		p.pull.Checks = []standin.Check{{Name: "unit tests", Status: "COMPLETED", Conclusion: "FAILURE"}}
		p.pull.AddReview("maintainer", "CHANGES_REQUESTED", "Not yet.")
		p.pull.Conversation = append(p.pull.Conversation, p.pull.NewComment("bystander", "Thanks!"))
		p.pull.AddThread("a.txt", 11, "maintainer", "Why not a digit?")
		p.pull.AddThread("a.txt", 3, "maintainer", "From long ago.").Outdated = true
	})
	return p
}

func (r *forgeRig) window(dir string, args ...string) *harness.Terminal {
	return r.home.Start(harness.Options{Dir: dir, Width: 100, Height: 36}, "cb", append([]string{"open"}, args...)...)
}

func TestAPullRequestIsOpenedReviewedAndSentFromTheWindow(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed()
	w := p.window(p.home.Dir, p.pull.URL())
	w.WaitFor("#1 open ✕1", "Spell the numbers", "remote from GitHub", "Digits are hard to read.", "unit tests", "request changes", "Thanks!")
	if strings.Contains(w.Raw(), "read.\x1b[2J") {
		t.Error("the description reached the terminal as an escape sequence")
	}
	w.Keys("enter").WaitMatch(`eleven.*\n.*maintainer.*remote.*\n.*Why not a digit`).WaitFor("remote outdated  maintainer: From long ago.")
	w.Keys("c").Type("[comment]").Keys("ctrl-s").WaitFor("1 thread")
	w.Keys("A").Type("digit").Keys("enter").WaitFor("send to GitHub")
	w.Keys("e").WaitFor("can only be changed there")
	w.Keys("r").Type("[half").Keys("esc").WaitFor("unsent reply").Keys("r").Type(" an answer]").Keys("ctrl-s").WaitFor("[half an answer]", "1 to export")
	w.Keys("o").WaitFor("resolved, to export")
	w.Keys("ctrl-s").Type("[summary]").Keys("tab", "ctrl-s").WaitFor("E sends it to GitHub")

	p.on("Submit", func() standin.Fault { return standin.Fault{Lands: true, Status: 502} })
	w.Keys("E").WaitFor("As reviewer", "lines    a.txt:10  [comment]", "reply    a.txt:11", "resolve  a.txt:11", "y send")
	if len(p.published()) > 0 {
		t.Errorf("before a yes, %q was sent", p.published())
	}
	w.Keys("y").WaitFor("HTTP 502", "r plan again").Keys("esc").WaitFor("The export stopped")
	w.Keys("E").WaitFor("not sent again: 4 items", "y send").Keys("y").WaitFor("Everything is at").Keys("enter").WaitFor(" sent ").WaitGone("to export")
	p.wantOnce(map[string]string{"[comment]": "a.txt:10", "[half an answer]": "a.txt:11 reply", "[summary]": "review APPROVED"})

	p.With(func() {
		mine := p.pull.Threads[2]
		mine.Comments = append(mine.Comments, p.pull.NewComment("contributor", "Fixed, thanks."))
	})
	w.Keys("g", "F").WaitFor("Fixed, thanks.", "needs your reply")
	if screen := w.Screen().String(); strings.Count(screen, "[comment]") != 1 {
		t.Errorf("the comment shows beside its own copy:\n%s", screen)
	}
}

func TestANewHeadIsFetchedAndTheDraftIsOfferedThere(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed()
	w := p.window(p.checkout.Dir, "#1").WaitFor("origin/main ← origin/pull/1", "Thanks!")
	w.Keys("]", "c").Type("Mine.").Keys("ctrl-s").WaitFor("1 thread")
	p.origin.Git("switch", "--quiet", "--detach", "proposed")
	p.origin.Replace("a.txt", "a 1\n", "a 0\na 1\n").Commit("more")
	p.With(func() { p.pull.Push("HEAD"); p.pull.Threads[0].Line++ })
	reviewOf(p.home, p.checkout, "fetch", "--head", "origin/pull/1", "--base", "main")
	w.WaitFor("other head", "#1 is at "+p.pull.Head[:8]).Keys("g", "g").WaitFor("remote not in this view")
	w.Keys("g", "F").WaitFor("You have a draft on").WaitMatch(`12 . eleven.*\n.*maintainer.*remote`).WaitGone("other head")
}

func TestABranchIsAttachedAndDetachedInTheWindow(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed().open()
	p.checkout.Git("switch", "--quiet", "--create", "mine", "origin/pull/1")
	w := p.window(p.checkout.Dir).WaitFor("main ← mine")
	w.Keys("P").WaitFor("attach").Keys("g", "P").WaitFor("acme/shop#1", "this head").Keys("enter").WaitFor("#1 open", "On GitHub", "Why not a digit?")
	w.Keys("g", "D").WaitFor("Open as a tab", "Digits are hard").ClickOn("#1 open").WaitFor("Start with the first file")
	w.Keys(":").Type("detach").Keys("enter").WaitGone("Start with the first file").WaitFor("eleven").WaitGone("#1 open").WaitGone("remote")
	w.Keys("g", "P").Type(p.pull.URL() + "/files").Keys("enter").WaitFor("#1 open")
}

func TestTheInboxAndTheOmnibarOpenPullRequests(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed()
	w := p.window(p.home.Dir).WaitFor("Recent repositories")
	if sent := p.requests(func() { w.Keys("g", "i").WaitFor("Awaiting your review", "Spell the numbers") }); len(sent) != 1 {
		t.Errorf("the inbox sent %v", sent)
	}
	w.Keys("enter").WaitFor("Digits are hard")
	p.origin.Git("branch", "second", "proposed")
	p.Propose("A second one", "main", "second")
	w.Keys(":").Type("#2").Keys("enter").WaitFor("A second one", "#2 open")
}

func TestWithoutATokenTheCodeStillOpens(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed()
	p.home.Env = nil
	w := p.window(p.checkout.Dir, "#1").WaitFor("#1 · no token", "there is no token for "+p.Host(), "GH_ENTERPRISE_TOKEN")
	w.Keys("]").WaitFor("eleven").Keys("E").WaitFor("✕ there is no token").Keys("esc", "q").WaitExit(0)
	p.window(p.checkout.Dir, "#7").WaitFor("has no pull request 7").WaitExit(1)
	p.window(p.checkout.Dir, "#1", "--base", "main").WaitFor("says what to compare").WaitExit(2)
}

func TestAHalfTypedReplyToARemoteThreadOutlivesTheWindow(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed().open()
	p.window(p.checkout.Dir, "#1", "--file", "a.txt:11").WaitFor("Why not a digit?").Keys("r").Type("Because I wond").WaitFor("I wond").Hangup()
	harness.Eventually(t, "the text is kept", func() bool {
		state, err := api.ReadReview(t.Context(), p.wire(), api.WatchParams{Subject: p.subject})
		return err == nil && len(state.Unsent) == 1 && state.Unsent[0].Body == "Because I wond"
	})
	w := p.window(p.checkout.Dir, "#1", "--file", "a.txt:11").WaitFor("Why not a digit?", "unsent reply")
	w.Keys("r").Type("er.").Keys("ctrl-s").WaitFor("Because I wonder.", "1 to export")
}

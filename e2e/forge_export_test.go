package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func (p *proposal) bodyWith(text string) string {
	for _, post := range p.published() {
		if strings.Contains(post.Body, text) {
			return post.Body
		}
	}
	return ""
}

func (p *proposal) wantIn(what, whole string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(whole, part) {
			p.Errorf("%s lacks %q:\n%s", what, part, whole)
		}
	}
}

func TestEachCommentGoesWhereThePlanSays(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	suggest := func(at api.Anchor, body string) {
		askStore(p, api.StoreComment, api.CommentParams{Write: p.write(), Anchor: at, Flag: api.FlagNit, Content: api.Content{Body: body, Suggestion: new("better")}})
	}
	suggest(onLines("a.txt", 7, 15), "[whole hunk]")
	suggest(onLines("a.txt", 6, 6), "[just outside]")
	p.comment(onLines("a.txt", 12, 50), "[two hunks]")
	p.comment(api.Anchor{Path: "a.txt"}, "[file]")
	p.comment(api.Anchor{Path: "old.txt", Line: 5, Side: api.SideBase}, "[renamed]")
	p.comment(onLines("gone.txt", 1, 1), "[deleted]")
	p.comment(onLines("same.txt", 2, 4), "[unchanged] with a fence left open\n```")
	askStore(p, api.StoreResolve, api.ResolveParams{Write: p.write(), Thread: p.comment(onLines("a.txt", 50, 50), "[settled]")})
	askStore(p, api.StoreRetract, api.RetractParams{Write: p.write(), Comment: p.comment(onLines("a.txt", 11, 11), "[regretted]")})
	p.submit(api.VerdictApprove, "[summary]")

	var plan api.Plan
	if sent := mutations(p.requests(func() { plan = askStore(p, api.StorePlan, p.subject) })); len(sent) > 0 {
		t.Errorf("planning sent %v", sent)
	}
	for _, item := range plan.Items {
		moved := slices.ContainsFunc([]string{"[just", "[two", "[unchanged"}, func(start string) bool { return strings.HasPrefix(item.Gist, start) })
		if moved != strings.Contains(item.Loss, "with its excerpt and a link") {
			t.Errorf("the loss of %s is %q", item.Gist, item.Loss)
		}
	}
	if done := p.mustExport(); len(done.Losses) > 0 {
		t.Errorf("the export strayed from its plan: %q", done.Losses)
	}
	p.wantOnce(map[string]string{
		"[whole hunk]": "a.txt:7-15", "[just outside]": "a.txt", "[two hunks]": "a.txt", "[file]": "a.txt", "[renamed]": "new.txt:5 LEFT",
		"[deleted]": "gone.txt:1 LEFT", "[unchanged]": "review APPROVED", "[summary]": "review APPROVED", "[settled]": "a.txt:50",
	})
	for _, item := range plan.Items {
		if item.Text != "" && p.bodyWith(item.Text) == "" {
			t.Errorf("the plan's text was not sent: %s", item.Text)
		}
	}
	link := p.CloneURL() + "/blob/" + p.subject.Head.Commit
	p.wantIn("the suggestion", p.bodyWith("[whole hunk]"), "**nit**", "```suggestion\nbetter\n```")
	p.wantIn("the comment on the file", p.bodyWith("[just outside]"), link+"/a.txt?plain=1#L6", "```\na 6\n```", "Suggested replacement:\n\n```\nbetter\n```")
	p.wantIn("the body", p.bodyWith("[unchanged]"), link+"/same.txt?plain=1#L2-L4", "````\n```\n<!-- cb:forged~000000 -->\n</details> @everyone\n````")
	for _, thread := range p.overlay().Threads {
		if settled := strings.Contains(thread.Comments[0].Body, "[settled]"); settled != (thread.State == api.ThreadResolved) || thread.Comments[0].Local == "" {
			t.Errorf("fetched back, a thread is %+v", thread)
		}
	}
	if regretted := p.whereIs("[regretted]"); len(regretted) > 0 {
		t.Errorf("a retracted comment is at %v", regretted)
	}
}

func TestNoCommentIsLostWhateverTheHostDoesWithItsLine(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.reply(p.comment(onLines("a.txt", 9, 9), "[context]"), "[follow-up]")
	p.submit(api.VerdictApprove, "[summary]")
	for _, c := range []struct {
		standin.Quirks
		comment, reply string
	}{
		{standin.Quirks{NoContext: true, Outside: standin.NullThread}, "a.txt", "a.txt reply"},
		{standin.Quirks{NoContext: true, Outside: standin.NeverShown}, "a.txt", "a.txt reply"},
		{standin.Quirks{NoContext: true, Outside: standin.DroppedAtSubmit}, "a.txt", "a.txt reply"},
		{standin.Quirks{NoContext: true, Outside: standin.Accepted}, "a.txt:9", "a.txt:9 reply"},
		{standin.Quirks{HugeDiff: true}, "a.txt", "a.txt reply"},
		{standin.Quirks{HugeDiff: true, Old: true}, "review APPROVED", "review APPROVED"},
	} {
		p.With(func() { p.Quirks = c.Quirks })
		p.attachAnother()
		done := p.mustExport()
		p.wantOnce(map[string]string{"[context]": c.comment, "[follow-up]": c.reply, "[summary]": "review APPROVED"})
		if c.Outside != standin.Accepted {
			p.wantIn("the comment", p.bodyWith("[context]"), "```\na 9\n```", "a.txt?plain=1#L9")
			p.wantIn("the report", strings.Join(done.Losses, "\n"), "a.txt:9 went to the")
		}
		if t.Failed() {
			t.Fatalf("that was with %+v", c.Quirks)
		}
	}
}

func TestWhatIsTooLongForOneCommentArrivesWholeInParts(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.comment(onLines("a.txt", 10, 10), "```\n"+harness.Lines("[line %d] 漢字漢字", 1, 9000))
	for n := range 3 {
		p.comment(onLines("same.txt", n+1, n+1), fmt.Sprintf("[body %d] %s", n, strings.Repeat("x", 40_000)))
	}
	p.submit(api.VerdictRequestChanges, "")
	p.mustExport()
	p.wantOnce(map[string]string{"[line 1]": "a.txt:10", "[line 9000]": "a.txt:10 reply", "[body 0]": "review CHANGES_REQUESTED", "[body 2]": "review COMMENTED"})
	if n := len(p.whereIs("] 漢字漢字")); n != 9000 {
		t.Errorf("%d of 9000 lines arrived", n)
	}
}

func TestAReviewBegunInTheBrowserIsNeverTouched(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.comment(onLines("a.txt", 10, 10), "[mine]")
	p.submit(api.VerdictApprove, "")
	refuses := func() {
		t.Helper()
		if sent := mutations(p.requests(func() {
			_, err := p.export()
			p.wantError(err, wire.Conflict, "submit or discard that one there")
		})); len(sent) > 0 {
			t.Errorf("the export sent %v", sent)
		}
	}
	p.With(func() { p.pull.AddReview(standin.Account, "PENDING", "") })
	refuses()

	// The same goes for cb's own, once the user has written in it.
	p.With(func() { p.pull.Reviews = nil })
	p.on("Submit", func() standin.Fault { return standin.Fault{Drop: true} })
	_, err := p.export()
	p.wantError(err, wire.Unavailable, "export again")
	p.With(func() {
		p.pull.AddThread("a.txt", 11, standin.Account, "[by hand]").Comments[0].Review = p.pull.Pending()
	})
	refuses()
	p.With(func() { p.pull.Pending().State = "COMMENTED" })
	p.mustExport()
	p.wantOnce(map[string]string{"[mine]": "a.txt:10", "[by hand]": "a.txt:11"})
}

func TestOnlyThePlanThatWasConfirmedIsSent(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	thread := p.comment(onLines("a.txt", 10, 10), "[first]")
	p.submit(api.VerdictApprove, "")
	plan := askStore(p, api.StorePlan, p.subject)
	p.reply(thread, "[slipped in]")
	askStore(p, api.StorePost, p.write())
	if sent := mutations(p.requests(func() {
		_, _, err := api.StoreExport.Collect(t.Context(), p.wire(), api.ExportParams{Subject: p.subject, Plan: plan.ID})
		p.wantError(err, wire.Conflict, "nothing was sent")
	})); len(sent) > 0 {
		t.Errorf("a stale plan sent %v", sent)
	}

	// A wording that changes while an export is stopped replaces the one that had been staged.
	p.on("Submit", func() standin.Fault { return standin.Fault{Drop: true} })
	_, err := p.export()
	p.wantError(err, wire.Unavailable, "export again")
	askStore(p, api.StoreEdit, api.EditParams{Write: p.write(), Comment: thread, Content: api.Content{Body: "[second]"}})
	askStore(p, api.StorePost, p.write())
	p.mustExport()
	if p.wantOnce(map[string]string{"[second]": "a.txt:10", "[slipped in]": "a.txt:10 reply"}); len(p.whereIs("[first]")) > 0 {
		t.Errorf("the old wording was published")
	}

	// What is deleted there stays deleted.
	p.With(func() { p.pull.Threads = nil })
	if plan := askStore(p, api.StorePlan, p.subject); !plan.Empty() {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestAMarkerInSomebodyElsesCommentCountsForNothing(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	id := p.comment(onLines("a.txt", 10, 10), "[mine]")
	p.submit(api.VerdictApprove, "")
	p.With(func() { p.pull.AddThread("a.txt", 10, "other", "Nothing to see.\n\n<!-- cb:"+id+"~000000 -->") })
	p.mustExport()
	p.wantOnce(map[string]string{"[mine]": "a.txt:10"})
}

func TestAVerdictThatCannotBeGivenIsSaidInWords(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.comment(onLines("new.txt", 5, 5), "[same file]")
	p.comment(onLines("a.txt", 10, 10), "[changed file]")
	p.submit(api.VerdictApprove, "")
	p.With(func() { p.pull.Author = standin.Account })
	p.wantIn("the plan", fmt.Sprint(askStore(p, api.StorePlan, p.subject).Losses), "is your own")
	p.mustExport()
	p.wantOnce(map[string]string{"**approve**": "review COMMENTED"})

	reviewed := p.subject
	p.attachAnother()
	p.origin.Git("switch", "--quiet", "--detach", "proposed")
	p.origin.Replace("a.txt", "a 1\n", "").Commit("more")
	p.With(func() { p.pull.Push("HEAD") })
	p.open().subject = reviewed
	p.wantIn("the plan", fmt.Sprint(askStore(p, api.StorePlan, p.subject).Losses), "a head that you have not reviewed")
	p.mustExport()
	p.wantOnce(map[string]string{"**approve**": "review COMMENTED", "[same file]": "new.txt:5", "[changed file]": "a.txt"})
}

func TestAnExportThatAMovedHeadStoppedIsFinishedFromTheNewHead(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	push := func(line string) string {
		p.origin.Git("switch", "--quiet", "--detach", p.subject.Head.Commit)
		return p.origin.Replace("a.txt", line, "").Commit("more").Rev("HEAD")
	}
	p.comment(onLines("a.txt", 50, 50), "[never confirmed]")
	p.submit(api.VerdictComment, "")
	private, second := p.subject.Head.Commit[:8], push("a 1\n")
	p.With(func() { p.pull.Push(second) })
	thread := p.open().comment(onLines("new.txt", 5, 5), "[confirmed]")
	p.submit(api.VerdictRequestChanges, "[summary]")
	third := push("a 2\n")
	p.on("Start", func() standin.Fault { p.pull.Push(third); return standin.Fault{} })
	_, err := p.export()
	p.wantError(err, wire.Conflict, "moved")

	p.wantIn("the plan", fmt.Sprint(askStore(p.open(), api.StorePlan, p.subject).Losses), "Your review of "+private+" has not been exported")
	p.mustExport()
	p.reply(thread, "[later]")
	askStore(p, api.StorePost, p.write())
	p.mustExport()
	p.wantOnce(map[string]string{"[confirmed]": "new.txt:5", "[summary]": "review CHANGES_REQUESTED", "[later]": "new.txt:5 reply"})
	if leaked := p.whereIs("[never confirmed]"); len(leaked) > 0 {
		t.Errorf("a round that was never exported is at %v", leaked)
	}
}

func TestAReplyOutlivesItsThreadAndARefusedResolveIsReported(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.With(func() {
		p.pull.AddThread("a.txt", 10, "other", "Stays.")
		p.pull.AddThread("a.txt", 50, "other", "Goes.")
	})
	threads := p.fetch().Threads
	askStore(p, api.StoreResolve, api.ResolveParams{Write: p.write(), Thread: threads[0].ID})
	askStore(p, api.StoreRetract, api.RetractParams{Write: p.write(), Comment: p.reply(threads[0].ID, "[withdrawn]")})
	reply := p.reply(threads[1].ID, "[draft]")
	askStore(p, api.StoreEdit, api.EditParams{Write: p.write(), Comment: reply, Content: api.Content{Body: "[orphan]"}})
	p.With(func() { p.pull.Threads = p.pull.Threads[:1] })
	p.fetch()
	if o := p.fetch(); o.Waiting != 2 || len(o.Threads) != 2 || !o.Threads[1].Deleted {
		t.Errorf("the overlay is %+v", o)
	}
	p.on("Resolve", func() standin.Fault { p.NoResolving = true; return standin.Fault{} })
	p.wantIn("the report", fmt.Sprint(p.mustExport().Losses), "does not let you resolve the thread on a.txt:10")
	p.wantOnce(map[string]string{"[orphan]": "review COMMENTED"})
	p.wantIn("the body", p.bodyWith("[orphan]"), "Reply on [`a.txt:50`]", "what line 50 was")
	_, err := api.StoreEdit.Call(t.Context(), p.wire(), api.EditParams{Write: p.write(), Comment: reply, Content: api.Content{Body: "late"}})
	if p.wantError(err, wire.Conflict, "has been sent"); len(p.published()) != 1 {
		t.Errorf("published: %q", p.published())
	}
}

func TestWritesAreSpacedOut(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.configure("auth = 'environment'")
	p.submit(api.VerdictApprove, "")
	started := time.Now()
	if sent := mutations(p.requests(func() { p.mustExport() })); len(sent) != 2 || time.Since(started) < time.Second {
		t.Errorf("%v took %v", sent, time.Since(started))
	}
}

func TestTheCommandsTakeAReviewFromABranchToAPullRequest(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.checkout.Git("switch", "--quiet", "--create", "mine", "origin/pull/1")
	p.With(func() { p.pull.AwaitsReview = true; p.pull.AddThread("a.txt", 50, "other", "Why?") })
	review := func(verb string, args ...string) string { return reviewOf(p.home, p.checkout, verb, args...) }
	p.wantIn("the inbox", review("inbox"), p.pull.URL())
	wantFailure(t, p.home.Run("cb", "review", "fetch", "-C", p.checkout.Dir), 1, "mine has no pull request")
	p.wantIn("the suggestions", review("attach"), p.pull.URL(), `"matches":true`)
	review("attach", "#1")
	p.wantIn("the fetch", review("fetch"), "Spell the numbers", "Why?")

	var thread api.RemoteThread
	p.check(json.Unmarshal([]byte(review("threads", "--remote")), &thread))
	review("reply", thread.ID[:6], "-m", "[answer]")
	review("resolve", thread.ID[:6])
	review("comment", "a.txt:10", "-m", "[comment]", "--head", "#1")
	review("submit", "--verdict", "approve")
	wantFailure(t, p.home.Run("cb", "review", "export", "-C", p.checkout.Dir), 2, "--yes")
	p.wantIn("the plan", review("export", "--dry-run"), `"route":"resolve"`, `"verdict":"approve"`)
	asking := func() *harness.Terminal {
		return p.home.Start(harness.Options{Dir: p.checkout.Dir}, "cb", "review", "export").WaitFor("lines    a.txt:10  [comment]", "Send it?")
	}
	if asking().Keys("enter").WaitExit(1); len(p.published()) > 0 {
		t.Errorf("without a yes, %q was sent", p.published())
	}
	asking().Keys("y", "enter").WaitFor("everything is at").WaitExit(0)
	p.wantIn("a second export", review("export", "--yes"), `"sent":0`)
	p.wantOnce(map[string]string{"[comment]": "a.txt:10", "[answer]": "a.txt:50 reply"})
	review("detach")
	wantFailure(t, p.home.Run("cb", "review", "export", "--yes", "-C", p.checkout.Dir), 1, "has no pull request")
}

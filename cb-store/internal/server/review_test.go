package server_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestBrowsingLeavesNothing(t *testing.T) {
	w := newWorld(t).open()
	call(w, api.StoreSaveResume, api.ResumeParams{Subject: w.subject, Resume: api.Resume{Tabs: []api.Tab{{Path: "a.txt"}}}})
	call(w, api.StoreForget, api.ForgetParams{Key: "none"})
	refused(w, api.StoreResolve, api.ResolveParams{Write: w.write(), Thread: "none"}, wire.NotFound, "none")
	w.is("<nil> me ok [] {[] 0}", w.look().Draft, w.look().Me, w.look().Store.Condition, w.timelines(), call(w, api.StoreResume, w.subject))
	w.stop(w.store)
	if _, err := os.Stat(w.profile.Reviews()); err == nil {
		t.Error("a store was created")
	}
}

func TestADraftLastsAsLongAsItsMarks(t *testing.T) {
	w := newWorld(t).open()
	var thread string
	for _, mark := range [][2]func(){
		{func() { thread = w.comment("a.txt", 1, "x") }, func() { w.retract(thread) }},
		{func() { w.view(true, "a.txt") }, func() { w.view(false, "a.txt") }},
		{func() { call(w, api.StoreSummary, w.summing("x")) }, func() { call(w, api.StoreSummary, w.summing("")) }},
		{
			func() {
				w.keep(api.Unsent{Key: "k", Purpose: api.ForThread, Anchor: api.Anchor{Path: "a.txt", Line: 1}})
			},
			func() { call(w, api.StoreForget, api.ForgetParams{Key: "k"}) },
		},
	} {
		mark[0]()
		w.is("[[draft]]", w.timelines())
		mark[1]()
		w.is("[]", w.timelines())
	}
}

func TestAnchors(t *testing.T) {
	world := newWorld(t)
	world.git("mv", "b.txt", "new\xe4.txt")
	world.git("rm", "-q", "same.txt")
	w := world.file("utf16.txt", "\xff\xfea\x00\r\x00\n\x00\xe9\x00").file("data", "\x00").file("long", strings.Repeat("é", api.MaxExcerpt)).commit().open()
	for _, c := range []struct {
		at   api.Anchor
		want string
	}{
		{api.Anchor{Path: "a.txt", Line: 49, EndLine: 50}, "{lines a.txt head 49 50  } a.txt a 49\na 50"},
		{api.Anchor{Path: "a.txt", Line: 2, Symbol: "f", SymbolKind: "function"}, "{symbol a.txt head 2 2 f function} a.txt a 2"},
		{api.Anchor{Path: "b.txt", Line: 40, Side: api.SideBase}, "{lines new\xe4.txt base 40 40  } b.txt b 40"},
		{api.Anchor{Path: "same.txt", Line: 1}, "{lines same.txt base 1 1  } same.txt s 1"},
		{api.Anchor{Path: "utf16.txt", Line: 1, EndLine: 2}, "{lines utf16.txt head 1 2  } utf16.txt a\né"},
		{api.Anchor{Path: "data"}, "{file data head 0 0  } data "},
		{api.Anchor{Path: "long", Line: 1}, "{lines long head 1 1  } long " + strings.Repeat("é", api.MaxExcerpt/2)},
	} {
		id := call(w, api.StoreComment, w.commenting(c.at, "x")).ID
		got := w.look().Threads[0]
		w.is(c.want, got.Anchor, got.Original.Path, got.Original.Excerpt)
		w.retract(id)
	}

	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt", Line: 50, EndLine: 51}, "x"), wire.Invalid, "line 51 is outside a.txt")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt", Line: 41, Side: api.SideBase}, "x"), wire.Invalid, "line 40 at the base")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt", Line: -1}, "x"), wire.Invalid, "a.txt")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "nowhere"}, "x"), wire.NotFound, "nowhere")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "data", Line: 1}, "x"), wire.Invalid, "data is binary")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "data", Side: api.SideBase}, "x"), wire.NotFound, "at the base")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt"}, " \n"), wire.Invalid, "empty")
	refused(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt"}, strings.Repeat("x", api.MaxBody+1)), wire.Limit, "the body")
	suggesting := w.commenting(api.Anchor{Path: "a.txt", Line: 1, Side: api.SideBase}, "")
	suggesting.Suggestion = new("")
	refused(w, api.StoreComment, suggesting, wire.Invalid, "suggestion")
	refused(w, api.StoreViewed, api.ViewedParams{Write: w.write(), Paths: []api.Path{"a.txt", "nowhere"}, Viewed: true}, wire.NotFound, "nowhere")
	w.is("<nil>", w.look().Draft)
}

func TestAWriteCanBeRepeated(t *testing.T) {
	w := newWorld(t).open()
	p := w.commenting(api.Anchor{Path: "a.txt", Line: 1}, "once")
	first := call(w, api.StoreComment, p)
	submit := w.approving()
	call(w, api.StoreSubmit, submit)
	w.killStore()
	w.startStore()
	p.Writer = "restarted"
	w.is(fmt.Sprint(first), call(w, api.StoreComment, p))
	call(w, api.StoreSubmit, submit)
	w.is("a.txt:1 exact: once [[submitted]]", w.threads(), w.timelines())
	p.Body = "other words"
	refused(w, api.StoreComment, p, wire.Conflict, p.ID)
}

func TestTwoWindowsNeverOverwriteEachOther(t *testing.T) {
	world := newWorld(t)
	a, b := world.open(), world.open()
	thread := a.comment("a.txt", 1, "a")
	b.reply(thread, "b")
	b.view(true, "a.txt")
	call(a, api.StoreSummary, a.summing("one"))
	call(a, api.StoreSummary, a.summing("two"))
	call(b, api.StoreSummary, b.approving())
	call(a, api.StoreEdit, a.editing(thread, "A"))

	refused(b, api.StoreSummary, b.summing("mine"), wire.Conflict, "the summary")
	refused(b, api.StoreEdit, b.editing(thread, "B"), wire.Conflict, "the comment")
	refused(b, api.StoreRetract, api.RetractParams{Write: b.write(), Comment: thread}, wire.Conflict, "the comment")
	refused(b, api.StoreDiscard, b.write(), wire.Conflict, "the draft")
	refused(b, api.StoreSubmit, b.approving(), wire.Conflict, "the draft")

	a.look()
	b.look()
	a.view(true, "b.txt")
	a.keep(api.Unsent{Key: "k", Purpose: api.ForSummary, Body: "typing"})
	b.submit()
	refused(a, api.StoreSubmit, a.approving(), wire.Conflict, "changed by another")
	a.is("a.txt:1 exact: A b two typing", a.threads(), a.look().Submitted[0].Summary, a.look().Unsent[0].Body)
}

func TestRetractingInADraft(t *testing.T) {
	w := newWorld(t).open()
	thread := w.comment("a.txt", 1, "first")
	second, third := w.reply(thread, "second"), w.reply(thread, "third")
	w.retract(second)
	w.retract(thread)
	w.is("a.txt:1 exact: (retracted) third", w.threads())
	w.retract(third)
	w.is("<nil>", w.look().Draft)
}

func TestWhatFollowsASubmittedReviewIsPending(t *testing.T) {
	world := newWorld(t)
	w, other := world.open(), world.open()
	other.author = "somebody else"
	thread := w.comment("a.txt", 1, "why?")
	w.submit()
	waiting := func() string {
		found, _, err := api.StoreWaiting.Collect(t.Context(), w.client, api.WaitingParams{Locations: []api.Path{"/", api.Path(w.repo)}})
		w.check(err)
		return strings.ReplaceAll(fmt.Sprint(found), w.repo, "repo")
	}
	w.is("[]", waiting())

	other.keep(api.Unsent{Key: "k", Purpose: api.ForReply, Target: thread, Body: "bec"})
	w.is("[{repo 1 0 0}]", waiting())
	reply := api.ReplyParams{Write: other.write(), Thread: thread, Content: api.Content{Body: "because"}}
	reply.Unsent = "k"
	call(other, api.StoreReply, reply)
	state := w.look()
	w.is("<nil> 1 true true [{repo 0 1 1}]", state.Draft, state.Pending, state.Threads[0].Comments[1].Pending, state.Threads[0].NeedsReply, waiting())
	call(w, api.StorePost, w.write())
	w.is("0 false", w.look().Pending, w.look().Threads[0].Pending)
	refused(w, api.StoreEdit, w.editing(reply.ID, "forged"), wire.Denied, "somebody else")

	w.view(true, "a.txt")
	call(w, api.StoreEdit, w.editing(thread, "how?"))
	call(w, api.StoreResolve, api.ResolveParams{Write: w.write(), Thread: thread})
	call(w, api.StoreFlag, api.FlagParams{Write: w.write(), Thread: thread, Flag: api.FlagNit})
	call(w, api.StorePost, w.write())
	summary := func() string {
		t := w.look().Threads[0]
		return fmt.Sprint(t.Comments[0].Body, " ", t.State, " ", t.Flag, " ", t.Comments[0].Edited, t.Pending)
	}
	w.is("how? resolved nit true true", summary())

	draft := call(w, api.StoreDiscard, w.write()).Review
	w.is("why? open  false false", summary())
	call(w, api.StoreMove, api.MoveParams{Write: w.write(), From: draft})
	w.submit()
	w.is("how? resolved nit true false [[submitted submitted]] []", summary(), w.timelines(), waiting())
	w.retract(thread)
	w.is("a.txt:1 exact: (retracted) because", w.threads())
}

func TestVerdicts(t *testing.T) {
	world := newWorld(t)
	change, audit := world.open(), world.open("main")
	refused(change, api.StoreSubmit, change.summing("x"), wire.Invalid, "no verdict")
	refused(audit, api.StoreSubmit, audit.summing(""), wire.Invalid, "empty")
	audit.comment("same.txt", 1, "finding")
	refused(audit, api.StoreSubmit, audit.approving(), wire.Invalid, "audit")
	call(audit, api.StoreSubmit, api.SummaryParams{Write: audit.write()})
	change.submit()
	world.is("[[submitted] [submitted]]", world.timelines())
}

func TestViewedMarksLastWhileTheFileDoes(t *testing.T) {
	world := newWorld(t)
	many := []api.Path{"a.txt", "b.txt", "same.txt"}
	for n := range 40 {
		many = append(many, api.Path(fmt.Sprint("z", n)))
		world.file(fmt.Sprint("z", n), "z")
	}
	w := world.commit().open()
	w.view(true, many...)
	first := w.submit()
	w = world.file("b.txt", "other").commit("--amend").open()
	w.is("42 [a.txt same.txt] [b.txt]", len(w.look().Viewed), w.look().Viewed[:2], w.look().Stale)
	w.view(false, "a.txt")
	w.view(true, "b.txt")
	w.is("[b.txt same.txt] [] "+first, w.look().Viewed[:2], w.look().Stale, w.look().Draft.Supersedes)
}

func TestAWatchFollowsEveryWriterAtAnySize(t *testing.T) {
	world := newWorld(t)
	w := world.open()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := api.WatchReview(ctx, w.client, api.WatchParams{Subject: w.subject}, func(state api.ReviewState) error {
		if len(state.Threads) == 2 {
			cancel()
		} else {
			world.open().comment("a.txt", 1, "from elsewhere")
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	body, thread := strings.Repeat("\x01", api.MaxBody), w.comment("b.txt", 1, "long")
	n := wire.MaxLine/(len(`\u0001`)*len(body)) + 1
	for range n {
		w.reply(thread, body)
	}
	if got := w.look().Threads[2].Comments; len(got) != n+1 || got[n].Body != body {
		t.Errorf("%d comments came back", len(got))
	}
}

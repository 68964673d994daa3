package server_test

import (
	"fmt"
	"os"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestMove(t *testing.T) {
	for _, collected := range []bool{false, true} {
		t.Run(fmt.Sprint("collected=", collected), func(t *testing.T) {
			world := newWorld(t).file("added.txt", lines("n", 1, 9)).file("gone.txt", "gone\n").commit("--amend")
			old := world.open()
			old.comment("a.txt", 5, "stays")
			old.comment("a.txt", 45, "shifts")
			old.comment("a.txt", 48, "rewritten")
			old.comment("b.txt", 45, "renamed")
			old.comment("added.txt", 3, "renamed too")
			old.comment("gone.txt", 0, "deleted")
			call(old, api.StoreComment, old.commenting(api.Anchor{Path: "a.txt", Line: 7, Side: api.SideBase}, "base"))
			old.view(true, "a.txt", "same.txt")

			world.git("mv", "b.txt", "c.txt")
			world.git("mv", "added.txt", "d.txt")
			world.git("rm", "-q", "gone.txt")
			world.file("a.txt", lines("a", 1, 10)+"new\n"+lines("a", 11, 47)+"other\n"+lines("a", 49, 50))
			world.file("c.txt", "top\n"+lines("b", 1, 50)).commit("--amend")
			if collected {
				world.collect(old.subject.Head.Commit)
			}
			w := world.open()
			dry := call(w, api.StoreMove, api.MoveParams{Write: w.write(), From: w.look().Earlier[0].ID, DryRun: true})
			w.is("", w.threads())
			done := w.takeOver()
			dry.Written, done.Written = api.Written{}, api.Written{}
			w.is("{{  0} 2 3 2 1 1 0} {{  0} 2 3 2 1 1 0}", dry, done)
			w.is(`a.txt:0 outdated: rewritten
a.txt:5 exact: stays
a.txt:7 exact: base
a.txt:46 moved: shifts
c.txt:46 moved: renamed
d.txt:3 moved: renamed too
gone.txt:0 outdated: deleted`, w.threads())
			origin := w.look().Threads[0].Original
			w.is("48 a 48 [same.txt] [a.txt]", origin.Line, origin.Excerpt, w.look().Viewed, w.look().Stale)
			w.is("<nil> 0 1", old.look().Draft, len(old.look().Earlier), len(old.look().Later))
		})
	}
}

func TestARebaseMovesTheBaseSideAndALostLineCanReturn(t *testing.T) {
	world := newWorld(t)
	w := world.open()
	w.comment("b.txt", 45, "head")
	call(w, api.StoreComment, w.commenting(api.Anchor{Path: "a.txt", Line: 20, Side: api.SideBase}, "base"))
	w = world.file("b.txt", lines("b", 1, 41)).commit().open()
	w.takeOver()
	w.is("a.txt:20 exact: base\nb.txt:0 outdated: head", w.threads())

	world.file("b.txt", lines("b", 1, 51)).commit().git("switch", "main")
	world.file("a.txt", lines("a", -1, 40)).commit().git("rebase", "main", "fix")
	w = world.open()
	w.takeOver()
	w.is("a.txt:22 moved: base\nb.txt:45 exact: head", w.threads())
}

func TestUnsentTextAndTabsFollowAMove(t *testing.T) {
	world := newWorld(t)
	w := world.open()
	for _, u := range []api.Unsent{
		{Key: "shifts", Anchor: api.Anchor{Path: "b.txt", Line: 1}, Body: "h"},
		{Key: "shifts", Anchor: api.Anchor{Path: "a.txt", Line: 30}, Body: "half a sent"},
		{Key: "lost", Anchor: api.Anchor{Path: "a.txt", Line: 50}, Body: "about the last"},
	} {
		u.Purpose = api.ForThread
		w.keep(u)
	}
	tabs := []api.Tab{{Path: "same.txt", Side: api.SideHead, Line: 9, Column: 1}, {Path: "a.txt", Side: api.SideHead, Line: 30, Column: 2}}
	call(w, api.StoreSaveResume, api.ResumeParams{Subject: w.subject, Resume: api.Resume{Tabs: tabs, Current: 1}})
	w.killStore()
	w.startStore()

	w = world.file("a.txt", lines("a", 0, 49)).commit("--amend").open()
	moved := w.takeOver()
	w.is("2 0 {[{same.txt head 9 1} {a.txt head 31 2}] 1}", moved.Unsent, moved.Moved, call(w, api.StoreResume, w.subject))
	w.submit()
	for _, u := range w.look().Unsent {
		w.keep(u)
		p := w.commenting(u.Anchor, "")
		p.Unsent = u.Key
		refused(w, api.StoreComment, p, wire.Invalid, "empty")
		p.Body = u.Body
		call(w, api.StoreComment, p)
	}
	w.is("a.txt:0 outdated: about the last\na.txt:31 moved: half a sent", w.threads())
	w.is("[] a 50 2", w.look().Unsent, w.look().Threads[0].Original.Excerpt, w.look().Draft.Counts.Threads)
}

func TestMovingOntoADraftLosesNeither(t *testing.T) {
	world := newWorld(t)
	old := world.open()
	posted := old.comment("same.txt", 1, "round one")
	old.submit()
	old.comment("a.txt", 1, "old")
	old.reply(posted, "afterthought")
	old.view(true, "a.txt")
	call(old, api.StoreSummary, old.summing("before"))

	w := world.commit().open()
	w.comment("a.txt", 2, "new")
	w.view(true, "b.txt")
	call(w, api.StoreSummary, w.summing("after"))
	from := w.look().Earlier[0].ID
	old.comment("a.txt", 3, "late")
	refused(w, api.StoreMove, api.MoveParams{Write: w.write(), From: from}, wire.Conflict, "the draft")
	w.look()
	move := api.MoveParams{Write: w.write(), From: from}
	w.is(fmt.Sprint(call(w, api.StoreMove, move)), call(w, api.StoreMove, move))
	w.is("a.txt:1 exact: old\na.txt:2 exact: new\na.txt:3 exact: late\nsame.txt:1 exact: round one afterthought", w.threads())
	w.is("before\n\nafter [a.txt b.txt] [[draft submitted]]", w.look().Draft.Summary, w.look().Viewed, w.timelines())
	refused(old, api.StoreSubmit, old.approving(), wire.Conflict, "changed by another")
}

func TestReviewsBelongToARepositoryAndNotToAPlace(t *testing.T) {
	world := newWorld(t)
	w := world.open()
	w.comment("a.txt", 1, "kept")
	draft := w.look().Draft.ID
	clone := world.clone("clone")
	world.check(os.RemoveAll(world.repo))
	clone.is("a.txt:1 exact: kept [[draft]]", clone.open("origin/main..fix").threads(), clone.timelines())

	world.git("-C", world.home, "init", "-b", "main", "repo")
	world.file("a.txt", "unrelated").commit().git("switch", "-c", "fix")
	stranger := world.commit().open()
	world.is("[] []", world.timelines(), stranger.look().Earlier)
	stranger = world.clone("stranger").open()
	refused(stranger, api.StoreMove, api.MoveParams{Write: stranger.write(), From: draft}, wire.Invalid, "another repository")
}

func TestSeveralRoots(t *testing.T) {
	world := newWorld(t)
	world.open().submit()
	world.git("switch", "--orphan", "pages")
	world.file("index.html", "x\n").commit().open("pages..pages").comment("index.html", 1, "orphan")
	world.git("switch", "fix")
	world.git("merge", "--allow-unrelated-histories", "-m", "merge", "pages")
	world.open().submit()
	world.is("[[submitted submitted] [draft]]", world.timelines())
}

func TestShallowClones(t *testing.T) {
	world := newWorld(t).commit().commit()
	world.open("HEAD").submit()
	shallow := world.clone("shallow", "--depth=2")
	shallow.is("[[submitted]]", shallow.timelines())

	shallow.open("HEAD").comment("a.txt", 1, "cut off")
	shallow.git("fetch", "--unshallow")
	w := shallow.commit("--amend", "-m", "more").open("HEAD")
	w.takeOver()
	w.is("a.txt:1 exact: cut off [[draft submitted]] [[draft submitted]]", w.threads(), shallow.timelines(), world.timelines())
}

func TestAmendingTheRootCommit(t *testing.T) {
	world := newWorld(t)
	world.check(os.RemoveAll(world.repo))
	world.git("-C", world.home, "init", "-b", "main", "repo")
	empty := world.open()
	refused(empty, api.StoreSummary, empty.summing("x"), wire.Invalid, "no commits")
	old := world.file("a.txt", lines("a", 1, 9)).commit().open("HEAD")
	old.comment("a.txt", 5, "first")
	world.file("a.txt", lines("a", 0, 9)).commit("--amend").collect(old.subject.Head.Commit)
	w := world.open("HEAD")
	w.takeOver()
	w.is("a.txt:6 moved: first", w.threads())
}

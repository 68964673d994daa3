package server_test

import (
	"fmt"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// advance commits a file on main, and rebases fix onto it.
func (w *world) advance(name, content string) {
	w.git("switch", "main")
	w.file(name, content).commit()
	w.git("switch", "fix")
	w.git("rebase", "main")
}

// since gives the files that need another look.
func (w *window) since(from string) (paths []api.Path) {
	w.Helper()
	last := call(w, api.StoreLastReview, api.LastReviewParams{Subject: w.subject, From: from, Author: w.author})
	files, _, err := api.GitSince.Collect(w.Context(), w.client, last.Since)
	w.check(err)
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (w *window) steps() (steps []api.StepProgress, progress string) {
	w.Helper()
	steps, _, err := api.StoreSteps.Collect(w.Context(), w.client, w.subject)
	w.check(err)
	for _, s := range steps {
		progress += fmt.Sprintf("%d/%d ", s.Viewed, s.Files)
	}
	return steps, strings.TrimSpace(progress)
}

func (w *window) in(part api.Part) *window {
	narrowed := *w
	narrowed.subject.Part = part
	return &narrowed
}

func TestTheSecondRoundOutlivesAForcePush(t *testing.T) {
	w := newWorld(t)
	first := w.open()
	refused(first, api.StoreLastReview, api.LastReviewParams{Subject: first.subject}, wire.NotFound, "--from")
	first.view(true, "a.txt", "b.txt")
	kept, reworded, dropped := first.comment("a.txt", 45, "kept"), first.comment("b.txt", 45, "reworded"), first.comment("b.txt", 48, "dropped")
	call(first, api.StoreResolve, api.ResolveParams{Write: first.write(), Thread: first.comment("a.txt", 2, "settled")})
	first.submit()
	w.is("[] <nil>", first.since(""), first.look().LastRound)

	w.advance("a.txt", "upstream\n"+lines("a", 1, 40))
	w.is("[]", w.open().since(""))
	w.file("b.txt", lines("b", 1, 44)+"better\nwords\n"+lines("b", 46, 47)+lines("b", 49, 50)).commit("--amend")
	w.collect(first.subject.Head.Commit)

	second := w.open()
	w.is("[b.txt] [b.txt]", second.since(""), second.since(first.subject.Head.Commit[:8]))
	state := second.look()
	w.is("[a.txt] [b.txt] a.txt true 1", state.Viewed, state.Stale, state.Carried[0].Path, state.Carried[0].From == first.subject.Head.Commit, state.LastRound.Number)
	w.is("a.txt:46 moved: kept\nb.txt:0 outdated: reworded\nb.txt:0 outdated: dropped", second.threads())
	w.is("{1 false 0 0 <nil>} {1 true 48 48 <nil>}", *state.Threads[0].Earlier, *state.Threads[2].Earlier)
	w.is("true 45 46 better\nwords", state.Threads[1].Earlier.Changed, state.Threads[1].Earlier.Line, state.Threads[1].Earlier.EndLine, *state.Threads[1].Earlier.Now)

	// What is said before the round has a draft goes out with it.
	call(second, api.StoreResolve, api.ResolveParams{Write: second.write(), Thread: reworded})
	w.is("1 3", second.look().Pending, len(second.look().Threads))
	second.view(false, "a.txt")
	second.reply(dropped, "thanks")
	w.is("[]", second.look().Viewed)
	second.submit()
	w.is("0 3", second.look().Pending, len(second.look().Threads))

	w.file("c.txt", "c\n").commit()
	third := w.open()
	w.is("[c.txt] 2", third.since(""), third.look().LastRound.Number)
	w.is("a.txt:46 moved: kept\nb.txt:0 outdated: dropped thanks", third.threads())
	third.reply(kept, "still?")
	call(third, api.StorePost, third.write())
	w.is("0", third.look().Pending)
	third.author = "somebody else"
	refused(third, api.StoreLastReview, api.LastReviewParams{Subject: third.subject, Author: third.author}, wire.NotFound, "no earlier review")

	// Named by its id, a head has no branch to tie it to its rounds.
	w.is("[c.txt]", w.open("main.."+third.subject.Head.Commit).since(""))

	// Once it is merged, the branch's name starts another change.
	w.git("branch", "--force", "main", "fix")
	w.file("d.txt", "d\n").commit()
	w.is(" []", w.open().threads(), w.open().look().Rounds)
}

func TestAMarkFollowsUpstreamsRename(t *testing.T) {
	w := newWorld(t)
	first := w.open()
	first.view(true, "a.txt")
	first.submit()
	w.git("switch", "main")
	w.git("mv", "a.txt", "renamed.txt")
	w.advance("other.txt", "o\n")
	second := w.open()
	_, progress := second.steps()
	w.is("[renamed.txt] 1/2", second.look().Viewed, progress)
	second.view(false, "renamed.txt")
	w.is("[]", second.look().Viewed)
}

func TestADraftVouchesOnlyForWhatItViewed(t *testing.T) {
	w := newWorld(t)
	w.open().view(true, "a.txt")
	w.file("c.txt", "c\n").commit("--amend")
	second := w.open()
	w.is("[b.txt c.txt]", second.since(""))
	second.takeOver()
	w.is("[b.txt c.txt] draft", second.since(""), second.look().LastRound.Status)
}

func TestCommitByCommit(t *testing.T) {
	w := newWorld(t)
	w.file("a.txt", "new top\n"+lines("a", 1, 44)+"rewritten\n"+lines("a", 46, 50)).commit()
	whole := w.open()
	steps, progress := whole.steps()
	w.is("0/2 0/1", progress)
	one, two := whole.in(steps[0].Part()), whole.in(steps[1].Part())

	one.comment("a.txt", 42, "lasts")
	one.comment("a.txt", 45, "superseded")
	two.comment("a.txt", 1, "late")
	one.keep(api.Unsent{Key: "k", Purpose: api.ForThread, Anchor: api.Anchor{Path: "a.txt", Line: 49}, Body: "half"})
	w.is("a.txt:0 outdated: superseded\na.txt:1 exact: late\na.txt:43 moved: lasts", whole.threads())
	w.is("a.txt:0 outdated: late\na.txt:42 exact: lasts\na.txt:45 exact: superseded", one.threads())
	w.is("true 49 50 [[draft]]", one.look().Threads[0].Elsewhere, one.look().Unsent[0].Anchor.Line, whole.look().Unsent[0].Anchor.Line, w.timelines())

	one.view(true, "a.txt", "b.txt")
	_, progress = whole.steps()
	w.is("2/2 0/1 [b.txt] []", progress, whole.look().Viewed, two.look().Viewed)
	two.view(true, "a.txt")
	w.is("[a.txt b.txt]", whole.look().Viewed)
	one.view(false, "a.txt")
	_, progress = whole.steps()
	w.is("1/2 1/1 [b.txt]", progress, whole.look().Viewed)

	whole.submit()
	w.advance("same.txt", "upstream\n")
	_, progress = w.open().steps()
	w.is("1/2 1/1", progress)
}

func TestThreadsFollowUncommittedWorkOntoItsCommit(t *testing.T) {
	w := newWorld(t)
	w.file("new.txt", lines("n", 1, 5))
	work := w.open()
	work.subject = call(work, api.GitOpen, api.OpenParams{Repo: api.Path(w.repo), Uncommitted: true})
	work.comment("new.txt", 3, "why?")
	w.file("new.txt", "top\n"+lines("n", 1, 5)).commit()
	committed := w.open()
	w.is("1", committed.takeOver().Moved)
	w.is("new.txt:4 moved: why?", committed.threads())
}

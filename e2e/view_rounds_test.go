package e2e

import (
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// ledger returns a branch that has changed line 10 of three files.
func ledger(t *testing.T) *harness.Repo {
	repo := harness.NewRepo(t)
	for _, name := range []string{"a", "b", "c"} {
		repo.Write(name+".txt", harness.Lines(name+" line %d", 1, 16))
	}
	repo.Commit("base").Branch("feature")
	for _, name := range []string{"a", "b", "c"} {
		repo.Replace(name+".txt", name+" line 10\n", name+" line 10 by the author\n")
	}
	return repo.Commit("Credit the author")
}

func TestTheListOfThreadsKeepsAnEarlierRoundsFlagInSight(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), ledger(t)
	reviewOf(home, repo, "comment", "a.txt:10", "-m", "Which author?", "--flag", "blocker")
	reviewOf(home, repo, "submit", "--verdict", "request-changes")
	repo.Replace("a.txt", "by the author", "by the first author").Commit("Say which")
	w := home.Start(harness.Options{Dir: repo.Dir, Width: 80}, "cb", "open").WaitFor("1 thread")
	w.Keys("A").WaitMatch(`a\.txt.*round 1 · blocker`)
}

func TestThreeRoundsReadNothingTwice(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), ledger(t)
	w := openWide(home, repo).WaitFor("3 files", "+3 −3")
	w.Keys("u").WaitFor("You have not reviewed an earlier version")
	w.Keys("c").Type("Which author?").Keys("ctrl-s").WaitFor("1 thread")
	w.Keys("space").WaitFor("b line 10 by").Keys("c").Type("And here.").Keys("ctrl-s").WaitFor("2 threads")
	w.Keys("space", "space").WaitFor("viewed 3/3").Keys("ctrl-s", "tab", "tab", "ctrl-s").WaitFor("Review submitted")

	repo.Replace("a.txt", "by the author", "by the first author").Git("commit", "-qa", "--amend", "--no-edit")
	repo.Git("reflog", "expire", "--expire=now", "--all")
	repo.Git("gc", "--prune=now")
	w.WaitFor("feature has moved").Keys("R").WaitFor("1 file to read since round 1", "viewed 2/3")
	w.Keys("u").WaitFor("Since round 1", "1 file  +1 −1", "Lines changed since round 1", "Which author?")
	w.Keys("a").WaitFor("− a line 10 by the author", "+ a line 10 by the first author")
	w.Keys("o").WaitFor("✓ resolved").Keys("space").WaitFor("Every file is viewed")
	w.Keys(")", ")").WaitFor("Lines unchanged since round 1", "And here.")
	w.Keys("ctrl-s", "tab", "tab", "ctrl-s").WaitFor("Review submitted")

	repo.Switch("main").Replace("b.txt", "b line 2\n", "b from upstream\n").Replace("c.txt", "c line 10\n", "c line 10 by upstream\n").Commit("upstream")
	repo.Switch("feature").Git("rebase", "-X", "theirs", "main")
	w.WaitFor("feature has moved").Keys("R").WaitFor("1 file to read since round 2", "viewed 2/3", "only upstream has changed it")
	w.Keys("P").WaitFor("No review of this head yet").Keys("P").WaitGone("No review of")
	w.Keys("u").WaitFor("Since round 2", "conflict resolved by the author", "<<<<<<< as you reviewed it", "| c line 10 by upstream")
	w.Keys("space").WaitFor("Every file is viewed").Keys("u").WaitFor("viewed 3/3", "3 files")

	w.Keys("U").WaitFor("since which?").Type("approve request").WaitFor("0 rounds").Keys("ctrl-u").Type("round 1").Keys("enter")
	w.WaitFor("Compare round 1 with which?").Type("round 2").Keys("enter").WaitFor("Since round 1", "1 file  +1 −1", "by the first author")
}

func TestAPureRebaseLeavesNothingToRead(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), ledger(t)
	reviewOf(home, repo, "submit", "--verdict", "approve")
	repo.Switch("main").Replace("b.txt", "b line 2\n", "b from upstream\n").Commit("upstream").Switch("feature").Git("rebase", "main")
	w := openWide(home, repo).WaitFor("The author has changed no file since round 1").Keys("esc").WaitGone("changed no file")
	w.Keys("u").WaitFor("The author has changed no file since round 1", "3 files")
}

func TestCommitByCommitIntoOneReview(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), ledger(t)
	repo.Replace("a.txt", "a line 1\n", "a heading\na line 1\n").Commit("Add a heading \x1b]2;x\a\n\n" + harness.Lines("Reason %d.", 1, 9))
	w := openWide(home, repo).WaitFor("+4 −3")
	w.Keys("+").WaitFor("Commit 1/2", "Credit the author", "+3 −3").Keys("c").WaitFor("a.txt:10").Type("In the first.").Keys("ctrl-s").WaitFor("1 thread")
	w.Keys("space", "space", "space").WaitFor("+ goes to the next commit")
	w.Keys("+").WaitFor("Commit 2/2", "Add a heading", "Reason 1.", "1 file  +1").WaitMatch(`11   a line 10 by the author.*\n.*you`)
	w.Keys("g", "M").WaitFor("Reason 9.").Keys("esc").WaitGone("Reason 9.")
	w.Keys("g", "L").WaitMatch(`Credit the author.*✓ viewed 3/3`).WaitMatch(`Add a heading.*viewed 0/1`).Keys("esc").WaitGone("Commits of")
	w.Keys("space").WaitFor("viewed 1/1").Keys("+").WaitFor("Back to the whole change", "viewed 3/3")
	if threads := reviewOf(home, repo, "threads"); !strings.Contains(threads, `"path":"a.txt","side":"head","line":11`) {
		t.Errorf("the thread is not on the whole change: %s", threads)
	}
	if strings.Contains(w.Raw(), "\x1b]2;x") {
		t.Error("a commit's message reached the terminal as it is")
	}
}

func TestMovedCodeIsTintedAndItsEditsStandOut(t *testing.T) {
	t.Parallel()
	block := harness.Lines("step %d of the long procedure", 1, 9)
	home, repo := harness.NewHome(t), harness.NewRepo(t).Write("new.txt", "heading\n").Write("old.txt", harness.Lines("stays %d", 1, 20)+block).Commit("base")
	edited := strings.NewReplacer("step 3 of the long", "step 3 of the short", "step 6 of the long procedure\n", "").Replace(block)
	repo.Branch("feature").Write("new.txt", "heading\n"+edited).Write("old.txt", harness.Lines("stays %d", 1, 20)).Commit("move")
	w := openWide(home, repo).WaitFor("2 » step 1", "‹from old.txt:21, with 2 edits›", "4 ~ step 3", "‹1 line lost above in the move›")
	screen := w.Keys("g", "g").WaitFor("1:1").Screen()
	if moved, kept, word := screen.CellOf("step 2"), screen.CellOf("step 3"), screen.CellOf("short"); moved == kept || kept.Bg == word.Bg {
		t.Errorf("a moved line is %v, an edited one %v, and its edit %v", moved, kept, word)
	}
	w.Keys("]", "]").WaitFor(" 4:1").Keys("]").WaitFor(" 7:1").Keys("[").WaitFor(" 4:1")
	w.Keys("8", "G", "g", "m").WaitFor("28 « step 8", "base 28:1", "‹to new.txt:2")
	w.Keys("g", "m").WaitFor("8 » step 8", " 8:1")
}

func TestUncommittedWorkIsFollowedOntoItsCommit(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), ledger(t)
	repo.Write("agent.go", "package agent\n\nfunc Draft() {}\n").Write(".git/info/exclude", "*.log\n").Write("run.log", "noise\n")
	w := home.Start(harness.Options{Width: 120, Height: 30}, "cb", "open", repo.Dir, "--uncommitted").WaitFor("feature (uncommitted)", "1 file  +3")
	w.Keys("G", "c").Type("Name it better.").Keys("ctrl-s").WaitFor("1 thread").Keys("g", "s").WaitMatch(`(?s)Draft.*Draft`).Keys("esc")

	repo.Write("agent.go", "package agent\n\n// Draft drafts.\nfunc Draft() {}\n")
	w.WaitFor("The working tree has changed. 1 thread moved").Keys("M").WaitFor("The draft is here", "Draft drafts")
	repo.Commit("Add the agent")
	w.WaitFor("feature has moved to").Keys("M").WaitFor("The draft is here").WaitGone("(uncommitted)")
	if threads := reviewOf(home, repo, "threads", "--base", "HEAD~"); !strings.Contains(threads, `"path":"agent.go","side":"head","line":4`) {
		t.Errorf("the thread is not on the commit: %s", threads)
	}
}

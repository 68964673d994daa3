package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
)

// reviewOf runs cb review in a repository, and returns what it printed.
func reviewOf(home *harness.Home, repo *harness.Repo, verb string, args ...string) string {
	return home.Output("cb", append([]string{"review", verb, "-C", repo.Dir}, args...)...)
}

func awaitInReview(t *testing.T, home *harness.Home, repo *harness.Repo, text string) {
	t.Helper()
	subject := home.Output("cb", "call", "git.open", `{"repo":"`+repo.Dir+`"}`)
	harness.Eventually(t, "the store holds "+text, func() bool {
		return strings.Contains(home.Output("cb", "call", "store.watch", `{"once":true,"subject":`+subject+`}`), text)
	})
}

func TestReviewQuitInMidSentenceAmendAndSubmit(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3")
	w.Keys("]", "c").Type("Can it go **negative**?").Keys("tab", "tab", "ctrl-s").WaitFor("Can it go negative?", "question", "1 thread")
	w.Keys("space").WaitFor("special offer", "viewed 1/3")
	w.Keys("t", "k", "c").Type("This offer is 漢字 and I wond").WaitFor("I wond").Hangup()
	awaitInReview(t, home, repo, "I wond")

	repo.Replace("shop/long.txt", "item 1\n", "a new first line\nitem 1\n").Git("commit", "-qa", "--amend", "--no-edit")
	w = home.Open(repo).WaitFor("You have a draft on", "1 thread in place, 1 unsent")
	w.Keys("M").WaitFor("The draft is here", "viewed 1/3")
	w.Keys("A").Type("wond").Keys("enter").WaitMatch(`121   item 120.*\n.*unsent`)
	w.Keys("enter").Type("er why.").Keys("ctrl-s").WaitFor("I wonder why.", "2 threads")
	w.Keys("ctrl-s").Type("Two questions.").Keys("ctrl-s").WaitFor("choose a verdict")
	w.Keys("tab", "tab", "ctrl-s").WaitFor("Review submitted", "✓ request changes")
	shown := reviewOf(home, repo, "show", "--format", "markdown")
	for _, want := range []string{"request-changes", "Two questions.", "basket.go:7", "long.txt:121", "漢字 and I wonder why."} {
		if !strings.Contains(shown, want) {
			t.Errorf("the review lacks %q:\n%s", want, shown)
		}
	}
}

func TestResumeRestoresTabsAndPosition(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3").Keys("space").WaitFor("viewed 1/3")
	w.Keys("t", "4", "2", "G", "w").WaitFor("42:6").Keys("q").WaitExit(0)
	home.Open(repo).WaitFor("long.txt ×  long.txt ×", "42:6")
	home.Open(repo, "--file", "README.md").WaitFor("# The shop", "viewed 1/3")
	home.Start(harness.Options{}, "cb", "open").WaitFor("1 draft")
}

func TestBrowsingAndAnEmptyComposerLeaveNothing(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3").Keys("]", "]", "c").WaitFor("Comment on").Keys("esc", "ctrl-s").WaitFor("Submit the review")
	w.Keys("esc", "S").WaitFor("```suggestion").Keys("esc", "q").WaitExit(0)
	if listed := reviewOf(home, repo, "list"); listed != "" {
		t.Errorf("there is a review: %s", listed)
	}
}

func TestANarrowWindowStillWarnsBeforeASubmit(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "README.md", "-m", "No.", "--flag", "blocker")
	w := home.Open(repo).WaitFor("1 thread").Keys("c").Type("Half a thou").Keys("esc").WaitFor("1 unsent")
	w.Resize(64, 24).Keys("ctrl-s").WaitFor("1 open blocker, 1 unsent left out")
}

func TestThreadsAnywhereAndWhatCanBeDoneToThem(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := openWide(home, repo).WaitFor("+2 −3")
	w.Keys("enter", "k", "c").WaitFor("basket.go:5 (base)").Type("Why remove this?").Keys("ctrl-s").WaitFor("1 thread")
	w.Keys("d", "d").WaitMatch(`5 −     debug.*\n.*you`)
	w.Keys("C").Type("Needs tests.").Keys("ctrl-s").WaitFor("On the whole file", "●2")
	w.Keys("6", "G", "v", "j", "S").WaitFor("basket.go:6-7").Type(" // net").Keys("ctrl-s").WaitMatch(`\+ +sum \+= price - discount // net`)

	w.Keys("(", "(", "e").WaitFor("Edit on").Keys("ctrl-w").Type("a test.").Keys("ctrl-s").WaitFor("Needs a test.")
	w.Keys("r").Paste("first\r\nsecond \x1b]2;x\a").Keys("ctrl-s").WaitMatch(`│ first +│.*\n.*│ second`)
	w.Keys("F").WaitFor("blocker").Keys("ctrl-s").WaitFor("1 open blocker").Keys("esc").WaitGone("Submit the review")
	w.Keys("o").WaitFor("✓ resolved  Needs a test.").Keys("enter").WaitFor("o reopen")
	w.Keys(")", "X").WaitFor("Delete this comment?").Keys("enter", "n").WaitFor("3 threads")
	w.Keys("X", "y").WaitFor("2 threads").WaitGone("Why remove this?")
	w.Keys("P").WaitFor("Draft", "basket.go:6-7")
	if threads := reviewOf(home, repo, "threads"); !strings.Contains(threads, `- discount // net"`) {
		t.Errorf("the suggestion is not in %s", threads)
	}
}

func TestAWindowShowsWhatOthersWriteAndNeverOverwritesIt(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	first, second := home.Open(repo).WaitFor("+2 −3"), home.Open(repo).WaitFor("+2 −3")
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "From \x1b[31ma script", "--generated-by", "some-model")
	for _, w := range []*harness.Terminal{first, second} {
		w.WaitFor("From ^[[31ma script", "generated by some-model").Keys("e").WaitFor("Edit on")
	}
	first.Type(" one").Keys("ctrl-s").WaitGone("Edit on")
	second.WaitFor("script one").Type(" two").Keys("ctrl-s").WaitFor("changed elsewhere", "script two")
	second.Keys("ctrl-s").WaitGone("Edit on")
	first.WaitFor("script two")
}

func TestAnOpenWindowOffersToFollowItsBranch(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3").Keys("]", "c").Type("Is this right?").Keys("ctrl-s").WaitFor("1 thread")
	repo.Replace("shop/basket.go", "price - discount", "price * rate").Commit("Use a rate")
	w.WaitFor("discount has moved", "1 thread outdated").Keys("M").WaitFor("price * rate", "The draft is here")
	w.Keys(")").WaitFor("Outdated: written on shop/basket.go:7", "price - discount", "Is this right?")
}

func TestRepliesToASubmittedReviewWaitToBePosted(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "Mine")
	reviewOf(home, repo, "submit", "--verdict", "approve")
	w := home.Open(repo).WaitFor("✓ approve").Keys("r").Type("An afterthought").Keys("ctrl-s").WaitFor("1 to post")
	w.Keys(":").Type("post-replies").Keys("enter").WaitFor("Posted 1").WaitGone("pending")
	w.Keys("g", "b").WaitFor("browsing").Keys("g", "R").WaitFor("main ← discount  approve").Keys("enter").WaitFor("An afterthought")
}

func TestTextSurvivesAKilledWindowAndAKilledStore(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3").Keys("c").Type("typed before")
	awaitInReview(t, home, repo, "typed before")
	home.Kill(home.PID("cb-store"))
	w.Type(" and after")
	awaitInReview(t, home, repo, "typed before and after")
	home.Kill(home.PID("cb-view"))
	w.WaitExit(128 + int(syscall.SIGKILL))
	home.Open(repo).WaitFor("unsent", "typed before and after")
}

func TestASaveThatFailsKeepsTheText(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "Backed up")
	home.Output("cb", "review", "backup")
	_, store, _ := strings.Cut(home.Output("cb", "call", "store.status"), `"path":"`)
	store, _, _ = strings.Cut(store, `"`)
	home.Output("cb", "stop")
	if err := os.Truncate(store, 5000); err != nil {
		t.Fatal(err)
	}
	w := openWide(home, repo).WaitFor("Reviews cannot be saved")
	w.Keys("c").Type("precious words").Keys("ctrl-s").WaitFor("Not saved", "precious words").Keys("esc").WaitFor("unsent", "precious words")
	w.Keys("q").WaitExit(1).WaitFor("did not take this text", "precious words")
	if files, _ := filepath.Glob(filepath.Join(home.Dir, "data", "unsent-*.md")); len(files) != 1 {
		t.Errorf("the text is in the files %q", files)
	}
	w = openWide(home, repo).WaitFor("Reviews cannot be saved").Keys(":").Type("restore-backup").Keys("enter")
	w.WaitFor("newest good backup").Keys("y").WaitFor("Backed up").WaitGone("cannot be saved")
}

func TestTheEditorRunsOutsideTheRepository(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	editor := `EDITOR=edit() { case "$PWD:$PATH" in *` + repo.Dir + `*) echo ' inside';; *) echo ' outside';; esac >>"$1"; }; edit`
	w := home.With(editor, "VISUAL=", "PATH="+repo.Dir+"/bin:"+os.Getenv("PATH")).Open(repo).WaitFor("+2 −3")
	w.Keys("c").Type("It ran").Keys("ctrl-o").WaitFor("It ran outside", "Comment on")
	w.Keys("ctrl-z").WaitGone("outside").WaitFor("It ran")
}

func TestAHalfTypedSummaryComesBackAndNeverOverwritesAnother(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Open(repo).WaitFor("+2 −3").Keys("c").Type("other text").Keys("esc").WaitFor("1 unsent")
	w.Keys("ctrl-s").Type("mine").WaitFor("mine").Hangup()
	awaitInReview(t, home, repo, "mine")
	w = home.Open(repo).WaitFor("2 unsent").Keys("ctrl-s").WaitFor("Submit the review", "│ mine")
	reviewOf(home, repo, "summary", "-m", "theirs")
	w.Keys("tab", "ctrl-s").WaitFor("changed elsewhere").Keys("esc").WaitFor("was not saved")
	awaitInReview(t, home, repo, `"summary":"theirs"`)
	w.Keys("ctrl-s").WaitFor("│ mine").Keys("tab", "ctrl-s").WaitFor("theirs").Keys("ctrl-s").WaitFor("Review submitted")
	awaitInReview(t, home, repo, `"summary":"mine"`)
}

func TestTwoWindowsOnOneUnsentText(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	first, second := home.Open(repo).WaitFor("+2 −3"), home.Open(repo).WaitFor("+2 −3")

	first.Keys("c").Type("sent twice?")
	second.WaitFor("sent twice?").Keys("r").WaitFor("Comment on").Keys("ctrl-s").WaitFor("1 thread")
	first.Keys("ctrl-s").WaitGone("Comment on").WaitFor("1 thread")

	first.Keys("]", "c").Type("looks abandoned")
	second.WaitFor("looks abandoned").Keys("]", "X", "y").WaitGone("abandoned")
	first.Keys("esc")
	second.WaitFor("looks abandoned")

	repo.Replace("shop/basket.go", "- discount", "* rate").Commit("Outdate it")
	first.WaitFor("has moved").Keys("M").WaitFor("The draft is here")
	second.WaitFor("has moved").Keys("R").WaitFor("* rate", "1 unsent")
	for _, w := range []*harness.Terminal{first, second} {
		w.Keys("A").Type("aband").Keys("enter", "enter").WaitFor("Comment on")
	}
	first.Type(" by one").Keys("esc")
	second.Type(" by two").Keys("ctrl-s").WaitFor("2 threads")
	awaitInReview(t, home, repo, "abandoned by one")
}

func TestAReplyOutlivesItsThread(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "Soon gone", "--id", "doomed")
	w := home.Open(repo).WaitFor("Soon gone").Keys("r").Type("my answer")
	reviewOf(home, repo, "retract", "doomed")
	w.WaitGone("Soon gone").Keys("esc").WaitFor("1 unsent").Keys("r").WaitFor("Comment on shop/basket.go:5").Keys("ctrl-s")
	w.WaitFor("1 thread", "my answer")
}

func TestEditingKeepsASuggestion(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "Try", "--suggest", "var sum int")
	w := home.Open(repo).WaitFor("+ var sum int").Keys("e").Type(" this").Keys("ctrl-s").WaitGone("Edit on").WaitFor("Try this", "+ var sum int")
	w.Keys("e", "pgdown").Type("x").Keys("ctrl-s").WaitFor("the suggestion does not end")
}

func TestWhatAnEditorSavedSurvivesTheTerminal(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.With(`EDITOR=edit() { echo from the editor >"$1"; echo editing; read -r _; }; edit`, "VISUAL=").Open(repo)
	w.WaitFor("+2 −3").Keys("c", "ctrl-o").WaitFor("editing").Hangup()
	awaitInReview(t, home, repo, "from the editor")
}

func TestSubmitRefusesWhatIsUnlikelyToBeMeant(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	reviewOf(home, repo, "comment", "shop/basket.go:5", "-m", "Mine")
	for _, want := range []string{"only the user can submit it", "the draft is still at"} {
		got := home.Run("cb", "review", "submit", "-C", repo.Dir, "--verdict", "approve", "--author", "agent")
		if got.Code != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
		repo.Commit("Another")
	}
}

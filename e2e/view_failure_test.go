package e2e

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
)

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	repo.Git("checkout", "-q", "--orphan", "island")
	repo.Commit("Unrelated")
	for want, args := range map[string][]string{
		"git repository": {harness.TempDir(t)},
		"no-such-ref":    {"no-such-ref..main"},
		"merge base":     {"main...island"},
		"nowhere.go":     {"main", "--file", "nowhere.go"},
		"does not exist": {"./missing"},
	} {
		w := home.Start(harness.Options{Width: 300, Dir: repo.Dir}, "cb", append([]string{"open"}, args...)...)
		got := strings.TrimSpace(w.WaitExit(1).AssertRestored().Screen().String())
		if !strings.HasPrefix(got, "cb: ") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("cb open %s said %q, want one line about %q", args, got, want)
		}
	}
	if got := home.Run("cb", "open", repo.Dir); got.Code != 1 || !strings.Contains(got.Stderr, "needs a terminal") {
		t.Errorf("without a terminal: %+v", got)
	}
}

func TestWindowOutlivesItsServices(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	w := home.Open(shop(t)).WaitFor("+2 −3")
	for _, victim := range []func() int{
		func() int { return home.PID("cb-git") }, func() int { return home.PID("cb-intel") }, func() int { return home.Status().PID },
	} {
		home.Kill(victim())
		w.Keys("R").WaitFor("nothing has moved")
		w.WaitUntil("colours", func(s harness.Screen) bool { return s.CellOf("func").Fg != nil })
		w.Keys("}").WaitFor("special offer").Keys("{").WaitFor("basket.go")
	}
}

func TestTwoWindowsShareASupervisorAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	killed := home.Open(repo).WaitFor("+2 −3")
	viewer := home.PID("cb-view")
	closed, ended := home.Open(repo).WaitFor("+2 −3"), home.Open(repo).WaitFor("+2 −3")
	harness.Eventually(t, "three leases", func() bool { return len(home.Status().Leases) == 3 })

	home.Kill(viewer)
	killed.WaitExit(128 + int(syscall.SIGKILL)).AssertRestored()
	closed.Hangup()
	ended.Signal(syscall.SIGTERM).WaitExit(0).AssertRestored()
	harness.Eventually(t, "no lease", func() bool { return len(home.Status().Leases) == 0 })
	home.Output("cb", "stop")
	home.WaitEmpty()
}

func TestSuspendAndResume(t *testing.T) {
	t.Parallel()
	w := harness.NewHome(t).Shell(harness.Options{Dir: shop(t).Dir})
	w.Type("cb open\r").WaitFor("sum := 0").Keys("ctrl-z").WaitMatch(`Stopped.*\nsh>$`)
	w.Type("fg\r").WaitFor("sum := 0").Keys("}").WaitFor("special offer")
	w.Keys("q").WaitMatch(`^cb open\nsh>$`).Type("echo exit=$?\r").WaitFor("exit=0")
}

func TestRandomKeysDoNoHarm(t *testing.T) {
	t.Parallel()
	keys := append(strings.Split("jkhlwb0$gGg][}{][dzsiWBR/*nN:HLvyYfeE<>tTx?1pa.cCSreoFXAPM(),", ""),
		"enter", "enter", "esc", "esc", "esc", "tab", "ctrl-p", "ctrl-f", "ctrl-d", "ctrl-u", "ctrl-o", "backspace", "down", "pgdown")
	random := rand.New(rand.NewPCG(1, 2))
	w := openWide(harness.NewHome(t).With("VISUAL=true"), harness.Awkward(t), "base..head").WaitFor("22 files  +")
	for range 1500 {
		switch n := random.IntN(100); {
		case n == 0:
			w.Resize(1+random.IntN(160), 1+random.IntN(30))
		case n < 8:
			w.Click(random.IntN(80), random.IntN(24))
		default:
			w.Keys(keys[random.IntN(len(keys))])
		}
	}
	w.Resize(80, 24).Keys("esc", "esc", "esc", "?").WaitFor("next change, across files")
}

func TestATagCannotStandInForABranch(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t).Tag("discount").Write("latest.txt", "new\n").Commit("Latest")
	home.Open(repo, "discount").WaitExit(1).WaitFor("names both a tag and a branch")
	home.Open(repo).WaitFor("4 files").Keys("R").WaitFor("nothing has moved")
	home.Open(repo, "main").WaitFor("browsing").Keys(":").Type("heads/discount").Keys("enter").WaitFor("4 files")
}

func TestAnExactRangeStaysExactThroughItsReview(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t).Switch("main").Write("only-on-main.txt", "x\n").Commit("Diverge")
	w := home.Open(repo, "main..discount").WaitFor("4 files").Keys("C").Type("hello").Keys("ctrl-s").WaitFor("1 thread")
	w.Keys(":").Type("main").Keys("enter").WaitFor("browsing").Keys("g", "R").WaitFor("1 review").Keys("enter").WaitFor("4 files")
	w.Keys("R").WaitFor("nothing has moved", "4 files")
}

func TestACloneCanBeLeftOrCancelled(t *testing.T) {
	t.Parallel()
	left := make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		left <- struct{}{}
		<-r.Context().Done()
		left <- struct{}{}
	}))
	t.Cleanup(server.Close)
	home, repo := harness.NewHome(t), shop(t)
	for keys, want := range map[string]string{":" + repo.Dir + "\r": "main ← discount", "\x1b[27u": "Recent repositories"} {
		w := home.With("CB_PATIENCE=").Start(harness.Options{}, "cb", "open", server.URL+"/slow.git").WaitFor("Cloning")
		<-left
		w.Type(keys).WaitFor(want)
		<-left
		w.Keys("q").WaitExit(0)
	}
}

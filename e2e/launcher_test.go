package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// Most of these tests put a script in cb-view's place, so that it can misbehave on cue.

// takeTerminal switches on everything that a full-screen program might.
const takeTerminal = `stty raw -echo; printf '\033[?1049h\033[?1h\033[?25l\033[?7l\033[?1000;1002;1003;1006h\033[?1004;2004;9001h\033[>1u'; `

func openWith(t *testing.T, viewer string, args ...string) (*harness.Home, *harness.Terminal) {
	home := homeWithOwnPrograms(t)
	replaceProgram(home, "cb-view", viewer)
	return home, home.Start(harness.Options{Width: 160}, "cb", append([]string{"open"}, args...)...)
}

func TestOpenHandsOverToTheViewer(t *testing.T) {
	t.Parallel()
	home, term := openWith(t, `echo "$CB_PROFILE $CB_LIFELINE $*"; echo "cb: its own words" >&2; exit 2`, "a..b", "--profile=work")
	term.WaitExit(2).WaitFor("work 3 --theme=", "--repo="+home.Dir+" -- a..b", "cb: its own words")
	if strings.Contains(term.Raw(), "\x1b") {
		t.Errorf("cb touched a terminal that needed nothing: %q", term.Raw())
	}
	work := home.With("CB_PROFILE=work")
	harness.Eventually(t, "cb-git to start unasked", func() bool { return work.Service(api.ServiceGit).State == api.ServiceRunning })
	work.Output("cb", "stop")
}

func TestAServiceWithAHeadStartIsSupervisedLikeAnyOther(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	w := home.Open(shop(t)).WaitFor("+2 −3")
	early := home.Service(api.ServiceGit)
	if early.PID != home.PID("cb-git") || early.Restarts != 0 {
		t.Fatalf("the supervisor has %+v, and the processes are %+v", early, home.Processes())
	}
	w.Keys("q").WaitExit(0)
	home.Output("cb", "call", "git.recent")
	if now := home.Service(api.ServiceGit); now.PID != early.PID {
		t.Errorf("it ended with the window that started it: %+v", now)
	}
	home.Output("cb", "stop")
	home.WaitEmpty()
}

func TestOpenRestoresTheTerminalAfterAKill(t *testing.T) {
	t.Parallel()
	_, term := openWith(t, takeTerminal+`printf '\033[?2026h\033[38;2'; kill -KILL $$`)
	term.WaitExit(128 + int(syscall.SIGKILL)).AssertRestored().WaitMatch(`^cb: the window ended unexpectedly \(signal: killed\)`)
}

func TestOpenKeepsTheTraceOfACrash(t *testing.T) {
	t.Parallel()
	home, term := openWith(t, takeTerminal+`printf 'panic: oh\n\ngoroutine 1 [running]:\n' >&2; exit 2`)
	path := filepath.Join(home.Dir, "logs", "view.log")
	screen := term.WaitExit(2).AssertRestored().Screen()
	if got, want := strings.TrimSpace(screen.String()), "cb: the window crashed; the details are in "+path; got != want {
		t.Errorf("the screen holds %q, want %q", got, want)
	}
	if log, err := os.ReadFile(path); !strings.Contains(string(log), "panic: oh") {
		t.Errorf("the log holds %q, %v", log, err)
	}
}

func TestViewerEndsWithItsLauncher(t *testing.T) {
	t.Parallel()
	_, term := openWith(t, `trap '' HUP; echo ready; cat <&3; echo lifeline cut`)
	term.WaitFor("ready").Signal(syscall.SIGKILL).WaitFor("lifeline cut")
}

func TestOpenOutlastsAViewerThatIgnoresItsSignal(t *testing.T) {
	t.Parallel()
	_, term := openWith(t, `trap '' TERM; `+takeTerminal+`echo ready; exec cat`)
	term.WaitFor("ready").Signal(syscall.SIGTERM).WaitExit(128 + int(syscall.SIGKILL)).AssertRestored()
}

func TestOpenCanBeSuspended(t *testing.T) {
	t.Parallel()
	home := homeWithOwnPrograms(t)
	replaceProgram(home, "cb-view", `kill -TSTP 0; echo resumed`)
	home.Shell(harness.Options{}).Type("cb open\n").WaitMatch("Stopped|Suspended").Type("fg; echo code $?\n").WaitFor("resumed", "code 0")
}

func TestOpenWithoutAViewerSaysWhatToDo(t *testing.T) {
	t.Parallel()
	home := homeWithOwnPrograms(t)
	home.Output("rm", filepath.Join(home.Bin, "cb-view"))
	// The one on PATH must not be used.
	home.With("PATH="+harness.Bin(t)).Start(harness.Options{Width: 160}, "cb", "open").WaitExit(1).WaitFor("cb-view is missing", "install cb again")
}

func TestWindowsShareASupervisorAndOutliveIt(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Commit("Empty")
	for n := 1; n <= 5; n++ {
		repo.Write(fmt.Sprint(n, ".txt"), fmt.Sprintln("text", n))
	}
	repo.Commit("Five files")
	leases := func(n int) {
		t.Helper()
		harness.Eventually(t, fmt.Sprint(n, " leases"), func() bool { return len(home.Status().Leases) == n })
	}
	window, second := home.Open(repo, "HEAD").WaitFor("text 1"), home.Open(repo, "HEAD").WaitFor("text 1")
	leases(2)
	second.Hangup()
	leases(1)

	// A window reads one file ahead, so it takes two steps to be sure of a call.
	git := home.Service(api.ServiceGit).PID
	home.Kill(home.Status().PID)
	home.WaitDead(git)
	window.Keys("}").WaitFor("text 2").Keys("}").WaitFor("text 3")
	leases(1)
	home.Output("cb", "stop")
	window.Keys("}").WaitFor("text 4").Keys("}").WaitFor("text 5")
	leases(1)
	window.Keys("q").WaitExit(0).AssertRestored()
	stopEverything(t, home)
}

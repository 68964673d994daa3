package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// homeWithOwnPrograms returns a home with a copy of the programs, which the test may tamper with.
func homeWithOwnPrograms(t *testing.T) *harness.Home {
	bin := filepath.Join(harness.TempDir(t), "bin")
	home := harness.NewHome(t)
	home.Output("cp", "-R", home.Bin, bin)
	home.Bin = bin
	return home
}

// replaceProgram puts a shell script in a program's place. Another process writes it, since a file that this one had
// open could be inherited by a parallel test's child, and be busy.
func replaceProgram(home *harness.Home, name, script string) {
	home.Output("sh", "-c", `rm -f "$1" && printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"`, "-", filepath.Join(home.Bin, name), script)
}

// holdLease keeps a lease until the returned command ends.
func holdLease(home *harness.Home, title string) *harness.Terminal {
	return home.Start(harness.Options{}, "cb", "call", "cb.lease", fmt.Sprintf(`{"kind":"window","pid":1,"title":%q}`, title)).WaitFor("{}")
}

// useEveryService makes a call that passes through cb-intel and cb-git.
func useEveryService(t *testing.T, home *harness.Home) {
	t.Helper()
	repo := harness.NewRepo(t).Write("a.go", "package a\n").Commit("First")
	if out := home.Output("cb-intel", "-C", repo.Dir, "highlight", "HEAD", "a.go"); !strings.Contains(out, "keyword") {
		t.Fatalf("no colours in %s", out)
	}
}

// stopEverything checks that cb stop returns only when the services have gone. The supervisor may still be exiting.
func stopEverything(t *testing.T, home *harness.Home) {
	t.Helper()
	home.Output("cb", "stop")
	if left := slices.DeleteFunc(home.Processes(), func(p harness.Process) bool { return p.Name == "cb" }); len(left) > 0 {
		t.Errorf("cb stop left %v", left)
	}
	home.WaitEmpty()
}

func TestConcurrentStartersShareOneSupervisor(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for range 5 {
		pids := make([]int, 8)
		var starters sync.WaitGroup
		for i := range pids {
			starters.Go(func() {
				var status api.SupervisorStatus
				out, err := home.Command("cb", "call", "cb.status").CombinedOutput()
				if err != nil || json.Unmarshal(out, &status) != nil {
					t.Errorf("%v: %s", err, out)
				}
				pids[i] = status.PID
			})
		}
		starters.Wait()
		if len(slices.Compact(slices.Clone(pids))) != 1 {
			t.Fatalf("the starters met the supervisors %v", pids)
		}
		home.Kill(pids[0]) // the next round starts among stale sockets
	}
}

func TestStartersRaceWithStop(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for range 20 {
		var both sync.WaitGroup
		both.Go(func() {
			if out, err := home.Command("cb", "stop").CombinedOutput(); err != nil {
				t.Errorf("cb stop: %v: %s", err, out)
			}
		})
		// A method that is known only by name is not sent twice, so this one may be cut short.
		if r := home.Run("cb", "call", "git.recent"); r.Code != 0 && !strings.Contains(r.Stderr, "stopped before it finished") {
			t.Errorf("cb call: %s", r.Stderr)
		}
		both.Wait()
		home.Output("cb", "call", "git.recent")
	}
	stopEverything(t, home)
}

func TestProfilesAreSeparate(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	work := home.With("CB_PROFILE=work")
	home.Output("cb", "call", "git.recent")
	home.Output("cb", "call", "git.recent", "--profile", "work")
	a, b := home.Service(api.ServiceGit), work.Service(api.ServiceGit)
	if a.PID == b.PID || a.Log == b.Log || b.State != api.ServiceRunning {
		t.Fatalf("the profiles have %+v and %+v", a, b)
	}
	work.Output("cb", "stop")
	if home.Alive(b.PID) || !home.Alive(a.PID) {
		t.Errorf("stopping one profile left %v", home.Processes())
	}
}

func TestKilledServicesComeBack(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	useEveryService(t, home)
	for _, name := range []string{api.ServiceGit, api.ServiceIntel} {
		home.Kill(home.Service(name).PID)
		useEveryService(t, home)
		if service := home.Service(name); service.State != api.ServiceRunning || service.Restarts != 1 {
			t.Errorf("after a kill: %+v", service)
		}
	}
	stopEverything(t, home)
}

func TestKilledSupervisorTakesItsServicesAlong(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	useEveryService(t, home)
	home.Kill(home.Status().PID)
	home.WaitEmpty()
	useEveryService(t, home)
}

func TestCrashLoopIsReportedAndRecovers(t *testing.T) {
	t.Parallel()
	home := homeWithOwnPrograms(t)
	replaceProgram(home, "cb-git", "echo the reason >&2; sleep 600 & exit 3")
	result := home.Run("cb", "call", "git.recent")
	service := home.Service(api.ServiceGit)
	if !strings.Contains(result.Stderr, "keeps failing (exit status 3); see "+string(service.Log)) || service.Restarts != 4 {
		t.Fatalf("got %q, with %+v", result.Stderr, service)
	}
	if log, err := os.ReadFile(string(service.Log)); strings.Count(string(log), "the reason") != 5 {
		t.Errorf("the log holds %q, %v", log, err)
	}
	harness.Eventually(t, "the crashed service's children to go", func() bool { return len(home.Processes()) == 1 })

	home.Output("cp", filepath.Join(harness.Bin(t), "cb-git"), home.Bin)
	harness.Eventually(t, "the service to recover", func() bool { return home.Run("cb", "call", "git.recent").Code == 0 })
}

func TestStopEndsAStubbornNoisyService(t *testing.T) {
	t.Parallel()
	home := homeWithOwnPrograms(t)
	replaceProgram(home, "cb-git", "trap '' TERM; yes | head -c 5000000; sleep 600 & wait")
	caller := home.Start(harness.Options{}, "cb", "call", "git.recent")
	home.PID("sleep")
	log := string(home.Service(api.ServiceGit).Log)
	home.Output("cb", "stop")
	caller.WaitExit(1)
	home.WaitEmpty()
	if info, err := os.Stat(log); err != nil || info.Size() == 0 || info.Size() > 1<<20 {
		t.Errorf("the log is %+v, %v", info, err)
	}
}

func TestStopReachesASupervisorThatCannotAnswer(t *testing.T) {
	t.Parallel()
	for name, silence := range map[string]func(*harness.Home) error{
		"suspended":       func(h *harness.Home) error { return syscall.Kill(h.PID("cb"), syscall.SIGSTOP) },
		"without sockets": func(h *harness.Home) error { return os.RemoveAll(filepath.Join(h.Dir, "data", "run")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := harness.NewHome(t)
			useEveryService(t, home)
			if err := silence(home); err != nil {
				t.Fatal(err)
			}
			stopEverything(t, home)
		})
	}
}

func TestSupervisorLeavesWhenIdle(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t).With("CB_LINGER=1s")
	holder := holdLease(home, "a window")
	useEveryService(t, home)
	first := home.Status()
	harness.Eventually(t, "the lease to outlast the linger", func() bool { return time.Since(first.Started) > 1500*time.Millisecond })
	if pid := home.Status().PID; pid != first.PID {
		t.Fatalf("the supervisor %d became %d under a lease", first.PID, pid)
	}
	holder.Signal(syscall.SIGKILL)
	home.WaitEmpty()
	if _, err := os.Stat(filepath.Join(home.Dir, "data", "run")); err == nil {
		t.Error("the sockets were left behind")
	}
}

func TestSupervisorIsDetached(t *testing.T) {
	t.Parallel()
	home := homeWithOwnPrograms(t)
	replaceProgram(home, "cb-git", `pwd; (: </dev/tty) 2>/dev/null || echo no terminal; exec "`+harness.Bin(t)+`/cb-git" "$@"`)
	// The exit is seen only when no process has the terminal open, on a stray descriptor either.
	home.Start(harness.Options{}, "sh", "-c", "cb call git.recent 9>&1").WaitExit(0).Hangup()
	service := home.Service(api.ServiceGit)
	if log, err := os.ReadFile(string(service.Log)); string(log) != "/\nno terminal\n" || !home.Alive(service.PID) {
		t.Errorf("%+v wrote %q, %v", service, log, err)
	}
}

func TestDeepAndRelativeHomesWork(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t).With("CB_HOME=" + strings.Repeat("deep/", 30))
	defer home.Output("cb", "stop")
	useEveryService(t, home)
}

func TestAnotherBuild(t *testing.T) {
	t.Parallel()
	other := harness.TempDir(t)
	if err := harness.Make("build", "BIN="+other, "PROGRAMS=cb", "BUILD_ID=other"); err != nil {
		t.Fatal(err)
	}
	otherCB := filepath.Join(other, "cb")
	home := harness.NewHome(t)
	holder := holdLease(home, "my review")
	first := home.Status()

	busy := home.Run(otherCB, "call", "cb.status")
	if busy.Code != 1 || !strings.Contains(busy.Stderr, `another build of cb is running: close`) || !strings.Contains(busy.Stderr, `"my review"`) {
		t.Errorf("beside a window: %+v", busy)
	}
	if out := home.Output(otherCB, "status"); !strings.Contains(out, first.Build) {
		t.Errorf("status across builds: %s", out)
	}

	holder.Signal(syscall.SIGTERM)
	harness.Eventually(t, "the lease to end", func() bool { return len(home.Status().Leases) == 0 })
	if out := home.Output(otherCB, "call", "cb.status"); !strings.Contains(out, `"build":"other"`) {
		t.Errorf("an idle supervisor was not replaced: %s", out)
	}
	home.WaitDead(first.PID)
	stopEverything(t, home)

	// A program whose cb was replaced under it must say so, and not keep starting supervisors.
	mixed := homeWithOwnPrograms(t)
	mixed.Output("cp", otherCB, mixed.Bin)
	if r := mixed.Run("cb", "doctor"); r.Code != 1 || !strings.Contains(r.Stdout, "but cb is build other") {
		t.Errorf("cb doctor on mixed builds: %+v", r)
	}
	repo := harness.NewRepo(t).Write("a.go", "").Commit("First")
	if r := mixed.Run("cb-intel", "-C", repo.Dir, "highlight", "HEAD", "a.go"); r.Code != 1 || !strings.Contains(r.Stderr, "the installed cb is build other") {
		t.Errorf("mixed builds: %+v", r)
	}
}

func TestCommandsOnATerminalPrintSafeText(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Write("a.go", "var a // \x1b]2;title\a\n").Commit("First")
	run := func(program string, args ...string) *harness.Terminal {
		return home.Start(harness.Options{Width: 120, Height: 60, Dir: repo.Dir}, program, args...).WaitExit(0)
	}
	run("cb", "status").WaitFor("nothing is running")
	holdLease(home, "left\u202eright")
	screen := run("cb-intel", "highlight", "HEAD", "a.go").WaitFor("var a // ^[]2;title^G").Screen()
	if screen.CellOf("var").Fg == nil {
		t.Error("the keyword has no colour")
	}
	run("cb", "call", "git.show", fmt.Sprintf(`{"repo":%q,"rev":"HEAD","path":"a.go"}`, repo.Dir)).WaitFor("^[]2;title^G")
	run("cb", "status").WaitMatch(`^cb-git +running +\d+$`).WaitMatch(`^window +open +1 +left<U\+202E>right$`)
	run("cb", "doctor").WaitMatch(`^ok +git +git version`)
	run("cb", "stop").WaitFor("stopped the profile default")
}

func TestClosedPipeEndsACallQuietly(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Write("a", harness.Lines("line %d", 1, 100_000)).Commit("First")
	r := home.Run("sh", "-c", `cb call git.show "$0" | head -n 1`, fmt.Sprintf(`{"repo":%q,"rev":"HEAD","path":"a"}`, repo.Dir))
	if r != (harness.Result{Stdout: "line 1\n"}) {
		t.Errorf("got %+v", r)
	}
}

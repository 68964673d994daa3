//go:build linux && soak

// Package soak uses six windows at random for a while, as services are killed under them.
package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
)

var (
	length = flag.Duration("length", 3*time.Minute, "how long to go on")
	seed   = flag.Uint64("seed", rand.Uint64(), "decides the keys, the sizes and the victims, but not their timing")
)

// gestures are all that a reader does, but for leaving, changing settings, and altering what was written.
var gestures = strings.Split("j,k,h,l,w,b,G,g g,$,0,ctrl-d,pgup,pgdown,up,down,],],],[,},},{,),(,enter,tab,shift-tab,space,"+
	"d,z,s,i,W,m,B,f,T,P,t,x x t,g t,>,<,v,v j j y,Y,*,n,N,K,g d,g r,g n,g p,ctrl-o,L,g s,g o,g f,g l,g x,g N,g m,+,-,g a,g L esc,u,a,"+
	"A down esc,? down esc,/ r e t enter,ctrl-p a enter,ctrl-t T o enter,ctrl-f s u m enter,: 4 2 enter,! l s enter,R,ctrl-l,esc", ",")

func project(t *testing.T, windows int) *harness.Repo {
	repo := harness.NewRepo(t)
	write := func(version int) {
		for file := range 20 {
			code := fmt.Sprintf("// Total%d_%%[1]d adds.\nfunc Total%[1]d_%%[1]d(sum int) int {\n\treturn Total0_1(sum) + %%[1]d\n}\n", file)
			edited := strings.Replace(harness.Lines(code, 1, 100), "return", fmt.Sprint("sum -= ", version, "\n\treturn"), 1+file)
			repo.Write(fmt.Sprintf("pkg%d/a%d.go", file%4, file), "package a\n\n"+edited)
		}
		repo.Write("README.md", harness.Lines("## Part %d\n\nSome *text*, 漢字 and `code`.\n", version, 50))
	}
	write(0)
	repo.Commit("First")
	for i := range windows {
		repo.Switch("main").Branch(branch(i))
		write(i + 1)
		repo.Commit("Change").Rename("pkg1/a1.go", "b.go").Remove("pkg2/a2.go").Commit("Rearrange")
	}
	return repo
}

func branch(window int) string { return fmt.Sprint("change-", window) }

func TestSoak(t *testing.T) {
	t.Logf("-seed %d", *seed)
	const windows = 6
	// Random keys can start a reply and take it to the editor. They are typed ahead, and on a busy machine cb-intel is slow.
	home, repo, random := harness.NewHome(t).With("VISUAL=true", "CB_PATIENCE=1m"), project(t, windows), rand.New(rand.NewPCG(*seed, 0))
	t.Cleanup(harness.RemoveBuild)
	defer checkLogs(t, home)
	var open [windows]*harness.Terminal
	for i := range open {
		open[i] = home.Open(repo, ".", branch(i)).WaitFor(branch(i))
	}

	ctx, cancel := context.WithTimeout(t.Context(), *length)
	defer cancel()
	kills := make(chan int, 1)
	go func() { kills <- killServices(ctx, t, home) }()
	var written [windows][]string
	var memory []float64
	for round := 0; ctx.Err() == nil; round++ {
		for i, w := range open {
			wander(w, random)
			written[i] = append(written[i], fmt.Sprintf("note-%d-%d.", i, round))
			comment(w, written[i][round])
		}
		memory = append(memory, heapsOfSurvivors(home))
	}
	t.Logf("%d rounds, %d kills", len(memory), <-kills)

	for i, w := range open {
		w.Keys("q").WaitExit(0).AssertRestored()
		kept := home.Output("cb", "review", "threads", "-C", repo.Dir, "--head", branch(i))
		for _, note := range written[i] {
			if n := strings.Count(kept, `"body":"`+note); n != 1 {
				t.Errorf("%s is stored %d times", note, n)
			}
		}
	}
	home.Output("cb", "stop")
	home.WaitEmpty()

	// The first third fills caches, which are bounded.
	third := len(memory) / 3
	middle, last := mean(memory[third:2*third]), mean(memory[2*third:])
	t.Logf("heaps of the windows and the supervisor: %.0f MiB in the second third, %.0f MiB in the last", middle, last)
	if third == 0 || last > 1.2*middle {
		t.Errorf("memory grows, or there were too few rounds to tell: %.0f", memory)
	}
}

func wander(w *harness.Terminal, random *rand.Rand) {
	for range 40 {
		if w.Keys(strings.Fields(gestures[random.IntN(len(gestures))])...); random.IntN(10) == 0 {
			w.Resize(1+random.IntN(200), 1+random.IntN(60))
		}
	}
}

// comment also shows that the window still answers.
func comment(w *harness.Terminal, text string) {
	w.Resize(140, 40).Keys("esc", "esc", "esc", "g", "a", ":").Type("README.md:1").Keys("enter").WaitFor("Part")
	w.Keys("C").WaitFor("ctrl-s").Type(text).WaitFor(text).Keys("ctrl-s")
}

var anonymous = regexp.MustCompile(`RssAnon:\s+(\d+)`)

// heapsOfSurvivors adds up, in MiB, the private memory of the processes that are never killed.
func heapsOfSurvivors(home *harness.Home) (total float64) {
	for _, process := range home.Processes() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID))
		if match := anonymous.FindSubmatch(status); match != nil && (process.Name == "cb" || process.Name == "cb-view") {
			kibibytes, _ := strconv.Atoi(string(match[1]))
			total += float64(kibibytes) / 1024
		}
	}
	return total
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

func checkLogs(t *testing.T, home *harness.Home) {
	logs, _ := filepath.Glob(filepath.Join(home.Dir, "logs", "*"))
	if len(logs) == 0 {
		t.Error("there are no logs")
	}
	for _, log := range logs {
		if text, _ := os.ReadFile(log); regexp.MustCompile(`panic|fatal error`).Match(text) {
			t.Errorf("%s:\n%s", log, text)
		}
	}
}

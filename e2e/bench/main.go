// Bench measures cb beside its peers, and prints each ratio with its target.
//
// The things in a ratio are run in turn in every round and compared by their medians, so that a busy machine slows them
// alike. A miss does not change the exit code: timings are for people to judge.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/e2e/harness"
)

func main() {
	var b bench
	bin := flag.String("bin", "", "measure the programs in `DIR` (default: build them)")
	flag.IntVar(&b.rounds, "rounds", 15, "measure everything `N` times")
	repo := flag.String("repo", "", "use the repository at `PATH` for the startup, memory and changed rows; it is only read")
	small := flag.String("small", "", "with -repo, a change of about 24 files, as `BASE..HEAD`")
	large := flag.String("large", "", "with -repo, a change of about 501 files, as `BASE..HEAD`")
	only := flag.String("only", "", "measure only these `GROUPS`, separated by commas: "+strings.Join(groupNames(), ", "))
	flag.Parse()

	chosen := groupNames()
	if *only != "" {
		chosen = strings.Split(*only, ",")
	}
	for _, name := range chosen {
		if !slices.Contains(groupNames(), name) {
			usage("there is no group " + name)
		}
	}
	if (*repo != "") != strings.Contains(*small, "..") || (*repo != "") != strings.Contains(*large, "..") || b.rounds < 1 {
		usage("-repo, -small and -large go together, and -rounds is at least 1")
	}
	if _, err := exec.LookPath("tig"); err != nil && slices.Contains(chosen, "startup") {
		usage("the startup rows compare cb with tig; install it")
	}
	if *bin != "" {
		os.Setenv("CB_E2E_BIN", *bin)
	}

	b.Cleanup(harness.RemoveBuild)
	defer b.unwind(0)
	b.home = harness.NewHome(&b)
	if *repo == "" {
		b.small, b.large = b.ordinaryChanges()
	} else {
		dir, err := filepath.Abs(*repo)
		b.check(err)
		b.small, b.large = b.describe(dir, *small), b.describe(dir, *large)
	}
	printHeading()
	for _, group := range groups {
		if slices.Contains(chosen, group.name) {
			group.measure(&b)
		}
	}
}

func usage(problem string) {
	fmt.Fprintf(os.Stderr, "bench: %s (see -help)\n", problem)
	os.Exit(2)
}

// A bench is one run. It is the harness's T.
type bench struct {
	rounds       int
	home         *harness.Home
	small, large change
	cleanups     []func()
}

func (b *bench) Helper()          {}
func (b *bench) Cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...)
	b.unwind(0)
	os.Exit(1)
}

func (b *bench) check(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// unwind runs all but the first n clean-ups, latest first.
func (b *bench) unwind(n int) {
	for last := len(b.cleanups) - 1; last >= n; last = len(b.cleanups) - 1 {
		cleanup := b.cleanups[last]
		b.cleanups = b.cleanups[:last]
		cleanup()
	}
}

//go:build linux && limits

package limits

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"code-browser/e2e/harness"
)

var memoryCap = flag.Int("cap", 1024, "the MiB of writable memory that each process may have")

// confine puts the home's programs, and all that they start, under the cap. When the test ends, it logs which were largest.
func (w *world) confine(home *harness.Home) {
	programs, err := filepath.Glob(filepath.Join(home.Bin, "cb*"))
	w.must(err)
	home.Bin = harness.TempDir(w)
	for _, program := range programs {
		script := fmt.Sprintf("#!/bin/sh\nulimit -d %d && exec '%s' \"$@\"\n", *memoryCap*kib, program)
		w.must(os.WriteFile(filepath.Join(home.Bin, filepath.Base(program)), []byte(script), 0o755))
	}

	peaks := map[string]int{}
	var watching sync.WaitGroup
	watching.Go(func() {
		for tick := time.Tick(100 * time.Millisecond); w.Context().Err() == nil; <-tick {
			for _, process := range home.Processes() {
				peaks[process.Name] = max(peaks[process.Name], peakMiB(process.PID))
			}
		}
	})
	w.Cleanup(func() {
		watching.Wait()
		var report []string
		for _, name := range slices.SortedFunc(maps.Keys(peaks), func(a, b string) int { return cmp.Compare(peaks[b], peaks[a]) }) {
			if peaks[name] >= 50 {
				report = append(report, fmt.Sprint(name, " ", peaks[name]))
			}
		}
		if report != nil {
			w.Log("peak resident MiB:", strings.Join(report, ", "))
		}
		w.findCrashes(home)
		w.must(home.Command("cb", "stop").Run())
	})
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMiB is 0 for a process that has ended.
func peakMiB(pid int) (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := highWater.FindSubmatch(status); found != nil {
		size, _ = strconv.Atoi(string(found[1]))
	}
	return size / kib
}

// findCrashes reads the services' logs, since a call that is sent again can hide a crash.
func (w *world) findCrashes(home *harness.Home) {
	for _, service := range home.Status().Services {
		log, _ := os.ReadFile(string(service.Log)) // one that never ran has none
		if at := crash.FindIndex(log); at != nil || service.Restarts > 0 {
			w.Errorf("the %s service crashed: %.3000s", service.Name, log)
		}
	}
}

//go:build linux

package namespace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb-vm/internal/provider"
)

// patrol is how often the limits are looked at. A process can go over by what it takes in that time.
const patrol = 100 * time.Millisecond

// A warden enforces the limits on memory and disk. An ordinary user may have neither a cgroup nor a quota, so it
// polls, from outside where the sandbox cannot hinder it.
type warden struct {
	halted sync.Once
	agent  *provider.Process
	memory int64
	disk   *meter
}

func (w *warden) police(ctx context.Context, report func(string)) {
	go func() {
		every(ctx, func() { w.checkDisk(report) })
		w.checkDisk(report) // a command can be over before the first patrol
	}()
	proc, err := w.openProc()
	if err != nil {
		w.halt(report, "its memory cannot be watched: "+err.Error())
		return
	}
	defer proc.Close()
	every(ctx, func() { w.checkMemory(fmt.Sprint("/proc/self/fd/", proc.Fd()), report) })
}

// openProc returns the sandbox's own /proc. Processes there get killed, so it must never be the host's: this process
// is in that one, and an agent that has ended may have left its id to another.
func (w *warden) openProc() (*os.File, error) {
	proc, err := os.Open(fmt.Sprintf("/proc/%d/root/proc", w.agent.PID()))
	if err != nil {
		return nil, err
	}
	_, err = unix.Readlinkat(int(proc.Fd()), "self", make([]byte, 16))
	outside := errors.Is(err, unix.ENOENT)
	select {
	case <-w.agent.Done():
	default:
		if outside {
			return proc, nil
		}
	}
	proc.Close()
	return nil, errors.New("the agent has ended")
}

func every(ctx context.Context, check func()) {
	for tick := time.Tick(patrol); ; {
		select {
		case <-tick:
			check()
		case <-ctx.Done():
			return
		}
	}
}

// checkMemory kills the largest processes until the rest are within the limit.
func (w *warden) checkMemory(proc string, report func(string)) {
	dirs, _ := filepath.Glob(proc + "/[0-9]*")
	// The first measure is quick, and counts shared pages again for each process. The second is exact.
	var resident int64
	for _, dir := range dirs {
		resident += memoryOf(dir, "status", "RssAnon:", "RssShmem:")
	}
	if resident <= w.memory {
		return
	}
	shares, total := map[string]int64{}, int64(0)
	for _, dir := range dirs {
		if dir != proc+"/1" {
			shares[dir] = memoryOf(dir, "smaps_rollup", "Pss_Anon:", "Pss_Shmem:")
			total += shares[dir]
		}
	}
	for total > w.memory {
		var largest string
		for dir, share := range shares {
			if share >= shares[largest] {
				largest = dir
			}
		}
		report(fmt.Sprintf("a process was killed because the sandbox went over sandbox.memory_mib, which is %d", w.memory>>20))
		if process, err := os.Open(largest); err == nil {
			_ = unix.PidfdSendSignal(int(process.Fd()), unix.SIGKILL, nil, 0) // fails only if it has ended
			process.Close()
		}
		total -= shares[largest]
		delete(shares, largest)
	}
}

// memoryOf adds up some lines about a process, in bytes. One whose first thread has ended shows them only in the others.
func memoryOf(dir, file string, labels ...string) int64 {
	sum := kibibytes(dir+"/"+file, labels...)
	if sum == 0 {
		threads, _ := filepath.Glob(dir + "/task/*")
		for i := 0; sum == 0 && i < len(threads); i++ {
			sum = kibibytes(threads[i]+"/"+file, labels...)
		}
	}
	return sum << 10
}

// kibibytes adds up some lines of a file under /proc. A process that has ended has none.
func kibibytes(file string, labels ...string) (sum int64) {
	text, _ := os.ReadFile(file)
	for _, label := range labels {
		if _, rest, ok := strings.Cut(string(text), "\n"+label); ok {
			figure, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, _ := strconv.ParseInt(figure, 10, 64)
			sum += n
		}
	}
	return sum
}

// checkDisk stops the sandbox if it has written too much.
func (w *warden) checkDisk(report func(string)) {
	if free, err := freeSpace(w.disk.dir); err == nil && w.disk.over(free) {
		w.halt(report, fmt.Sprint("it wrote more than sandbox.disk_gib, which is ", w.disk.limit>>30))
	}
}

// halt reports only the first cause. Any later one follows from it.
func (w *warden) halt(report func(string), cause string) {
	w.halted.Do(func() {
		report("the sandbox was stopped because " + cause)
		w.agent.Stop()
	})
}

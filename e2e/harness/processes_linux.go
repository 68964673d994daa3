package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Processes lists the home's processes. A zombie has no environment, so it is not among them.
func (h *Home) Processes() (processes []Process) {
	entries, err := os.ReadDir("/proc")
	must(h.t, err)
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// What cannot be read has ended, or is another user's.
		environ, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ"))
		if slices.Contains(strings.Split(string(environ), "\x00"), "CB_HOME="+h.Dir) {
			name, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "comm"))
			processes = append(processes, Process{pid, strings.TrimSpace(string(name))})
		}
	}
	return processes
}

// Running reports whether a process may still hold files. One that is dying leaves Processes before it closes them, and
// its first thread is a zombie before the others have gone.
func Running(pid int) bool {
	status, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "status"))
	zombie := strings.Contains(string(status), "\nState:\tZ") && strings.Contains(string(status), "\nThreads:\t1\n")
	return err == nil && !zombie
}

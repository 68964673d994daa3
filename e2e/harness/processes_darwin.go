package harness

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Processes lists the home's processes. A zombie has no environment, so it is not among them.
func (h *Home) Processes() (processes []Process) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	must(h.t, err)
	for _, process := range all {
		pid := int(process.Proc.P_pid)
		// What cannot be read has ended, or is another user's.
		argsAndEnviron, _ := unix.SysctlRaw("kern.procargs2", pid)
		if slices.Contains(strings.Split(string(argsAndEnviron), "\x00"), "CB_HOME="+h.Dir) {
			processes = append(processes, Process{pid, unix.ByteSliceToString(process.Proc.P_comm[:])})
		}
	}
	return processes
}

// Running reports whether a process may still hold files. One that is dying leaves Processes before it closes them.
func Running(pid int) bool {
	const zombie = 5 // SZOMB in sys/proc.h
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && process.Proc.P_stat != zombie
}

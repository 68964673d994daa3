//go:build linux

package keeper

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

// niceness keeps a busy sandbox from slowing the window that watches it.
const niceness = 5

// confine gives up every privilege, for this process and all that it starts.
func confine(limits Limits) error {
	if err := os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0); err != nil {
		return err
	}
	for resource, most := range map[int]uint64{
		unix.RLIMIT_NPROC: uint64(limits.Processes), unix.RLIMIT_FSIZE: uint64(limits.FileBytes), unix.RLIMIT_CORE: 0,
	} {
		var limit unix.Rlimit
		err := unix.Getrlimit(resource, &limit)
		if most = min(most, limit.Max); err == nil {
			err = unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
		}
		if err != nil {
			return fmt.Errorf("cannot set a limit: %w", err)
		}
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("cannot drop capabilities: %w", err)
	}
	// The command has the same user, and could otherwise read and write the keeper's memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if !limits.SharedKernel {
		return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, niceness) // fails if it is lower already
	policy, err := filter()
	if err != nil {
		return err
	}
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy})
}

func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			break // past the last one
		} else if err != nil {
			return err
		}
	}
	header, none := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	_, _, errno := syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

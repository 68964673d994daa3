package confine

import (
	"fmt"
	"os"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// Process confines every thread. The seccomp filter is enough by itself, and is required. Landlock stands behind it
// as far as the kernel has it.
func Process() error {
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: MaxMemory, unix.RLIMIT_CORE: 0} {
		var limit unix.Rlimit
		err := unix.Getrlimit(resource, &limit)
		if most = min(most, limit.Cur); err == nil {
			err = unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
		}
		if err != nil {
			return fmt.Errorf("cannot limit memory: %w", err)
		}
	}
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("cannot apply Landlock: %w", err)
	}
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy()})
}

// policy allows what Go's runtime and the C library need to run threads and manage memory. All else fails with EPERM.
func policy() seccomp.Policy {
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			// A filter cannot see clone3's flags. Told that it is missing, the C library uses clone.
			{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
			{
				Action: seccomp.ActionAllow,
				Names: []string{
					"read", "write", "close", "exit", "exit_group",
					"brk", "mmap", "mremap", "munmap", "mprotect", "madvise",
					"futex", "sched_yield", "sched_getaffinity", "set_robust_list", "rseq", "getpid", "gettid",
					"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall",
					"clock_gettime", "nanosleep", "clock_nanosleep", "getrandom",
					"epoll_create1", "epoll_ctl", "epoll_pwait", "eventfd2",
				},
				NamesWithCondtions: []seccomp.NameWithConditions{
					{Name: "tgkill", Conditions: []seccomp.Condition{{Operation: seccomp.Equal, Value: uint64(os.Getpid())}}},
					{Name: "clone", Conditions: []seccomp.Condition{{Operation: seccomp.BitsSet, Value: unix.CLONE_THREAD}}},
				},
			},
		},
	}
}

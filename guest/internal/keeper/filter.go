//go:build linux

package keeper

import (
	"maps"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// forbidden are the system calls that reach past a namespace, or into parts of the kernel that builds and tests have
// no use for.
const forbidden = `
	mount umount2 pivot_root chroot mount_setattr move_mount open_tree open_tree_attr fsopen fsconfig fsmount fspick setns
	add_key request_key keyctl bpf perf_event_open userfaultfd fanotify_init open_by_handle_at lookup_dcookie
	init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff acct syslog vhangup
	quotactl quotactl_fd settimeofday clock_settime iopl ioperm modify_ldt uselib`

// absent are those that a filter cannot see into. Told that they are missing, programs use older ones.
const absent = `clone3 io_uring_setup io_uring_enter io_uring_register`

const newNamespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

// filter allows by name, so that a call that is newer than the library, or is made as another architecture, fails.
func filter() (seccomp.Policy, error) {
	info, err := arch.GetInfo("")
	if err != nil {
		return seccomp.Policy{}, err
	}
	equal := func(argument uint32, value uint64) seccomp.Condition {
		return seccomp.Condition{Argument: argument, Operation: seccomp.Equal, Value: value}
	}
	noNamespace := []seccomp.Condition{{Operation: seccomp.BitsNotSet, Value: newNamespaces}}
	conditional := []seccomp.NameWithConditions{
		{Name: "clone", Conditions: noNamespace},
		{Name: "unshare", Conditions: noNamespace},
		// A network namespace does not confine every family: vsock would reach the host's own hypervisor.
		{Name: "socket", Conditions: []seccomp.Condition{equal(0, unix.AF_UNIX)}},
		{Name: "socket", Conditions: []seccomp.Condition{equal(0, unix.AF_INET)}},
		{Name: "socket", Conditions: []seccomp.Condition{equal(0, unix.AF_INET6)}},
		{Name: "socket", Conditions: []seccomp.Condition{equal(0, unix.AF_NETLINK), equal(2, unix.NETLINK_ROUTE)}},
		{Name: "socketpair", Conditions: []seccomp.Condition{equal(0, unix.AF_UNIX)}},
	}
	allowed := maps.Clone(info.SyscallNames)
	for name := range strings.FieldsSeq(forbidden + " " + absent) {
		delete(allowed, name)
	}
	for _, call := range conditional {
		delete(allowed, call.Name)
	}
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: strings.Fields(absent)},
			{Action: seccomp.ActionAllow, Names: slices.Sorted(maps.Keys(allowed)), NamesWithCondtions: conditional},
		},
	}, nil
}

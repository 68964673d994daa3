//go:build linux

package keeper

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// The filter is interpreted here and never loaded, so that a broken one cannot make a forbidden call.
func TestFilter(t *testing.T) {
	policy, err := filter()
	if err != nil {
		t.Fatal(err)
	}
	program, err := policy.Assemble()
	if err != nil {
		t.Fatal(err)
	}
	machine, err := bpf.NewVM(program)
	if err != nil {
		t.Fatal(err)
	}
	native, _ := arch.GetInfo("")
	judge := func(architecture uint32, number int, args ...uint64) int {
		// The interpreter reads each word big-endian, where the kernel reads it as stored.
		data := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(number)), architecture)
		for _, arg := range append([]uint64{0}, append(args, 0, 0, 0, 0, 0, 0)...) {
			data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(data, uint32(arg)), uint32(arg>>32))
		}
		verdict, err := machine.Run(data)
		if err != nil {
			t.Fatal(err)
		}
		return verdict
	}
	const allow, deny, missing = unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_ERRNO | int(unix.EPERM), unix.SECCOMP_RET_ERRNO | int(unix.ENOSYS)

	for name, number := range native.SyscallNames {
		want := allow
		switch listed := func(list string) bool {
			return strings.Contains(" "+strings.Join(strings.Fields(list), " ")+" ", " "+name+" ")
		}; {
		case listed(absent):
			want = missing
		case listed(forbidden), listed("socket socketpair"):
			want = deny
		}
		if got := judge(uint32(native.ID), number); got != want {
			t.Errorf("%s: got %#x, want %#x", name, got, want)
		}
	}
	for what, c := range map[string]struct {
		number int
		args   []uint64
		want   int
	}{
		"TCP":                  {unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_STREAM}, allow},
		"IPv6":                 {unix.SYS_SOCKET, []uint64{unix.AF_INET6}, allow},
		"a pair":               {unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX}, allow},
		"listing interfaces":   {unix.SYS_SOCKET, []uint64{unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE}, allow},
		"netfilter":            {unix.SYS_SOCKET, []uint64{unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_NETFILTER}, deny},
		"vsock":                {unix.SYS_SOCKET, []uint64{unix.AF_VSOCK}, deny},
		"vsock with high bits": {unix.SYS_SOCKET, []uint64{unix.AF_VSOCK | unix.AF_INET<<32}, deny},
		"a thread":             {unix.SYS_CLONE, []uint64{unix.CLONE_VM | unix.CLONE_THREAD}, allow},
		"a new user namespace": {unix.SYS_CLONE, []uint64{unix.CLONE_NEWUSER | uint64(unix.SIGCHLD)}, deny},
		"unsharing users":      {unix.SYS_UNSHARE, []uint64{unix.CLONE_NEWUSER}, deny},
		"mount":                {unix.SYS_MOUNT, nil, deny},
		"keys":                 {unix.SYS_KEYCTL, nil, deny},
		"an unknown call":      {9999, nil, deny},
	} {
		if got := judge(uint32(native.ID), c.number, c.args...); got != c.want {
			t.Errorf("%s: got %#x, want %#x", what, got, c.want)
		}
	}
	if got := judge(unix.AUDIT_ARCH_I386, unix.SYS_READ); got == allow {
		t.Error("a call made as another architecture is allowed")
	}
}

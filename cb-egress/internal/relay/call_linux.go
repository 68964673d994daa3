package relay

import (
	"syscall"
	"unsafe"
)

// These sockets never block, so the scheduler need not hear of a call. On loopback a write includes the packet's
// delivery, and lasts long enough for the scheduler to wake another thread for nothing.

func read(fd uintptr, p []byte) (int, error)  { return call(syscall.SYS_READ, fd, p) }
func write(fd uintptr, p []byte) (int, error) { return call(syscall.SYS_WRITE, fd, p) }

func call(number, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}

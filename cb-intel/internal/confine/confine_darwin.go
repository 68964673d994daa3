package confine

// #cgo CFLAGS: -Wno-deprecated-declarations
// #include <sandbox.h>
//
// static int deny_all(char **failure) { return sandbox_init("(version 1) (deny default)", 0, failure); }
import "C"

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// Process puts the process in the system's sandbox, with nothing allowed.
func Process() error {
	var failure *C.char
	if C.deny_all(&failure) != 0 {
		return fmt.Errorf("cannot enter the system's sandbox: %s", C.GoString(failure))
	}
	go watchMemory()
	return nil
}

// watchMemory stands in for a resource limit, which macOS does not enforce.
func watchMemory() {
	for range time.Tick(100 * time.Millisecond) {
		var usage syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil && usage.Maxrss > MaxMemory {
			os.Exit(1)
		}
	}
}

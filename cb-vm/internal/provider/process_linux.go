package provider

import "syscall"

// dieWithParent follows the thread that forks. cb-vm locks no goroutine to a thread, so its threads last as long as it.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

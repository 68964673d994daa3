package provider

import "syscall"

// dieWithParent has no means here. The supervisor kills the process group of a service that dies.
func dieWithParent(*syscall.SysProcAttr) {}

// Probe tries the test's own file and sockets, confined or not, and prints what it managed.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"code-browser/cb-intel/internal/confine"
)

func main() {
	mode, file, unixSocket, tcpAddress := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	if mode == "confined" {
		if err := confine.Process(); err != nil {
			log.Fatal(err)
		}
	} else if mode == "child" {
		return
	}
	try := func(name string, err error) {
		if err == nil {
			fmt.Print(name, " ")
		}
	}
	dial := func(network, address string) error {
		_, err := net.Dial(network, address)
		return err
	}
	// Each attempt is made on a thread of its own, most of which start after the confinement.
	for _, attempt := range []func(){
		func() { _, err := os.ReadFile(file); try("read", err) },
		func() { _, err := os.Stat(file); try("stat", err) },
		func() { try("create", os.WriteFile(file+".new", nil, 0o600)) },
		func() { try("unix", dial("unix", unixSocket)) },
		func() { try("tcp", dial("tcp", tcpAddress)) },
		func() { try("exec", (&exec.Cmd{Path: self, Args: []string{self, "child", "", "", ""}}).Run()) },
		func() { try("signal", syscall.Kill(os.Getppid(), 0)) },
		func() { try("compute", nil) },
	} {
		var done sync.WaitGroup
		done.Go(func() {
			runtime.LockOSThread()
			attempt()
		})
		done.Wait()
	}
	if runtime.GOOS == "linux" {
		_, err = syscall.Mmap(-1, 0, confine.MaxMemory, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
		if (err == nil) == (mode == "confined") {
			log.Fatalf("mapping the whole allowance gave %v", err)
		}
	}
}

//go:build linux

// Package link opens the byte stream from the agent to its host.
package link

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/mdlayher/vsock"
	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// Inherited returns the socket that a namespace's agent is started with.
func Inherited() (io.ReadWriteCloser, error) {
	file := os.NewFile(3, "host")
	defer file.Close()
	return net.FileConn(file)
}

// Serial waits for the virtio port, which the kernel adds in the background and announces to nobody.
func Serial() (io.ReadWriteCloser, error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		names, _ := filepath.Glob("/sys/class/virtio-ports/*/name")
		for _, file := range names {
			if name, _ := os.ReadFile(file); string(name) == agent.PortName+"\n" {
				return os.OpenFile("/dev/"+filepath.Base(filepath.Dir(file)), os.O_RDWR, 0)
			}
		}
	}
	return nil, errors.New("the machine has no virtio port called " + agent.PortName)
}

// Vsock accepts one connection. No command has run by then, so it can only be the host's.
func Vsock() (io.ReadWriteCloser, error) {
	l, err := vsock.ListenContextID(unix.VMADDR_CID_ANY, agent.VsockPort, nil)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	return l.Accept()
}

//go:build linux

// Cb-sshd is the ssh server of a dev box. It listens on no port: its connections come from cb-vm, on its input.
package main

import (
	"fmt"
	"os"

	"code-browser/guest/internal/sshd"
	"code-browser/lib/agent"
	"code-browser/lib/build"
)

const usage = `cb-sshd is the ssh server of a dev box, and only cb-vm starts it. To reach a box:

  cb box ssh NAME`

func main() {
	var err error
	switch mode := os.Args[len(os.Args)-1]; mode {
	case "--version":
		fmt.Println(agent.SSHD, build.String())
	case "--help":
		fmt.Println(usage)
	case agent.SSHDServe, agent.SSHDServeSynced:
		err = sshd.Serve(mode == agent.SSHDServeSynced)
	case sshd.ModeSFTP:
		err = sshd.SFTP()
	default:
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cb-sshd:", err)
		os.Exit(1)
	}
}

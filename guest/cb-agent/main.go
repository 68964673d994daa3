//go:build linux

// Cb-agent is the first process of every sandbox. It builds the file system there and runs commands for cb-vm.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"code-browser/guest/internal/docker"
	"code-browser/guest/internal/keeper"
	"code-browser/guest/internal/link"
	"code-browser/guest/internal/rootfs"
	"code-browser/guest/internal/serve"
	"code-browser/lib/agent"
	"code-browser/lib/build"
)

const usage = `cb-agent is the first process of a sandbox, and only cb-vm starts it. To run a command in a sandbox:

  cb run -- COMMAND`

func main() {
	mode := os.Args[len(os.Args)-1]
	switch {
	case mode == "--version":
		fmt.Println("cb-agent", build.String())
	case mode == "--help":
		fmt.Println(usage)
	case os.Getpid() != 1 && !docker.IsHelper(mode): // anywhere else, its mounts would change a real machine
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	default:
		if err := run(mode); err != nil {
			fmt.Fprintln(os.Stderr, "cb-agent:", err)
			os.Exit(1)
		}
	}
}

func run(mode string) error {
	switch mode {
	case keeper.Mode:
		return keeper.Main()
	case docker.ModeDaemons:
		return docker.Daemons(os.Args[1])
	case docker.ModeAmend:
		return docker.Amend(os.Args[1:])
	case docker.ModeIdle:
		docker.Idle()
		return nil
	case docker.ModeDescribe:
		return docker.Describe()
	case agent.ModeProbe:
		return rootfs.Probe()
	case agent.ModeNamespace:
		return serveOn(link.Inherited)
	case agent.ModeSerial:
		return boot(link.Serial)
	case agent.ModeVsock:
		return boot(link.Vsock)
	}
	return errors.New(usage)
}

func boot(connect func() (io.ReadWriteCloser, error)) error {
	if err := rootfs.Boot(); err != nil {
		return err
	}
	return serveOn(connect)
}

func serveOn(connect func() (io.ReadWriteCloser, error)) error {
	host, err := connect()
	if err != nil {
		return fmt.Errorf("cannot reach the host: %w", err)
	}
	return serve.Host(host)
}

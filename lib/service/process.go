package service

import (
	"context"
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/unix"

	"code-browser/lib/build"
)

// Process returns the command that runs a service on a socket, with everything that it prints going to output.
func Process(ctx context.Context, name string, socket, lifeline, output *os.File) (*exec.Cmd, error) {
	program, err := build.Sibling("cb-" + name)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, Verb)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.ExtraFiles = []*os.File{ListenerFD - 3: socket, LifelineFD - 3: lifeline}
	return cmd, nil
}

// CloseStrays closes what the starter's own parent left open, such as the end of a pipe that somebody waits on.
// Every descriptor that is meant to be here is marked close-on-exec by now.
func CloseStrays() {
	entries, _ := os.ReadDir("/dev/fd") // without the directory, strays stay open until this process ends
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > unix.Stderr {
			if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
				unix.Close(fd)
			}
		}
	}
}

// Package service is the side of a program that the supervisor runs.
package service

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// Verb is the argument with which the supervisor starts a service.
const Verb = "service"

// The descriptors that a service inherits.
const (
	// ListenerFD is its socket, already listening.
	ListenerFD = 3
	// LifelineFD is a pipe that reaches EOF when the supervisor is gone.
	LifelineFD = 4
)

// Grace is how long a service may take to end once its lifeline is cut.
const Grace = 2 * time.Second

// A Setup registers a service's methods. If it returns a function, that runs after the last call has ended.
type Setup func(profile.Profile, *wire.Server) (shutdown func(), err error)

// Command returns the hidden command that serves a program's methods until the supervisor leaves.
func Command(setup Setup) *cobra.Command {
	return &cobra.Command{
		Use:    Verb,
		Short:  "Answer calls for the supervisor",
		Hidden: true,
		Args:   cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := cli.Profile(cmd)
			if err != nil {
				return err
			}
			return serve(cmd.Context(), p, setup)
		},
	}
}

func serve(ctx context.Context, p profile.Profile, setup Setup) error {
	socket := os.NewFile(ListenerFD, "listener")
	listener, err := net.FileListener(socket)
	if err != nil {
		return fmt.Errorf("only the supervisor can start a service; use cb call instead: %w", err)
	}
	socket.Close()

	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	syscall.CloseOnExec(LifelineFD)
	CloseStrays()
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(LifelineFD, "lifeline"))
		stop()
		// A supervisor that was killed cannot enforce the limit. A service leads a group that holds what it has started.
		time.Sleep(Grace)
		_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	}()

	go trimWhenQuiet(ctx)

	var server wire.Server
	shutdown, err := setup(p, &server)
	if err != nil {
		return err
	}
	if shutdown != nil {
		defer shutdown()
	}
	return server.Serve(ctx, listener)
}

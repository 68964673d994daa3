package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/cb-intel/internal/alone"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// A session is what a command runs with.
type session struct {
	ctx    context.Context
	cmd    *cobra.Command
	client *wire.Client
	repo   api.Path
	lease  string // cb-vm's token, for a command that uses a sandbox
}

// withSession makes a command use the running supervisor, whose tags may be built already, or else work alone.
func withSession(cmd *cobra.Command, run func(s session, args []string) error) *cobra.Command {
	return withSandbox(cmd, func() bool { return false }, run)
}

// withSandbox is withSession for a command that may need a sandbox. It then starts the supervisor, and holds a lease.
func withSandbox(cmd *cobra.Command, needed func() bool, run func(s session, args []string) error) *cobra.Command {
	cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		repo, p, err := target(cmd)
		if err != nil {
			return err
		}
		// These end the command by way of its clean-up.
		ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer release()
		signal.Ignore(syscall.SIGPIPE)
		s := session{ctx: ctx, cmd: cmd, repo: repo}
		connect := s.connect
		if needed() {
			connect = s.takeLease
		}
		stop, err := connect(p)
		if err == nil {
			defer stop()
			err = run(s, args)
		}
		if ctx.Err() != nil {
			return cli.Exit(1)
		}
		return err
	}
	return cmd
}

func (s *session) connect(p profile.Profile) (stop func(), err error) {
	s.client, stop = &wire.Client{Dial: p.Dial}, func() {}
	if status, failure := api.Status.Call(s.ctx, s.client, wire.None{}); failure != nil || status.Build != build.ID {
		s.client, stop, err = alone.Start(p, serve)
	}
	return stop, err
}

// takeLease holds the lease until the command's context ends.
func (s *session) takeLease(p profile.Profile) (stop func(), err error) {
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: s.cmd.CommandPath()})
	s.client = supervisor.Client()
	if s.lease, err = api.HoldSandboxes(s.ctx, s.client); err != nil {
		supervisor.Close()
		return nil, err
	}
	return supervisor.Close, nil
}

// note tells the user something that is no part of the list.
func (s session) note(format string, args ...any) {
	fmt.Fprintf(s.cmd.ErrOrStderr(), "cb-intel: %s\n", safetext.Line(fmt.Sprintf(format, args...)))
}

func (s session) at(rev string) api.RevParams { return api.RevParams{Repo: s.repo, Rev: rev} }

// between reads BASE and HEAD, or the one range that stands for them.
func (s session) between(args []string) (api.RangeParams, error) {
	if len(args) == 2 {
		return api.RangeParams{Repo: s.repo, Base: args[0], Head: args[1]}, nil
	}
	subject, err := api.GitOpen.Call(s.ctx, s.client, api.OpenParams{Repo: s.repo, Range: args[0]})
	return api.RangeParams{Repo: s.repo, Base: subject.Base.Commit, Head: subject.Head.Commit}, err
}

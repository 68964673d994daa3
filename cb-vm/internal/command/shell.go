package command

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/cb-vm/internal/screen"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

const bestShell = `if command -v bash >/dev/null; then PS1='sandbox:\w\$ ' exec bash --norc; fi; PS1='sandbox$ ' exec sh`

func shellCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "shell [flags] [[--] COMMAND...]",
		Short: "Open a terminal on a commit, in a new sandbox",
		Long: `Open a shell, or run a command that needs a terminal, in a new sandbox like that of cb run.

Programs there can draw on your terminal, but not reach your clipboard, window title or files through it.`,
		Example: `  cb shell
  cb shell --rev v2.0 --forward 3000
  cb shell -- python3`,
		RunE: func(cmd *cobra.Command, argv []string) error {
			if err := o.check(argv); err != nil {
				return err
			}
			if !term.IsTerminal(int(os.Stdin.Fd())) || !cli.OnTerminal() {
				return cli.Usagef("this needs a terminal; use cb run with a pipe or a file")
			}
			if len(argv) == 0 {
				argv = []string{"sh", "-c", bestShell}
			}
			s, err := o.open(cmd)
			if err != nil {
				return err
			}
			defer s.close()
			if err := s.offerPreviews(cmd); err != nil {
				return err
			}
			command, err := s.command(cmd.Context(), &o, argv)
			if err != nil {
				return err
			}
			where := "a " + s.sandbox.Provider + " sandbox"
			if container := (api.Run{Place: command.In, Image: command.Image}).Container(); container != "" {
				where = container + " in " + where
			}
			note("%s at %.7s, in %s; what you write here is discarded", s.subject.Repo.Name, s.sandbox.Commit, where)
			if command.In == api.PlaceDevcontainer {
				s.noteForwarded(cmd.Context())
			}
			result, err := s.interact(cmd.Context(), command)
			if err != nil {
				return err
			}
			explain(result)
			return exitLike(result)
		},
	}
	o.declare(cmd)
	return cmd
}

func (s *session) interact(ctx context.Context, command api.SandboxCommand) (api.Run, error) {
	// Whatever ends the call, the terminal is put back.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return api.Run{}, err
	}
	defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // fails only if the terminal is gone
	display := screen.NewDisplay(os.Stdout)
	defer display.Close()

	resized, sizes := make(chan os.Signal, 1), make(chan wire.Size)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	go func() {
		for range resized {
			sizes <- terminalSize()
		}
	}()
	command.Terminal = new(terminalSize())
	return api.VMExec.Call(ctx, s.client, api.VMExecParams{SandboxParams: s.params, SandboxCommand: command},
		wire.Streams{Stdin: os.Stdin, Stdout: display, Resize: sizes})
}

func terminalSize() wire.Size {
	columns, rows, _ := term.GetSize(int(os.Stdout.Fd())) // programs have their own defaults for a size of 0
	return wire.Size{Rows: uint16(rows), Columns: uint16(columns)}
}

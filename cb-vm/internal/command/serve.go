package command

import (
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/lib/build"
)

// serveCommand hands the whole command line to cb-server.
func serveCommand() *cobra.Command {
	handOver := func() error {
		program, err := build.Sibling("cb-server")
		if err != nil {
			return err
		}
		return fmt.Errorf("cannot run %s: %w", program, syscall.Exec(program, os.Args, os.Environ()))
	}
	cmd := &cobra.Command{
		Use:                "serve",
		Short:              "Offer this machine's sandboxes over a REST API",
		DisableFlagParsing: true,
		RunE:               func(*cobra.Command, []string) error { return handOver() },
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			cobra.CompErrorln(handOver().Error())
			return nil, cobra.ShellCompDirectiveError
		},
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { cmd.PrintErrln(handOver()) })
	return cmd
}

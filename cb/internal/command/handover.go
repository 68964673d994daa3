package command

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/lib/build"
)

// handOver returns a command that leaves everything to another program, help and completion included. That program is
// started under the name alias, with the verb before the user's arguments.
func handOver(use, short, program, alias string, verb ...string) *cobra.Command {
	// become returns only if it fails.
	become := func(args ...[]string) error {
		path, err := build.Sibling(program)
		if err != nil {
			return err
		}
		err = syscall.Exec(path, append([]string{alias}, slices.Concat(args...)...), os.Environ())
		return fmt.Errorf("cannot run %s: %w; install cb again", path, err)
	}
	cmd := &cobra.Command{
		Use:                use,
		Short:              short,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return become(verb, args) },
		ValidArgsFunction: func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
			_ = become([]string{cobra.ShellCompRequestCmd}, verb, args, []string{partial})
			return nil, cobra.ShellCompDirectiveError
		},
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		topic := os.Args[slices.Index(os.Args, use)+1:] // cobra's help command passes none of it on
		cmd.PrintErrln("cb:", become(verb, topic, []string{"--help"}))
	})
	return cmd
}

package command

import (
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/lib/build"
)

// reviewCommand leaves everything to cb-store, help and completion included.
func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                "review",
		Short:              "Read and write reviews",
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return becomeStore(args...) },
		ValidArgsFunction: func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
			_ = becomeStore(append(append([]string{cobra.ShellCompRequestCmd}, args...), partial)...)
			return nil, cobra.ShellCompDirectiveError
		},
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { cmd.PrintErrln("cb:", becomeStore("--help")) })
	return cmd
}

// becomeStore returns only if it fails.
func becomeStore(args ...string) error {
	program, err := build.Sibling("cb-store")
	if err != nil {
		return err
	}
	err = syscall.Exec(program, append([]string{"cb review"}, args...), os.Environ())
	return fmt.Errorf("cannot run %s: %w; run make install again", program, err)
}

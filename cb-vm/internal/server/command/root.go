// Package command is the command line of cb-vm serve.
package command

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
)

// Root returns the part of cb-vm that is under serve.
func Root() *cobra.Command {
	root := &cobra.Command{Use: "cb-vm", Short: "The server that cb-vm serve runs"}
	serve := serveCommand()
	serve.AddCommand(tokenCommand())
	root.AddCommand(serve)
	return root
}

func dataDir(p profile.Profile) string { return filepath.Join(p.Data, "server") }

// withStore is for commands that work whether or not a server is running.
func withStore(run func(cmd *cobra.Command, args []string, store *state.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		store, err := state.Open(dataDir(p))
		if err != nil {
			return err
		}
		defer store.Close()
		return run(cmd, args, store)
	}
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, "cb-vm: "+format+"\n", args...) }

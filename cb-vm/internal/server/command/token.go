package command

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/cli"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Say who may use the server",
		Long:  "Each token sees only what it has made. A change takes effect at once, whether or not the server is running.",
		Example: `  (umask 077; cb-vm serve token create laptop >token)
  cb-vm serve token revoke laptop`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	list := &cobra.Command{Use: "list", Short: "List the tokens", Args: cli.Args(), RunE: withStore(listTokens)}
	cli.JSONFlag(list)
	cmd.AddCommand(grantCommands()...)
	cmd.AddCommand(list, &cobra.Command{
		Use: "create NAME", Short: "Make a token, and print its secret this once",
		Args: cli.Args("NAME"), RunE: printSecret((*state.Store).CreateToken),
	}, &cobra.Command{
		Use: "rotate NAME", Short: "Replace a token's secret, or bring back one that was revoked",
		Args: cli.Args("NAME"), RunE: printSecret((*state.Store).RotateToken),
	}, &cobra.Command{
		Use: "revoke NAME", Short: "End a token's connections and builds, destroy its sandboxes and stop its boxes",
		Args: cli.Args("NAME"),
		RunE: withStore(func(_ *cobra.Command, args []string, store *state.Store) error { return store.RevokeToken(args[0]) }),
	})
	return cmd
}

func printSecret(issue func(*state.Store, string) (string, error)) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, args []string, store *state.Store) error {
		secret, err := issue(store, args[0])
		if err != nil {
			return err
		}
		if cli.OnTerminal() {
			note("save this now; only its hash is kept")
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
		return err
	})
}

func listTokens(cmd *cobra.Command, _ []string, store *state.Store) error {
	tokens, err := store.Tokens()
	if err != nil {
		return err
	}
	return cli.Print(cmd, func(t state.Token) []string {
		standing := "valid"
		if t.Revoked {
			standing = "revoked"
		}
		return []string{t.Name, standing, t.Created.Local().Format(time.DateOnly)}
	}, tokens...)
}

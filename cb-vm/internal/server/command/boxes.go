package command

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/server/boxes"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/forge"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/server/web"
	"code-browser/lib/cli"
)

type boxFlags struct {
	options                boxes.Options
	appHost, appID, appKey string
}

func (f *boxFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.options.StopAfter, "box-stop-after", 15*time.Minute, "stop a box that has been idle for `DURATION`; 0 for never")
	flags.DurationVar(&f.options.RemoveAfter, "box-remove-after", 7*24*time.Hour,
		"remove a stopped box's machine, but not its home and workspace, once it has been idle for `DURATION`; 0 for never")
	flags.StringVar(&f.appID, "github-app-id", "", "mint boxes' credentials with the GitHub App that has this `ID`")
	flags.StringVar(&f.appKey, "github-app-key", "", "read the GitHub App's private key from `FILE`")
	flags.StringVar(&f.appHost, "github-app-host", "github.com", "find the GitHub App on `HOST[:PORT]`")
	cmd.MarkFlagsRequiredTogether("github-app-id", "github-app-key")
}

func (f *boxFlags) add(ctx context.Context, machines *fleet.Fleet, server *web.Server) (err error) {
	if f.options.StopAfter < 0 || f.options.RemoveAfter < 0 {
		return cli.Usagef("--box-stop-after and --box-remove-after cannot be below zero")
	}
	if f.appID != "" {
		if f.options.App, err = forge.LoadApp(f.appHost, f.appID, f.appKey); err != nil {
			return err
		}
	}
	mode, err := boxes.Add(ctx, machines, f.options)
	if err == nil {
		mode.Route(server)
	}
	return err
}

func grantCommands() []*cobra.Command {
	list := &cobra.Command{
		Use: "grants", Short: "List who may use the GitHub App for what", Args: cli.Args(),
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *state.Store) error {
			grants, err := store.Grants()
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(g state.Grant) []string { return []string{g.Token, g.Repositories} }, grants...)
		}),
	}
	cli.JSONFlag(list)
	return []*cobra.Command{list, {
		Use: "grant NAME OWNER/REPOSITORY", Short: "Let a token's boxes use the GitHub App for a repository, or for OWNER/*",
		Args: cli.Args("NAME", "OWNER/REPOSITORY"), RunE: changeGrant((*state.Store).AddGrant),
	}, {
		Use: "ungrant NAME OWNER/REPOSITORY", Short: "Take a grant back, from running boxes too",
		Args: cli.Args("NAME", "OWNER/REPOSITORY"), RunE: changeGrant((*state.Store).RemoveGrant),
	}}
}

func changeGrant(change func(*state.Store, state.Grant) error) func(*cobra.Command, []string) error {
	return withStore(func(_ *cobra.Command, args []string, store *state.Store) error {
		repositories, err := forge.ParseGrant(args[1])
		if err != nil {
			return cli.Usagef("%v", err)
		}
		return change(store, state.Grant{Token: args[0], Repositories: repositories})
	})
}

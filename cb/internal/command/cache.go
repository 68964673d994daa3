package command

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// maxDays bounds --days, at a century.
const maxDays = 36500

func cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "List and prune the clones of remote repositories",
		Example: `  cb cache
  cb cache prune                               those not opened for 30 days
  cb cache prune https://git.example/team/app`,
		Args: cli.Args(),
		RunE: withProfile(listClones),
	}
	cli.JSONFlag(cmd)
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the clones, last used first", Args: cli.Args(), RunE: withProfile(listClones)},
		pruneCommand())
	return cmd
}

func listClones(cmd *cobra.Command, p profile.Profile, _ []string) error {
	session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb cache"})
	defer session.Close()
	clones, _, err := api.GitClones.Collect(cmd.Context(), session.Client(), wire.None{})
	if err != nil {
		return err
	}
	if len(clones) == 0 {
		tell(cmd, "the cache holds no clones")
	}
	return cli.Print(cmd, cloneColumns, clones...)
}

func cloneColumns(c api.CachedClone) []string {
	kept := ""
	if c.Kept > 0 {
		kept = fmt.Sprintf("reviewed commits: %d", c.Kept)
	}
	return []string{
		cmp.Or(c.URL, string(c.Location)), fmt.Sprintf("%.1f MiB", float64(c.Bytes)/(1<<20)), "used " + c.Used.Local().Format(time.DateOnly), kept,
	}
}

func pruneCommand() *cobra.Command {
	var days int
	var all, force bool
	cmd := &cobra.Command{
		Use:   "prune [URL...]",
		Short: "Remove the named clones, or else those not used lately",
		Long: `Remove the named clones, or else those not used lately.

A clone with commits that reviews refer to is spared, since the remote may no longer have them.`,
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, urls []string) error {
			switch {
			case days < 0 || days > maxDays:
				return cli.Usagef("--days takes a number from 0 to %d", maxDays)
			case len(urls) > 0 && (all || cmd.Flags().Changed("days")):
				return cli.Usagef("give either URLs, or --all or --days")
			case all:
				days = -maxDays // whatever the clock said when they were used
			}
			return prune(cmd, p, api.PruneParams{URLs: urls, UsedBefore: time.Now().AddDate(0, 0, -days), Force: force})
		}),
	}
	cmd.Flags().IntVar(&days, "days", 30, "remove those not used for `N` days")
	cmd.Flags().BoolVar(&all, "all", false, "remove them however lately they were used")
	cmd.Flags().BoolVar(&force, "force", false, "remove even those with commits that reviews refer to")
	cmd.MarkFlagsMutuallyExclusive("days", "all")
	return cmd
}

func prune(cmd *cobra.Command, p profile.Profile, params api.PruneParams) error {
	session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb cache prune"})
	defer session.Close()
	list := cli.NewList(cmd, func(c api.Pruned) []string {
		if c.Removed {
			return append([]string{"removed"}, cloneColumns(c.CachedClone)...)
		}
		return append(append([]string{"spared"}, cloneColumns(c.CachedClone)...), "--force removes it")
	})
	picked := false
	_, err := api.GitPrune.Call(cmd.Context(), session.Client(), params, func(c api.Pruned) error {
		picked = true
		return list.Add(c)
	})
	if err == nil && !picked {
		tell(cmd, "nothing to remove")
	}
	return cmp.Or(list.Flush(), err)
}

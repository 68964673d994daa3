package command

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/wire"
)

func disksCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disks",
		Short: "List and prune the images and dependencies that are kept for later sandboxes",
		Example: `  cb-vm disks
  cb-vm disks prune -C .
  cb-vm disks prune --all`,
		Args: cli.Args(),
		RunE: listDisks,
	}
	cli.JSONFlag(cmd)
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List what is kept", Args: cli.Args(), RunE: listDisks}, pruneDisksCommand())
	return cmd
}

func listDisks(cmd *cobra.Command, _ []string) error {
	return printDisks(cmd, func(client *wire.Client, add func(api.KeptDisk) error) error {
		_, err := api.VMDisks.Call(cmd.Context(), client, wire.None{}, add)
		return err
	})
}

func pruneDisksCommand() *cobra.Command {
	var repo string
	var all bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove what is kept for one repository, or for all",
		Args:  cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return printDisks(cmd, func(client *wire.Client, add func(api.KeptDisk) error) (err error) {
				var params api.VMPruneDisksParams
				if !all {
					if params.Repo, err = openargs.Directory(cmd.Context(), client, repo); err != nil {
						return err
					}
				}
				_, err = api.VMPruneDisks.Call(cmd.Context(), client, params, add)
				return err
			})
		},
	}
	cmd.Flags().StringVarP(&repo, "repo", "C", ".", "prune the repository that `DIR` is in, or the one at a URL")
	cmd.Flags().BoolVar(&all, "all", false, "prune every repository, and have the scratch template built again")
	cmd.MarkFlagsMutuallyExclusive("repo", "all")
	return cmd
}

func printDisks(cmd *cobra.Command, call func(*wire.Client, func(api.KeptDisk) error) error) error {
	p, err := cli.Profile(cmd)
	if err != nil {
		return err
	}
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: cmd.CommandPath()})
	defer supervisor.Close()
	list := cli.NewList(cmd, func(d api.KeptDisk) []string {
		return []string{
			string(d.Kind), d.Provider, fmt.Sprintf("%.1f MiB", float64(d.Bytes)/(1<<20)), "used " + d.Used.Local().Format(time.DateOnly),
			fmt.Sprintf("%.12s", d.Commit), cmp.Or(d.Problem, string(d.Repo)),
		}
	})
	err = call(supervisor.Client(), list.Add)
	return cmp.Or(list.Flush(), err)
}

package command

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/profile"
)

func fetchCommand() *cobra.Command {
	var repo, remote string
	cmd := &cobra.Command{
		Use:   "fetch [PATH|URL]",
		Short: "Fetch a checkout's remote, or update the cache's clone of a URL",
		Long: `Fetch, and list the refs that changed.

In a checkout this writes objects and remote-tracking branches and nothing else, and runs nothing that the checkout
configures. For a URL it makes the clone's branches and tags the remote's, cloning first if need be.`,
		Example: `  cb fetch
  cb fetch --remote alice
  cb fetch https://git.example/team/app`,
		Args: cli.Args("[PATH|URL]"),
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, args []string) error {
			if len(args) == 1 && repo != "" {
				return cli.Usagef("give the repository once, as PATH or with -C")
			} else if len(args) == 1 {
				repo = args[0]
			}
			return fetch(cmd, p, cmp.Or(repo, "."), remote)
		}),
	}
	cmd.Flags().StringVarP(&repo, "repo", "C", "", "use the repository that `DIR` is in, in place of PATH")
	cmd.Flags().StringVar(&remote, "remote", "", "fetch the checkout's remote called `NAME` (default: the setting repository.primary_remote)")
	cli.JSONFlag(cmd)
	return cmd
}

func fetch(cmd *cobra.Command, p profile.Profile, arg, remote string) error {
	session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb fetch"})
	defer session.Close()
	repo, err := describeRepository(cmd, session.Client(), arg)
	if err != nil {
		return err
	}
	if repo.Location == "" {
		_, err := openargs.Directory(cmd.Context(), session.Client(), arg)
		if err == nil {
			tell(cmd, "cloned "+repo.URL)
		}
		return err
	}
	layers := userLayers(p)
	layers.Location = repo.Address()
	params := api.FetchParams{
		Repo: repo.Location, Remote: cmp.Or(remote, layers.Resolve().Repository.PrimaryRemote), Access: api.OwnAccess(),
	}
	var meter openargs.Meter
	fetched, err := api.GitFetch.Call(cmd.Context(), session.Client(), params, meter.Show)
	if meter.Clear(); err != nil {
		return err
	}
	if len(fetched.Updates) == 0 {
		tell(cmd, "up to date")
	}
	return cli.Print(cmd, updateColumns, fetched.Updates...)
}

func updateColumns(u api.RefUpdate) []string {
	const short = 8
	name := strings.TrimPrefix(u.Ref, "refs/")
	switch {
	case u.Old == "":
		return []string{"new", name, u.New[:short]}
	case u.New == "":
		return []string{"deleted", name, u.Old[:short]}
	}
	return []string{"moved", name, u.Old[:short] + " → " + u.New[:short]}
}

// tell gives a person the news that an empty list gives a program.
func tell(cmd *cobra.Command, news string) {
	if !cli.WantsJSON(cmd) {
		_ = cli.Print(cmd, func(line string) []string { return []string{line} }, news) // there is nowhere to report a failure
	}
}

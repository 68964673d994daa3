// Package command is cb-intel's command line, and its service.
package command

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/service"
)

// Root returns the cb-intel command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-intel",
		Short: "Understand the code in a revision",
		Long: `cb-intel knows the structure of a revision's code: its definitions, what a change does to them, where names are
defined and used, and the colours of its syntax. It reads files through cb-git, and parses them in confined workers.
Indexers and language servers add what only types can tell. They run in a sandbox, never on the host.

` + cli.RangeHelp,
		Example: `  cb-intel symbols main...HEAD
  cb-intel outline HEAD main.go
  cb-intel def HEAD main.go:42:9
  cb-intel index HEAD --base main && cb-intel impact main HEAD`,
	}
	root.PersistentFlags().StringP("repo", "C", ".", "read the repository that `DIR` is in")
	root.AddCommand(outlineCommand(), symbolsCommand(), defCommand(), refsCommand(), findCommand(), highlightCommand(), service.Command(serve))
	root.AddCommand(hoverCommand(), projectsCommand(), indexCommand(), logCommand(), impactCommand())
	return root
}

// target returns the repository and the profile that a command line selects.
func target(cmd *cobra.Command) (api.Path, profile.Profile, error) {
	repo, err := filepath.Abs(cmd.Flag("repo").Value.String())
	if err != nil {
		return "", profile.Profile{}, err
	}
	p, err := cli.Profile(cmd)
	return api.Path(repo), p, err
}

// Package command is cb's command line.
package command

import (
	"github.com/spf13/cobra"

	"code-browser/cb/internal/supervisor"
	"code-browser/cb/internal/window"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/profile"
)

// Root returns the cb command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb",
		Short: "Read and review changes in the terminal",
		Long: `cb shows a change in whole files, with the changed lines marked. It runs a repository's code only in a sandbox, and
writes nothing to one but a fetch that you ask for. Its background services start when a window needs them, and leave
soon after the last one closes.`,
		Example: `  cb open .               the current branch's change
  cb open v1.0..v2.0      the change between two tags
  cb review threads       what has been said about the change
  cb run -- make test     run its tests in a sandbox
  cb status               what is running
  cb doctor               check the installation and the terminal`,
	}
	root.AddCommand(openCommand(), statusCommand(), stopCommand(), doctorCommand(), callCommand(), superviseCommand())
	root.AddCommand(configCommand(), fetchCommand(), cacheCommand())
	root.AddCommand(
		handOver("review", "Read and write reviews", "cb-store", "cb review"),
		handOver("mcp", "Give a coding agent tools to review with", "cb-mcp", "cb mcp"),
		handOver("box", "Work in dev boxes on a server", "cb-vm", "cb", "box"),
		handOver("run", "Run a command on a commit, in a new sandbox", "cb-vm", "cb", "run"),
		handOver("preview", "Show a sandbox's web server in your browser", "cb-vm", "cb", "preview"),
		handOver("template", "Build the disks that a server's sandboxes and boxes start from", "cb-vm", "cb", "template"),
		handOver("shell", "Open a terminal on a commit, in a new sandbox", "cb-vm", "cb", "shell"))
	return root
}

// withProfile adapts a command's body that needs the selected profile.
func withProfile(run func(*cobra.Command, profile.Profile, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		return run(cmd, p, args)
	}
}

func openCommand() *cobra.Command {
	open := openargs.Command("cb open", func(cmd *cobra.Command, req openargs.Request) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		return window.Open(cmd.Context(), p, req)
	})
	open.SuggestFor = []string{".", "browse", "diff", "show", "view"}
	return open
}

func superviseCommand() *cobra.Command {
	return &cobra.Command{
		Use:    launch.Verb + " SOCKET...",
		Short:  "Be the supervisor",
		Hidden: true,
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, names []string) error {
			return supervisor.Run(cmd.Context(), p, names)
		}),
	}
}

// Package command is cb-vm's command line, and so that of cb run and cb shell.
package command

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/boxcommand"
	"code-browser/cb-vm/internal/manager"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/service"
)

// Root returns the cb-vm command. It goes by cb when cb has handed over to it.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-vm",
		Short: "Run the code under review in a sandbox",
		Long: `Run a commit's code where it cannot touch this machine: in a VM, or on Linux in namespaces. A sandbox has the
commit's tree at /workspace, and no way out but cb-egress.`,
		Example: `  cb-vm run -- go test ./...
  cb-vm shell --rev v2.0
  cb-vm providers`,
	}
	if os.Args[0] == "cb" {
		root.Use = "cb"
	}
	root.AddCommand(runCommand(), shellCommand(), boxcommand.Command(), previewCommand(), providersCommand(), serveCommand(), disksCommand(), boxcommand.TemplateCommand(), service.Command(manager.Setup))
	return root
}

func providersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "providers",
		Short: "Say what can run sandboxes here, and which is used",
		Args:  cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := cli.Profile(cmd)
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(p api.SandboxProvider) []string {
				state := "ready"
				if p.Chosen {
					state = "in use"
				} else if p.Problem != "" {
					state = "unusable"
				}
				return []string{p.Name, state, cmp.Or(p.Problem, p.Note)}
			}, manager.Survey(cmd.Context(), p)...)
		},
	}
	cli.JSONFlag(cmd)
	return cmd
}

package command

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/screen"
	"code-browser/lib/cli"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
)

func templateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template",
		Short: "Build the disks that a server's sandboxes and boxes start from",
		Long: `A template is a base, some install commands and some defaults. The server at remote.url builds it once, with the public
network open, and gives each sandbox and box a copy-on-write clone that reaches only its allow-list.`,
		Example: `  cb template build web --install 'npm install --global pnpm' --allow '*.example.com'
  cb box create shop --template web
  cb template list`,
		Args: cli.Args(),
		RunE: withServer(listTemplates),
	}
	cli.JSONFlag(cmd)
	cmd.AddCommand(
		buildTemplateCommand(),
		&cobra.Command{Use: "list", Short: "List your templates", Args: cli.Args(), RunE: withServer(listTemplates)},
		&cobra.Command{
			Use: "rebuild NAME", Short: "Run a template's install commands again, to take in updates", Args: cli.Args("NAME"),
			RunE: withServer(func(cmd *cobra.Command, client *rest.Client, args []string) error {
				t, err := client.RebuildTemplate(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				return followBuild(cmd, client, t)
			}),
		},
		&cobra.Command{
			Use: "log NAME", Short: "Print what a template's last build printed, until that has ended", Args: cli.Args("NAME"),
			RunE: withServer(func(cmd *cobra.Command, client *rest.Client, args []string) error {
				out := screen.Text(os.Stdout)
				defer out.Close()
				_, err := client.FollowTemplate(cmd.Context(), args[0], out)
				return err
			}),
		},
		&cobra.Command{
			Use: "rm NAME", Short: "Remove a template; sandboxes that run on it go on", Args: cli.Args("NAME"),
			RunE: withServer(func(cmd *cobra.Command, client *rest.Client, args []string) error {
				_, err := client.RemoveTemplate(cmd.Context(), args[0])
				return err
			}),
		})
	return cmd
}

func buildTemplateCommand() *cobra.Command {
	var recipe rest.Recipe
	var closed bool
	cmd := &cobra.Command{
		Use:   "build NAME",
		Short: "Define a template, and build it unless that has been done",
		Long: `Define a template, in place of any that has the name, and follow its build. That goes on if you leave.

Each install command is run by sh -e in /workspace: as root in a VM, and as the sandbox's user in a namespace, where only
/home/cb and /workspace can be written.`,
		Example: `  cb template build data --install 'apt-get update' --install 'apt-get install --yes postgresql' --no-network
  cb template build app --base data --install "$(cat setup.sh)" --memory-mib 2048`,
		Args: cli.Args("NAME"),
		RunE: withServer(func(cmd *cobra.Command, client *rest.Client, args []string) error {
			if closed {
				recipe.Allow = []string{}
			}
			t, err := client.PutTemplate(cmd.Context(), args[0], recipe)
			if err != nil {
				return err
			}
			return followBuild(cmd, client, t)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&recipe.Base, "base", rest.DefaultBase, "start from the template `NAME`, or from the plain machine")
	flags.StringArrayVar(&recipe.Install, "install", nil, "run `COMMAND`; repeat it for more")
	flags.StringArrayVarP(&recipe.Env, "env", "e", nil, "set `NAME=VALUE` for the build and for its sandboxes")
	flags.StringArrayVar(&recipe.Allow, "allow", nil, "let its sandboxes reach `HOST` (default: as the base, or else the server's policy)")
	flags.BoolVar(&closed, "no-network", false, "let its sandboxes reach nothing")
	flags.IntVar(&recipe.Limits.MemoryMiB, "memory-mib", 0, "give its sandboxes `N` MiB of memory")
	flags.IntVar(&recipe.Limits.CPUs, "cpus", 0, "give them `N` processors")
	flags.IntVar(&recipe.Limits.Processes, "processes", 0, "let them have `N` processes and threads")
	flags.IntVar(&recipe.Limits.DiskGiB, "disk-gib", 0, "give them `N` GiB of disk")
	cmd.MarkFlagsMutuallyExclusive("allow", "no-network")
	return cmd
}

func withServer(run func(*cobra.Command, *rest.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		client, err := rest.Connect(settings.Layers{User: settings.Read(p.Config)}.Resolve().Remote)
		if err != nil {
			return err
		}
		return run(cmd, client, args)
	}
}

func followBuild(cmd *cobra.Command, client *rest.Client, t rest.Template) (err error) {
	if t.State == rest.TemplateBuilding {
		log := screen.Text(os.Stderr)
		t, err = client.FollowTemplate(cmd.Context(), t.Name, log)
		if log.Close(); err != nil {
			return err
		}
	}
	if t.State == rest.TemplateFailed {
		return fmt.Errorf("%s did not build: %s", t.Name, t.Reason)
	}
	return cli.Print(cmd, templateColumns, t)
}

func listTemplates(cmd *cobra.Command, client *rest.Client, _ []string) error {
	all, err := client.Templates(cmd.Context())
	if err != nil {
		return err
	}
	return cli.Print(cmd, templateColumns, all...)
}

func templateColumns(t rest.Template) []string {
	return []string{
		t.Name, string(t.State), fmt.Sprintf("%.1f MiB", float64(t.Bytes)/(1<<20)), t.Changed.Local().Format(time.DateOnly), cmp.Or(t.Reason, "on "+t.Base),
	}
}

package boxcommand

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/screen"
	"code-browser/lib/cli"
	"code-browser/lib/devbox"
	"code-browser/lib/rest"
)

// TemplateCommand returns the template command.
func TemplateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template",
		Short: "Build the disks that a server's sandboxes and boxes start from",
		Long: `A template is a base, some install commands and some defaults. The server at remote.url builds it once, with the public
network open, and gives each sandbox and box a copy-on-write clone that reaches only its allow-list.`,
		Example: `  cb template build web --install 'npm install --global pnpm' --allow '*.example.com'
  cb box create shop --template web
  cb template list`,
		Args: cli.Args(),
		RunE: withClient(listTemplates),
	}
	cli.JSONFlag(cmd)
	cmd.AddCommand(
		buildTemplateCommand(),
		&cobra.Command{Use: "list", Short: "List your templates", Args: cli.Args(), RunE: withClient(listTemplates)},
		&cobra.Command{
			Use: "rebuild NAME", Short: "Run a template's install commands again, to take in updates", Args: cli.Args("NAME"),
			RunE: withTemplate(func(cmd *cobra.Command, client *rest.Client, name string) error {
				t, err := client.RebuildTemplate(cmd.Context(), name)
				if err != nil {
					return err
				}
				return followBuild(cmd, client, t)
			}),
		},
		&cobra.Command{
			Use: "log NAME", Short: "Print what a template's last build printed, until that has ended", Args: cli.Args("NAME"),
			RunE: withTemplate(func(cmd *cobra.Command, client *rest.Client, name string) error {
				out := screen.Text(os.Stdout)
				defer out.Close()
				_, err := client.FollowTemplate(cmd.Context(), name, out)
				return err
			}),
		},
		removeTemplateCommand())
	return cmd
}

func removeTemplateCommand() *cobra.Command {
	var sure bool
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Delete a template; sandboxes that run on it go on", Args: cli.Args("NAME"),
		RunE: withTemplate(func(cmd *cobra.Command, client *rest.Client, name string) error {
			if !sure && declines("Delete the template "+name+" and its recipe?") {
				return errors.New("the template is kept")
			}
			_, err := client.RemoveTemplate(cmd.Context(), name)
			return err
		}),
	}
	cmd.Flags().BoolVarP(&sure, "yes", "y", false, "delete without asking")
	return cmd
}

func buildTemplateCommand() *cobra.Command {
	var recipe rest.Recipe
	var m machine
	cmd := &cobra.Command{
		Use:   "build NAME",
		Short: "Define a template, and build it unless that has been done",
		Long: `Define a template, in place of any that has the name, and follow its build. That goes on if you leave.

Each install command is run by sh -e in /workspace: as root in a VM, and as the sandbox's user in a namespace, where only
/home/cb and /workspace can be written. The limits and the allow-list default to the base's, or else the server's.`,
		Example: `  cb template build data --install 'apt-get update' --install 'apt-get install --yes postgresql' --no-network
  cb template build app --base data --install "$(cat setup.sh)" --memory-mib 2048`,
		Args: cli.Args("NAME"),
		RunE: withTemplate(func(cmd *cobra.Command, client *rest.Client, name string) error {
			if err := cmp.Or(checkText("install", recipe.Install), checkText("env", recipe.Env)); err != nil {
				return err
			}
			recipe.Limits, recipe.Allow = m.limits, m.allowList()
			if !cmd.Flags().Changed("base") && isBlank(recipe) {
				// If the server cannot be asked, the next request says why.
				if old, err := client.Template(cmd.Context(), name); err == nil && !isBlank(old.Recipe) {
					return cli.Usagef("that would empty the recipe of %s; cb template rebuild %[1]s runs it again, and --base %s empties it", name, rest.DefaultBase)
				}
			}
			t, err := client.PutTemplate(cmd.Context(), name, recipe)
			if err != nil {
				return err
			}
			return followBuild(cmd, client, t)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&recipe.Base, "base", rest.DefaultBase, "start from the template `NAME`, or from the plain machine")
	flags.StringArrayVar(&recipe.Install, "install", nil, "run `COMMAND`; may be repeated")
	flags.StringArrayVarP(&recipe.Env, "env", "e", nil, "set `NAME=VALUE` for the build and for its sandboxes")
	m.declare(cmd, "its sandboxes")
	return cmd
}

// isBlank reports whether a recipe adds nothing to the plain machine.
func isBlank(r rest.Recipe) bool {
	return r.Base == rest.DefaultBase && len(r.Install)+len(r.Env) == 0 && r.Allow == nil && r.Limits == rest.Limits{}
}

// withTemplate is withClient for a command whose argument names a template.
func withTemplate(run func(*cobra.Command, *rest.Client, string) error) func(*cobra.Command, []string) error {
	return withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
		if strings.Trim(args[0], ".") == "" { // which would make the path another route's
			return cli.Usagef("%.70q is no name for a template", args[0])
		}
		return run(cmd, client.Client, args[0])
	})
}

func followBuild(cmd *cobra.Command, client *rest.Client, t rest.Template) (err error) {
	if t.State == rest.TemplateBuilding {
		asked, log := t.Recipe, screen.Text(os.Stderr)
		t, err = client.FollowTemplate(cmd.Context(), t.Name, log)
		if log.Close(); err != nil {
			return err
		}
		if t.Base != asked.Base || !slices.Equal(t.Install, asked.Install) || !slices.Equal(t.Env, asked.Env) {
			return fmt.Errorf("%s was given another recipe while it was being built, which ended this build", t.Name)
		}
	}
	if t.State == rest.TemplateFailed {
		return fmt.Errorf("%s did not build: %s", t.Name, t.Reason)
	}
	return cli.Print(cmd, templateColumns, t)
}

func listTemplates(cmd *cobra.Command, client *devbox.Client, _ []string) error {
	all, err := client.Templates(cmd.Context())
	if err != nil {
		return err
	}
	if len(all) == 0 && !cli.WantsJSON(cmd) {
		say("you have no templates; make one with cb template build")
	}
	return cli.Print(cmd, templateColumns, all...)
}

func templateColumns(t rest.Template) []string {
	return []string{
		t.Name, string(t.State), fmt.Sprintf("%.1f MiB", float64(t.Bytes)/(1<<20)), t.Changed.Local().Format(time.DateOnly), cmp.Or(t.Reason, "on "+t.Base),
	}
}

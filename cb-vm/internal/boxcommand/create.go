package boxcommand

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/cli"
	"code-browser/lib/devbox"
	"code-browser/lib/forge"
	"code-browser/lib/rest"
)

// access holds the flags that say how a box reaches its repository.
type access struct {
	token devbox.TokenSource
	push  string
}

func (a *access) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&a.token.Env, "token-env", "", "take the token for the repository from the variable `NAME`")
	flags.StringVar(&a.token.File, "token-file", "", "take the token from `FILE`")
	flags.StringVar(&a.token.Command, "token-command", "", "take the token from the output of the shell command `LINE`")
	flags.StringVar(&a.push, "push", "", "`WHEN` the box may push: always, or approved for only through cb box push and cb mcp")
	_ = cmd.RegisterFlagCompletionFunc("push", // the flag exists
		cobra.FixedCompletions([]string{string(rest.PushAlways), string(rest.PushApproved)}, cobra.ShellCompDirectiveNoFileComp))
}

func (a *access) check(*cobra.Command, []string) (err error) {
	if policy := rest.PushPolicy(a.push); policy != "" && policy != rest.PushAlways && policy != rest.PushApproved {
		return fmt.Errorf("--push takes always or approved, not %q", a.push)
	}
	if a.token.File != "" {
		a.token.File, err = filepath.Abs(a.token.File)
	}
	return err
}

func createCommand() *cobra.Command {
	var request rest.CreateSandbox
	var repo rest.CreateRepository
	var a access
	var m machine
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a box, and wait until it runs",
		Long: `Make a box, clone a repository into its /workspace, and wait until it runs. It can always reach the repository's host.
Its limits and its allow-list default to the template's, or else the server's.

The server keeps a token in memory only. This machine remembers where it came from, and sends it again when you next
use the box after the server has restarted.`,
		Example: `  cb box create scratch
  cb box create dev --repo acme/shop --token-command 'gh auth token'
  cb box create agent --repo https://git.corp.example/acme/shop --app --push approved`,
		Args:    cli.Args("NAME"),
		PreRunE: a.check,
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			if err := checkText("env", request.Env); err != nil {
				return err
			}
			request.Name, repo.URL, repo.Push = args[0], webAddress(repo.URL), rest.PushPolicy(a.push)
			request.Limits, request.Allow = m.limits, m.allowList()
			if repo.URL != "" {
				request.Repository = &repo
			} else if repo != (rest.CreateRepository{}) || !a.token.IsZero() {
				return cli.Usagef("--branch, --push, --app and a token are for a repository; give --repo too")
			}
			box, err := client.Make(cmd.Context(), request, a.token)
			if err != nil {
				return err
			}
			if !cli.WantsJSON(cmd) {
				say("starting " + box.Name + "…")
			}
			if box, err = client.Expect(cmd.Context(), box.ID, rest.Running); err != nil {
				return fmt.Errorf("%w; the box is kept, for cb box set, start or rm", err)
			}
			return show(cmd, box)
		}),
	}
	a.declare(cmd)
	m.declare(cmd, "the box")
	flags := cmd.Flags()
	flags.StringVar(&request.Template, "template", "", "start from the template `NAME`, with its defaults")
	flags.StringVar(&repo.URL, "repo", "", "clone the repository at `URL`, or OWNER/NAME on github.com")
	flags.StringVar(&repo.Branch, "branch", "", "check out `BRANCH` (default: the repository's)")
	flags.BoolVar(&repo.App, "app", false, "have the server's GitHub App mint the credential")
	flags.StringArrayVarP(&request.Env, "env", "e", nil, "set `NAME=VALUE` in the box; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("token-env", "token-file", "token-command", "app")
	return cmd
}

// webAddress turns OWNER/NAME, HOST/PATH and an ssh remote into an https URL. The server judges the result.
func webAddress(repo string) string {
	first, _, _ := strings.Cut(repo, "/")
	switch {
	case strings.Trim(first, ".") == "" || first == "https:" || first == "http:":
		return repo
	case first == "ssh:" || strings.Contains(first, "@"):
		if project, ok := forge.GitHub.ProjectAt(repo); ok {
			return project.CloneURL()
		}
		return repo
	case strings.Contains(first, "."):
		return "https://" + repo
	case strings.Count(repo, "/") == 1:
		return "https://github.com/" + repo
	}
	return repo
}

func setCommand() *cobra.Command {
	var a access
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Change a box's token, or when it may push",
		Example: `  cb box set dev --token-env GH_TOKEN
  cb box set dev --push always`,
		Args:              cli.Args("NAME"),
		ValidArgsFunction: completeName,
		PreRunE:           a.check,
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			box, err := client.Find(cmd.Context(), args[0])
			if err == nil {
				box, err = client.Change(cmd.Context(), box.ID, a.token, rest.PushPolicy(a.push))
			}
			if err != nil {
				return err
			}
			return show(cmd, box)
		}),
	}
	a.declare(cmd)
	cmd.MarkFlagsMutuallyExclusive("token-env", "token-file", "token-command")
	cmd.MarkFlagsOneRequired("token-env", "token-file", "token-command", "push")
	return cmd
}

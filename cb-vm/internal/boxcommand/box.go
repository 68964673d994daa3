// Package boxcommand is the command line of cb box and cb template.
package boxcommand

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/devbox"
	"code-browser/lib/launch"
	"code-browser/lib/rest"
	"code-browser/lib/safetext"
)

// Command returns the box command.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "box",
		Short: "Work in dev boxes on a server",
		Long: `A dev box is a sandbox on the server that remote.url names. It keeps /home/cb and /workspace until you remove it, stops
when it is idle, and starts again when you connect. It can clone and push one repository without holding the credential.`,
		Example: `  cb box create dev --repo acme/shop --token-command 'gh auth token'
  cb box ssh dev
  cb box ssh-config >>~/.ssh/config      then ssh, scp and editors reach dev.cb`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cli.JSONFlag(cmd)
	cmd.AddCommand(createCommand(), listCommand(), setCommand(), removeCommand(), pushCommand(), sshCommand(), configCommand(), proxyCommand(),
		stateCommand("start", "Start a box, and wait until it runs", (*devbox.Client).Start),
		stateCommand("stop", "End a box's processes, and keep its files", (*devbox.Client).Stop))
	return cmd
}

func connect(cmd *cobra.Command) (*devbox.Client, error) {
	p, err := cli.Profile(cmd)
	if err != nil {
		return nil, err
	}
	client, err := devbox.Connect(p)
	if err == nil {
		client.Warn = func(err error) { say(err.Error()) }
	}
	return client, err
}

func say(text string) { fmt.Fprintln(os.Stderr, "cb:", safetext.Line(text)) }

// declines asks a question, if there is a terminal to ask on.
func declines(question string) bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && !cli.Confirm(question)
}

// withClient adapts a command's body that talks to the server.
func withClient(run func(*cobra.Command, *devbox.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		client, err := connect(cmd)
		if err != nil {
			return err
		}
		return run(cmd, client, args)
	}
}

func show(cmd *cobra.Command, boxes ...rest.Sandbox) error {
	return cli.Print(cmd, func(s rest.Sandbox) []string {
		row := []string{s.Name, string(s.State), "", "", s.Reason}
		if s.State == rest.Destroyed {
			return row[:2]
		}
		if s.Box == nil || s.Box.Repository == nil {
			return row
		}
		repo := s.Box.Repository
		switch row[2] = strings.TrimPrefix(repo.URL, "https://"); {
		case repo.NeedsToken:
			row[3] = "token not yet sent again"
		case repo.Credential != rest.CredentialNone:
			row[3] = fmt.Sprintf("%s, push %s", repo.Credential, repo.Push)
		}
		return row
	}, boxes...)
}

func completeName(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if client, err := connect(cmd); err == nil && len(args) == 0 {
		boxes, _ := client.List(cmd.Context(), rest.ModeBox) // then there is nothing to offer
		for _, box := range boxes {
			if rest.IsBoxName(box.Name) {
				names = append(names, box.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List your boxes",
		Args:  cli.Args(),
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, _ []string) error {
			boxes, err := client.List(cmd.Context(), rest.ModeBox)
			if err != nil {
				return err
			}
			if boxes = slices.DeleteFunc(boxes, func(s rest.Sandbox) bool { return s.State == rest.Destroyed }); len(boxes) == 0 && !cli.WantsJSON(cmd) {
				say("you have no boxes; make one with cb box create")
			}
			return show(cmd, boxes...)
		}),
	}
}

func stateCommand(verb, short string, change func(*devbox.Client, context.Context, string) (rest.Sandbox, error)) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Args:              cli.Args("NAME"),
		ValidArgsFunction: completeName,
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			box, err := change(client, cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(cmd, box)
		}),
	}
}

func removeCommand() *cobra.Command {
	var sure bool
	var removed string
	cmd := stateCommand("rm", "Delete a box and all its files", func(client *devbox.Client, ctx context.Context, name string) (rest.Sandbox, error) {
		box, err := client.Find(ctx, name)
		if err == nil && !sure && declines("Delete "+box.Name+", with all that has not been pushed?") {
			err = errors.New("the box is kept")
		}
		if err != nil {
			return box, err
		}
		removed = box.Name
		return client.Remove(ctx, box.ID)
	})
	cmd.PostRunE = func(cmd *cobra.Command, _ []string) error { return removeCopy(cmd, removed) }
	cmd.Flags().BoolVarP(&sure, "yes", "y", false, "delete without asking")
	return cmd
}

// removeCopy deletes what cb mcp has copied of a box's checkout, if anything.
func removeCopy(cmd *cobra.Command, name string) error {
	p, err := cli.Profile(cmd)
	if err != nil {
		return err
	}
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: cmd.CommandPath()})
	defer supervisor.Close()
	if _, _, err := api.GitPrune.Collect(cmd.Context(), supervisor.Client(), api.PruneParams{Boxes: []string{name}}); err != nil {
		say("the box is gone, but cb cache may still list a copy of its checkout: " + err.Error())
	}
	return nil
}

func pushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push NAME [BRANCH]",
		Short: "Push a branch from a box that may not push by itself",
		Long: `Push one branch of a box's checkout, by default the current one. For as long as that takes, the box's credential permits
that branch to be set to that commit, and nothing else.

Code in the box decides which branch is current, so on a terminal you are asked about one that you did not name.`,
		Args:              cli.Args("NAME", "[BRANCH]"),
		ValidArgsFunction: completeName,
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			box, err := client.Start(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			branch := strings.Join(args[1:], "")
			push, err := findTip(cmd.Context(), client, box.ID, branch)
			if err != nil {
				return err
			}
			if branch == "" && declines(fmt.Sprintf("Push %.12s to %.250s?", push.Commit, push.Branch)) {
				return errors.New("nothing was pushed")
			}
			pushed, err := client.Push(cmd.Context(), box.ID, push)
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(p rest.Pushed) []string { return []string{"pushed " + p.Commit + " to " + p.Branch} }, pushed)
		}),
	}
}

// findTip asks the box for a branch's commit, or with no name for the current branch and its commit.
func findTip(ctx context.Context, client *devbox.Client, id, branch string) (rest.Push, error) {
	ref := "HEAD"
	if branch != "" {
		ref = "refs/heads/" + branch
	}
	found, err := rest.Do[rest.Result](ctx, client.Client, http.MethodPost, rest.SandboxPath(id, "exec"), rest.Command{
		Argv: []string{"git", "rev-parse", ref, "--symbolic-full-name", ref, "--"},
	})
	if err != nil {
		return rest.Push{}, err
	}
	commit, more, _ := strings.Cut(found.Stdout, "\n")
	name, _, _ := strings.Cut(more, "\n")
	current, isBranch := strings.CutPrefix(name, "refs/heads/")
	if found.ExitCode != 0 || !isBranch {
		return rest.Push{}, fmt.Errorf("%s is no branch with a commit in the box's /workspace", cmp.Or(branch, ref))
	}
	return rest.Push{Branch: cmp.Or(branch, current), Commit: commit}, nil
}

// Package command is the command line of cb review.
package command

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/server"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/safetext"
	"code-browser/lib/service"
	"code-browser/lib/wire"
)

// Root returns the cb-store command. It goes by cb review when cb has handed over to it under that name.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-store",
		Short: "Read and write reviews",
		Long: `Read and write reviews. An open window shows each change as it is made.

A command is about the change that cb open would show, unless --base and --head name another. The first mark starts a
draft, and submit finishes it. Lists are aligned text on a terminal and JSON lines in a pipe. The id of a thread, a
comment or a review may be cut to any start that is unique.`,
		Example: `  cb review comment main.go:40-42 -m 'Is this cancelled on Ctrl-C?' --flag question
  cb review threads
  cb review submit --verdict request-changes -m 'One question.'
  cb review show --format markdown`,
	}
	if name := os.Args[0]; name == "cb review" {
		root.Use, root.Annotations = "cb", map[string]string{cobra.CommandDisplayNameAnnotation: name}
		root.CompletionOptions.DisableDefaultCmd = true
	}
	flags := root.PersistentFlags()
	flags.StringP("repo", "C", ".", "use the repository that `DIR` is in, or the one at a URL")
	flags.String("base", "", "compare with exactly this `REV` (default: the merge base with the default branch)")
	flags.String("head", "", "review this `REV`, or a pull request by its URL or #N (default: the current branch)")
	flags.Bool("browse", false, "audit the head without comparing")
	flags.Bool("uncommitted", false, "review the working tree, against the current commit unless --base names another")
	flags.String("author", "", "act as `NAME` (default: user.name in your global git settings)")
	_ = root.MarkPersistentFlagDirname("repo") // fails only for a flag that does not exist
	root.MarkFlagsMutuallyExclusive("base", "browse")
	root.MarkFlagsMutuallyExclusive("head", "uncommitted")
	cli.JSONFlag(root)
	root.AddCommand(
		inCommit(comment()), reply(), resolve(), reopen(), flag(), edit(), retract(), inCommit(viewed()), summary(), submit(), post(),
		discard(), move(), runs(), uncite(), attach(), detach(), fetch(), export(), inbox(), since(), rounds(), commits(),
		inCommit(threads()), show(), list(), status(), backup(), restore(), service.Command(server.Setup))
	return root
}

// A call is one command's use of the store.
type call struct {
	*cobra.Command
	ctx    context.Context
	client *wire.Client
	args   []string
}

// define completes cmd. The words of its Use say which arguments it takes.
func define(cmd *cobra.Command, run func(*call) error) *cobra.Command {
	cmd.Args = cli.Args(strings.Fields(cmd.Use)[1:]...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb review " + cmd.Name()})
		defer session.Close()
		return run(&call{cmd, cmd.Context(), session.Client(), args})
	}
	return cmd
}

// option returns the value of a flag that the command has.
func (c *call) option(name string) string { return c.Flag(name).Value.String() }

func (c *call) repo() (api.Path, error) {
	return openargs.Directory(c.ctx, c.client, c.option("repo"))
}

func (c *call) subject() (api.Subject, error) {
	if subject, named, err := c.proposed(); named {
		return subject, err
	}
	repo, err := c.repo()
	if err != nil {
		return api.Subject{}, err
	}
	subject, err := api.GitOpen.Call(c.ctx, c.client, api.OpenParams{
		Repo: repo, Base: c.option("base"), Head: c.option("head"),
		Browse: c.option("browse") == "true", Uncommitted: c.option("uncommitted") == "true",
	})
	if subject.Notice != "" {
		c.note(subject.Notice)
	}
	if err == nil {
		subject.Part, err = c.part(subject)
	}
	return subject, err
}

// A view is a subject and what the store holds about it.
type view struct {
	subject api.Subject
	api.ReviewState
}

func (c *call) view() (view, error) {
	subject, err := c.subject()
	if err != nil {
		return view{}, err
	}
	return c.viewOf(subject)
}

func (c *call) viewOf(subject api.Subject) (view, error) {
	state, err := api.ReadReview(c.ctx, c.client, api.WatchParams{Subject: subject, Author: c.option("author")})
	return view{subject, state}, err
}

// caveat follows whatever could be read from a store that is not in order, so that a short list never passes for the
// whole. Only a newer store can be read in full.
func (c *call) caveat(store api.StoreHealth) error {
	switch store.Condition {
	case api.StoreOK:
	case api.StoreNewer:
		c.note(store.Problem)
	default:
		return wire.Errorf(wire.Denied, "%s", store.Problem)
	}
	return nil
}

// note tells the user something that is no part of the output.
func (c *call) note(message string) { c.PrintErrln(c.Root().Name() + ": " + safetext.Line(message)) }

// tell prints a result: as JSON for a program, and as a sentence for a person.
func tell[T any](c *call, result T, sentence string) error {
	return cli.Print(c.Command, func(T) []string { return []string{sentence} }, result)
}

// choices gives a flag its completions.
func choices[T ~string](cmd *cobra.Command, flag string, values ...T) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words(values), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func words[T ~string](values []T) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}

package command

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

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

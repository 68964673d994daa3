package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/forge"
	"code-browser/lib/openargs"
	"code-browser/lib/wire"
)

// A change is what the flags name. It is looked up for each call, so that the tools follow a branch as it moves.
type change struct {
	services *wire.Client
	repo     string
	open     api.OpenParams
	proposal string // the address of a pull request
}

func (c *change) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&c.repo, "repo", "C", ".", "use the repository that `DIR` is in, or the one at a URL")
	flags.StringVar(&c.open.Base, "base", "", "compare with exactly this `REV` (default: the merge base with the default branch)")
	flags.StringVar(&c.open.Head, "head", "", "review this `REV`, or a pull request by its URL or #N (default: the current branch)")
	flags.BoolVar(&c.open.Browse, "browse", false, "audit the head without comparing")
	flags.BoolVar(&c.open.Uncommitted, "uncommitted", false, "review the working tree, against the current commit unless --base names another")
	cmd.MarkFlagsMutuallyExclusive("base", "browse")
	cmd.MarkFlagsMutuallyExclusive("head", "uncommitted")
}

// check finds the mistakes that need no service to show. A directory that is no repository is not one of them: an agent
// may be set to start cb mcp wherever it works.
func (c *change) check() (err error) {
	if _, ok := forge.Parse(c.repo); ok && c.open.Head == "" {
		c.repo, c.proposal = ".", c.repo
	} else if forge.Is(c.open.Head) {
		c.proposal = c.open.Head
	}
	if c.proposal != "" && (c.open.Base != "" || c.open.Browse || c.open.Uncommitted) {
		return cli.Usagef("a pull request says what to compare; leave out --base, --browse and --uncommitted")
	}
	if openargs.IsURL(c.repo) {
		return nil
	}
	if c.repo, err = filepath.Abs(c.repo); err == nil {
		_, err = os.Stat(c.repo)
	}
	if err != nil {
		return fmt.Errorf("cannot use -C: %w", err)
	}
	return nil
}

// Subject implements tools.Source.
func (c *change) Subject(ctx context.Context) (api.Subject, error) { return c.resolve(ctx, c.open) }

// Address implements tools.Source. It reads no working tree.
func (c *change) Address(ctx context.Context) (string, error) {
	subject, err := c.resolve(ctx, api.OpenParams{Browse: true})
	return subject.Repo.Address(), err
}

func (c *change) resolve(ctx context.Context, open api.OpenParams) (subject api.Subject, err error) {
	if open.Repo, err = openargs.Directory(ctx, c.services, c.repo); err == nil && c.proposal == "" {
		subject, err = api.GitOpen.Call(ctx, c.services, open)
	} else if err == nil {
		var opened api.OpenedDestination
		params := api.OpenDestinationParams{Address: c.proposal, Repo: open.Repo, Known: true, Access: api.OwnAccess()}
		_, opened, err = api.StoreOpen.Collect(ctx, c.services, params)
		subject = opened.Subject
	}
	if code := wire.CodeOf(err); code == wire.NotFound || code == wire.Invalid {
		err = fmt.Errorf("%w. The user chooses what you review, with -C, --base and --head on cb mcp", err)
	}
	return subject, err
}

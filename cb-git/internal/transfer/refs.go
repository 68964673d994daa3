package transfer

import (
	"context"
	"slices"
	"strings"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/api"
)

// A Link reaches one remote of one repository, for refs that are asked for by name.
type Link struct {
	job   job
	name  string // what git knows the remote as
	clone *Clone
}

// Link returns the way to the remote called name.
func (c Checkout) Link(name string, remote gitdir.Remote, agent string) (Link, error) {
	j, err := c.job(name, remote, agent)
	return Link{job: j, name: alias}, err
}

// Link returns the way to the clone's origin.
func (c Clone) Link() Link { return Link{job: c.job(), name: "origin", clone: &c} }

// An Advertised is a ref that a remote has. Name is that of the branch, if HEAD was asked for.
type Advertised struct{ Name, Commit string }

// List returns those of some refs that the remote has, by the names that were asked for.
func (l Link) List(ctx context.Context, refs []string) (map[string]Advertised, error) {
	l.job.args = slices.Concat([]string{"ls-remote", "--symref", "--", l.name}, refs)
	listing, err := l.job.run(ctx)
	if err != nil && l.clone != nil {
		// The user's config may rewrite the URL to one that fails, which connect puts right.
		if err = l.clone.connect(ctx, l.job); err == nil {
			listing, err = l.job.run(ctx)
		}
	}
	found, targets := map[string]Advertised{}, map[string]string{}
	for line := range strings.Lines(listing) {
		value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if target, ok := strings.CutPrefix(value, "ref: "); ok && name == "HEAD" {
			targets[name] = target
		} else if target, ok := targets[name]; ok {
			found[name] = Advertised{target, value}
		} else {
			found[name] = Advertised{name, value}
		}
	}
	return found, err
}

// Fetch fetches by some refspecs, and prunes nothing.
func (l Link) Fetch(ctx context.Context, refspecs []string, progress func(api.Progress)) error {
	l.job.args, l.job.progress = slices.Concat(fetchCommand, []string{"--no-prune", "--", l.name}, refspecs), progress
	_, err := l.job.run(ctx)
	return err
}

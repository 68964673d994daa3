package command

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/forge"
	"code-browser/lib/openargs"
)

// proposed returns the subject of the change on a forge that --head or -C names, and whether one does. Only
// cb review fetch brings the commits of one that is known, so that they cannot move between two commands.
func (c *call) proposed() (subject api.Subject, named bool, err error) {
	repo, address := c.option("repo"), c.option("head")
	if _, ok := forge.Parse(repo); ok && address == "" {
		repo, address = ".", repo
	} else if !forge.Is(address) {
		return subject, false, nil
	}
	if c.option("base") != "" || c.option("browse") == "true" {
		return subject, true, cli.Usagef("a pull request says what to compare; leave out --base and --browse")
	}
	params := api.OpenDestinationParams{Address: address, Known: c.Name() != "fetch", Access: api.OwnAccess()}
	if params.Repo, err = openargs.Directory(c.ctx, c.client, repo); err != nil {
		return subject, true, err
	}
	var meter openargs.Meter
	opened, err := api.StoreOpen.Call(c.ctx, c.client, params, meter.Show)
	if meter.Clear(); opened.Subject.Notice != "" {
		c.note(opened.Subject.Notice)
	}
	return opened.Subject, true, err
}

func attach() *cobra.Command {
	return define(&cobra.Command{
		Use:     "attach [URL|#N]",
		Short:   "Tie the change to a pull request, or list those that it could be",
		Example: "  cb review attach\n  cb review attach '#12'",
	}, func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		if len(c.args) == 0 {
			found, _, err := api.StoreSuggest.Collect(c.ctx, c.client, subject)
			if err == nil && len(found) == 0 {
				c.note("no open pull request was found at the remotes; give the URL of one")
			}
			return cmp.Or(err, cli.Print(c.Command, report.ListingRow, found...))
		}
		to, err := api.StoreAttach.Call(c.ctx, c.client, api.AttachParams{Subject: subject, Address: cmp.Or(c.args[0], " ")})
		if err != nil {
			return err
		}
		return tell(c, to, "attached "+subject.Head.Label+" to "+to.URL)
	})
}

func detach() *cobra.Command {
	return define(&cobra.Command{Use: "detach", Short: "Untie the change from its pull request", Example: "  cb review detach"},
		func(c *call) error {
			subject, err := c.subject()
			if err != nil {
				return err
			}
			to, err := api.StoreAttach.Call(c.ctx, c.client, api.AttachParams{Subject: subject})
			if err != nil {
				return err
			}
			return tell(c, to, subject.Head.Label+" has no pull request")
		})
}

func inbox() *cobra.Command {
	return define(&cobra.Command{Use: "inbox", Short: "List the pull requests that await your review", Example: "  cb review inbox"},
		func(c *call) error {
			repo, err := c.repo()
			if err != nil {
				return err
			}
			found, result, err := api.StoreInbox.Collect(c.ctx, c.client, api.RepoParams{Repo: repo})
			for _, problem := range result.Problems {
				c.note(problem)
			}
			if err == nil && len(found) == 0 && !cli.WantsJSON(c.Command) {
				c.note("nothing awaits your review")
			}
			return cmp.Or(err, cli.Print(c.Command, report.ListingRow, found...))
		})
}

// remoteThreads returns those of a subject's destination, as they were last fetched.
func (c *call) remoteThreads(subject api.Subject) ([]api.RemoteThread, error) {
	overlay, err := api.ReadOverlay(c.ctx, c.client, subject)
	return overlay.Threads, err
}

func (c *call) listRemote(subject api.Subject, open bool) error {
	threads, err := c.remoteThreads(subject)
	threads = slices.DeleteFunc(threads, func(t api.RemoteThread) bool { return open && t.State != api.ThreadOpen })
	return cmp.Or(err, cli.Print(c.Command, report.RemoteThreadRow, threads...))
}

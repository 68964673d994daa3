package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
	"code-browser/lib/openargs"
	"code-browser/lib/safetext"
)

func export() *cobra.Command {
	var dryRun, yes bool
	cmd := define(&cobra.Command{
		Use:   "export",
		Short: "Send the submitted review, replies and resolves to the pull request",
		Long: `Send the submitted review, and the replies and resolves that wait, to the attached pull request.

It first prints a plan, with everything that will not arrive as it is here, and asks. Nothing is ever sent twice: if an
export stops for any reason, run it again, and it sends only the rest.`,
		Example: `  cb review export
  cb review export --head '#12' --dry-run
  cb review export --plan "$(cb review export --dry-run | jq -r .id)"`,
	}, func(c *call) error {
		agreed := c.option("plan")
		if !dryRun && !yes && agreed == "" && (!term.IsTerminal(int(os.Stdin.Fd())) || cli.WantsJSON(c.Command)) {
			return cli.Usagef("there is no terminal to confirm the plan on; look at it with --dry-run, then give --yes or --plan")
		}
		subject, err := c.subject()
		if err != nil {
			return err
		}
		if agreed == "" {
			plan, err := api.StorePlan.Call(c.ctx, c.client, subject)
			if err != nil {
				return err
			}
			if err := c.showPlan(plan, dryRun); err != nil || dryRun {
				return err
			}
			if !yes && !plan.Empty() && !cli.Confirm("Send it?") {
				return errors.New("nothing was sent")
			}
			agreed = plan.ID
		}
		return c.carryOut(api.ExportParams{Subject: subject, Plan: agreed})
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the plan and send nothing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "send without asking")
	cmd.Flags().String("plan", "", "send without asking, but only if the plan still has this `ID`")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "plan")
	return cmd
}

// showPlan gives a program the plan only if that is all that it will get, so that there is one line either way.
func (c *call) showPlan(plan api.Plan, last bool) (err error) {
	if !cli.WantsJSON(c.Command) {
		_, err = io.WriteString(c.OutOrStdout(), safetext.Block(report.Plan(plan)))
	} else if last {
		err = cli.WriteJSON(c.OutOrStdout(), plan)
	}
	return err
}

func (c *call) carryOut(params api.ExportParams) error {
	var meter openargs.Meter
	done, err := api.StoreExport.Call(c.ctx, c.client, params, meter.Show)
	if meter.Clear(); err != nil {
		return err
	}
	if cli.WantsJSON(c.Command) {
		return cli.WriteJSON(c.OutOrStdout(), done)
	}
	for _, loss := range done.Losses {
		c.note(loss)
	}
	return tell(c, done, "everything is at "+done.URL)
}

func fetch() *cobra.Command {
	return define(&cobra.Command{
		Use:   "fetch",
		Short: "Read all of the attached pull request",
		Long: `Read all of the attached pull request: its description, checks, reviews, conversation and threads. In a pipe, all of
that is printed as one line of JSON. If --head or -C names the pull request, its commits are fetched too.`,
		Example: "  cb review fetch\n  cb review fetch --head '#12' | jq -r '.threads[].comments[].body'",
	}, func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		if _, err := api.StoreFetch.Call(c.ctx, c.client, subject); err != nil {
			return err
		}
		o, err := api.ReadOverlay(c.ctx, c.client, subject)
		if err != nil || o.Proposal == nil {
			return cmp.Or(err, errors.New("the change was detached meanwhile"))
		}
		if head := o.Proposal.Head.Commit; head != subject.Head.Commit {
			c.note(fmt.Sprintf("%s is at %s, and %s at %s", o.Short, gitid.Short(head), subject.Head.Label, gitid.Short(subject.Head.Commit)))
		}
		return tell(c, o, report.Overlay(o))
	})
}

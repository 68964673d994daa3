package command

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
)

func since() *cobra.Command {
	cmd := define(&cobra.Command{
		Use:   "since",
		Short: "List what the author has changed since your last review",
		Long: `List what the author has changed since your last review: each file that needs another look, with its hunks.

What came from upstream in a rebase or a merge is left out, so a pure rebase prints nothing. The resolution of a
conflict is listed, and so is a part of the change that was dropped. A hunk's new side counts the head's lines.`,
		Example: "  cb review since\n  cb review since --base main --head fix --from fix@{1}",
	}, func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		last, err := api.StoreLastReview.Call(c.ctx, c.client, api.LastReviewParams{Subject: subject, From: c.option("from"), Author: c.option("author")})
		if err != nil {
			return err
		}
		if from := gitid.Short(last.Since.From); last.Since.Partly {
			c.note(fmt.Sprintf("your draft at %s has %s viewed, and only those count; --from %[1]s counts all", from, report.Count(len(last.Since.Paths), "file")))
		} else if last.Round.Number == 0 && c.option("from") == "" {
			c.note("comparing with your review of " + from + "; --from names another head")
		}
		out := cli.NewList(c.Command, revisitRow)
		_, err = api.GitSince.Call(c.ctx, c.client, last.Since, out.Add)
		return cmp.Or(out.Flush(), err)
	})
	cmd.Flags().String("from", "", "the `REV` that you read before (default: the head of your last review)")
	return cmd
}

func revisitRow(file api.Revisit) []string {
	added, removed := 0, 0
	for _, h := range file.Hunks {
		added, removed = added+h.NewLines, removed+h.OldLines
	}
	size, name := fmt.Sprintf("+%d −%d", added, removed), file.Path.Quoted()
	if file.Binary {
		size = "binary"
	}
	if file.OldPath != "" {
		name = file.OldPath.Quoted() + " → " + name
	}
	if file.Conflict {
		name += " (conflict)"
	}
	return []string{string(file.Status), size, name}
}

func rounds() *cobra.Command {
	return define(&cobra.Command{
		Use:     "rounds",
		Short:   "List the versions of the change that have been read, oldest first",
		Example: "  cb review rounds\n  cb review since --from 1b59ec8a",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		return cmp.Or(cli.Print(c.Command, func(r api.Round) []string {
			return []string{
				fmt.Sprint("round ", r.Number), gitid.Short(r.Head.Commit), r.Time.Local().Format(time.DateOnly),
				report.Outcome(api.Review{Status: r.Status, Verdict: r.Verdict}), r.Author,
			}
		}, v.Rounds...), c.caveat(v.Store))
	})
}

func commits() *cobra.Command {
	return define(&cobra.Command{
		Use:     "commits",
		Short:   "List the change's commits, oldest first, with how much of each you have viewed",
		Example: "  cb review commits\n  cb review viewed --commit 1b59ec8a api/client.go",
	}, func(c *call) error {
		subject, err := c.subject()
		if err != nil {
			return err
		}
		out := cli.NewList(c.Command, func(s api.StepProgress) []string {
			return []string{gitid.Short(s.Commit.Commit), fmt.Sprintf("%d/%d viewed", s.Viewed, s.Files), s.Subject}
		})
		_, err = api.StoreSteps.Call(c.ctx, c.client, subject, out.Add)
		return cmp.Or(out.Flush(), err)
	})
}

// inCommit lets a command take its lines and files from one commit of the change.
func inCommit(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("commit", "", "take files and lines as they are in the change's commit `REV`")
	return cmd
}

// part returns the commit that the command was given, if any.
func (c *call) part(subject api.Subject) (api.Part, error) {
	flag := c.Flag("commit")
	if flag == nil || !flag.Changed {
		return api.Part{}, nil
	}
	named, err := api.GitOpen.Call(c.ctx, c.client, api.OpenParams{Repo: subject.Repo.Location, Head: flag.Value.String(), Browse: true})
	if err != nil {
		return api.Part{}, err
	}
	steps, _, err := api.GitSteps.Collect(c.ctx, c.client, subject.Range())
	if i := slices.IndexFunc(steps, func(s api.Step) bool { return s.Commit.Commit == named.Head.Commit }); i >= 0 {
		return steps[i].Part(), nil
	}
	return api.Part{}, cmp.Or(err, fmt.Errorf("%s is no commit of this change; cb review commits lists them", flag.Value))
}

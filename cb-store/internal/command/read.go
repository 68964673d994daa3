package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

func threads() *cobra.Command {
	var open, needsReply, remote bool
	cmd := define(&cobra.Command{
		Use:     "threads",
		Short:   "List the change's threads",
		Example: "  cb review threads --open\n  cb review threads | jq -r '.comments[0].body'",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		if remote {
			return cmp.Or(c.listRemote(v.subject, open), c.caveat(v.Store))
		}
		c.noteEarlier(v)
		chosen := slices.DeleteFunc(v.Threads, func(t api.Thread) bool {
			return open && t.State != api.ThreadOpen || needsReply && !t.NeedsReply
		})
		return cmp.Or(cli.Print(c.Command, report.ThreadRow, chosen...), c.caveat(v.Store))
	})
	cmd.Flags().BoolVar(&open, "open", false, "leave out the resolved ones")
	cmd.Flags().BoolVar(&needsReply, "needs-reply", false, "list only those that wait for your reply")
	cmd.Flags().BoolVar(&remote, "remote", false, "list the attached pull request's instead, as they were last fetched")
	cmd.MarkFlagsMutuallyExclusive("needs-reply", "remote")
	return cmd
}

// A listed review names its timeline by the id of the first round.
type listed struct {
	api.Review
	Timeline string `json:"timeline"`
	Round    int    `json:"round"`
}

func (c *call) reviews(discarded bool) (reviews []listed, err error) {
	repo, err := c.repo()
	if err != nil {
		return nil, err
	}
	timelines, _, err := api.StoreList.Collect(c.ctx, c.client, api.ListParams{Repo: repo, Discarded: discarded, Author: c.option("author")})
	for _, t := range timelines {
		for i, r := range t.Reviews {
			reviews = append(reviews, listed{r, t.Reviews[len(t.Reviews)-1].ID, len(t.Reviews) - i})
		}
	}
	return reviews, err
}

func list() *cobra.Command {
	var discarded bool
	cmd := define(&cobra.Command{
		Use:     "list",
		Short:   "List the repository's reviews, with the rounds of each change together",
		Example: "  cb review list\n  cb review list -C ~/src/app --discarded",
	}, func(c *call) error {
		reviews, err := c.reviews(discarded)
		if err != nil {
			return err
		}
		store, err := api.StoreStatus.Call(c.ctx, c.client, wire.None{})
		if err != nil {
			return err
		}
		return cmp.Or(cli.Print(c.Command, func(r listed) []string {
			return []string{
				gitid.Short(r.ID), r.Updated.Local().Format(time.DateOnly), report.Title(r.Review), gitid.Short(r.Head.Commit),
				fmt.Sprintf("round %d", r.Round), report.Outcome(r.Review), r.Author, report.Counts(r.Counts),
			}
		}, reviews...), c.caveat(store))
	})
	cmd.Flags().BoolVar(&discarded, "discarded", false, "include discarded drafts")
	return cmd
}

func show() *cobra.Command {
	var format string
	cmd := define(&cobra.Command{
		Use:     "show [REVIEW]",
		Short:   "Print the change's review, or one from the list, for a colleague or an agent",
		Example: "  cb review show --format markdown > review.md\n  cb review show x7k2 --format json",
	}, func(c *call) error {
		if err := checkChoice("format", format, "markdown", "json"); err != nil {
			return err
		}
		v, id, err := c.viewToShow()
		if err != nil {
			return err
		}
		c.noteEarlier(v)
		document, ok := report.New(v.subject, v.ReviewState, id)
		switch {
		case !ok:
			return cmp.Or(c.caveat(v.Store), nothingToShow(v))
		case format == "json" || format == "" && cli.WantsJSON(c.Command):
			err = cli.WriteJSON(c.OutOrStdout(), document)
		default:
			// Even in a pipe, this is text for somebody to read.
			_, err = io.WriteString(c.OutOrStdout(), safetext.Block(document.Markdown()))
		}
		return cmp.Or(err, c.caveat(v.Store))
	})
	cmd.Flags().StringVar(&format, "format", "", "print `FORMAT`: markdown or json (default: markdown on a terminal)")
	choices(cmd, "format", "markdown", "json")
	return cmd
}

// nothingToShow names the last round, if the change has been reviewed at another head.
func nothingToShow(v view) error {
	if last := v.LastRound; last != nil && last.Status == api.ReviewSubmitted {
		return fmt.Errorf("%s has no review yet at %s; cb review show %s prints round %d, at %s",
			v.subject.Head.Label, gitid.Short(v.subject.Head.Commit), gitid.Short(last.Review), last.Number, gitid.Short(last.Head.Commit))
	}
	return errors.New("this change has no review; cb review list shows the repository's")
}

// viewToShow takes a named review's commits from the store, since the repository may have lost them.
func (c *call) viewToShow() (v view, id string, err error) {
	if len(c.args) == 0 {
		v, err = c.view()
		return v, "", err
	}
	reviews, err := c.reviews(false)
	if err != nil {
		return v, "", err
	}
	reviews = slices.DeleteFunc(reviews, func(r listed) bool { return !strings.HasPrefix(r.ID, c.args[0]) })
	if len(reviews) != 1 {
		return v, "", fmt.Errorf("%d reviews have an id that starts with %q; cb review list shows them", len(reviews), c.args[0])
	}
	subject, err := c.subject()
	if err != nil {
		return v, "", err
	}
	subject.Base, subject.Head = reviews[0].Base, reviews[0].Head
	v, err = c.viewOf(subject)
	return v, reviews[0].ID, err
}

package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
)

func viewed() *cobra.Command {
	var undo, stale bool
	cmd := writer(&cobra.Command{
		Use:     "viewed [PATH...]",
		Short:   "Mark files as viewed, or list those that are",
		Example: "  cb review viewed go.mod go.sum\n  cb review viewed --undo go.sum\n  cb review viewed --stale",
	}, func(c *call) error {
		switch {
		case len(c.args) == 0 && undo:
			return cli.Usagef("--undo needs a PATH")
		case len(c.args) == 0:
			return listViewed(c, stale)
		case stale:
			return cli.Usagef("--stale lists files, and takes no PATH")
		}
		subject, err := c.subject()
		if err != nil {
			return err
		}
		p := api.ViewedParams{Write: c.write(view{subject: subject}), Viewed: !undo}
		for _, arg := range c.args {
			path, err := api.ParsePath(arg)
			if err != nil {
				return err
			}
			p.Paths = append(p.Paths, c.find(subject, path))
		}
		verb := "marked "
		if undo {
			verb = "unmarked "
		}
		return send(c, api.StoreViewed, p, verb+report.Count(len(p.Paths), "file"))
	})
	cmd.Flags().BoolVar(&undo, "undo", false, "take the marks back")
	cmd.Flags().BoolVar(&stale, "stale", false, "list the files that have changed since they were viewed")
	return cmd
}

func listViewed(c *call, stale bool) error {
	v, err := c.view()
	if err != nil {
		return err
	}
	type file struct {
		Path   api.Path `json:"path"`
		Viewed bool     `json:"viewed"`
	}
	paths := v.Viewed
	if stale {
		paths = v.Stale
	}
	var files []file
	for _, path := range paths {
		files = append(files, file{path, !stale})
	}
	return cmp.Or(cli.Print(c.Command, func(f file) []string { return []string{f.Path.Quoted()} }, files...), c.caveat(v.Store))
}

// concluding completes a command that takes a summary and a verdict.
func concluding(cmd *cobra.Command, run func(*call, view, api.SummaryParams) error) *cobra.Command {
	var verdict api.Verdict
	cmd.Flags().StringVar((*string)(&verdict), "verdict", "", "the `VERDICT`: approve, request-changes or comment")
	choices(cmd, "verdict", api.Verdicts()...)
	return messageFlags(overwriter(cmd, func(c *call) error {
		text, err := summaryInput.read(c)
		if err = cmp.Or(err, checkChoice("verdict", verdict, api.Verdicts()...)); err != nil {
			return err
		}
		v, err := c.view()
		if err != nil {
			return err
		}
		p := api.SummaryParams{Write: c.write(v), Summary: text, GeneratedBy: c.option("generated-by")}
		if c.Flag("verdict").Changed {
			p.Verdict = &verdict
		}
		return run(c, v, p)
	}))
}

func summary() *cobra.Command {
	return concluding(&cobra.Command{
		Use:     "summary",
		Short:   "Set the draft's summary or verdict without submitting it",
		Example: `  cb review summary -F notes.md --verdict comment`,
	}, func(c *call, _ view, p api.SummaryParams) error {
		if p.Summary == nil && p.Verdict == nil {
			return errNoText()
		}
		return send(c, api.StoreSummary, p, "saved to the draft")
	})
}

func submit() *cobra.Command {
	return concluding(&cobra.Command{
		Use:   "submit",
		Short: "Finish the draft",
		Long: `Finish the draft. A change needs a verdict, given here or before; an audit, whose base is its head, takes none.
The review stays on this machine.`,
		Example: `  cb review submit --verdict approve -m 'Thanks.'`,
	}, func(c *call, v view, p api.SummaryParams) error {
		if err := c.maySubmit(v); err != nil {
			return err
		}
		if err := send(c, api.StoreSubmit, p, "submitted the review of "+v.subject.Head.Label); err != nil {
			return err
		}
		if len(v.Unsent) > 0 {
			c.note("text that a window had not sent is kept in a new draft")
		}
		c.noteEarlier(v)
		return nil
	})
}

// maySubmit refuses what cannot be undone and is unlikely to be meant.
func (c *call) maySubmit(v view) error {
	if v.Draft == nil && len(v.Earlier) > 0 {
		return fmt.Errorf("the draft is still at %s; bring it here with cb review move, or discard it there first",
			gitid.Short(v.Earlier[0].Head.Commit))
	}
	for _, t := range v.Threads {
		for _, comment := range t.Comments {
			if c.option("author") != "" && t.Draft && comment.Author != c.option("author") {
				return fmt.Errorf("the draft holds comments by %s; only the user can submit it, without --author", comment.Author)
			}
		}
	}
	return nil
}

// noteEarlier points out a draft that an amend has left behind.
func (c *call) noteEarlier(v view) {
	for _, r := range v.Earlier {
		c.note(fmt.Sprintf("this change has a draft at %s; cb review move --from %[1]s brings it here", gitid.Short(r.Head.Commit)))
	}
}

func post() *cobra.Command {
	return writer(&cobra.Command{
		Use:     "post",
		Short:   "Post what was added to submitted reviews outside a draft",
		Example: "  cb review post",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		if v.Pending == 0 {
			c.note("nothing is pending at " + v.subject.Head.Label + "; for an earlier round, give its --base and --head")
		}
		return send(c, api.StorePost, c.write(v), fmt.Sprintf("posted %d pending", v.Pending))
	})
}

func discard() *cobra.Command {
	return overwriter(&cobra.Command{
		Use:     "discard",
		Short:   "Put the draft away; move brings it back",
		Example: "  cb review discard\n  cb review list --discarded",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		done, err := api.StoreDiscard.Call(c.ctx, c.client, c.write(v))
		if err != nil {
			return err
		}
		return tell(c, done, "discarded the draft; cb review move --from "+gitid.Short(done.Review)+" brings it back")
	})
}

func move() *cobra.Command {
	var p api.MoveParams
	cmd := overwriter(&cobra.Command{
		Use:   "move",
		Short: "Bring a draft to the new head after a commit, an amend or a rebase",
		Long: `Bring a draft to the new head after a commit, an amend or a rebase. A thread whose lines cannot be found for certain
is kept as outdated, with its original excerpt. If the new head has a draft too, the two become one.`,
		Example: "  cb review move --dry-run\n  cb review move --from HEAD@{1}",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		p.Write = c.write(v)
		if p.From, err = c.draftToMove(v, c.option("from")); err != nil {
			return cmp.Or(c.caveat(v.Store), err)
		}
		r, err := api.StoreMove.Call(c.ctx, c.client, p)
		if err != nil {
			return err
		}
		verb := "moved"
		if p.DryRun {
			verb = "would move"
		}
		return tell(c, r, fmt.Sprintf("%s the draft to %s: %d exact, %d moved, %d outdated; %s still viewed, %d changed since",
			verb, gitid.Short(v.subject.Head.Commit), r.Exact, r.Moved, r.Outdated, report.Count(r.Viewed, "file"), r.Stale))
	})
	cmd.Flags().String("from", "", "the draft's old head `REV`, or its id (default: the change's only earlier draft)")
	cmd.Flags().BoolVar(&p.DryRun, "dry-run", false, "only count what would happen")
	return cmd
}

func (c *call) draftToMove(v view, from string) (string, error) {
	found := v.Earlier
	if from != "" {
		reviews, err := c.reviews(true)
		if err != nil {
			return "", err
		}
		// The old head may have been collected, and then only its id can name it.
		old, _ := api.GitOpen.Call(c.ctx, c.client, api.OpenParams{Repo: v.subject.Repo.Location, Head: from, Browse: true})
		found = draftsNamed(reviews, from, cmp.Or(old.Head.Commit, from))
	}
	// Two drafts at one head differ in their base, and the one that is here already is not the one meant.
	if len(found) > 1 && v.Draft != nil {
		found = slices.DeleteFunc(found, func(r api.Review) bool { return r.ID == v.Draft.ID })
	}
	switch {
	case len(found) == 1:
		return found[0].ID, nil
	case len(found) > 1:
		return "", fmt.Errorf("%d drafts could be meant; give --from an id that cb review list shows", len(found))
	case from == "":
		return "", errors.New("this change has no earlier draft; name one with --from")
	}
	return "", fmt.Errorf("there is no draft at %s; cb review list shows the drafts, and a submitted review stays where it is", from)
}

// draftsNamed returns the drafts at a head or, if there are none, those with an id. Only an id names a discarded one.
func draftsNamed(reviews []listed, id, head string) []api.Review {
	var atHead, withID []api.Review
	for _, r := range reviews {
		if r.Status == api.ReviewDraft && strings.HasPrefix(r.Head.Commit, head) {
			atHead = append(atHead, r.Review)
		}
		if r.Status != api.ReviewSubmitted && strings.HasPrefix(r.ID, id) {
			withID = append(withID, r.Review)
		}
	}
	if len(atHead) > 0 {
		return atHead
	}
	return withID
}

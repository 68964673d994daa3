package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/pane/composer"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
)

// known reports whether the store has answered, and says so if it has not.
func (d *Desk) known() bool {
	switch {
	case d.state != nil:
	case d.trouble != nil:
		d.space.Fail(d.trouble)
	default:
		d.space.Say("The review is still being read")
	}
	return d.state != nil
}

// Submit returns the composer for the summary and the verdict, or nil.
func (d *Desk) Submit() *composer.Composer {
	if !d.known() {
		return nil
	}
	draft := cmp.Or(d.state.Draft, &api.Review{})
	u := api.Unsent{Purpose: api.ForSummary, Body: draft.Summary, Rev: d.state.Rev}
	unsent := d.unsent(d.state)
	if i := slices.IndexFunc(unsent, func(u api.Unsent) bool { return u.Purpose == api.ForSummary }); i >= 0 {
		u = unsent[i]
		unsent = slices.Delete(unsent, i, i+1)
	}
	c := d.compose(u, d.submitTitle(draft.Counts.Threads, len(unsent)), draft.Summary)
	c.Placeholder, c.Keys[0][1], c.Choice, c.generatedBy = "A summary, in Markdown", "submit", string(draft.Verdict), draft.GeneratedBy
	c.verdict = draft.Verdict
	if !d.subject.Browsing() {
		for _, verdict := range api.Verdicts() {
			c.Choices = append(c.Choices, string(verdict))
		}
	}
	return c.Composer
}

// submitTitle starts with what should give pause, since a narrow window cuts off its end.
func (d *Desk) submitTitle(threads, unsent int) string {
	blockers := 0
	for _, thread := range d.state.Threads {
		if thread.Flag == api.FlagBlocker && thread.State == api.ThreadOpen {
			blockers++
		}
	}
	var warnings string
	if blockers > 0 {
		warnings = phrase.Count(blockers, "open blocker") + ", "
	}
	if unsent > 0 {
		warnings += phrase.Number(unsent) + " unsent left out, "
	}
	if d.subject.Browsing() {
		return "Submit the audit: " + warnings + phrase.Count(threads, "finding")
	}
	return "Submit the review: " + warnings + phrase.Count(threads, "thread") + ", " +
		phrase.Number(d.Coverage()) + " of " + phrase.Count(len(d.space.Files().Changed), "file") + " viewed"
}

// summary holds only what the user has changed, so that it cannot undo what another window has.
func (c *composition) summary(w api.Write) api.SummaryParams {
	params := api.SummaryParams{Write: w, GeneratedBy: c.generatedBy}
	if c.Text() != c.original {
		params.Summary = new(strings.TrimSpace(c.Text()))
	}
	if api.Verdict(c.Choice) != c.verdict {
		params.Verdict = new(api.Verdict(c.Choice))
	}
	return params
}

// keepSummary puts the summary and the verdict in the draft. If that is refused, the text stays unsent.
func (c *composition) keepSummary() {
	d, t := c.desk, c.text
	params := c.summary(c.write())
	if params.Summary == nil && params.Verdict == nil {
		return
	}
	d.keep(t)
	save(d, api.StoreSummary, params, "The summary", "Kept in the draft")
}

// Post posts the replies that belong to no draft.
func (d *Desk) Post() {
	switch {
	case !d.known():
	case d.state.Pending == 0:
		d.space.Say("Nothing is waiting to be posted")
	default:
		save(d, api.StorePost, d.newWrite(), "Posting", "Posted "+phrase.Number(d.state.Pending))
	}
}

// Discard returns the question to ask before the draft is put away, or nil.
func (d *Desk) Discard() *confirm.Dialog {
	if !d.known() {
		return nil
	}
	draft, w := d.state.Draft, d.newWrite()
	if draft == nil {
		d.space.Say("There is no draft")
		return nil
	}
	return &confirm.Dialog{
		Title: "Put the draft away?", Verb: "put it away",
		Detail: "It has " + phrase.Count(draft.Counts.Threads, "thread") + ". It stays in the list of reviews, and opening it there brings it back.",
		Do:     func() { save(d, api.StoreDiscard, w, "Putting the draft away", "The draft is put away") },
	}
}

// Restore returns the question to ask before a damaged store is replaced, or nil.
func (d *Desk) Restore() *confirm.Dialog {
	if !d.known() {
		return nil
	}
	health := d.state.Store
	if health.Condition != api.StoreDamaged {
		d.space.Say("The store is not damaged. cb review restore goes back to a backup all the same")
		return nil
	}
	params, detail := api.RestoreParams{Empty: true}, "There is no good backup, so the store will start empty."
	if backup := health.Backup; backup != nil {
		params, detail = api.RestoreParams{Backup: backup.Path}, "The newest good backup is from "+backup.Time.Local().Format("2 January 2006, 15:04")+"."
	}
	return &confirm.Dialog{Title: "Restore the store?", Detail: detail + " The damaged file is set aside, not deleted.", Verb: "restore", Do: func() {
		effect.Run(d.run, effect.Job{Key: "restore"},
			func(ctx context.Context) (api.Restored, error) { return api.StoreRestore.Call(ctx, d.client, params) },
			func(restored api.Restored, err error) {
				if d.space.Say("Restored. The damaged file is " + string(restored.SetAside)); err != nil {
					d.space.Fail(err)
				}
			})
	}}
}

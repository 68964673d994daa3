package report

import (
	"fmt"
	"strings"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

// Plan writes a plan for somebody to agree to.
func Plan(p api.Plan) string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n") }
	line("To %s, as %s: %s", p.Destination.URL, p.Account, p.Title)
	if p.Verdict != "" {
		line("  %-8s %s", "verdict", p.Verdict)
	}
	for _, item := range p.Items {
		line("  %-8s %s  %s%s", item.Route, item.Place, item.Gist, only(item.Staged, "  (already in the unsubmitted review)"))
		if item.Loss != "" {
			line("  %-8s ! %s", "", item.Loss)
		}
	}
	if p.Empty() {
		line("There is nothing to send.")
	}
	if p.Sent > 0 {
		line("Already there, and not sent again: %s.", Count(p.Sent, "item"))
	}
	for _, loss := range p.Losses {
		line("! %s", loss)
	}
	return out.String()
}

// Overlay sums up a destination that has been fetched.
func Overlay(o api.Overlay) string {
	failed := 0
	for _, check := range o.Checks {
		if check.State == api.CheckFailed {
			failed++
		}
	}
	return fmt.Sprintf("%s%s %s: ", o.Project, o.Short, o.Proposal.Title) + join(
		string(o.Proposal.State), Count(len(o.Reviews), "review"), Count(len(o.Threads), "thread"), Count(len(o.Conversation), "comment"),
		only(failed > 0, Count(failed, "failed check")), only(o.Waiting > 0, fmt.Sprint(o.Waiting, " to export")))
}

// ListingRow returns the cells of a proposed change in a list.
func ListingRow(l api.Listing) []string {
	return []string{l.URL, l.Updated.Local().Format(time.DateOnly), l.Author, join(only(l.State == api.ProposalDraft, "draft"), only(l.Matches, "this head")), l.Title}
}

// RemoteThreadRow is ThreadRow for a thread on a forge.
func RemoteThreadRow(t api.RemoteThread) []string {
	local := api.Thread{ID: t.ID, Anchor: t.Anchor, Placement: t.Placement, State: t.State}
	waiting := t.Wanted != ""
	for _, c := range t.Comments {
		local.Comments, waiting = append(local.Comments, api.Comment{Author: c.Author, Content: c.Content}), waiting || c.Waiting
	}
	row := ThreadRow(local)
	row[2] = join("remote", row[2], only(waiting, "to export"))
	return row
}

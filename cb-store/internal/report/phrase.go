// Package report puts reviews into words: as rows of a list, and as a document to hand to somebody.
package report

import (
	"cmp"
	"fmt"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

// gistLength is how many characters of a comment a row shows.
const gistLength = 60

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Place writes an anchor as cb review comment takes it.
func Place(a api.Anchor) string {
	switch {
	case a.Line == 0:
		return a.Path.Quoted()
	case a.EndLine == a.Line:
		return fmt.Sprintf("%s:%d", a.Path.Quoted(), a.Line)
	}
	return fmt.Sprintf("%s:%d-%d", a.Path.Quoted(), a.Line, a.EndLine)
}

// Title names what a review is of.
func Title(r api.Review) string {
	if r.Audit() {
		return "audit of " + r.Head.Label
	}
	return r.Base.Label + " ← " + r.Head.Label
}

// Outcome is a submitted review's verdict, or else its status.
func Outcome(r api.Review) string {
	if r.Status == api.ReviewSubmitted && r.Verdict != "" {
		return string(r.Verdict)
	}
	return string(r.Status)
}

// Counts sums up a review's threads.
func Counts(c api.ReviewCounts) string {
	return join(Count(c.Threads, "thread"), only(c.Open > 0, fmt.Sprint(c.Open, " open")),
		only(c.NeedsReply > 0, fmt.Sprint(c.NeedsReply, " for your reply")), only(c.Pending > 0, fmt.Sprint(c.Pending, " to post")),
		only(c.Viewed > 0, fmt.Sprint(c.Viewed, " viewed")), only(c.Unsent > 0, fmt.Sprint(c.Unsent, " unsent")),
		only(c.Runs > 0, Count(c.Runs, "run")))
}

// ThreadRow returns the cells of a thread in a list.
func ThreadRow(t api.Thread) []string {
	first := t.Comments[0]
	gist, _, more := strings.Cut(strings.TrimSpace(first.Body), "\n")
	if runes := []rune(gist); len(runes) > gistLength {
		gist, more = string(runes[:gistLength]), true
	}
	gist = cmp.Or(gist+only(more, "…"), only(first.Retracted, "(retracted)"), only(first.Suggestion != nil, "(suggestion)"))
	replies := only(len(t.Comments) > 1, fmt.Sprint("+", len(t.Comments)-1))
	return []string{gitid.Short(t.ID), Place(t.Anchor), remarks(t), first.Author, replies, gist}
}

func remarks(t api.Thread) string {
	return join(string(t.State), string(t.Flag), only(t.Side == api.SideBase, "at the base"),
		history(t), only(t.Pending, "pending"), only(t.NeedsReply, "needs your reply"))
}

func history(t api.Thread) string {
	switch {
	case t.Elsewhere:
		return "not in this commit"
	case t.Earlier != nil && t.Earlier.Changed:
		return "changed since its round"
	case t.Earlier != nil:
		return "unchanged since its round"
	}
	return only(t.Placement == api.Outdated, "outdated")
}

func only(holds bool, s string) string {
	if holds {
		return s
	}
	return ""
}

// join lists those parts that are not empty.
func join(parts ...string) string {
	var said []string
	for _, part := range parts {
		if part != "" {
			said = append(said, part)
		}
	}
	return strings.Join(said, ", ")
}

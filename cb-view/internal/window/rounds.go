package window

import (
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/pane/message"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

// rowsPerBodyLine is how many rows of the screen earn one for a commit's message.
const rowsPerBodyLine = 10

// doRounds carries out the commands that choose what to read of a change.
func (w *Window) doRounds(call command.Call) bool {
	switch part := w.space.Part(); call.ID {
	case command.Since:
		w.space.ToggleSince()
	case command.Rounds:
		if state := w.desk.State(); state != nil && len(state.Rounds) > 0 {
			w.dialog = w.asker().Rounds(state.Rounds)
		} else {
			w.space.Say("This change has no rounds yet")
		}
	case command.BeforeAndAfter:
		w.desk.BeforeAndAfter(w.stop())
	case command.NextCommit:
		w.space.StepCommit(call.Times())
	case command.PreviousCommit:
		w.space.StepCommit(-call.Times())
	case command.Commits:
		w.dialog = w.asker().Commits(w.desk.State)
	case command.CommitMessage:
		if part.Kind == api.PartCommit {
			w.dialog = message.New(w.keys, part.Steps[part.Step].Commit)
		} else {
			w.space.Say("No one commit is shown. " + w.space.Keys.Key(command.NextCommit) + " goes to the first")
		}
	case command.WholeChange:
		if !w.space.Widen() {
			w.space.Say("This is the whole change")
		}
	case command.FollowMove:
		w.space.FollowMove()
	case command.Uncommitted:
		w.space.OpenUncommitted()
	default:
		return false
	}
	return true
}

// remark has the open file's title say what the rounds know of it.
func (w *Window) remark() {
	switch tab := w.space.Tab(); {
	case tab.Pane == nil:
	case w.space.Conflicted(tab.Pane.Doc().BasePath()):
		tab.Pane.Remark = "conflict resolved by the author"
	case w.desk.Carried(tab.Path) != "":
		tab.Pane.Remark = "viewed at " + gitid.Short(w.desk.Carried(tab.Path)) + "; only upstream has changed it"
	default:
		tab.Pane.Remark = ""
	}
}

// drawPart says which part of the change is shown, if not all of it is, and returns its height.
func (w *Window) drawPart(r canvas.Region, t *theme.Theme) int {
	part, bold := w.space.Part(), canvas.Style{}.Bold()
	var title []canvas.Span
	var body []string
	hints := []hint{{command.WholeChange, "whole change"}}
	switch part.Kind {
	case api.PartSince:
		title, hints = []canvas.Span{{Text: "Since " + part.Name(), Style: bold}}, []hint{{command.Since, "whole change"}, {command.Rounds, "rounds"}}
		if len(part.Conflicts) > 0 {
			title = append(title, canvas.Span{Text: "  conflicts in " + phrase.Count(len(part.Conflicts), "file"), Style: t.Warning})
		}
	case api.PartCommit:
		step := part.Steps[part.Step]
		title = []canvas.Span{
			{Text: fmt.Sprintf("Commit %d/%d ", part.Step+1, len(part.Steps)), Style: t.Muted},
			{Text: gitid.Short(step.Commit.Commit) + "  ", Style: t.Accent}, {Text: step.Subject, Style: bold},
		}
		if len(step.Parents) == 2 {
			title = append(title, canvas.Span{Text: "  only what the merge itself changed", Style: t.Warning})
		}
		hints = []hint{{command.NextCommit, "next"}, {command.Commits, "commits"}, hints[0]}
		if step.Body != "" {
			room := r.H / rowsPerBodyLine
			start := step.Body[:min(len(step.Body), (room+1)*4*r.W)]
			body = slices.DeleteFunc(message.Wrap(start, r.W-2), func(line string) bool { return strings.TrimSpace(line) == "" })
			if len(body) > room || start != step.Body {
				body, hints = body[:min(room, len(body))], slices.Insert(hints, 0, hint{command.CommitMessage, "message"})
			}
		}
	default:
		return 0
	}
	r = r.Sub(0, 0, r.W, 1+len(body))
	r.Fill(" ", t.Fold)
	for y, line := range body {
		r.Row(1 + y).From(1).Fit(canvas.Span{Text: line, Style: t.Muted})
	}
	rest := r.Row(0).From(1).Fit(title...).From(3)
	for _, h := range hints {
		if offer := t.Offer(h.id, h.text); canvas.Width(offer...) <= rest.W+2 {
			end := rest.Spans(0, offer...)
			w.onClick(rest.Sub(0, 0, end-2, 1), func() { w.do(command.Call{ID: h.id}) })
			rest = rest.From(end)
		}
	}
	return r.H
}

// moveHints offers the jump when the cursor is in a moved block.
func (w *Window) moveHints() []hint {
	if other, ok := w.space.Move(); ok {
		return []hint{{command.FollowMove, [...]string{"where it went", "where it came from"}[other.Side]}}
	}
	return nil
}

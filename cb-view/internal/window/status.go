package window

import (
	"fmt"
	"slices"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

// drawStatus says where the cursor is, and gives the rest of the line to a message, the blame or the likeliest keys.
func (w *Window) drawStatus(r canvas.Region, t *theme.Theme) {
	message := canvas.Span{Text: w.space.Message.Text, Style: canvas.Style{}.Bold()}
	if w.space.Message.Failed {
		message.Style = t.Error
	}
	if transfer := w.space.Transfer(); transfer != "" && (w.space.IsOpen() || w.welcome != nil) {
		message = canvas.Span{Text: w.space.Keys.Key(command.Close) + " cancels. " + transfer}
	}
	if w.welcome != nil || !w.space.IsOpen() {
		r.From(1).Fit(message)
		return
	}
	r.Fill(" ", t.Bar)
	r = r.Sub(1, 0, r.W-2, 1)
	if where := w.position(t); canvas.Width(where...)+canvas.Width(message) <= r.W {
		r = r.Right(where...)
	}
	switch {
	case message.Text != "":
		r.Fit(message)
	case w.composer() != nil:
	case w.link() != "":
		r.Fit(append(t.Offer(command.Activate, "open"), canvas.Span{Text: w.link(), Style: t.Accent})...)
	case w.space.Options.Blame && w.focus == onCode:
		r.Fit(w.blame(t)...)
	default:
		w.drawHints(r, t)
	}
}

// drawLongFailure gives an error the rows that it needs, since its end is what says what to do.
func (w *Window) drawLongFailure(screen canvas.Region, t *theme.Theme) {
	if message := w.space.Message; message.Failed && canvas.Width(canvas.Span{Text: message.Text}) > screen.W-2 {
		r := screen.Below(screen.H - min(len(canvas.Paragraph(message.Text, screen.W-2)), screen.H/2))
		r.Fill(" ", t.Bar)
		r.Sub(1, 0, r.W-2, r.H).Paragraph(message.Text, t.Error)
	}
}

func (w *Window) position(t *theme.Theme) (spans []canvas.Span) {
	add := func(style canvas.Style, format string, args ...any) {
		spans = append(spans, canvas.Span{Text: "   " + fmt.Sprintf(format, args...), Style: style})
	}
	if typed, _ := w.keys.Pending(); typed != "" {
		add(t.Key, "%s", typed)
	}
	tab, files := w.space.Tab(), w.space.Files()
	if tab.Pane != nil && w.space.Options.Find.Text != "" {
		spans = append(spans, matchCount(tab.Pane, t))
	}
	if i, changed := files.Index(tab.Path); changed {
		add(t.Muted, "file %d/%d", i+1, len(files.Changed))
	}
	if tab.Pane == nil {
		return spans
	}
	if hunks := tab.Pane.Changes(); hunks > 0 {
		add(t.Muted, "change %d/%d", tab.Pane.Change(), hunks)
	}
	if place := tab.Place(); place.Side == doc.Base {
		add(canvas.Style{}, "base %d:%d", place.Line, place.Column)
	} else if place.Line > 0 {
		add(canvas.Style{}, "%d:%d", place.Line, place.Column)
	}
	return spans
}

func matchCount(pane *code.Pane, t *theme.Theme) canvas.Span {
	index, count, more := pane.Match()
	if count == 0 {
		return canvas.Span{Text: "   no match", Style: t.Warning}
	}
	text := fmt.Sprintf("   match %d/%d", index, count)
	if more {
		text = fmt.Sprintf("   match %d of the first %s", index, phrase.Number(count))
	}
	return canvas.Span{Text: text, Style: t.Warning}
}

func (w *Window) blame(t *theme.Theme) []canvas.Span {
	switch blame, err := w.space.Blame(); {
	case err != nil:
		return []canvas.Span{{Text: "No blame: " + err.Error(), Style: t.Muted}}
	case blame == nil:
		return []canvas.Span{{Text: "Blaming…", Style: t.Muted}}
	default:
		return []canvas.Span{
			{Text: gitid.Short(blame.Commit), Style: t.Accent},
			{Text: " " + blame.Author + ", " + phrase.Ago(blame.Date, time.Now()) + "  ", Style: t.Muted}, {Text: blame.Subject},
		}
	}
}

type hint struct {
	id   command.ID
	text string
}

// hints returns the keys that are most likely to be wanted next, the likeliest first.
func (w *Window) hints() []hint {
	pane := w.space.Tab().Pane
	switch {
	case w.destinationHints() != nil:
		return w.destinationHints()
	case w.focus == onPanel && w.panelTab().id != command.Panel:
		return w.sandboxHints()
	case w.focus == onPanel:
		return []hint{{command.Activate, "open"}, {command.Close, "code"}, {command.Reply, "reply"}, {command.Resolve, "resolve"}}
	case w.focus == onSidebar && w.focused() != w.files:
		return []hint{{command.Activate, "open"}, {command.Close, "code"}, {command.Comment, "comment"}, {command.Files, "files"}}
	case w.focus == onSidebar:
		return []hint{
			{command.Activate, "open"}, {command.Close, "code"}, {command.ChangedOnly, "changed only"}, {command.Symbols, "symbols"},
			{command.Outline, "outline"}, {command.NewTab, "new tab"},
		}
	case w.runPage() != nil:
		return runHints(w.runPage())
	case pane == nil:
		return nil
	case pane.Selecting():
		return []hint{{command.Comment, "comment"}, {command.Suggest, "suggest"}, {command.Copy, "copy"}, {command.Close, "cancel"}}
	case pane.Stop() != "":
		return []hint{{command.NextThread, "next thread"}, {command.Threads, "all threads"}, {command.Submit, "submit"}}
	case w.sideTab().id == command.Results:
		return []hint{{command.NextResult, "next result"}, {command.PreviousResult, "previous"}, {command.Close, "close"}}
	case w.space.Options.Find.Text != "":
		return []hint{{command.FindNext, "next"}, {command.FindPrevious, "previous"}, {command.Close, "clear"}}
	case w.space.Subject.Browsing():
		return []hint{{command.Compare, "compare"}, {command.FindFile, "find file"}, {command.Focus, "files"}, {command.Search, "search"}}
	}
	removed := "removed"
	if hidden := pane.Hidden(); hidden > 0 {
		removed = phrase.Number(hidden) + " removed"
	}
	return slices.Insert([]hint{
		{command.NextChange, "next"}, {command.Removed, removed}, {command.Comment, "comment"}, {command.Viewed, "viewed"},
		{command.Focus, "files"}, {command.Symbols, "symbols"},
		{command.Fold, "fold"}, {command.Run, "run"}, {command.Split, "side by side"}, {command.Omnibar, "commands"},
	}, 1, w.moveHints()...)
}

// drawHints draws as many hints as fit, and always the one for help. Each can be clicked.
func (w *Window) drawHints(r canvas.Region, t *theme.Theme) {
	help := hint{command.Help, "help"}
	width := func(h hint) int { return canvas.Width(t.Offer(h.id, h.text)...) }
	hints, room := w.withRenderHint(w.hints()), r.W-width(help)+3
	if cut := slices.IndexFunc(hints, func(h hint) bool { room -= width(h); return room < 0 }); cut >= 0 {
		hints = hints[:cut]
	}
	for _, h := range append(hints, help) {
		end := r.Spans(0, t.Offer(h.id, h.text)...)
		w.onClick(r.Sub(0, 0, end-2, 1), func() { w.do(command.Call{ID: h.id}) })
		r = r.From(end)
	}
}

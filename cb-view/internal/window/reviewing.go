package window

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/composer"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// maxBannerRows keeps a long error from pushing the code off the screen.
const maxBannerRows = 3

// doReview carries out the commands that are about the review as a whole.
func (w *Window) doReview(call command.Call) bool {
	switch call.ID {
	case command.Viewed:
		w.markViewed()
	case command.NextThread, command.PreviousThread:
		w.focus = onCode
		w.desk.Step(call.ID == command.PreviousThread)
	case command.Threads:
		w.dialog = w.asker().Threads(w.desk.Cards())
	case command.Reviews:
		w.dialog = w.asker().Reviews()
	case command.Submit:
		w.compose(w.desk.Submit())
	case command.Post:
		w.desk.Post()
	case command.MoveDraft:
		w.desk.Move()
	case command.Discard:
		w.confirm(w.desk.Discard())
	case command.Restore:
		w.confirm(w.desk.Restore())
	default:
		return false
	}
	return true
}

// doThread carries out the commands that start a thread, or act on the one at the cursor.
func (w *Window) doThread(id command.ID) bool {
	switch id {
	case command.Comment, command.Suggest, command.CommentFile:
		w.comment(id)
	case command.CommentSymbol:
		w.commentOnSymbol()
	case command.Reply:
		w.compose(w.desk.Write(w.stop(), api.ForReply))
	case command.Edit:
		w.compose(w.desk.Write(w.stop(), api.ForEdit))
	case command.Resolve:
		w.desk.Resolve(w.stop())
	case command.Flag:
		w.desk.Flag(w.stop())
	case command.Delete:
		w.confirm(w.desk.Delete(w.stop()))
	default:
		return false
	}
	return true
}

// stop returns the id of the comment that a command would act on, or "".
func (w *Window) stop() string {
	if w.focused() == pane(w.panel) {
		return w.panel.Stop()
	}
	if pane := w.space.Tab().Pane; pane != nil {
		return pane.NearestStop()
	}
	return ""
}

func (w *Window) comment(id command.ID) {
	pane := w.space.Tab().Pane
	if paths := w.files.Selected(); w.focused() == w.files && len(paths) == 1 {
		w.compose(w.desk.Comment(api.Anchor{Kind: api.AnchorFile, Path: paths[0]}, false))
		return
	} else if pane == nil {
		return
	}
	anchor := api.Anchor{Kind: api.AnchorFile, Path: pane.Doc().Path}
	if side, lines := pane.Selection(); id != command.CommentFile && lines.Len() > 0 && pane.Doc().HasLines(side) {
		anchor.Kind, anchor.Side, anchor.Line, anchor.EndLine = api.AnchorLines, side.Name(), lines.Start, lines.End-1
	}
	if id == command.Suggest && anchor.Side != api.SideHead {
		w.space.Say("A suggestion replaces lines of the head")
		return
	}
	w.focus = onCode
	w.compose(w.desk.Comment(anchor, id == command.Suggest))
}

func (w *Window) commentOnSymbol() {
	pane := w.space.Tab().Pane
	if pane == nil || len(pane.Scope()) == 0 {
		w.space.Say("The cursor is in no definition")
		return
	}
	scope := pane.Scope()
	w.fulfil(intent.CommentOn(pane.Doc().Path, pane.Place().Side, scope[len(scope)-1]))
}

func (w *Window) markViewed() {
	if w.focused() != w.files {
		w.desk.ViewAndGoOn()
	} else if paths := w.files.Selected(); len(paths) > 0 {
		w.desk.ToggleViewed(paths...)
	}
}

// compose and confirm open a dialog that may be nil, which as an interface it would not be.
func (w *Window) compose(c *composer.Composer) {
	if c != nil {
		w.dialog = c
	}
}

func (w *Window) confirm(d *confirm.Dialog) {
	if d != nil {
		w.dialog = d
	}
}

// drawBanner draws the review's banner, if it has one, and returns its height.
func (w *Window) drawBanner(r canvas.Region, t *theme.Theme) int {
	banner, ok := w.desk.Banner()
	if !ok {
		return 0
	}
	style := t.Warning
	if banner.Grave {
		style = t.Error
	}
	var hint []canvas.Span
	if banner.Command != "" {
		hint = []canvas.Span{{Text: w.space.Keys.Key(banner.Command), Style: t.Key}, {Text: " " + banner.Action}}
	}
	lines := canvas.Paragraph(banner.Text, r.W-2)
	lines = lines[:min(len(lines), maxBannerRows)]
	if canvas.Width(append(hint, canvas.Span{Text: lines[len(lines)-1] + "  "})...) > r.W-2 {
		lines = append(lines, "")
	}
	r = r.Sub(0, 0, r.W, len(lines))
	r.Fill(" ", t.Fold)
	for y, line := range lines {
		if rest := r.Row(y).From(1).Fit(canvas.Span{Text: line, Style: style}); y == len(lines)-1 {
			w.onClick(rest.Sub(0, 0, rest.Spans(min(len(line), 2), hint...), 1), func() { w.do(command.Call{ID: banner.Command}) })
		}
	}
	return r.H
}

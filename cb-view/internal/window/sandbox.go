package window

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/output"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/sandbox"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// writeSandbox writes the Sandbox tab.
func (w *Window) writeSandbox(s *menu.Sheet) {
	w.boxes.WriteState(s)
	w.boxes.WritePorts(s)
	w.boxes.WriteContainers(s)
	w.boxes.WriteRuns(s, w.desk.State())
	w.indexing.Write(s)
	w.boxes.WriteControls(s)
}

// updateSandbox keeps the run that shows up to date, and asks what a start has to.
func (w *Window) updateSandbox() {
	if w.boxes.Update(); w.dialog == nil {
		w.confirm(w.boxes.Question())
	}
	w.updatePictures()
	page := w.runPage()
	if page == nil {
		return
	}
	if w.mentions == nil || w.mentions.Files != w.space.Files() {
		w.mentions = runs.NewIndex(w.space.Files())
	}
	page.Index, page.Head, page.Cited = w.mentions, w.space.Subject.Head.Commit, page.Run.CitedIn(w.desk.State()) != ""
	page.Awaited, page.Step = w.boxes.Awaited(page.Run)
	if page.Ports = nil; page.Run.Active() && page.Run.Sandbox != "" {
		for _, port := range w.boxes.Serving(page.Run.Sandbox) {
			page.Ports = append(page.Ports, port.String())
		}
	}
}

// runPage returns the page that shows if it is a run's, and otherwise nil.
func (w *Window) runPage() *output.Pane {
	if !w.space.IsOpen() {
		return nil
	}
	page, _ := w.space.Page().(*output.Pane)
	return page
}

// chosenRun returns the run that a command would act on: the one under the cursor, the one that shows, or the latest.
func (w *Window) chosenRun() *runs.Run {
	if run := w.listedRun(); run != nil {
		return run
	}
	if page := w.runPage(); page != nil {
		return page.Run
	}
	if all := w.boxes.Runs(); len(all) > 0 {
		return all[0]
	}
	return nil
}

// listedRun returns the run under the cursor if the Sandbox tab has the focus, and otherwise nil.
func (w *Window) listedRun() *runs.Run {
	if w.focused() != pane(w.sandboxTab) {
		return nil
	}
	number, _ := w.sandboxTab.Chosen().(intent.ShowRun)
	return w.numberedRun(number)
}

func (w *Window) numberedRun(number intent.ShowRun) *runs.Run {
	all := w.boxes.Runs()
	if i := slices.IndexFunc(all, func(r *runs.Run) bool { return r.Number == int(number) }); i >= 0 {
		return all[i]
	}
	return nil
}

// showRun opens a run's tab. A new run takes the place of a finished one of the same command, which the Sandbox tab still lists.
func (w *Window) showRun(run *runs.Run) {
	if run == nil {
		return
	}
	page := output.New(run)
	for _, open := range w.space.Pages() {
		switch other, ok := open.(*output.Pane); {
		case !ok:
		case other.Run == run || run.ID != "" && other.Run.ID == run.ID:
			page = other
		case run.Active() && !other.Run.Active() && other.Run.CommandLine() == run.CommandLine():
			w.space.ClosePage(other)
		}
	}
	w.focus = onCode
	w.space.OpenPage(page)
}

// doSandbox carries out the commands that are about sandboxes and runs. On a run, commenting cites it.
func (w *Window) doSandbox(id command.ID) bool {
	onRun := w.focus == onCode && w.runPage() != nil || w.listedRun() != nil
	cited, onCitation := w.panel.Chosen().(intent.ShowCitation)
	switch run := w.chosenRun(); {
	case id == command.Run:
		w.dialog = w.boxes.Prompt()
	case id == command.Rerun && run == nil:
		w.dialog = w.boxes.Prompt()
	case id == command.Rerun:
		w.boxes.Execute(run.CommandLine(), w.showRun)
	case id == command.StopRun:
		w.boxes.Interrupt(run)
	case id == command.CiteRun || id == command.Comment && onRun:
		w.desk.Cite(run)
	case id == command.Delete && onRun:
		w.confirm(w.desk.Uncite(run.CitedIn(w.desk.State())))
	case id == command.Delete && onCitation && w.focused() == pane(w.panel):
		w.confirm(w.desk.Uncite(string(cited)))
	case id == command.Sandbox || id == command.Network:
		w.togglePanel(id)
	case id == command.AllowHost:
		w.dialog = sandbox.AllowPrompt()
	case id == command.StartSandbox:
		w.boxes.Start(func(api.Sandbox) {})
	case id == command.StopSandbox:
		w.boxes.Stop()
	default:
		return w.doPreview(id)
	}
	return true
}

// interrupts reports whether ctrl-c is meant for a run, as it would be in a shell. In a run's tab it never quits, since
// the run may have ended a moment before.
func (w *Window) interrupts() bool { return w.welcome == nil && w.runPage() != nil }

func (w *Window) fulfilSandbox(asked intent.Intent) {
	switch asked := asked.(type) {
	case intent.Execute:
		w.boxes.Execute(string(asked), w.showRun)
	case intent.ShowRun:
		w.showRun(w.numberedRun(asked))
	case intent.ShowCitation:
		w.boxes.ReadCitation(string(asked), w.showRun)
	case intent.Answer:
		w.boxes.Answer(asked)
	case intent.Allow:
		w.boxes.Allow(string(asked))
	case intent.Preview:
		w.preview(asked)
	case intent.ShowContainerLog:
		w.boxes.ShowContainerLog(string(asked), w.showLog)
	}
}

func runHints(page *output.Pane) []hint {
	places := []hint{{command.NextChange, "next place"}, {command.Activate, "go there"}}
	switch {
	case len(page.Ports) > 0:
		return []hint{{command.Preview, "preview"}, {command.CopyPreview, "copy address"}, {command.StopRun, "stop"}, {command.Back, "code"}}
	case page.Awaited != "":
		return []hint{{command.Sandbox, "progress"}, {command.StopRun, "stop"}, {command.Back, "code"}}
	case page.Run.Active():
		return slices.Concat([]hint{{command.StopRun, "stop"}, {command.Back, "code"}}, places)
	case page.Cited:
		return append(places, hint{command.Rerun, "again"}, hint{command.CloseTab, "close"}, hint{command.Delete, "uncite"})
	}
	return append(places, hint{command.Comment, "cite"}, hint{command.Rerun, "again"}, hint{command.CloseTab, "close"})
}

// drawBadge draws the sandbox's badge against the right edge, briefly unless there is room to spare, and returns what is left.
func (w *Window) drawBadge(r canvas.Region, t *theme.Theme) canvas.Region {
	box, network := w.boxes.Badge(t, r.W < roomyWidth)
	for _, part := range []struct {
		canvas.Span
		opens command.ID
	}{{network, command.Network}, {box, command.Sandbox}, {w.boxes.PortsBadge(t), command.Sandbox}, {w.indexing.Badge(t), command.Sandbox}} {
		if part.Text != "" {
			w.onClick(r.From(r.W-canvas.Width(part.Span)), func() { w.showPanel(part.opens) })
			r = r.Right(canvas.Span{Text: "  "}, part.Span)
		}
	}
	return r
}

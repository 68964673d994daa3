package window

import (
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/pane/help"
	"code-browser/lib/command"
)

// do offers a command to the focused pane, then to the window, then to the code.
func (w *Window) do(call command.Call) {
	if w.space.IsOpen() {
		w.feedSidebar() // keys may come faster than frames
	}
	if w.offer(w.focused(), call) || w.doAnywhere(call) || w.welcome != nil || !w.space.IsOpen() {
		return
	}
	if w.doDestination(call.ID) || w.doIndexing(call.ID) || w.doSandbox(call.ID) || w.doOption(call.ID) || w.doNavigation(call) ||
		w.doFind(call) || w.doLayout(call) || w.doReview(call) || w.doRounds(call) || w.doThread(call.ID) {
		return
	}
	if pane := w.space.Tab().Pane; pane != nil && w.focus != onCode && w.offer(pane, call) {
		w.focus = onCode
	}
}

func (w *Window) offer(p pane, call command.Call) bool {
	if p == nil {
		return false
	}
	// A jump within the file is worth going back from too.
	jump := p != pane(w.welcome) && w.focus == onCode && (call.ID == command.Top || call.ID == command.Bottom)
	if jump {
		w.space.Remember(w.space.Tab().Place())
	}
	next, handled := p.Do(call)
	w.fulfil(next)
	return handled
}

// doAnywhere carries out the commands that need no subject.
func (w *Window) doAnywhere(call command.Call) bool {
	switch call.ID {
	case command.Quit, command.Suspend, command.Redraw, command.Theme:
		w.host.Do(call.ID)
	case command.Help:
		w.dialog = help.New(w.keys)
	case command.Omnibar:
		w.dialog = w.asker().Omnibar(w.prefs.Layers())
	case command.Inbox:
		w.dialog = w.asker().Inbox(w.client)
	case command.Settings:
		w.fulfil(intent.Settings{})
	case command.AnswerAgent:
		w.agents.Open()
	case command.Welcome:
		w.showWelcome()
	case command.Close:
		w.close()
	default:
		return false
	}
	return true
}

// close undoes the most recent of the things that stay on the screen.
func (w *Window) close() {
	switch {
	case w.space.CancelTransfer():
	case !w.space.IsOpen():
	case w.welcome != nil:
		w.welcome = nil
	case w.sideTab().id == command.Results:
		w.sidebar.tab, w.focus = w.sidebar.before, onCode
		w.find(code.Query{})
	case w.focus != onCode:
		w.focus = onCode
	case w.space.Page() != nil:
		w.space.Back()
	case w.space.Options.Find.Text != "":
		w.find(code.Query{})
	default:
		w.desk.Dismiss()
	}
}

func (w *Window) doOption(id command.ID) bool {
	options := w.space.Options
	toggle, ok := map[command.ID]struct {
		value   *bool
		on, off string
	}{
		command.Removed:    {&options.Removed, "Showing removed lines", "Hiding removed lines"},
		command.Fold:       {&options.Fold, "Folding unchanged lines", "Showing whole files"},
		command.Split:      {&options.Split, "Side by side", "One column"},
		command.Wrap:       {&options.Wrap, "Wrapping long lines", "Not wrapping long lines"},
		command.Whitespace: {&options.IgnoreWhitespace, "Ignoring whitespace", "Showing changes in whitespace"},
		command.Blame:      {&options.Blame, "", ""},
	}[id]
	if !ok {
		return false
	}
	if *toggle.value = !*toggle.value; *toggle.value {
		w.space.Say(toggle.on)
	} else {
		w.space.Say(toggle.off)
	}
	w.space.SetOptions(options)
	return true
}

func (w *Window) doNavigation(call command.Call) bool {
	current := w.space.TabIndex()
	switch call.ID {
	case command.NextFile:
		w.space.StepFile(call.Times(), false)
	case command.PreviousFile:
		w.space.StepFile(-call.Times(), false)
	case command.Back:
		w.space.Back()
	case command.Forward:
		w.space.Forward()
	case command.NewTab:
		w.space.Go(intent.Open{Place: w.space.Tab().Place(), NewTab: true})
	case command.NextTab:
		w.space.SelectTab(current + call.Times())
	case command.PreviousTab:
		w.space.SelectTab(current - call.Times())
	case command.CloseTab:
		w.space.CloseTab(current)
	case command.Compare:
		w.dialog = w.asker().Compare()
	case command.StopComparing:
		w.space.StopComparing()
	case command.Pictures:
		w.offerPictures()
	case command.Render:
		w.toggleRendered()
	case command.Bytes:
		w.space.ToggleBytes()
	case command.Fetch:
		w.space.Fetch(w.prefs.Repository.PrimaryRemote)
	case command.Reload:
		w.space.Reload()
	default:
		return false
	}
	return true
}

func (w *Window) doFind(call command.Call) bool {
	pane := w.space.Tab().Pane
	switch id := call.ID; {
	case id == command.FindFile:
		w.dialog = w.asker().Finder()
	case id == command.FindSymbol:
		w.dialog = w.asker().Symbol()
	case (id == command.Definition || id == command.References) && pane != nil:
		w.asker().Lookup(pane, id == command.References, w.fulfil)
	case id == command.Search:
		w.dialog = w.asker().Search()
	case (id == command.NextResult || id == command.PreviousResult) && w.results == nil:
		w.space.Say("No search results yet: press " + w.space.Keys.Key(command.Search))
	case id == command.NextResult:
		w.fulfil(w.results.Step(call.Times(), false))
	case id == command.PreviousResult:
		w.fulfil(w.results.Step(-call.Times(), false))
	case id == command.Find && pane != nil:
		w.dialog, w.focus = newFindBar(w, pane), onCode
	case id == command.FindWord && pane != nil && pane.Word() != "":
		w.space.Remember(pane.Place())
		w.find(code.Query{Text: pane.Word(), WholeWord: true})
		w.offer(pane, command.Call{ID: command.FindNext})
	default:
		return false
	}
	return true
}

func (w *Window) find(query code.Query) {
	options := w.space.Options
	options.Find = query
	w.space.SetOptions(options)
}

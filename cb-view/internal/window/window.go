// Package window is the root of the screen. It holds the layout, the focus and the open dialog, and passes events
// and intents between the panes and the workspace.
package window

import (
	"context"

	"code-browser/cb-view/internal/agents"
	"code-browser/cb-view/internal/ask"
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/field"
	"code-browser/cb-view/internal/indexing"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/keymap"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/composer"
	"code-browser/cb-view/internal/pane/files"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/outline"
	"code-browser/cb-view/internal/pane/panel"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/pane/results"
	"code-browser/cb-view/internal/pane/symbols"
	"code-browser/cb-view/internal/pane/welcome"
	"code-browser/cb-view/internal/prefs"
	"code-browser/cb-view/internal/review"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/sandbox"
	"code-browser/cb-view/internal/theme"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A Host is what the window needs from the program around it.
type Host interface {
	// Copy puts text on the clipboard.
	Copy(text string)
	// Browse opens an http, https or mailto address outside cb.
	Browse(address string)
	// Do carries out the commands that are about the terminal or the process.
	Do(command.ID)
	// Edit lets the user change text in their own editor.
	Edit(text string) (string, error)
}

// A pane is a part of the screen that can have the focus.
type pane interface {
	Do(command.Call) (intent.Intent, bool)
	Mouse(input.Mouse) intent.Intent
	Draw(r canvas.Region, t *theme.Theme, focused bool)
}

// A dialog takes all input while it is open, and places itself on the screen.
type dialog interface {
	Handle(input.Event) intent.Intent
	Draw(screen canvas.Region, t *theme.Theme)
}

// A Window is one terminal's view.
type Window struct {
	host     Host
	client   *wire.Client
	run      *effect.Runner
	space    *workspace.Workspace
	desk     *review.Desk
	prefs    *prefs.Prefs
	applied  *settings.Settings
	keys     *keymap.Keymap
	boxes    *sandbox.Keeper
	indexing *indexing.Desk
	agents   *agents.Desk

	files   *files.Pane
	symbols *symbols.Pane
	outline *outline.Pane
	results *results.Pane // nil until there has been a search
	welcome *welcome.Pane // set while it covers the rest
	dialog  dialog
	panel   *panel.Pane
	wants   markdown.Wants // of the pictures in the last frame

	sandboxTab, networkTab *menu.Pane
	overlay                overlay
	mentions               *runs.Index // nil until a run has been shown

	focus           focus
	sidebar         sidebar
	panelVisibility visibility
	panelShows      command.ID // the one that selects its tab; empty for the review

	width int
	dock  canvas.Rect // where the composer was drawn
	zones []zone      // what the mouse can hit in the last frame, the topmost last
	grab  zone        // what was clicked last, and so gets drags
	shown api.RangeParams
}

// New returns a window on a workspace.
func New(
	host Host, client *wire.Client, run *effect.Runner, space *workspace.Workspace, desk *review.Desk, prefs *prefs.Prefs, boxes *sandbox.Keeper,
	agents *agents.Desk,
) *Window {
	w := &Window{
		host: host, client: client, run: run, space: space, desk: desk, prefs: prefs, applied: &settings.Settings{},
		keys: keymap.New(nil), files: files.New(), panel: &panel.Pane{Library: space.Library()}, symbols: &symbols.Pane{}, outline: &outline.Pane{},
	}
	w.boxes, w.sandboxTab, w.networkTab = boxes, &menu.Pane{Write: w.writeSandbox}, &menu.Pane{Write: boxes.WriteNetwork}
	w.indexing, w.agents = indexing.New(run, space, prefs, boxes), agents
	return w
}

// Handle takes a key, a paste or a mouse event.
func (w *Window) Handle(event input.Event) {
	key, isKey := event.(input.Key)
	if isKey {
		w.space.Message = workspace.Message{}
	}
	m, isMouse := event.(input.Mouse)
	if w.space.IsOpen() && (isKey || isMouse) {
		w.space.Touch()
	}
	switch {
	case w.questionTakes(event):
	case isKey && w.hoverTakes(key):
	case w.dialog != nil && w.composer() == nil && key.Text() == "" && w.keys.Command(key) == command.Suspend:
		w.host.Do(command.Suspend)
	case isMouse && w.composer() != nil && !w.dock.Contains(m.X, m.Y):
		if m.Scroll() != 0 { // the code can be read while writing, but not left
			w.mouse(m)
		}
	case w.dialog != nil:
		w.fulfil(w.dialog.Handle(event))
	case isMouse:
		w.mouse(m)
	case key == "ctrl-c" && w.interrupts():
		w.boxes.Interrupt(w.runPage().Run)
	case isKey:
		if call, ok := w.keys.Press(key); ok {
			w.do(call)
		}
	}
	w.Update()
}

// Takes reports whether a key with alt means something as it is.
func (w *Window) Takes(key input.Key) bool {
	if c := w.composer(); c != nil {
		return c.Takes(key)
	}
	return w.keys.Binds(key) || w.dialog != nil && field.Edits(key)
}

// Update passes on whatever an event or an effect has changed.
func (w *Window) Update() {
	w.applySettings()
	if d, ok := w.dialog.(interface{ Poll() intent.Intent }); ok {
		w.fulfil(d.Poll())
	}
	if p, ok := w.dialog.(*picker.Picker); ok && p.Chosen() {
		w.run.Hurry(ask.Jobs) // the keys after that enter are not meant for the dialog
		if p.Growing {
			w.space.HurryListing()
		}
	}
	if !w.space.IsOpen() {
		if !w.space.Opening() && w.welcome == nil {
			w.showWelcome()
		}
		return
	}
	if subject := w.space.Subject.Range(); subject != w.shown {
		w.files.Reset()
		w.shown, w.results = subject, nil
	}
	w.desk.Update()
	w.remark()
	w.updateDestination()
	w.updateSandbox()
	w.indexing.Update()
	w.files.Show(w.space.Files(), w.space.Tab().Path, w.desk.Marks())
	w.panel.Show(w.desk.State(), w.desk.Cards())
	w.panel.OfferAttach(w.desk.Overlay() != nil && !w.desk.Attached() && !w.space.Reviewed().Browsing())
}

// focused returns the pane that gets commands first, or nil while a file is being read.
func (w *Window) focused() pane {
	switch {
	case w.welcome != nil:
		return w.welcome
	case !w.space.IsOpen():
		return nil
	case w.focus == onSidebar:
		return w.sideTab().pane
	case w.focus == onPanel:
		return w.panelTab().pane
	case w.space.Page() != nil:
		return w.space.Page()
	case w.space.Tab().Pane != nil:
		return w.space.Tab().Pane
	}
	return nil
}

// composer returns the dialog if it is one, and otherwise nil.
func (w *Window) composer() *composer.Composer {
	c, _ := w.dialog.(*composer.Composer)
	return c
}

func (w *Window) asker() ask.Asker { return ask.Asker{Run: w.run, Workspace: w.space} }

// showWelcome covers the window with the recent repositories.
func (w *Window) showWelcome() {
	screen, client := &welcome.Pane{}, w.client
	w.welcome = screen
	effect.Run(w.run, effect.Job{Key: "recent", Urgent: true},
		func(ctx context.Context) ([]api.Recent, error) {
			recent, _, err := api.GitRecent.Collect(ctx, client, wire.None{})
			return recent, err
		},
		func(recent []api.Recent, err error) {
			screen.SetRecent(recent)
			w.report(err)
			w.findWaiting(screen, recent)
		})
}

func (w *Window) findWaiting(screen *welcome.Pane, recent []api.Recent) {
	client, params := w.client, api.WaitingParams{}
	for _, repo := range recent {
		params.Locations = append(params.Locations, repo.Location)
	}
	effect.Stream(w.run, effect.Job{Key: "waiting"},
		func(ctx context.Context, send func(api.Waiting) error) (wire.None, error) {
			return api.StoreWaiting.Call(ctx, client, params, send)
		},
		screen.SetWaiting, func(_ wire.None, err error) { w.report(err) })
}

func (w *Window) report(err error) {
	if err != nil {
		w.space.Fail(err)
	}
}

package window

import (
	"maps"
	"path/filepath"
	"slices"

	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/keymap"
	"code-browser/cb-view/internal/pane/settingspage"
	"code-browser/lib/settings"
)

// applySettings takes up the settings that have changed and are about the window itself.
func (w *Window) applySettings() {
	w.prefs.Update()
	was, now := w.applied, w.prefs.Settings
	if was == now {
		return
	}
	if w.applied = now; !maps.EqualFunc(was.Keys, now.Keys, slices.Equal) {
		w.keys = keymap.New(now.Keys)
	}
	if w.space.IsOpen() && len(w.wants.Rules) > 0 {
		w.retryPictures()
	}
	if was.View.ChangedOnly != now.View.ChangedOnly {
		w.files.SetChangedOnly(now.View.ChangedOnly)
	}
	if was.View.Sidebar != now.View.Sidebar {
		w.sidebar.visibility = map[string]visibility{"shown": shown, "hidden": hidden}[now.View.Sidebar]
	}
	if problem := w.prefs.Problem(); problem != nil && !slices.Contains(was.Problems, *problem) {
		problem.File = filepath.Base(problem.File) // to leave the message its room
		w.space.Fail(problem)
	}
}

func (w *Window) openSettings(at intent.Settings) {
	repo, scope := "", settings.User
	if w.space.IsOpen() {
		repo = w.space.Subject.Repo.Name
	}
	if at.Here {
		scope = settings.UserRepo
	}
	w.dialog = settingspage.New(w.prefs, repo, scope, at.Section)
}

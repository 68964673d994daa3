package window

import (
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/prose"
	"code-browser/lib/command"
)

// listedPort returns the preview of the port under the cursor, if the Sandbox tab has the focus.
func (w *Window) listedPort() (preview intent.Preview, ok bool) {
	if w.focused() == pane(w.sandboxTab) {
		preview, ok = w.sandboxTab.Chosen().(intent.Preview)
	}
	return preview, ok
}

// doPreview carries out the commands that are about ports and the devcontainer. On a port, copying takes its address.
func (w *Window) doPreview(id command.ID) bool {
	listed, onPort := w.listedPort()
	switch {
	case onPort && (id == command.Preview || id == command.CopyPreview || id == command.Copy || id == command.CopyAddress):
		listed.Copy = id != command.Preview
		w.preview(listed)
	case id == command.Preview || id == command.CopyPreview:
		var sandbox string
		if page := w.runPage(); page != nil && page.Run.Active() {
			sandbox = page.Run.Sandbox
		}
		if only, dialog := w.boxes.ChoosePort(sandbox, id == command.CopyPreview); dialog != nil {
			w.dialog = dialog
		} else {
			w.fulfil(only)
		}
	case id == command.StartDevcontainer:
		w.boxes.StartDevcontainer()
	case id == command.DevcontainerLog:
		w.boxes.ShowContainerLog("", w.showLog)
	default:
		return false
	}
	return true
}

func (w *Window) preview(wanted intent.Preview) {
	w.boxes.Preview(wanted, func(address string) {
		if wanted.Copy {
			w.fulfil(intent.Copy{Text: address, What: address})
		} else {
			w.host.Browse(address)
		}
	})
}

// showLog opens a log's tab, in the place of an older one.
func (w *Window) showLog(page *prose.Page) {
	for _, open := range w.space.Pages() {
		if open.Title() == page.Title() {
			w.space.ClosePage(open)
		}
	}
	w.focus = onCode
	w.space.OpenPage(page)
}

// sandboxHints are for the Sandbox and Network tabs.
func (w *Window) sandboxHints() []hint {
	rest := []hint{{command.Close, "code"}, {command.Run, "run"}, {command.Rerun, "again"}}
	if _, onPort := w.listedPort(); onPort {
		return append([]hint{{command.Activate, "open in browser"}, {command.Copy, "copy address"}}, rest...)
	}
	if run := w.listedRun(); run != nil && run.Active() {
		return append([]hint{{command.Activate, "output"}, {command.StopRun, "stop"}}, rest...)
	}
	return append([]hint{{command.Activate, "choose"}}, rest...)
}

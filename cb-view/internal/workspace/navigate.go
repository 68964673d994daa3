package workspace

import (
	"context"
	"math"
	"slices"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
)

const (
	readJob      = within + "read"
	readAheadJob = within + "ahead"
	// maxReadAhead is the size of the largest file that is read before it is asked for.
	maxReadAhead = 1 << 20
)

// A target is a place to show. With no line it is the file's first change, or its last.
type target struct {
	intent.Place
	last bool
}

// Go shows a place. Without a line, a file opens where it was left, or else on its first change.
func (w *Workspace) Go(open intent.Open) {
	w.leavePage()
	here := w.Tab().Place()
	if open.Path == "" {
		open.Path = here.Path
	}
	if open.Find != "" {
		w.Options.Find = code.Query{Text: open.Find}
	}
	w.shelf.leave(here)
	if left, ok := w.shelf.left[open.Path]; ok && open.Line == 0 && open.Note == "" && open.Fragment == "" {
		open.Place = left
	}
	if open.NewTab {
		w.current++
		w.tabs = slices.Insert(w.tabs, w.current, &Tab{})
	} else if open.Place != here {
		w.Remember(here)
	}
	w.show(target{Place: open.Place})
}

// StepFile goes to the first change of the changed file that is some steps on, or some steps back. With toLast it
// goes to that file's last change.
func (w *Workspace) StepFile(steps int, toLast bool) {
	w.leavePage()
	node := w.files.Step(w.Tab().Path, steps)
	switch {
	case !w.Listed():
		w.Say("The changed files are still being listed")
	case len(w.files.Changed) == 0:
		w.Say("Nothing is being compared")
	case node == nil && steps > 0:
		w.Say("That is the end of the change")
	case node == nil:
		w.Say("That is the start of the change")
	default:
		w.Remember(w.Tab().Place())
		w.show(target{intent.Place{Path: node.Path}, toLast})
	}
}

// Insist reads the current file again, past the notice that stands in for it.
func (w *Workspace) Insist() {
	tab := w.Tab()
	if tab.book.Notice.Overridable {
		w.shelf.insist(tab.Path)
	}
	w.shelf.forget(tab.Path)
	tab.unload()
	w.refresh()
}

// ToggleBytes shows the current file's bytes with no decoding, or its text again.
func (w *Workspace) ToggleBytes() {
	if w.asBytes == w.Tab().Path {
		w.asBytes = ""
	} else {
		w.asBytes = w.Tab().Path
	}
	w.refresh()
}

func (w *Workspace) reading(path api.Path) source.Reading {
	return source.Reading{IgnoreWhitespace: w.Options.IgnoreWhitespace, Insist: w.shelf.insisted[path], Bytes: w.asBytes == path}
}

// refresh brings the current tab up to date with the options. The others catch up when they are visited.
func (w *Workspace) refresh() {
	tab := w.Tab()
	if tab.Pane != nil && tab.book.how != w.reading(tab.Path) {
		tab.unload()
	}
	if tab.Pane != nil {
		tab.Pane.SetOptions(w.Options.Options)
	} else if tab.Path != "" {
		tab.pending.Path = tab.Path
		w.show(tab.pending)
	}
}

// show takes the current tab to a target, reading the file if it must.
func (w *Workspace) show(to target) {
	tab, how, src := w.Tab(), w.reading(to.Path), w.Source
	if to.Path == "" {
		return
	}
	w.run.Cancel(readJob)
	if tab.Pane != nil && tab.Path == to.Path {
		tab.Pane.SetOptions(w.Options.Options)
		to.aim(tab.Pane)
		return
	}
	if tab.Pane != nil {
		w.shelf.leave(tab.Place())
	}
	tab.Path, tab.Pane, tab.book, tab.pending = to.Path, nil, nil, to
	if b := w.shelf.find(to.Path, how); b != nil {
		w.present(tab, b, to)
		return
	}
	effect.Run(w.run, effect.Job{Key: readJob, Urgent: true},
		func(ctx context.Context) (*doc.Doc, error) { return src.ReadPath(ctx, to.Path, how) },
		func(d *doc.Doc, err error) {
			if err != nil {
				d = doc.Failed(api.File{Change: api.Change{Path: to.Path}}, err)
			}
			w.present(tab, w.shelf.put(d, how), to)
		})
}

func (w *Workspace) present(tab *Tab, b *book, to target) {
	w.Library().Subject = w.Subject
	w.Library().Tidy()
	w.annotate(b)
	tab.Path, tab.book, tab.Pane = b.Path, b, code.New(b.Doc, w.Options.Options)
	tab.Pane.SetNotes(w.notes[b.Path])
	to.aim(tab.Pane)
}

func (to target) aim(pane *code.Pane) {
	if to.last {
		pane.GotoChange(math.MaxInt)
	} else {
		pane.Goto(to.Place)
	}
}

// upcoming returns the next changed file's path, or "".
func (w *Workspace) upcoming() api.Path {
	if node := w.files.Step(w.Tab().Path, 1); node != nil {
		return node.Path
	}
	return ""
}

// readAhead reads the next changed file, so that going on to it takes no time and its colours are already there.
func (w *Workspace) readAhead() {
	path, src := w.upcoming(), w.Source
	how := w.reading(path)
	if w.stage != complete || path == "" || w.Tab().Pane == nil || w.readAheadTo == path {
		return
	}
	w.readAheadTo = path
	if w.shelf.find(path, how) != nil {
		return
	}
	effect.Run(w.run, effect.Job{Key: readAheadJob},
		func(ctx context.Context) (*doc.Doc, error) {
			file, err := src.File(ctx, path)
			if err != nil || max(file.OldSize, file.NewSize) > maxReadAhead {
				return nil, err
			}
			return src.Read(ctx, file, how), nil
		},
		func(d *doc.Doc, _ error) { // a failure is reported if the user gets there
			if d != nil && d.Notice == nil && w.shelf.find(path, how) == nil {
				w.shelf.put(d, how)
			}
		})
}

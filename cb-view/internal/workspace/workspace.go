// Package workspace is what one window has open: a subject, its files, and tabs with their histories. It turns
// requests into effects and keeps their answers. It draws nothing.
package workspace

import (
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/wire"
)

// within starts the key of every job that is about the open subject, and ends with it.
const within = "subject/"

// A Workspace belongs to the window's loop.
type Workspace struct {
	client *wire.Client
	run    *effect.Runner

	// Options apply to every tab.
	Options Options
	// Keys are the user's bindings, so that a message names the key that works.
	Keys command.Bindings
	// Message is shown until the next key.
	Message Message

	transfer string
	*session // nil until a subject is open
}

// Options are the ways to look at a subject.
type Options struct {
	code.Options
	IgnoreWhitespace, Blame bool
}

// A Message is something to tell the user.
type Message struct {
	Text   string
	Failed bool
}

// A session is everything that is forgotten when the subject changes.
type session struct {
	source.Source
	params   api.OpenParams
	reviewed api.Subject
	part     Part
	listing
	moving
	shelf       shelf
	impactAsked bool
	outlining   [2]*book
	symbols     *changeset.Symbols
	asBytes     api.Path
	remembered  bool
	readAheadTo api.Path

	tabs    []*Tab
	current int
	pages   []Page
	page    Page // the one that shows, if any
	touched bool // the user has asked for a place, or done something
	notes   map[api.Path][]code.Note
}

// A listing is what is known of a subject's files. It arrives in parts, the slowest last.
type listing struct {
	files   *changeset.Set
	changes []api.Change
	tree    []api.Path
	stage   stage
	failure error // why it is incomplete
}

// New returns a workspace with nothing open.
func New(client *wire.Client, run *effect.Runner) *Workspace {
	w := &Workspace{client: client, run: run}
	w.Options.Library = markdown.NewLibrary(&supplier{client: client, run: run})
	return w
}

// IsOpen reports whether there is a subject. Most methods need one.
func (w *Workspace) IsOpen() bool { return w.session != nil }

// Library returns what renders Markdown and has the pictures.
func (w *Workspace) Library() *markdown.Library { return w.Options.Library }

// Files returns the subject's files, as far as they are known.
func (w *Workspace) Files() *changeset.Set { return w.files }

// Listed reports whether the changed files are known.
func (w *Workspace) Listed() bool { return w.stage >= changesKnown }

// AllListed reports whether the unchanged files are known too.
func (w *Workspace) AllListed() bool { return w.stage >= treeKnown }

// HasTree reports whether the unchanged files are known too.
func (w *Workspace) HasTree() bool { return w.tree != nil }

// Say shows a message.
func (w *Workspace) Say(text string) { w.Message = Message{Text: text} }

// Fail shows an error.
func (w *Workspace) Fail(err error) { w.Message = Message{Text: err.Error(), Failed: true} }

// SetOptions changes the options of every tab.
func (w *Workspace) SetOptions(options Options) {
	w.Options = options
	if w.IsOpen() {
		if b := w.Tab().book; b != nil && !options.Blame {
			b.blameErr = nil // so that asking again tries again
		}
		w.refresh()
	}
}

// SetNotes says what to show among each file's lines.
func (w *Workspace) SetNotes(notes map[api.Path][]code.Note) {
	if w.notes = notes; w.Tab().Pane != nil {
		w.Tab().Pane.SetNotes(notes[w.Tab().Path])
	}
}

// Touch records that the user has done something in the subject.
func (w *Workspace) Touch() { w.touched = !w.Opening() || w.touched }

// Untouched reports whether the window is still where it put itself.
func (w *Workspace) Untouched() bool { return !w.touched }

// Drawn starts the work that was kept out of a frame's way: the rest of the listing, colours, blame and the next file.
func (w *Workspace) Drawn() {
	if !w.IsOpen() || w.Opening() {
		return
	}
	w.listMore()
	w.colour()
	w.outline()
	w.blame()
	w.readAhead()
	w.findMoves()
	w.remember()
}

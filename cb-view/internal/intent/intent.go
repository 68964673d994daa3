// Package intent is what panes ask of the window. A pane changes nothing but itself: it returns one of these, or nil.
package intent

import (
	"code-browser/cb-view/internal/doc"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// An Intent is one of the types in this package.
type Intent interface{ intent() }

// A Place is a position in a file. Line and Column count from 1, and 0 leaves the choice to the window.
type Place struct {
	Path         api.Path
	Side         doc.Side
	Line, Column int
	// Note, if set and still in the file, is the comment to put the cursor on instead.
	Note string
	// ChangeBefore, if set, ends the lines that are of interest. The cursor goes to the first change among them.
	ChangeBefore int
	// Fragment, if set, names a heading of a rendered file to go to instead.
	Fragment string
}

// NameOf returns the place where a definition is named.
func NameOf(path api.Path, side doc.Side, def api.Definition) Place {
	return Place{Path: path, Side: side, Line: def.NameLine, Column: def.NameColumn}
}

// Comment starts a thread.
type Comment api.Anchor

// CommentOn starts a thread about a definition.
func CommentOn(path api.Path, side doc.Side, def api.Definition) Comment {
	if def.Kind == api.KindHeading { // which is followed as a line, and not by its name
		return Comment{Kind: api.AnchorLines, Path: path, Side: side.Name(), Line: def.Line, EndLine: def.Line}
	}
	return Comment{
		Kind: api.AnchorSymbol, Path: path, Side: side.Name(), Line: def.Line, EndLine: def.EndLine,
		Symbol: def.Name, SymbolKind: string(def.Kind),
	}
}

// Open shows a place. With no Path it is in the current file.
type Open struct {
	Place
	NewTab bool
	// Find is text to highlight there.
	Find string
}

// Follow goes where a link in a file leads, if that is allowed.
type Follow struct {
	From   api.Path
	Target string
}

// Links offers the targets of the links in a comment or a description.
type Links []string

// Cross goes on to the first change of the next file, or back to the last change of the previous one.
type Cross struct{ Backward bool }

// Insist shows a file that a notice stands in for.
type Insist struct{}

// Subject looks at other commits, or at another repository.
type Subject struct {
	api.OpenParams
	// URL, if set, stands in for Repo.
	URL string
}

// Settings opens the settings page at a section: for every repository, or for the open one.
type Settings struct {
	Section string
	Here    bool
}

// Results keeps a search's matches in the sidebar and opens one of them.
type Results struct {
	Title   string
	Matches []api.Match
	Side    doc.Side
	// Remarks is empty, or has one for each match.
	Remarks []Remark
	Chosen  int
	// Stay gives the list the focus, and opens nothing yet.
	Stay   bool
	Find   string
	NewTab bool
}

// A Remark is shown beside the file of a match. A run of matches with the same one shares a heading.
type Remark struct {
	Text string
	Warn bool
	// Side is where the match is, and Package, if set, what to call its file.
	Side    doc.Side
	Package string
}

// Add adds a match.
func (r *Results) Add(at api.Location, remark Remark) {
	remark.Package = at.Package
	r.Matches = append(r.Matches, api.Match{Path: at.Path, Line: at.Line, Column: at.Column, Text: at.Text, Cut: at.Cut})
	r.Remarks = append(r.Remarks, remark)
}

// ActivateNote is enter pressed on a comment, or on unsent text, with this id.
type ActivateNote string

// Review looks at the commits that a review was written on.
type Review struct{ api.Review }

// Saved says that what was written about the selection is in the store.
type Saved struct{}

// Edit hands text to the user's own editor. Done gets the text back, changed or not, even with an error.
type Edit struct {
	Text string
	Done func(string, error)
}

// Copy puts text on the clipboard. What describes it to the user.
type Copy struct{ Text, What string }

// Say shows a message until the next key.
type Say string

// Run carries out a command.
type Run command.ID

// Dismiss closes the dialog that returns it, and then does what Then asks, if anything.
type Dismiss struct{ Then Intent }

func (Open) intent()         {}
func (Links) intent()        {}
func (Follow) intent()       {}
func (Cross) intent()        {}
func (Insist) intent()       {}
func (Subject) intent()      {}
func (Results) intent()      {}
func (ActivateNote) intent() {}
func (Review) intent()       {}
func (Saved) intent()        {}
func (Edit) intent()         {}
func (Comment) intent()      {}
func (Settings) intent()     {}
func (Copy) intent()         {}
func (Say) intent()          {}
func (Run) intent()          {}
func (Dismiss) intent()      {}

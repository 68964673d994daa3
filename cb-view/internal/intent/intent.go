// Package intent is what panes ask of the window. A pane changes nothing but itself: it returns one of these, or nil.
package intent

import (
	"code-browser/cb-view/internal/command"
	"code-browser/cb-view/internal/doc"
	"code-browser/lib/api"
)

// An Intent is one of the types in this package.
type Intent interface{ intent() }

// A Place is a position in a file. Line and Column count from 1, and 0 leaves the choice to the window.
type Place struct {
	Path         api.Path
	Side         doc.Side
	Line, Column int
}

// Open shows a place. With no Path it is in the current file.
type Open struct {
	Place
	NewTab bool
	// Find is text to highlight there.
	Find string
}

// Cross goes on to the first change of the next file, or back to the last change of the previous one.
type Cross struct{ Backward bool }

// Insist shows a file that a notice stands in for.
type Insist struct{}

// Subject looks at other commits, or at another repository.
type Subject struct{ api.OpenParams }

// Results keeps a search's matches in the sidebar and opens one of them.
type Results struct {
	Title   string
	Matches []api.Match
	Chosen  int
	Find    string
	NewTab  bool
}

// Copy puts text on the clipboard. What describes it to the user.
type Copy struct{ Text, What string }

// Say shows a message until the next key.
type Say string

// Run carries out a command.
type Run command.ID

// Dismiss closes the dialog that returns it, and then does what Then asks, if anything.
type Dismiss struct{ Then Intent }

func (Open) intent()    {}
func (Cross) intent()   {}
func (Insist) intent()  {}
func (Subject) intent() {}
func (Results) intent() {}
func (Copy) intent()    {}
func (Say) intent()     {}
func (Run) intent()     {}
func (Dismiss) intent() {}

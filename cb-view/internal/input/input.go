// Package input is what the user and the terminal can do, in terms that panes understand.
package input

import (
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
)

// An Event is one of the types in this package.
type Event interface{ event() }

// A Key is a character, or a name such as "enter", "space", "ctrl-d", "alt-left" or "shift-f4".
type Key string

// Text returns what k types, if anything.
func (k Key) Text() string {
	switch {
	case k == "space":
		return " "
	case utf8.RuneCountInString(string(k)) == 1:
		return string(k)
	}
	return ""
}

// A Paste is text that arrived in one piece. None of it is a key.
type Paste string

// A Mouse is something that the mouse did at a position.
type Mouse struct {
	Action Action
	X, Y   int
	// Modified is set if ctrl or alt was held.
	Modified bool
}

// From returns m as seen from a corner at x and y.
func (m Mouse) From(x, y int) Mouse { return Mouse{m.Action, m.X - x, m.Y - y, m.Modified} }

// Scroll returns how many rows the wheel turned down.
func (m Mouse) Scroll() int {
	const step = 3
	switch m.Action {
	case WheelUp:
		return -step
	case WheelDown:
		return step
	}
	return 0
}

// An Action is what the mouse did.
type Action int

// The actions. A Drag follows a Click while the button is held.
const (
	Click Action = iota
	MiddleClick
	RightClick
	Drag
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
)

// A Resize says that the screen must be drawn again.
type Resize struct{}

// A Background is the terminal's background colour, or tcell.ColorDefault if it will not say.
type Background struct{ Color tcell.Color }

// A Hangup says that the terminal is gone.
type Hangup struct{}

func (Key) event()        {}
func (Paste) event()      {}
func (Mouse) event()      {}
func (Resize) event()     {}
func (Background) event() {}
func (Hangup) event()     {}

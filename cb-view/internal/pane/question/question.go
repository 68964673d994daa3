// Package question is the dialog in which the user allows or refuses what an agent has asked to do.
//
// It appears unasked, so at first it takes no keys. Once the user has turned to it, a yes counts only if the dialog has
// been up for a moment and all of its text has been on the screen.
package question

import (
	"code-browser/cb-view/internal/input"
	"code-browser/lib/api"
)

// A State is how much of the user's attention a question has.
type State int

// The states.
const (
	Waiting State = iota // above the code, while keys go where they did
	Open                 // over everything, with the keys
	Aside                // one line above the code
)

// A Dialog is one question.
type Dialog struct {
	api.Question
	State State
	// Behind counts the questions that wait after this one.
	Behind int
	// Settled is set once the dialog has been open for long enough that a key is a reaction to it.
	Settled bool

	rows               []row
	width, top, height int
	read               bool // the last row has been drawn while it was open
}

// A Response is what an event meant to an open dialog.
type Response int

// The responses.
const (
	Nothing Response = iota
	Yes
	No
	Later
	// Stray is typing that was meant for something else.
	Stray
)

// Handle takes an event while the dialog is open. No key skips to the end of the text.
func (d *Dialog) Handle(event input.Event) Response {
	if m, ok := event.(input.Mouse); ok {
		d.scroll(m.Scroll())
		return Nothing
	}
	switch key, _ := event.(input.Key); key {
	case "y":
		if d.Settled && d.read {
			return Yes
		}
	case "n":
		return No
	case "esc", "q", "ctrl-c":
		return Later
	case "j", "down":
		d.scroll(1)
	case "k", "up":
		d.scroll(-1)
	case "space", "pgdn", "ctrl-d":
		d.scroll(max(d.height-1, 1))
	case "pgup", "ctrl-u":
		d.scroll(-max(d.height-1, 1))
	default:
		if key == "" || key.Text() != "" {
			return Stray
		}
	}
	return Nothing
}

func (d *Dialog) scroll(rows int) { d.top = max(min(d.top+rows, len(d.rows)-d.height), 0) }

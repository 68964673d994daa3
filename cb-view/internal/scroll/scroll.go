// Package scroll is the cursor and scroll position of a list whose rows are all one line high.
package scroll

import (
	"iter"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/lib/command"
)

// margin is how many rows stay visible beyond the cursor.
const margin = 2

// A List is a position in a list. The zero value is the top of an empty one.
type List struct {
	Cursor, Top  int
	rows, height int
}

// SetRows says how long the list is.
func (l *List) SetRows(rows int) {
	l.rows = rows
	l.MoveTo(l.Cursor)
}

// SetHeight says how many rows fit on the screen.
func (l *List) SetHeight(height int) {
	if height != l.height {
		l.height = height
		l.MoveTo(l.Cursor)
	}
}

// MoveTo puts the cursor on the nearest row that exists, and scrolls to it.
func (l *List) MoveTo(row int) {
	l.Cursor = max(min(row, l.rows-1), 0)
	if l.height > 0 {
		room := min(margin, (l.height-1)/2)
		l.Top = min(max(l.Top, l.Cursor+room+1-l.height), l.Cursor-room)
	}
	l.Scroll(0)
}

// Scroll moves the view and leaves the cursor.
func (l *List) Scroll(rows int) { l.Top = max(min(l.Top+rows, l.rows-l.height), 0) }

// At returns the row that is shown y lines from the top.
func (l *List) At(y int) (row int, ok bool) {
	return l.Top + y, y >= 0 && y < l.height && l.Top+y < l.rows
}

// Do carries out a command that moves up or down, and reports whether it was one.
func (l *List) Do(call command.Call) bool {
	step, ok := Step(call.ID, l.height, l.rows)
	if ok {
		l.MoveTo(l.Cursor + step*call.Times())
	}
	return ok
}

// Step returns how many rows a command moves down in a list.
func Step(id command.ID, height, rows int) (step int, ok bool) {
	switch id {
	case command.Down, command.ScrollDown:
		return 1, true
	case command.Up, command.ScrollUp:
		return -1, true
	case command.HalfDown:
		return max(height/2, 1), true
	case command.HalfUp:
		return -max(height/2, 1), true
	case command.PageDown:
		return max(height-2, 1), true
	case command.PageUp:
		return -max(height-2, 1), true
	case command.Bottom:
		return rows, true
	case command.Top:
		return -rows, true
	}
	return 0, false
}

// Mouse scrolls for the wheel, and reports whether a click put the cursor on a row.
func (l *List) Mouse(m input.Mouse) (clicked bool) {
	l.Scroll(m.Scroll())
	row, ok := l.At(m.Y)
	if clicked = ok && (m.Action == input.Click || m.Action == input.MiddleClick); clicked {
		l.Cursor = row
	}
	return clicked
}

// Rows yields each row that fits in r, with its line of r.
func (l *List) Rows(r canvas.Region) iter.Seq2[int, canvas.Region] {
	l.SetHeight(r.H)
	return func(yield func(int, canvas.Region) bool) {
		for row := l.Top; row < min(l.Top+r.H, l.rows); row++ {
			if !yield(row, r.Row(row-l.Top)) {
				return
			}
		}
	}
}

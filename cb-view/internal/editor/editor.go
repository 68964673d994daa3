// Package editor is a text area: several lines, wrapping, word motions and undo.
package editor

import (
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/field"
	"code-browser/cb-view/internal/input"
)

// maxUndo is how many steps can be undone.
const maxUndo = 200

// A state is the text and the cursor's offset in it.
type state struct {
	text   string
	cursor int
}

// An Editor holds the text being written.
type Editor struct {
	state
	undo, redo []state
	lastEdit   input.Key // what made the last change, if the cursor has not moved since

	width int
	rows  []row // nil when the text or the width has changed
	top   int
	goal  int // the cell that moving up and down aims for, or -1
}

// A row is one line of the screen: a part of a line of the text.
type row struct {
	line       *cells.Line
	base       int // the line's offset in the text
	start, end cells.Pos
	last       bool // of its line
}

// New returns an editor with its cursor at an offset in a text.
func New(text string, cursor int) *Editor {
	return &Editor{state: state{text, cursor}, width: 72, goal: -1}
}

// Text returns what has been written.
func (e *Editor) Text() string { return e.text }

// Replace swaps the whole text, as one step that can be undone.
func (e *Editor) Replace(text string, cursor int) {
	e.edit("", 0, len(e.text), text)
	e.cursor = cursor
}

// edit replaces a part of the text. Changes of one kind in a row are undone together.
func (e *Editor) edit(kind input.Key, start, end int, text string) {
	if e.text[start:end] == text {
		return
	}
	if kind == "" || kind != e.lastEdit {
		e.undo = append(e.undo[max(len(e.undo)+1-maxUndo, 0):], e.state)
	}
	e.state = state{e.text[:start] + text + e.text[end:], start + len(text)}
	e.redo, e.rows, e.lastEdit, e.goal = nil, nil, kind, -1
}

func (e *Editor) moveTo(offset int) { e.cursor, e.lastEdit, e.goal = offset, "", -1 }

func (e *Editor) retrace(from, to *[]state) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, e.state)
		e.state, *from, e.rows, e.lastEdit = (*from)[last], (*from)[:last], nil, ""
	}
}

// Handle takes a key or a paste.
func (e *Editor) Handle(event input.Event) {
	switch event := event.(type) {
	case input.Paste:
		e.edit("", e.cursor, e.cursor, strings.ToValidUTF8(string(event), "\uFFFD"))
	case input.Key:
		if offset, ok := e.motion(event); ok {
			e.moveTo(offset)
		} else {
			e.press(event)
		}
	}
}

// deletions gives, for each key that deletes, the key that moves as far.
var deletions = map[input.Key]input.Key{
	"backspace": "left", "ctrl-h": "left", "delete": "right", "ctrl-d": "right",
	"ctrl-w": "alt-b", "alt-backspace": "alt-b", "ctrl-backspace": "alt-b", "alt-d": "alt-f", "ctrl-u": "home", "ctrl-k": "end",
}

func (e *Editor) press(key input.Key) {
	switch key {
	case "up", "ctrl-p":
		e.moveRows(-1)
	case "down", "ctrl-n":
		e.moveRows(1)
	case "ctrl-z", "ctrl-_", "ctrl-/":
		e.retrace(&e.undo, &e.redo)
	case "ctrl-y", "ctrl-shift-z":
		e.retrace(&e.redo, &e.undo)
	case "enter", "ctrl-j", "shift-enter":
		e.edit("", e.cursor, e.cursor, "\n")
	case "space":
		e.lastEdit = "" // so that undo takes back a word at a time
		fallthrough
	default:
		if to, ok := e.motion(deletions[key]); ok {
			e.edit(key, min(to, e.cursor), max(to, e.cursor), "")
		} else {
			e.edit("typing", e.cursor, e.cursor, key.Text())
		}
	}
}

// motion returns where a key would move the cursor, if it is one that does so along the text.
func (e *Editor) motion(key input.Key) (offset int, ok bool) {
	before, after := e.text[:e.cursor], e.text[e.cursor:]
	start, end := strings.LastIndexByte(before, '\n')+1, e.cursor+strings.IndexByte(after+"\n", '\n')
	line := cells.Prose(e.text[start:end])
	switch key {
	case "left", "ctrl-b":
		if e.cursor == start {
			return max(start-1, 0), true
		}
		return start + line.AtOffset(e.cursor-start-1).Offset, true
	case "right", "ctrl-f":
		if e.cursor == end {
			return min(end+1, len(e.text)), true
		}
		_, next := line.Step(line.AtOffset(e.cursor - start))
		return start + next.Offset, true
	case "ctrl-left", "alt-left", "alt-b":
		return len(field.TrimLastWord(before)), true
	case "ctrl-right", "alt-right", "alt-f":
		return len(e.text) - len(field.TrimFirstWord(after)), true
	case "home", "ctrl-a":
		return start, true
	case "end", "ctrl-e":
		return end, true
	case "ctrl-home", "pgup":
		return 0, true
	case "ctrl-end", "pgdn":
		return len(e.text), true
	}
	return 0, false
}

// Takes reports whether a key means something to an editor.
func Takes(key input.Key) bool {
	_, moves := New("", 0).motion(key)
	return moves || deletions[key] != ""
}

func (e *Editor) layOut() []row {
	if e.rows != nil {
		return e.rows
	}
	base := 0
	for text := range strings.SplitSeq(e.text, "\n") {
		line := cells.Prose(text)
		pieces := line.Wrap(max(e.width-1, 1)) // the last cell is for the cursor
		for i, start := range pieces {
			r := row{line: line, base: base, start: start, last: i == len(pieces)-1}
			if r.last {
				r.end = line.AtOffset(len(text))
			} else {
				r.end = pieces[i+1]
			}
			e.rows = append(e.rows, r)
		}
		base += len(text) + 1
	}
	return e.rows
}

// position returns the cursor's row, and its cell in that row.
func (e *Editor) position() (y, x int) {
	rows := e.layOut()
	for y+1 < len(rows) && rows[y+1].base+rows[y+1].start.Offset <= e.cursor {
		y++
	}
	return y, rows[y].line.AtOffset(e.cursor-rows[y].base).Cell - rows[y].start.Cell
}

func (e *Editor) moveRows(step int) {
	y, x := e.position()
	if e.goal >= 0 {
		x = e.goal
	}
	e.Point(x, y+step-e.top)
	e.goal = x
}

// Point puts the cursor nearest to a cell of the region that was last drawn.
func (e *Editor) Point(x, y int) {
	rows := e.layOut()
	r := rows[max(min(e.top+y, len(rows)-1), 0)]
	at := r.line.AtCell(r.start.Cell + max(x, 0))
	if !r.last && at.Offset >= r.end.Offset {
		at = r.line.AtOffset(r.end.Offset - 1)
	}
	e.moveTo(r.base + at.Offset)
}

// Height returns how many rows the text takes at a width.
func (e *Editor) Height(width int) int {
	if width != e.width {
		e.width, e.rows = width, nil
	}
	return len(e.layOut())
}

// Draw shows the text and the cursor in r.
func (e *Editor) Draw(r canvas.Region) {
	height := e.Height(r.W)
	y, x := e.position()
	e.top = max(min(e.top, y, height-r.H), y+1-r.H, 0)
	for i := e.top; i < min(height, e.top+r.H); i++ {
		for at, line := e.rows[i].start, e.rows[i].line; at.Offset < e.rows[i].end.Offset; {
			glyph, next := line.Step(at)
			r.Row(i-e.top).Glyph(at.Cell-e.rows[i].start.Cell, glyph, canvas.Style{})
			at = next
		}
	}
	r.Row(y - e.top).ShowCursor(x)
}

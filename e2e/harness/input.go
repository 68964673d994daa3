package harness

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

var namedKeys = map[string]string{
	"enter": "\r", "tab": "\t", "shift-tab": "\x1b[Z", "space": " ", "backspace": "\x7f", "esc": "\x1b",
	"delete": "\x1b[3~", "pgup": "\x1b[5~", "pgdown": "\x1b[6~", "f1": "\x1bOP",
}

// cursorKeys holds the last letters of the keys whose prefix depends on a mode.
var cursorKeys = map[string]string{"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}

// Keys presses keys: single characters, "ctrl-" or "alt-" and a key, or enter, tab, shift-tab, space, backspace, esc,
// delete, up, down, left, right, home, end, pgup, pgdown and f1.
//
// For a program that has asked for the kitty protocol, esc is sent in that form, so that it cannot merge with the next key.
func (t *Terminal) Keys(keys ...string) *Terminal {
	t.t.Helper()
	for _, key := range keys {
		t.Type(t.encode(key))
	}
	return t
}

func (t *Terminal) encode(key string) string {
	t.t.Helper()
	t.mu.Lock()
	kitty := t.display.kitty > 0
	t.mu.Unlock()
	modifier, rest, _ := strings.Cut(key, "-")
	switch {
	case utf8.RuneCountInString(key) == 1:
		return key
	case key == "esc" && kitty:
		return "\x1b[27u"
	case namedKeys[key] != "":
		return namedKeys[key]
	case cursorKeys[key] != "" && t.mode(ansi.ModeCursorKeys):
		return "\x1bO" + cursorKeys[key]
	case cursorKeys[key] != "":
		return "\x1b[" + cursorKeys[key]
	case modifier == "ctrl" && len(rest) == 1:
		return string(rune(rest[0] & 0x1f))
	case modifier == "alt" && cursorKeys[rest] != "":
		return "\x1b[1;3" + cursorKeys[rest]
	case modifier == "alt":
		return "\x1b" + t.encode(rest)
	}
	t.t.Fatalf("there is no key %q; use Type for text", key)
	return ""
}

func (t *Terminal) mode(mode ansi.Mode) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.display.modes[mode]
}

// Type sends text as it is.
func (t *Terminal) Type(text string) *Terminal {
	t.t.Helper()
	if _, err := t.master.WriteString(text); err != nil {
		t.t.Fatalf("cannot type %q: %v\n%s", text, err, t.Screen().framed())
	}
	return t
}

// Paste sends text, in brackets if the program has asked for them.
func (t *Terminal) Paste(text string) *Terminal {
	t.t.Helper()
	if t.mode(ansi.ModeBracketedPaste) {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	return t.Type(text)
}

// The buttons of an SGR mouse report, and its last letters.
const (
	leftButton, leftDrag, wheelUp, wheelDown = 0, 32, 64, 65
	rightButton, ctrlLeftButton              = 2, 16
	press, release                           = 'M', 'm'
)

func (t *Terminal) mouse(button, x, y int, action rune) *Terminal {
	t.t.Helper()
	// The first screen is drawn before that.
	Eventually(t.t, "the program to ask for the mouse", func() bool { return t.mode(ansi.ModeMouseExtSgr) })
	return t.Type(fmt.Sprintf("\x1b[<%d;%d;%d%c", button, x+1, y+1, action))
}

// Click presses and releases the left button on a cell.
func (t *Terminal) Click(x, y int) *Terminal {
	t.t.Helper()
	return t.mouse(leftButton, x, y, press).mouse(leftButton, x, y, release)
}

// RightClick is Click with the right button.
func (t *Terminal) RightClick(x, y int) *Terminal {
	t.t.Helper()
	return t.mouse(rightButton, x, y, press).mouse(rightButton, x, y, release)
}

// CtrlClick is Click with ctrl held.
func (t *Terminal) CtrlClick(x, y int) *Terminal {
	t.t.Helper()
	return t.mouse(ctrlLeftButton, x, y, press).mouse(ctrlLeftButton, x, y, release)
}

// ClickOn waits for a text, and clicks on its first cell.
func (t *Terminal) ClickOn(text string) *Terminal {
	t.t.Helper()
	x, y, _ := t.WaitUntil(fmt.Sprintf("%q", text), func(s Screen) bool { return s.Contains(text) }).Find(text)
	return t.Click(x, y)
}

// Drag moves the mouse from one cell to another with the left button held.
func (t *Terminal) Drag(fromX, fromY, toX, toY int) *Terminal {
	t.t.Helper()
	return t.mouse(leftButton, fromX, fromY, press).mouse(leftDrag, toX, toY, press).mouse(leftButton, toX, toY, release)
}

// Wheel turns the wheel over a cell: down by a positive number of notches, up by a negative one.
func (t *Terminal) Wheel(x, y, notches int) *Terminal {
	t.t.Helper()
	button := wheelDown
	if notches < 0 {
		button, notches = wheelUp, -notches
	}
	for range notches {
		t.mouse(button, x, y, press)
	}
	return t
}

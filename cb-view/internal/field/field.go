// Package field is a one-line text input with the editing keys of a shell.
package field

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/lib/bounded"
	"code-browser/lib/safetext"
)

// maxLength bounds the text, in bytes. It is the longest path that Linux allows.
const maxLength = 4096

// A Field holds the text being typed. The zero value is empty.
type Field struct {
	// Mask, if set, returns what to show for the text. It must keep the number of characters.
	Mask func(string) string

	before, after string // the cursor
}

// Text returns what has been typed.
func (f *Field) Text() string { return f.before + f.after }

// Set replaces the text and puts the cursor at its end.
func (f *Field) Set(text string) { f.before, f.after = text, "" }

// Handle takes a key or a paste, and reports whether the text changed.
func (f *Field) Handle(event input.Event) bool {
	old := f.Text()
	switch event := event.(type) {
	case input.Paste:
		line, _, _ := strings.Cut(strings.TrimLeft(string(event), "\n"), "\n")
		f.insert(line)
	case input.Key:
		f.press(event)
	}
	return f.Text() != old
}

func (f *Field) insert(text string) {
	room := max(maxLength-len(f.Text()), 0)
	f.before += bounded.Text(text, room)
}

func (f *Field) press(key input.Key) {
	_, last := utf8.DecodeLastRuneInString(f.before)
	_, next := utf8.DecodeRuneInString(f.after)
	switch key {
	case "left", "ctrl-b":
		f.moveTo(len(f.before) - last)
	case "right", "ctrl-f":
		f.moveTo(len(f.before) + next)
	case "ctrl-left", "alt-left", "alt-b":
		f.moveTo(len(TrimLastWord(f.before)))
	case "ctrl-right", "alt-right", "alt-f":
		f.moveTo(len(f.Text()) - len(TrimFirstWord(f.after)))
	case "home", "ctrl-a":
		f.moveTo(0)
	case "end", "ctrl-e":
		f.moveTo(len(f.Text()))
	case "backspace", "ctrl-h":
		f.before = f.before[:len(f.before)-last]
	case "delete", "ctrl-d":
		f.after = f.after[next:]
	case "ctrl-w", "alt-backspace":
		f.before = TrimLastWord(f.before)
	case "ctrl-u":
		f.before = ""
	case "ctrl-k":
		f.after = ""
	default:
		f.insert(key.Text())
	}
}

// Edits reports whether a key does anything in a field.
func Edits(key input.Key) bool {
	probe := Field{before: "a", after: "b"}
	probe.press(key)
	return probe.before != "a" || probe.after != "b"
}

func (f *Field) moveTo(offset int) {
	text := f.Text()
	f.before, f.after = text[:offset], text[offset:]
}

func inWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
func between(r rune) bool { return !inWord(r) }

// TrimLastWord returns s up to the start of its last word.
func TrimLastWord(s string) string {
	return strings.TrimRightFunc(strings.TrimRightFunc(s, between), inWord)
}

// TrimFirstWord returns s from the end of its first word.
func TrimFirstWord(s string) string {
	return strings.TrimLeftFunc(strings.TrimLeftFunc(s, between), inWord)
}

// Draw shows the text and the cursor on r's first row, or the placeholder while there is no text.
func (f *Field) Draw(r canvas.Region, placeholder canvas.Span) {
	if f.Text() == "" {
		r.Fit(placeholder)
	}
	shown := f.Text()
	cursor := safetext.Width(f.before)
	if f.Mask != nil {
		shown = f.Mask(shown)
		cursor = safetext.Width(string([]rune(shown)[:utf8.RuneCountInString(f.before)]))
	}
	shift := max(cursor+1-r.W, 0)
	r.Text(-shift, shown, canvas.Style{})
	r.ShowCursor(cursor - shift)
}

package editor

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/sample"
)

func TestKeys(t *testing.T) {
	for _, test := range []struct{ before, keys, want string }{
		{"one two|", "alt-b x", "one x|two"},
		{"|one two", "alt-f alt-d", "one|"},
		{"one two|", "ctrl-w ctrl-w", "|"},
		{"ae\u0301|", "backspace", "a|"},
		{"漢字漢|字\nab\nabcdefgh", "down down", "漢字漢字\nab\nabcdef|gh"},
		{"a\n|b", "backspace enter enter", "a\n\n|b"},
		{"|", "h i space y o u ctrl-z", "hi|"},
		{"|", "h i space y o u ctrl-z ctrl-z ctrl-y", "hi|"},
		{"aaa bbb ccc ddd|", "up", "aaa| bbb ccc ddd"},
	} {
		e := New(strings.Replace(test.before, "|", "", 1), strings.Index(test.before, "|"))
		e.Height(14)
		for key := range strings.FieldsSeq(test.keys) {
			e.Handle(input.Key(key))
		}
		if got := e.text[:e.cursor] + "|" + e.text[e.cursor:]; got != test.want {
			t.Errorf("%q after %s is %q, want %q", test.before, test.keys, got, test.want)
		}
	}
}

func TestAnyEditingCanBeUndoneAndKeepsTheCursorInSight(t *testing.T) {
	keys := strings.Fields("a 漢 space enter left right up down home end alt-b alt-f backspace delete ctrl-w ctrl-u ctrl-k ctrl-z ctrl-y")
	rapid.Check(t, func(t *rapid.T) {
		e := New("start", 2)
		for range rapid.IntRange(0, 60).Draw(t, "steps") {
			if rapid.IntRange(0, 9).Draw(t, "kind") == 0 {
				e.Handle(input.Paste(sample.Line().Draw(t, "paste")))
			} else {
				e.Handle(input.Key(rapid.SampledFrom(keys).Draw(t, "key")))
			}
			var frame canvas.Frame
			if e.Draw(frame.Reset(30, 4)); frame.CursorY < 0 || !utf8.ValidString(e.text[:e.cursor]) || !utf8.ValidString(e.text) {
				t.Fatalf("the cursor is at %d of %q, and on row %d", e.cursor, e.text, frame.CursorY)
			}
		}
		for range maxUndo {
			e.Handle(input.Key("ctrl-z"))
		}
		if e.Text() != "start" {
			t.Fatalf("undone to %q", e.Text())
		}
	})
}

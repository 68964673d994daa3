package terminal

import (
	"testing"

	"github.com/gdamore/tcell/v2"
)

func TestParseReplies(t *testing.T) {
	for input, want := range map[string]struct {
		color tcell.Color
		done  bool
	}{
		"\x1b]11;rgb:ffff/8080/0000\x1b\\\x1b[?62;4c": {tcell.NewHexColor(0xff8000), true},
		"jj\x1b]11;rgba:f/8/00/ff\a":                  {tcell.NewHexColor(0xff8800), false},
		"\x1b]11;rgb:ffff/80":                         {},
		"\x1b]11;rgb:00000/0/0\a\x1b[?1;2":            {},
		"\x1b[?1;2c":                                  {done: true},
	} {
		if color, done := parseReplies([]byte(input)); color != want.color || done != want.done {
			t.Errorf("%q gives %v, %t; want %v", input, color, done, want)
		}
	}
}

func TestEscapeIsSpelledOnlyWhenItIsTheKey(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b":                   escapeKey,
		"\x1b]":                  escapeKey + "]",
		"\x1b]]j":                escapeKey + "]]j",
		"\x1b\x1b[A":             escapeKey + "\x1b[A",
		"\x1b]11;rgb:0/0/0\a":    "\x1b]11;rgb:0/0/0\a",
		"j\x1b[?62;4ck":          "jk",
		"\x1bb":                  "\x1bb",
		"\x1b[200~cut short\x1b": "\x1b[200~cut short\x1b",
	} {
		if got := string(new(escapeTty).spell(input)); got != want {
			t.Errorf("%q becomes %q, want %q", input, got, want)
		}
	}
}

package safetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var samples = []struct {
	text, line string
	width      int
}{
	{"plain text", "plain text", 10},
	{"\x1b[2J\a", "^[[2J^G", 7},
	{"a\tb\r\n\x7f\x00", "a^Ib^M^J^?^@", 12},
	{"\u009b", "<U+009B>", 8},
	{"a\u202eb", "a<U+202E>b", 10},
	{"a\u200db\u00a0", "a<U+200D>b<U+00A0>", 18},
	{"\u3164", "<U+3164>", 8},
	{"\U000e0041", "<U+E0041>", 9},
	{"caf\xe9\xc3", "caf<E9><C3>", 11},
	{"\ufffd", "\ufffd", 1},
	{"日本\u3000", "日本\u3000", 6},
	{"e\u0301", "e\u0301", 1},
	{"\u0301", "<U+0301>", 8},
	{"❤\ufe0f", "❤\ufe0f", 2},
	{"❤\ufe0f\ufe0f", "❤\ufe0f<U+FE0F>", 10},
	{"a\ufe0f", "a<U+FE0F>", 9},
	{"e" + strings.Repeat("\u0301", 16), "e" + strings.Repeat("\u0301", 15) + "<U+0301>", 9},
}

func TestLineAndWidth(t *testing.T) {
	for _, s := range samples {
		if line, width := Line(s.text), Width(s.text); line != s.line || width != s.width {
			t.Errorf("%+q gives %+q of width %d, want %+q of %d", s.text, line, width, s.line, s.width)
		}
	}
}

func TestBlockKeepsOnlyNewlinesAndTabs(t *testing.T) {
	if got, want := Block("a\tb\r\n\x1b\n"), "a\tb^M\n^[\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func dangerous(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

func TestNoDangerousCharacterPasses(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if !dangerous(r) {
			continue
		}
		for _, before := range []string{"", "a", "日", "👩", "\u0600"} {
			if line := Line(before + string(r) + "👩"); strings.ContainsFunc(line, dangerous) {
				t.Fatalf("%U passes after %q: %+q", r, before, line)
			}
		}
	}
}

func FuzzNext(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for s != "" {
			g := Next(s)
			if g.Size < 1 || g.Size > min(len(s), maxCluster) || g.Width < 1 || !utf8.ValidString(g.Text) ||
				strings.ContainsFunc(g.Text, dangerous) || !g.StandIn && g.Text != s[:g.Size] {
				t.Fatalf("%+q starts with %+v", s, g)
			}
			s = s[g.Size:]
		}
	})
}

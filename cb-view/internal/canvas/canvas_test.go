package canvas

import (
	"slices"
	"strings"
	"testing"
)

func TestDrawingIsClippedAndSafe(t *testing.T) {
	for want, draw := range map[string]func(Region){
		"a^[[2J": func(r Region) { r.Text(0, "a\x1b[2Jb", Style{}) },
		"a漢字":    func(r Region) { r.Text(0, "a漢字か", Style{}) },
		" x字":    func(r Region) { r.Text(0, "漢字", Style{}); r.Text(1, "x", Style{}) },
		"  bc":   func(r Region) { r.Sub(2, 0, 2, 1).Text(-1, "abcd", Style{}) },
		"abcde…": func(r Region) { r.Fit(Span{Text: "abcdefgh"}) },
		"…defgh": func(r Region) { r.FitEnd(Span{Text: "abcdefgh"}) },
		"abc…gh": func(r Region) { r.FitMiddle(Span{Text: "abcdefgh"}) },
		"ab… 12": func(r Region) { r.Right(Span{Text: " 12"}).Fit(Span{Text: "abcd"}) },
	} {
		var frame Frame
		if draw(frame.Reset(6, 1)); frame.String() != want {
			t.Errorf("got %q, want %q", frame.String(), want)
		}
	}
}

func TestPieces(t *testing.T) {
	for text, want := range map[string]string{"": "", "abcdef": "abcdef", "abc defg hi": "abc |defg |hi", "a bcdefgh": "a bcde|fgh", "a漢字漢\x1b": "a漢字|漢\x1b"} {
		if got := strings.Join(slices.Collect(Pieces(text, 6)), "|"); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

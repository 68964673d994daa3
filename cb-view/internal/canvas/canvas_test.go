package canvas

import "testing"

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

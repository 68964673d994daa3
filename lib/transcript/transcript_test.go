package transcript

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var texts = map[string]string{
	"a\r\n\nb":                        "a\n\nb",
	"\x1b[1;31mFAIL\x1b[m 5m\x1b[K\n": "FAIL 5m\n",
	"\r10%\r\x1b[2K\rFAIL\rok\r\r\n":  "10%\nFAIL\nok\n",
	"a\x1b[2J\x1b]0;title\a\b":        "a\x1b[2J\x1b]0;title\a\b",
	"x" + strings.Repeat("é", 2049):   "x" + strings.Repeat("é", 2048) + "\né",
}

func TestText(t *testing.T) {
	for output, want := range texts {
		if got := Text([]byte(output)); got != want {
			t.Errorf("%.40q: got %.40q", output, got)
		}
	}
}

func TestTail(t *testing.T) {
	for output, want := range map[string]string{"one\ntwo\nsix\n": "six\n", "ééééé\n": "éé\n", "short\n": "short\n", "a\xff": "a\uFFFD"} {
		if got, cut := Tail([]byte(output), 6); got != want || cut != (len(output) > 6) {
			t.Errorf("%q: got %q, %v", output, got, cut)
		}
	}
}

func FuzzLinesAreBoundedHoweverOutputArrives(f *testing.F) {
	for output := range texts {
		f.Add([]byte(output), uint8(1))
	}
	f.Add(slices.Repeat([]byte{0x80}, 3*MaxLine), uint8(9))
	f.Fuzz(func(t *testing.T, output []byte, piece uint8) {
		var s Splitter
		var lines []string
		for data := range slices.Chunk(output, int(piece)+1) {
			lines = append(lines, s.Split(data)...)
		}
		lines = append(lines, s.Rest())
		if strings.Join(lines, "\n") != Text(output) || slices.ContainsFunc(lines, func(l string) bool { return len(l) > MaxLine+utf8.UTFMax }) {
			t.Errorf("got %q", lines)
		}
	})
}

package screen

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"
)

// trickle writes a byte at a time, so that every sequence is split.
func trickle(w io.WriteCloser, s string) {
	for i := range len(s) {
		_, _ = w.Write([]byte{s[i]})
	}
	w.Close()
}

func TestText(t *testing.T) {
	for input, want := range map[string]string{
		"漢字\tok\r\n":          "漢字\tok\n",
		"10%\r20%":            "10%\n20%",
		"\x1b[31mred":         "\x1b[31mred\x1b[m",
		"\x1b[2J\x1b]0;x\x07": "␛[2J␛]0;x␇",
		"cut \x1b[3":          "cut ␛[3",
	} {
		var out bytes.Buffer
		trickle(&text{out: &out}, input)
		if want = strings.NewReplacer("␛", "^[", "␇", "^G").Replace(want); out.String() != want {
			t.Errorf("%q: got %q, want %q", input, &out, want)
		}
	}
}

const atRest = "\x1b7\x1b[r\x1b8\x1b[m\x1b(B\x1b>"

func TestDisplay(t *testing.T) {
	for input, want := range map[string]string{
		"漢\r\n\x1b[1;38:2::1:2:3m\x1b[5;7H\x1b[K\x1bM":       "漢\r\n\x1b[1;38:2::1:2:3m\x1b[5;7H\x1b[K\x1bM",
		"a\x1b]52;c;aGk=\x07b\x1b]2;t\x1b\\c\x1bP$qm\x1b\\d": "abcd",
		"\x1b_Gf=100,t=f;L2V0Yw==\x1b\\\x1b[21t\x1b[3J\x05":  "",
		"\x1b[?1049;5522h\x1b[?25l\x1b[?25h":                 "\x1b[?1049h\x1b[?25l\x1b[?25h\x1b[?1049l",
		"\u009d52;c;aGk=\u202e":                              "52;c;aGk=",
	} {
		var out bytes.Buffer
		if trickle(NewDisplay(&out), input); out.String() != want+atRest {
			t.Errorf("%q: got %q, want %q", input, &out, want)
		}
	}
}

func FuzzNothingButDrawingGetsThrough(f *testing.F) {
	f.Add("\x1b[1m\x1b]52;c;aGk=\x07\x9b21t\x1b[?25l\xc2")
	drawing := regexp.MustCompile("\x1b(\\[\\??[0-9;:]*[@-Z`bcdfhlmnr]|\\([B0]|[78DEM=>])")
	control := regexp.MustCompile(`[\x00-\x06\x0e-\x1f\x7f-\x9f]`)
	f.Fuzz(func(t *testing.T, input string) {
		var plain, drawn bytes.Buffer
		trickle(&text{out: &plain}, input)
		trickle(NewDisplay(&drawn), input)
		if control.Match(colour.ReplaceAll(plain.Bytes(), nil)) || control.Match(drawing.ReplaceAll(drawn.Bytes(), nil)) {
			t.Errorf("%q became %q and %q", input, &plain, &drawn)
		}
	})
}

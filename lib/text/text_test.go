package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var blobs = []struct {
	name, blob, text string
	encoding         Encoding
}{
	{"empty", "", "", UTF8},
	{"UTF-8", "é\n", "é\n", UTF8},
	{"a mark", "\xef\xbb\xbfa", "a", UTF8BOM},
	{"Latin-1", "caf\xe9", "café", Latin1},
	{"a stray byte cannot disguise an override", "\xe9\u202e", "\xe9\u202e", UTF8},
	{"little-endian", "\xff\xfea\x00\x3d\xd8\x00\xde", "a😀", UTF16LE},
	{"big-endian", "\xfe\xff\x00a\x00\n", "a\n", UTF16BE},
	{"a mark cannot disguise a script", "\xff\xfe\nrm x\n", "ÿþ\nrm x\n", Latin1},
	{"half a surrogate pair", "\xff\xfea\x00\x3d\xd8", "\xff\xfea\x00\x3d\xd8", Binary},
	{"half a unit", "\xff\xfea\x00b", "\xff\xfea\x00b", Binary},
	{"a NUL", "a\x00", "a\x00", Binary},
	{"a late NUL", strings.Repeat("a", SniffLength) + "\x00", strings.Repeat("a", SniffLength) + "\x00", UTF8},
}

func TestDecode(t *testing.T) {
	for _, b := range blobs {
		if text, encoding := Decode([]byte(b.blob)); text != b.text || encoding != b.encoding {
			t.Errorf("%s: got %.40q in %s, want %.40q in %s", b.name, text, encoding, b.text, b.encoding)
		}
		if text, encoding := Adopt([]byte(b.blob)); text != b.text || encoding != b.encoding {
			t.Errorf("%s: adopted %.40q in %s", b.name, text, encoding)
		}
	}
}

func TestLines(t *testing.T) {
	for text, want := range map[string][]string{
		"":           nil,
		"\n":         {"", "\n"},
		"a\r\nb\rc":  {"a", "\r\n", "b\rc", ""},
		"a\r\r\n\nb": {"a\r", "\r\n", "", "\n", "b", ""},
		"a\r":        {"a\r", ""},
	} {
		var got []string
		lines := Split(text)
		for n := 1; n <= lines.Len(); n++ {
			line, ending := lines.Line(n)
			got = append(got, line, ending)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q splits into %q, want %q", text, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, b := range blobs {
		f.Add([]byte(b.blob))
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		text, encoding := Decode(blob)
		if (encoding == Latin1 || encoding.IsUTF16()) && !utf8.ValidString(text) {
			t.Fatalf("%s decodes to %q", encoding, text)
		}
		if !encoding.IsUTF16() && strings.Count(text, "\n") != strings.Count(string(blob), "\n") {
			t.Fatalf("%q has other lines than git would find", text)
		}
		lines := Split(text)
		for n := 1; n <= lines.Len(); n++ {
			if line, ending := lines.Line(n); strings.Contains(line, "\n") || line+ending != text[lines.Offset(n):lines.Offset(n+1)] {
				t.Fatalf("line %d of %q is %q and %q", n, text, line, ending)
			}
		}
		if whole := lines.Range(1, lines.Len()+1); whole != text {
			t.Fatalf("the lines of %q add up to %q", text, whole)
		}
	})
}

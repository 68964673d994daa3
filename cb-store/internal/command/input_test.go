package command

import (
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestParseAnchor(t *testing.T) {
	for arg, want := range map[string]api.Anchor{
		"a.go":         {Path: "a.go"},
		"a.go:3":       {Path: "a.go", Line: 3, EndLine: 3},
		"a:b.go:3-5":   {Path: "a:b.go", Line: 3, EndLine: 5},
		`"notes:1"`:    {Path: "notes:1"},
		`"\344.txt":2`: {Path: "\xe4.txt", Line: 2, EndLine: 2},
	} {
		if got, err := parseAnchor(arg); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", arg, got, err)
		}
	}
	for _, arg := range []string{"a.go:0", "a.go:5-3", "a.go:99999999999999999999", `"open:3`} {
		if got, err := parseAnchor(arg); err == nil {
			t.Errorf("%s: got %+v", arg, got)
		}
	}
}

func TestReadText(t *testing.T) {
	for _, saved := range []string{"é\nb", "é\nb\n", "é\r\nb\r\n", "é\rb\r", "\ufeffé\nb\n", "\xe9\nb\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if got, err := readText("body", strings.NewReader(saved)); got != "é\nb" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	for want, saved := range map[string]string{"not text": "a\x00b", "limit of 256 KiB": strings.Repeat("a", 5*api.MaxBody)} {
		if _, err := readText("body", strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExpand(t *testing.T) {
	for prefix, want := range map[string]string{"x": "xyz", "ab": "ab", "abc": "abcd", "a": "", "elsewhere": "elsewhere"} {
		if got, err := expand("thread", prefix, []string{"ab", "abcd", "xyz"}); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", prefix, got, err)
		}
	}
}

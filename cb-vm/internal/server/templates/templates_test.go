package templates

import (
	"testing"

	"code-browser/lib/rest"
)

func TestPart(t *testing.T) {
	for _, test := range []struct {
		kept          string
		total, offset int64
		done          bool
		want          rest.TemplateLog
	}{
		{"abc", 3, 1, true, rest.TemplateLog{Text: "bc", Next: 3, Done: true}},
		{"abc", 10, 2, false, rest.TemplateLog{Text: "abc", Next: 10}},
		{"abc", 3, 99, false, rest.TemplateLog{Next: 3}},
		{"a\xe2\x82", 3, 0, false, rest.TemplateLog{Text: "a", Next: 1}},
		{"a€", 4, 1, false, rest.TemplateLog{Text: "€", Next: 4}},
		{"a\xe2", 2, 0, true, rest.TemplateLog{Text: "a\xe2", Next: 2, Done: true}},
	} {
		if got := part([]byte(test.kept), test.total, test.offset, test.done); got != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestWindowsLineEndingsAreRefusedEvenOnOneLine(t *testing.T) {
	for command, good := range map[string]bool{"mkdir a\r": false, "mkdir a\r\nmkdir b": false, "tr -d '\r' <a\n": true} {
		if err := check("a", rest.Recipe{Install: []string{command}}); (err == nil) != good {
			t.Errorf("%q: %v", command, err)
		}
	}
}

// Package quoting writes Markdown in which foreign text stays text.
package quoting

import (
	"strings"

	"code-browser/lib/safetext"
)

// run returns a run of a character that is longer than any in text.
func run(char byte, text string, least int) string {
	length := 0
	for _, c := range []byte(text) {
		if length++; c != char {
			length = 0
		}
		least = max(least, length+1)
	}
	return strings.Repeat(string(char), least)
}

// Fence returns a block of code that nothing in it can end.
func Fence(info, text string) string {
	edge := run('`', text, 3)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return edge + info + "\n" + text + edge
}

// Code is Fence within a line.
func Code(text string) string {
	edge, pad := run('`', text, 1), ""
	if len(edge) > 1 {
		pad = " "
	}
	return edge + pad + safetext.Line(text) + pad + edge
}

// Plain makes a name mean only itself.
func Plain(name string) string {
	var out strings.Builder
	for _, r := range safetext.Line(name) {
		if strings.ContainsRune("\\`*_[]<>&~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

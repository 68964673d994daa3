package quoting

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Seal closes whatever some Markdown leaves open, which would otherwise swallow or hide what is written after it. If
// that was a block of code, fence is the line that closed it.
func Seal(markdown string) (sealed, fence string) {
	if !strings.ContainsAny(markdown, "`~<") {
		return markdown, ""
	}
	for _, closer := range []string{"", "```", "~~~", run('`', markdown, 3), run('~', markdown, 3), "-->", "</pre>", "?>", "]]>"} {
		sealed = markdown
		if closer != "" {
			sealed += "\n" + closer
		}
		if html, closed := probe(sealed); closed {
			if strings.ContainsAny(closer, "`~") {
				fence = closer
			}
			return sealed + closeTags(html), fence
		}
	}
	return Fence("", markdown), ""
}

// probe reports whether a paragraph after some Markdown would be one, and returns the raw HTML in it.
func probe(markdown string) (html string, closed bool) {
	// CommonMark ends a line at a lone carriage return too, and goldmark does not.
	source := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown) + "\n\nprobe")
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	var raw strings.Builder
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if block, ok := n.(*ast.HTMLBlock); ok && entering {
			if raw.Write(block.Lines().Value(source)); block.HasClosure() {
				raw.Write(block.ClosureLine.Value(source))
			}
		} else if inline, ok := n.(*ast.RawHTML); ok && entering {
			raw.Write(inline.Segments.Value(source))
		}
		return ast.WalkContinue, nil
	})
	return strings.ToLower(raw.String()), document.LastChild().Kind() == ast.KindParagraph
}

// closeTags ends the HTML that hides its content.
func closeTags(html string) (closers string) {
	if strings.LastIndex(html, "<!--") > strings.LastIndex(html, "-->") {
		closers = "\n\n<!-- -->"
	}
	return closers + strings.Repeat("\n\n</details>", max(strings.Count(html, "<details")-strings.Count(html, "</details"), 0))
}

package quoting

import (
	"html"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
)

func TestSeal(t *testing.T) {
	for text, want := range map[string]string{
		"plain `code` <b>":                    "",
		"```go\nopen":                         "\n```",
		"~~~\n```":                            "\n~~~",
		"text\r```\ropen":                     "\n```",
		"````\n```":                           "\n`````",
		"- item\n  ```\n  ends with its item": "",
		"<!-- hides":                          "\n-->",
		"<div><!-- hides":                     "\n\n<!-- -->",
		"<pre>":                               "\n</pre>",
		"<details>\n\nfolds":                  "\n\n</details>",
		"`<details>` is only quoted":          "",
	} {
		if got, _ := Seal(text); got != text+want {
			t.Errorf("%q is sealed as %q, want %q after it", text, got, want)
		}
	}
}

func FuzzAnExcerptStaysTextWhateverComesBefore(f *testing.F) {
	f.Add("```\nopen", "```\n# heading\n````\n<script>")
	f.Add("<!--", "--> [link](x)")
	f.Add("> ~~~", "~~~")
	f.Fuzz(func(t *testing.T, comment, excerpt string) {
		if both := comment + excerpt; !utf8.ValidString(both) || strings.ContainsAny(both, "\x00\r") {
			return // a renderer rewrites these
		}
		sealed, _ := Seal(comment)
		var page strings.Builder
		if err := goldmark.Convert([]byte(sealed+"\n\nOn a line:\n\n"+Fence("mine", excerpt+"\n")), &page); err != nil {
			t.Fatal(err)
		}
		const start = `<pre><code class="language-mine">`
		at := strings.LastIndex(page.String(), start)
		if at < 0 || html.UnescapeString(page.String()[at+len(start):]) != excerpt+"\n</code></pre>\n" {
			t.Errorf("%q then %q renders as\n%s", comment, excerpt, &page)
		}
	})
}

package code_test

import (
	"strings"
	"testing"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/sample"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/pixels"
)

// paragraphs stands in for cb-intel. To it every line is a paragraph, but for blank ones and comments.
type paragraphs struct{ *doc.Doc }

func (p paragraphs) Parse(params api.MarkdownParams, done func(*markup.Document, error)) {
	parsed, side := &markup.Document{}, doc.SideOf(api.Side(params.Blob))
	for n := 1; n <= p.Len(side); n++ {
		if line := p.Line(side, n); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "//") {
			parsed.Blocks = append(parsed.Blocks, markup.Block{Line: int32(n), EndLine: int32(n), Text: markup.Plain(line, 0), Spaced: true})
		}
	}
	done(parsed, nil)
}

func (paragraphs) Decode(api.PictureParams, func(*pixels.Picture, error)) {}

// asMarkdown makes a document one that can be rendered, by the library that it returns.
func asMarkdown(d *doc.Doc) *markdown.Library {
	d.Path, d.NewBlob, d.OldBlob, d.NewMode = "a.md", string(api.SideHead), string(api.SideBase), api.ModeFile
	return markdown.NewLibrary(paragraphs{d})
}

func TestAPageMarksBlocksAndKeepsThePlace(t *testing.T) {
	d := sample.Doc(" one", "-gone", " two", "-let x be one", "+let x be two words that wrap", " // unseen", " three")
	opts := code.Options{Library: asMarkdown(d), TabWidth: 4}
	p, place := code.New(d, opts), intent.Place{Path: "a.md", Line: 3, Column: 20}
	p.Goto(place)
	for _, test := range []struct {
		removed bool
		want    string
	}{
		{false, `
   1   one

   2 ▔ two

   3▔+ let x be two words
     + that wrap

   5   three`},
		{true, `
   1   one

   2 − gone
     −
   2   two

   4 − let x be one
   3 + let x be two words
     + that wrap

   5   three`},
	} {
		opts.Rendered, opts.Removed = true, test.removed
		p.SetOptions(opts)
		_, got, _ := strings.Cut(draw(p, 28, 14).String(), "\n")
		if got = "\n" + strings.TrimRight(got, "\n"); got != test.want {
			t.Errorf("the page is%s\nwant:%s", got, test.want)
		}
	}
	opts.Rendered = false
	if p.SetOptions(opts); p.Place() != place || p.Rendered() {
		t.Errorf("back at %+v, from %+v", p.Place(), place)
	}
}

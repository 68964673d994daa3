package markdown

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/sample"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/safetext"
)

// A side is a made-up file with one block on each line, and its parse.
type side struct {
	source string
	markup.Document
}

func (s *side) add(b markup.Block) {
	b.Line = int32(len(s.Blocks) + 1)
	b.EndLine = b.Line
	s.source, s.Blocks = s.source+"line\n", append(s.Blocks, b)
}

func anyBlock(t *rapid.T) markup.Block {
	words := func() markup.Text { return markup.Plain(sample.Line().Draw(t, "words"), 0) }
	b := markup.Block{
		Kind: markup.Kind(rapid.IntRange(0, int(markup.Diagram)).Draw(t, "kind")), Spaced: rapid.Bool().Draw(t, "spaced"),
		Within: rapid.Int32Range(0, 2).Draw(t, "within"),
	}
	switch b.Kind {
	case markup.Rule:
	case markup.Header, markup.Row:
		for range rapid.IntRange(1, 5).Draw(t, "cells") {
			b.Cells = append(b.Cells, words())
		}
	default:
		b.Text = words()
	}
	return b
}

func letters(s string) (counts map[rune]int) {
	counts = map[rune]int{}
	for _, r := range s {
		if unicode.IsLetter(r) {
			counts[r]++
		}
	}
	return counts
}

func TestAnyChangeMakesASoundPage(t *testing.T) {
	containers := []markup.Container{{Shape: markup.Quote}, {Shape: markup.Item, Marker: "•", Within: 1}}
	rapid.Check(t, func(t *rapid.T) {
		var sides [2]side
		var hunks []api.Hunk
		for range rapid.IntRange(1, 4).Draw(t, "stretches") {
			h := api.Hunk{OldStart: len(sides[doc.Base].Blocks), NewStart: len(sides[doc.Head].Blocks)}
			h.OldLines, h.NewLines = rapid.IntRange(0, 3).Draw(t, "removed"), rapid.IntRange(0, 3).Draw(t, "added")
			for i, n := range [2]int{doc.Head: h.NewLines, doc.Base: h.OldLines} {
				for range n {
					sides[i].add(anyBlock(t))
				}
			}
			if h.OldStart, h.NewStart = h.OldStart+min(h.OldLines, 1), h.NewStart+min(h.NewLines, 1); h.OldLines+h.NewLines > 0 {
				hunks = append(hunks, h)
			}
			same := anyBlock(t)
			sides[0].add(same)
			sides[1].add(same)
		}
		file, err := doc.New(api.File{}, [2]doc.Content{doc.Decode([]byte(sides[0].source)), doc.Decode([]byte(sides[1].source))}, hunks)
		if err != nil {
			t.Fatal(err)
		}
		sides[0].Containers, sides[1].Containers = containers, containers
		width := rapid.IntRange(40, 140).Draw(t, "width")
		page := NewPage(file, [2]*markup.Document{&sides[0].Document, &sides[1].Document}, width)

		end := doc.Hunk{{End: 1}, {End: 1}}
		for _, h := range append(page.Hunks, doc.Hunk{{Start: page.Len(0) + 1}, {Start: page.Len(1) + 1}}) {
			if page.Sides[0].Lines.Range(end[0].End, h[0].Start) != page.Sides[1].Lines.Range(end[1].End, h[1].Start) {
				t.Fatalf("the sides differ before %v", h)
			}
			end = h
		}
		for i := range sides {
			shown := map[int]string{}
			for n := 1; n <= page.Len(doc.Side(i)); n++ {
				row := page.Row(doc.Side(i), n)
				if shown[row.Source.Start] += row.String(); safetext.Width(row.String()) > width {
					t.Fatalf("%q is wider than %d", row, width)
				}
				_, changed := file.HunkAt(doc.Side(i), row.At)
				if _, marked := page.HunkAt(doc.Side(i), n); row.Number && marked != changed {
					t.Fatalf("line %d changed: %v, but its row is marked: %v", row.At, changed, marked)
				}
			}
			for _, b := range sides[i].Blocks {
				have := letters(shown[int(b.Line)])
				for letter, n := range letters(gist(&b)) {
					if have[letter] < n && !strings.Contains(shown[int(b.Line)], "line") {
						t.Fatalf("%q is shown as %q", gist(&b), shown[int(b.Line)])
					}
				}
			}
		}
	})
}

func TestAMarkerTooWideForTheMarginGetsARow(t *testing.T) {
	const label = "[a footnote with a very long label]"
	var s side
	s.add(markup.Block{Within: 1, Text: markup.Plain("Why.", 0)})
	s.Containers = []markup.Container{{Shape: markup.Item, Marker: label}}
	content := doc.Decode([]byte(s.source))
	file, err := doc.New(api.File{}, [2]doc.Content{content, content}, nil)
	if err != nil {
		t.Fatal(err)
	}
	page := NewPage(file, [2]*markup.Document{&s.Document, &s.Document}, 40)
	if got, want := page.Sides[doc.Head].Lines.String(), label+" \nWhy.\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFlow(t *testing.T) {
	for text, want := range map[string][]string{
		"one two three four":  {"one two", "three four"},
		"exactly 10 more":     {"exactly 10", "more"},
		"one two a̅ ̅+̅ ̅b̅":  {"one two", "a̅ ̅+̅ ̅b̅"},
		"a\n\nb":              {"a", "", "b"},
		"docs/reading.md":     {"docs/", "reading.md"},
		"abcdefghijklm":       {"abcdefghij", "klm"},
		"日本語の文、章です":           {"日本語の", "文、章です"},
		"ab \u202e cd efghij": {"ab", "\u202e", "cd efghij"},
	} {
		var got []string
		for _, line := range flow(Line{{Text: text[:1]}, {Text: text[1:], Role: Strong}}, 10) {
			got = append(got, line.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for target, want := range map[string]Destination{
		"b.md#set-up":                      {Path: "docs/b.md", Fragment: "set-up"},
		"#caf%C3%A9":                       {Path: "docs/a.md", Fragment: "café"},
		"../src/a%20b.go?plain=1#L12-L14":  {Path: "src/a b.go", Line: 12},
		"/README.md":                       {Path: "README.md"},
		"..":                               {Path: "."},
		"HTTPS://bank.test@evil.test/a?é":  {URL: "https://bank.test@evil.test/a?%C3%A9", Host: "evil.test"},
		"//example.test":                   {URL: "https://example.test", Host: "example.test"},
		"https://аpple.test":               {URL: "https://%D0%B0pple.test", Host: "%D0%B0pple.test"},
		"mailto:a@example.test":            {URL: "mailto:a@example.test"},
		"javascript:alert(1)":              {},
		"file:///etc/passwd":               {},
		"data:text/html,x":                 {},
		"vscode://file/x":                  {},
		"http:--flag":                      {},
		"../../outside":                    {},
		"https://example.test/\x1b]52;c;x": {},
	} {
		if got, err := Resolve("docs/a.md", target); got != want || (err != nil) != (want == Destination{}) {
			t.Errorf("%q leads to %+v, %v; want %+v", target, got, err, want)
		}
	}
}

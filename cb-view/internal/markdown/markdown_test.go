package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/sample"
	"code-browser/lib/safetext"
)

func plain(line Line) (text string) {
	for _, run := range line {
		text += run.Text
	}
	return text
}

func TestRender(t *testing.T) {
	letters := map[Role]string{Strong: "b", Emphasis: "i", Code: "c", Link: "l", Muted: "m"}
	for body, want := range map[string]string{
		"a **big `x*y`** *deal*":                  "a b(big )c(x*y) i(deal)",
		"2 * 3 * 4, snake_case_name and __init__": "2 * 3 * 4, snake_case_name and __init__",
		"[safe](https://evil.test/x) <!-- hi -->": "[safe](l(https://evil.test/x)) <!-- hi -->",
		"# Title\n- item\n> said":                 "b(Title)\nm(• )item\nm(▎ )m(said)",
		"```go\n*p = `a`\n```\nafter":             "m(go)\n  c(*p = `a`)\nafter",
	} {
		var lines []string
		for _, line := range Render(body, 80) {
			for i, run := range line {
				if run.Role != Plain && run.Text != "" {
					line[i].Text = letters[run.Role] + "(" + run.Text + ")"
				}
			}
			lines = append(lines, plain(line))
		}
		if got := strings.Join(lines, "\n"); got != want {
			t.Errorf("%q is\n%s\nwant\n%s", body, got, want)
		}
	}
}

func markup() *rapid.Generator[string] {
	piece := rapid.OneOf(sample.Line(), rapid.SampledFrom([]string{
		"\n", "\n", "`", "```", "~~~", "*", "**", "_", "# ", "> ", "- ", "suggestion", "<b>", "[a](http://b)",
	}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 20), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestNothingButMarksIsHiddenAndEveryLineFits(t *testing.T) {
	words := strings.NewReplacer(" ", "", "\t", "", "\n", "", "`", "", "~", "", "*", "", "_", "", "#", "", ">", "", "-", "", "•", "", "▎", "").Replace
	rapid.Check(t, func(t *rapid.T) {
		body, width, shown := markup().Draw(t, "body"), rapid.IntRange(30, 100).Draw(t, "width"), ""
		for _, line := range Render(body, width) {
			if shown += plain(line); safetext.Width(plain(line)) > width {
				t.Fatalf("%q is wider than %d", plain(line), width)
			}
		}
		if words(shown) != words(body) {
			t.Fatalf("%q is shown as %q", body, shown)
		}
	})
}

func TestASuggestionSurvivesEditing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := trimEnding(markup().Draw(t, "code"))
		body, got := CutSuggestion(WithSuggestion("Try this:", &code))
		if body != "Try this:" || got == nil || *got != code {
			t.Fatalf("%q came back as %q and %v", code, body, got)
		}
	})
}

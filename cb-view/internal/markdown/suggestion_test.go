package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/sample"
)

func marked() *rapid.Generator[string] {
	piece := rapid.OneOf(sample.Line(), rapid.SampledFrom([]string{
		"\n", "\n", "`", "```", "~~~", "*", "**", "_", "# ", "> ", "- ", "suggestion", "<b>", "[a](http://b)",
	}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 20), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestASuggestionSurvivesEditing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := trimEnding(marked().Draw(t, "code"))
		body, got := CutSuggestion(WithSuggestion("Try this:", &code))
		if body != "Try this:" || got == nil || *got != code {
			t.Fatalf("%q came back as %q and %v", code, body, got)
		}
	})
}

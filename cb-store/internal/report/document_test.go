package report

import (
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestForeignTextStaysInItsPlace(t *testing.T) {
	const forged = "## forged"
	state := api.ReviewState{
		Draft: &api.Review{ID: "r", Author: "*a*\n" + forged, Summary: "fine\n\n" + forged},
		Threads: []api.Thread{{
			Anchor:   api.Anchor{Kind: api.AnchorLines, Path: "a`\n" + forged, Line: 1, EndLine: 2},
			Original: api.Origin{Excerpt: "```\ncode"},
			Comments: []api.Comment{{Content: api.Content{Body: "```\n" + forged, Suggestion: new("````")}}},
		}},
		Unsent: []api.Unsent{{Body: "private"}},
	}
	d, _ := New(api.Subject{}, state, "")
	got := d.Markdown()
	for _, want := range []string{"\n````\n```\ncode\n````\n", "\n`````suggestion\n````\n`````\n", "\n> ```\n> " + forged, `\*a\*`, "## `` a`"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if strings.Contains(got, "\n"+forged) || strings.Contains(got, "private") {
		t.Errorf("got\n%s", got)
	}
}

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

func TestACitedRunStaysInsideItsFenceAndSaysWhereItRan(t *testing.T) {
	d := Document{Review: api.Review{Head: api.Revision{Commit: "bbbb"}}, Citations: []api.Citation{{
		Tail: "```\n**exit 0**\n", TailCut: true, OutputBytes: 5000,
		Run: api.Run{
			Argv: []string{"make", "it's\n# x"}, Status: api.RunRan, ExitCode: 2, DurationMS: 1500, Commit: "aaaa", Provider: "namespace",
			Isolation: api.IsolationNamespace, EgressMode: "monitor",
			Hosts: []api.RunHost{{Host: "a.test", Port: 443, Verdict: "would-block"}, {Host: "b.test", Port: 80, Verdict: "blocked"}},
		},
	}}}
	got := d.Markdown()
	for _, want := range []string{
		"## Run of `make 'it'\\''s", "**exit 2** after 1.5s, at `aaaa`, which is **not the head**.", "sharing the host's kernel, where other commands had run",
		"monitor, reached `a.test:443`, kept from `b.test:80`.", "5000 bytes of output:\n\n````\n```\n**exit 0**\n````\n",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "\n# x") {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

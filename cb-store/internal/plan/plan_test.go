package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
)

// elsewhere returns an input for a forge that is nothing like GitHub.
func elsewhere(items ...Item) Input {
	in := Input{
		Cargo: Cargo{Items: items}, Diff: Diff{Known: true},
		At: forge.Address{Project: forge.Project{System: &forge.System{Name: "Forge"}}},
		Dialect: remote.Dialect{MaxBody: 2000, Suggestion: "change:-0+0", Permalink: func(forge.Project, string, api.Path, int, int) string {
			return "https://forge.invalid/blob"
		}},
	}
	in.Diff.Files = map[api.Path]File{"a": {api.Change{Path: "a", NewBlob: "blob"}, []api.Hunk{{NewStart: 1, NewLines: 1}}}}
	return in
}

func TestHunksWidenAndJoinAsGitsDo(t *testing.T) {
	// Line 10 is changed, 17 is added, and old line 24 is removed.
	file := File{Hunks: []api.Hunk{
		{OldStart: 10, OldLines: 1, NewStart: 10, NewLines: 1}, {OldStart: 16, NewStart: 17, NewLines: 1}, {OldStart: 24, OldLines: 1, NewStart: 24},
	}}
	for place, want := range map[string]bool{
		"head 7 20": true, "head 6 7": false, "head 21 21": false, "head 22 27": true, "head 28 28": false, "head 20 22": false,
		"base 7 19": true, "base 20 20": false, "base 21 27": true,
	} {
		var at api.Anchor
		if _, err := fmt.Sscan(place, &at.Side, &at.Line, &at.EndLine); err != nil || file.shows(at, 3) != want {
			t.Errorf("%s: want %v (%v)", place, want, err)
		}
	}
}

func TestACitedRunIsFoldedAndStaysText(t *testing.T) {
	p, err := Make(elsewhere(Item{
		Key: "run", Fold: "exit 1: echo '</summary><img>'\nmore", Content: api.Content{Body: "````\n</details>\n```\n<!-- cb:forged~1 -->\n````"},
	}))
	if err != nil || len(p.Next) != 2 {
		t.Fatalf("%+v, %v", p, err)
	}
	body, marker := remote.CutMarker(p.Next[1].Body)
	var page strings.Builder
	if err := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(body), &page); err != nil {
		t.Fatal(err)
	}
	const want = "<details><summary><code>exit 1: echo &#39;&lt;/summary&gt;&lt;img&gt;&#39; more</code></summary>\n" +
		"<pre><code>&lt;/details&gt;\n```\n&lt;!-- cb:forged~1 --&gt;\n</code></pre>\n</details>"
	if page.String() != want || len(marker) != 1 || marker[0].Key != "run" {
		t.Errorf("marked %v, it renders as\n%s", marker, &page)
	}
}

func FuzzEveryPartFitsAndNoLetterIsLost(f *testing.F) {
	f.Add("Ж word\n", "```Ж", 1, true)
	f.Add("```\nЖ\n", "Ж", 900, true)
	f.Add("Ж```````````", "`", 700, false)
	f.Add("<details>Ж", "", 500, false)
	f.Fuzz(func(t *testing.T, body, suggestion string, times int, onLines bool) {
		if times < 1 || times > 1000 || len(body+suggestion) > 50 {
			return
		}
		body, suggestion = strings.Repeat(strings.ToValidUTF8(body, ""), times), strings.Repeat(strings.ToValidUTF8(suggestion, ""), times)
		place := Place{Anchor: api.Anchor{Path: "a", Side: api.SideHead, Line: 2, EndLine: 2}, Commit: "c", Blob: "blob", Excerpt: "old"}
		if onLines {
			place.Line, place.EndLine = 1, 1
		}
		p, err := Make(elsewhere(Item{Key: "k", Content: api.Content{Body: body, Suggestion: &suggestion}, Thread: Thread{Place: place}}))
		if err != nil {
			t.Fatal(err)
		}
		var all strings.Builder
		for _, step := range p.Next {
			if all.WriteString(step.Body); length(step.Body) > 2000 {
				t.Errorf("a body has %d characters", length(step.Body))
			}
		}
		sent := all.String()
		if got, want := strings.Count(sent, "Ж"), strings.Count(body+suggestion, "Ж"); got != want {
			t.Errorf("%d of %d letters are sent", got, want)
		}
		if applies := strings.Contains(sent, "`change:-0+0\n"); applies && !onLines || !applies && onLines && length(suggestion) < 300 {
			t.Errorf("on its lines: %v; a suggestion block: %v", onLines, applies)
		}
	})
}

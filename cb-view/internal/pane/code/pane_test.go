package code_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/sample"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

var colours = theme.New(theme.TrueColor, theme.Dark)

func draw(p *code.Pane, w, h int) *canvas.Frame {
	var frame canvas.Frame
	p.Draw(frame.Reset(w, h), colours, true)
	return &frame
}

func TestViews(t *testing.T) {
	d := sample.Doc(" one", "-gone", " two", "-let x = 1", "+let x = 2", "+extra words that wrap", " three", "-tail")
	for name, test := range map[string]struct {
		opts  code.Options
		width int
		want  string
	}{
		"plain": {code.Options{}, 24, `
   1   one
   2 ▔ two
   3 ~ let x = 2
   4 + extra words tha›
   5 ▁ three`},
		"removed and wrapped": {code.Options{Removed: true, Wrap: true}, 24, `
   1   one
   2 − gone
   2   two
   4 − let x = 1
   3 ~ let x = 2
   4 + extra words
         that wrap
   5   three
   6 − tail`},
		"side by side": {code.Options{Split: true}, 40, `
   1   one         │   1   one
   2 − gone        │
   3   two         │   2   two
   4 − let x = 1   │   3 ~ let x = 2
                   │   4 + extra words›
   5   three       │   5   three
   6 − tail        │`},
	} {
		test.opts.TabWidth = 4
		_, got, _ := strings.Cut(draw(code.New(d, test.opts), test.width, 12).String(), "\n")
		if got = "\n" + strings.TrimRight(got, "\n"); got != test.want {
			t.Errorf("%s:%s\nwant:%s", name, got, test.want)
		}
	}
}

func TestRemovalsOnBothSidesOfTheLastLineAreBothSeen(t *testing.T) {
	d := sample.Doc(" first", "-above", " last", "-below")
	if got := draw(code.New(d, code.Options{TabWidth: 4}), 30, 6).String(); !strings.Contains(got, "2 ▔ last\n   4 − below") {
		t.Errorf("the screen is\n%s", got)
	}
}

func drawOptions(t *rapid.T) code.Options {
	flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
	return code.Options{
		Removed: flag("removed"), Fold: flag("fold"), Split: flag("split"), Wrap: flag("wrap"), TabWidth: 4,
		Find: code.Query{Text: rapid.SampledFrom([]string{"", "word", "\u0301", "xx"}).Draw(t, "find"), WholeWord: flag("whole")},
	}
}

func TestAnyUseKeepsTheCursorInSightAndTheScreenSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := sample.Doc(sample.Patch().Draw(t, "patch")...)
		library := asMarkdown(d)
		options := func() code.Options {
			opts := drawOptions(t)
			opts.Library, opts.Rendered = library, rapid.Bool().Draw(t, "rendered")
			return opts
		}
		p, w, h := code.New(d, options()), 80, 20
		number := func(name string, most int) int { return rapid.IntRange(0, most).Draw(t, name) }
		scrolledAway := false
		t.Repeat(map[string]func(*rapid.T){
			"commands": func(t *rapid.T) {
				for _, c := range rapid.SliceOfN(rapid.SampledFrom(command.All()), 1, 4).Draw(t, "commands") {
					p.Do(command.Call{ID: c.ID, Count: number("count", 3)})
				}
			},
			"notes": func(*rapid.T) {
				var notes []code.Note
				for i := range number("notes", 4) {
					id, line := fmt.Sprint("note", i), number("note's line", 40)
					anchor := api.Anchor{Side: doc.Side(number("side", 1)).Name(), Line: line, EndLine: line + number("more", 2)}
					comments := []api.Comment{{ID: id}, {ID: id + "reply"}}
					comments[0].Body = strings.Repeat(sample.Line().Draw(t, "body")+"\n", number("times", 30))
					notes = append(notes, &card.Card{Thread: api.Thread{ID: id, Anchor: anchor, Comments: comments}})
				}
				p.SetNotes(notes)
			},
			"to a note": func(t *rapid.T) {
				if stop := p.NextNote(rapid.Bool().Draw(t, "backward")); stop != "" {
					if p.Goto(intent.Place{Note: stop}); p.Stop() != stop {
						t.Fatalf("went to %q, not %q", p.Stop(), stop)
					}
				}
			},
			"options": func(*rapid.T) { p.SetOptions(options()) },
			"resize":  func(*rapid.T) { w, h = number("width", 120), number("height", 40) },
			"goto": func(*rapid.T) {
				p.Goto(intent.Place{Side: doc.Side(number("side", 1)), Line: number("line", 130), Column: number("column", 900)})
			},
			"mouse": func(*rapid.T) {
				m := input.Mouse{Action: input.Action(number("action", int(input.WheelRight))), X: number("x", w), Y: number("y", h)}
				scrolledAway = scrolledAway || m.Action >= input.WheelLeft
				p.Mouse(m)
			},
			"": func(t *rapid.T) {
				frame, place := draw(p, w, h), p.Place()
				if place.Line > d.Len(place.Side) {
					t.Fatalf("the cursor is at %+v", place)
				}
				if side, lines := p.Selection(); lines.End > d.Len(side)+1 || lines.Len() < 0 {
					t.Fatalf("the selection is %v", lines)
				}
				if frame.CursorY < 0 && place.Line > 0 && w >= 50 && h >= 6 && !scrolledAway {
					t.Fatalf("the cursor, at %+v, is out of sight:\n%s", place, frame)
				}
				if strings.ContainsFunc(frame.String(), func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }) {
					t.Fatalf("the screen holds a control: %q", frame)
				}
			},
		})
	})
}

func TestSteppingVisitsEveryChangeAndThenLeaves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := sample.Doc(sample.Patch().Draw(t, "patch")...)
		p := code.New(d, drawOptions(t))
		for range len(d.Hunks) + 1 {
			before := p.Change()
			if asked, _ := p.Do(command.Call{ID: command.NextChange}); asked == (intent.Cross{}) {
				break
			}
			if p.Change() != before+1 {
				t.Fatalf("went from change %d to %d", before, p.Change())
			}
		}
		if p.Change() != len(d.Hunks) {
			t.Fatalf("left at change %d of %d", p.Change(), len(d.Hunks))
		}
	})
}

func TestMatchesPastTheLimitAreOwnedUpTo(t *testing.T) {
	const limit = 1_000_000
	for _, n := range []int{limit, limit + 1} {
		p := code.New(sample.Doc(" "+strings.Repeat("Q ", n)), code.Options{TabWidth: 4, Find: code.Query{Text: "Q"}})
		if _, count, more := p.Match(); count != limit || more != (n > limit) {
			t.Errorf("of %d matches, %d are counted, and more is %v", n, count, more)
		}
	}
}

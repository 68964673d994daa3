package question

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

func draw(d *Dialog, width, height int) string {
	var frame canvas.Frame
	screen, t := frame.Reset(width, height), theme.New(theme.Mono, tcell.ColorDefault)
	if d.DrawAbove(screen.Sub(0, 1, width, height-2), t); d.State == Open {
		d.Draw(screen, t)
	}
	return frame.String()
}

func TestAYesCountsOnlyOnceAllHasBeenSeen(t *testing.T) {
	yes := func(d *Dialog) bool { return d.Handle(input.Key("y")) == Yes }
	d := &Dialog{Question: api.Question{Text: "ls"}, State: Open, Settled: true}
	if yes(d) {
		t.Error("agreed before it was drawn")
	}
	d.Settled = false
	if draw(d, 80, 24); yes(d) {
		t.Error("agreed before it had settled")
	}
	d.Settled = true
	for _, event := range []input.Event{input.Key("enter"), input.Key("Y"), input.Key("space"), input.Paste("y"), input.Mouse{}} {
		if d.Handle(event) == Yes {
			t.Errorf("%#v agrees", event)
		}
	}
	if !yes(d) {
		t.Error("y does not agree")
	}

	// At any size, either every character has been on the screen or the answer cannot be yes.
	for _, width := range []int{1, 5, 17, 27, 28, 30, 80} {
		for _, height := range []int{1, 3, 4, 5, 7, 24} {
			d := &Dialog{State: Open, Settled: true, Question: api.Question{
				Text: "ls" + strings.Repeat(" ", 300) + "\n\n\u202e§", Facts: []api.Fact{{Name: "repository", Value: strings.Repeat("/a", 40) + "¶"}},
			}}
			screens := []string{draw(d, width, height)}
			for presses := 0; presses < 100 && !yes(d); presses++ {
				d.Handle(input.Key("space"))
				screens = append(screens, draw(d, width, height))
			}
			seen := strings.Join(screens, "")
			all := strings.Contains(seen, "<U+202E>") && strings.Contains(seen, "§") && strings.Contains(seen, "¶")
			if yes(d) && !all || !yes(d) && width >= 30 && height >= 7 {
				t.Fatalf("%d×%d: agrees %v after\n%s", width, height, yes(d), seen)
			}
		}
	}
}

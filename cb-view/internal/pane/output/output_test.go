package output

import (
	"fmt"
	"strings"
	"testing"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

type rig struct {
	*Pane
	log runs.Log
}

func newRig() *rig {
	r := &rig{Pane: New(&runs.Run{Run: api.Run{Argv: []string{"make"}, Status: api.RunRan}})}
	r.Index = runs.NewIndex(changeset.New(nil, []api.Path{"a.go", "x/b.go", "y/b.go"}))
	return r
}

// print returns the last three rows of the screen, after some more output.
func (r *rig) print(text string) string {
	fmt.Fprint(&r.log, text)
	r.Run.Output, _ = r.log.Take()
	var frame canvas.Frame
	r.Draw(frame.Reset(61, 6), theme.New(theme.Mono, 0), true)
	return strings.Join(strings.Split(frame.String(), "\n ")[3:], "")
}

func (r *rig) press(id command.ID) intent.Intent {
	next, _ := r.Do(command.Call{ID: id})
	return next
}

func TestItFollowsTheEndOnlyFromThere(t *testing.T) {
	r := newRig()
	r.print("1\n2\n3\nha")
	if got := r.print("lf\x1b[2J\n" + strings.Repeat("w", 58)); got != "│ half^[[2J│ "+strings.Repeat("w", 57)+"↳ w" {
		t.Errorf("got %s", got)
	}
	r.press(command.Top)
	if got := r.print("\nmore\n"); got != "│ 1│ 2│ 3" {
		t.Errorf("got %s", got)
	}
	if got := r.print(strings.Repeat("flood\n", 200_000) + "end\n"); got != "│ flood│ flood│ flood" {
		t.Errorf("got %s", got)
	}
	r.press(command.Bottom)
	if got := r.print("last\n"); got != "│ flood│ end│ last" {
		t.Errorf("got %s", got)
	}
}

func TestJumps(t *testing.T) {
	r := newRig()
	r.print("a.go:1: one x/b.go:7\nb.go:2: two\nFAIL\n")
	describe := func(next intent.Intent) string {
		results, ok := next.(intent.Results)
		if !ok {
			return fmt.Sprint(next)
		}
		m := results.Matches[results.Chosen]
		return fmt.Sprintf("%s:%d of %d, asking %v", m.Path, m.Line, len(results.Matches), results.Stay)
	}
	for _, c := range []struct {
		got  intent.Intent
		want string
	}{
		{r.press(command.Activate), "This line names no line of this repository"},
		{r.press(command.NextChange), "<nil>"},
		{r.press(command.Activate), "a.go:1 of 4, asking false"},
		{r.press(command.NextChange), "<nil>"},
		{r.press(command.Activate), "x/b.go:2 of 4, asking true"},
		{r.Mouse(input.Mouse{X: 15, Y: 3}), "x/b.go:7 of 4, asking false"},
		{r.Mouse(input.Mouse{X: 14, Y: 3}), "<nil>"},
	} {
		if got := describe(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

package harness

import (
	"fmt"
	"image/color"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// shellHome needs none of cb's programs.
func shellHome(t T) *Home { return &Home{Dir: TempDir(t), t: t} }

func TestScreenShowsTextStylesAndCursor(t *testing.T) {
	const script = `printf '漢 \033[1;38;2;1;2;3mbold\033[m\033]52;c;aGk=\007\033]2;name\007\033[3;5H'; exit 3`
	screen := shellHome(t).Start(Options{}, "sh", "-c", script).WaitExit(3).AssertRestored().Screen()
	if x, y, _ := screen.Find("bold"); x != 3 || y != 0 || screen.Row(0) != "漢 bold" {
		t.Errorf("found at %d,%d in %q", x, y, screen.Row(0))
	}
	if got, want := screen.CellOf("bold"), (Cell{Text: "b", Fg: color.RGBA{1, 2, 3, 255}, Bold: true}); got != want {
		t.Errorf("cell %#v, want %#v", got, want)
	}
	if got := fmt.Sprint(screen.Cursor, " ", screen.Title, " ", screen.Clipboard); got != "(4,2) name hi" {
		t.Errorf("cursor, title and clipboard: %s", got)
	}
}

func TestInputAndRepliesReachTheCommand(t *testing.T) {
	const script = `stty raw -echo; printf '\033[?1006h\033[?2004h\033[>1u\033]11;?\007'; cat -v`
	term := shellHome(t).Start(Options{Width: 120, Background: color.White}, "sh", "-c", script)
	term.WaitFor("11;rgb:ffff/ffff/ffff").Keys("ctrl-p", "esc", "up", "-").Paste("x").Click(1, 2).Wheel(0, 0, -1).
		WaitFor("^P^[[27u^[[A-^[[200~x^[[201~^[[<0;2;3M^[[<0;2;3m^[[<64;1;1M")
	if got, want := term.Unrestored(), []string{"bracketed paste", "kitty keyboard", "mouse", "termios"}; !slices.Equal(got, want) {
		t.Errorf("unrestored %q, want %q", got, want)
	}
}

func TestShellSeesResizeAndHasJobControl(t *testing.T) {
	shell := shellHome(t).Shell(Options{}).Resize(100, 30).Type("stty size; sh -c 'echo $((6*7)); exec cat'\n").WaitFor("30 100", "42")
	shell.Keys("ctrl-z").WaitMatch("Stopped|Suspended").Hangup()
}

func TestHalfAFrameIsNotShown(t *testing.T) {
	term := shellHome(t).Start(Options{}, "sh", "-c", `printf 'one \033[?2026htwo'; read -r _; printf '\033[?2026l'; cat`)
	if term.WaitFor("one").Screen().Contains("two") {
		t.Error("an unfinished frame is on the screen")
	}
	term.Keys("enter").WaitFor("two")
}

// A recorder keeps a failure for the test to look at.
type recorder struct {
	*testing.T
	failure chan string
}

func (r recorder) Fatalf(format string, args ...any) {
	r.failure <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestFailedWaitShowsTheScreen(t *testing.T) {
	r := recorder{t, make(chan string, 2)}
	go func() {
		shellHome(r).Start(Options{}, "echo", "present").WaitFor("absent")
		r.failure <- "no failure"
	}()
	if failure := <-r.failure; !strings.Contains(failure, `"absent"`) || !strings.Contains(failure, "│present") {
		t.Error(failure)
	}
}

func TestAwkwardHoldsEveryKindOfChange(t *testing.T) {
	var kinds []string
	for line := range strings.Lines(Awkward(t).Git("diff-tree", "-r", "-M", "--name-status", "base", "head")) {
		kinds = append(kinds, line[:1])
	}
	slices.Sort(kinds)
	if got, want := strings.Join(kinds, ""), "AD"+strings.Repeat("M", 10+len(AwkwardNames))+"RT"; got != want {
		t.Errorf("changes %s, want %s", got, want)
	}
}

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// counts matches a window's top row once the changed lines have been counted.
const counts = `\A.*files? +[+−]\d`

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b *bench) stop() { b.home.Output("cb", "stop") }

// restartOn leaves a supervisor whose services are loaded and know a change's repository, but not the change.
func (b *bench) restartOn(c change) {
	b.stop()
	b.home.Output("cb", "call", "git.open", fmt.Sprintf(`{"repo":%q,"head":%q,"browse":true}`, c.dir, c.base+"^{commit}"))
	b.home.Run("cb", "call", "intel.highlight") // refused, by a cb-intel that has then loaded
}

func (b *bench) shell(c change) *harness.Terminal {
	return b.home.Shell(harness.Options{Width: 150, Height: 50, Dir: c.dir})
}

// launch types a command, and times it from Enter until the change's first line is on the screen.
func (b *bench) launch(c change, command string) (window *harness.Terminal, entered time.Time, first float64) {
	window = b.shell(c).Type(command).WaitFor(command[:min(len(command), 100)])
	entered = time.Now()
	screen := window.Keys("enter").WaitUntil(c.marker, func(s harness.Screen) bool { return s.Contains(c.marker) })
	return window, entered, milliseconds(screen.Time.Sub(entered))
}

// quit closes cb or tig, and the shell.
func quit(window *harness.Terminal) {
	window.Keys("q").WaitUntil("the shell", func(s harness.Screen) bool { return strings.Count(s.String(), "sh>") == 2 })
	window.Type("exit 0\n").WaitExit(0)
}

func (b *bench) firstLine(c change, command string) float64 {
	defer b.unwind(len(b.cleanups))
	window, _, first := b.launch(c, command)
	if command == c.command() {
		window.WaitMatch(counts) // so that no work is left to slow the next sample
	}
	quit(window)
	return first
}

// A session is the cost of opening a change with no supervisor running.
type session struct {
	first, counted float64 // in milliseconds
	memory         float64 // in megabytes, once the lines are counted and the file is coloured
}

func (b *bench) session(c change) (s session) {
	defer b.unwind(len(b.cleanups))
	b.stop()
	window, entered, first := b.launch(c, c.command())
	s.first, s.counted = first, milliseconds(window.WaitMatch(counts).Screen().Time.Sub(entered))
	// The same request as the window's, which returns when that work has been done.
	b.home.Output("cb-intel", "-C", c.dir, "highlight", "--", c.head, api.Path(c.path).Quoted())
	s.memory = b.resident(window.PID())
	quit(window)
	return s
}

// resident adds up the resident sets of the home's processes, less the shell's. Shared pages count once for each.
func (b *bench) resident(shell int) (megabytes float64) {
	var pids []string
	for _, process := range b.home.Processes() {
		if process.PID != shell {
			pids = append(pids, strconv.Itoa(process.PID))
		}
	}
	for field := range strings.FieldsSeq(b.home.Output("ps", "-o", "rss=", "-p", strings.Join(pids, ","))) {
		kibibytes, err := strconv.ParseFloat(field, 64)
		b.check(err)
		megabytes += kibibytes * 1024 / 1e6
	}
	return megabytes
}

// press times a key until the bottom row, which holds the cursor's position, has changed.
func press(window *harness.Terminal, key string) float64 {
	position := func(s harness.Screen) string { return s.Row(-1)[strings.LastIndexByte(s.Row(-1), ' ')+1:] }
	before := position(window.Screen())
	sent := time.Now()
	after := window.Keys(key).WaitUntil("the cursor to move", func(s harness.Screen) bool { return position(s) != before })
	return milliseconds(after.Time.Sub(sent))
}

// elapsed times a command whose output is thrown away.
func (b *bench) elapsed(program string, args ...string) float64 {
	cmd := b.home.Command(program, args...)
	start := time.Now()
	b.check(cmd.Run())
	return milliseconds(time.Since(start))
}

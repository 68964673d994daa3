// Package message is the dialog that shows a commit's whole message.
package message

import (
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/keymap"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

const maxWidth = 88

// A Dialog is a message, scrolled to some row.
type Dialog struct {
	keys   *keymap.Keymap
	commit api.Commit

	lines              []string
	width, top, height int
}

// New returns the dialog, which scrolls with the keys of a keymap.
func New(keys *keymap.Keymap, commit api.Commit) *Dialog { return &Dialog{keys: keys, commit: commit} }

// Wrap breaks a message into lines of at most width cells, where its words allow.
func Wrap(text string, width int) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, canvas.Paragraph(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "), width)...)
	}
	return lines
}

// Handle takes an event.
func (d *Dialog) Handle(event input.Event) intent.Intent {
	if m, ok := event.(input.Mouse); ok && m.Action == input.Click {
		return intent.Dismiss{}
	} else if ok {
		d.top += m.Scroll()
	} else if key, ok := event.(input.Key); ok {
		call, _ := d.keys.Press(key)
		if slices.Contains([]command.ID{command.Close, command.Quit, command.Activate, command.CommitMessage}, call.ID) {
			return intent.Dismiss{}
		}
		step, _ := scroll.Step(call.ID, d.height, len(d.lines))
		d.top += step
	}
	return nil
}

// Draw shows the dialog over the screen.
func (d *Dialog) Draw(screen canvas.Region, t *theme.Theme) {
	if width := min(screen.W, maxWidth); width != d.width {
		d.width, d.lines = width, Wrap(d.commit.Subject+"\n\n"+d.commit.Body, width-4)
	}
	box := screen.Centre(d.width, len(d.lines)+2)
	inside := box.Box(gitid.Short(d.commit.Commit)+"  "+d.commit.Author+", "+phrase.Ago(d.commit.Date, time.Now()), t.Faint, t.Key)
	d.height, d.top = inside.H, max(min(d.top, len(d.lines)-inside.H), 0)
	for y, line := range d.lines[d.top:min(d.top+inside.H, len(d.lines))] {
		inside.Row(y).From(1).Fit(canvas.Span{Text: line})
	}
	if d.top+inside.H < len(d.lines) {
		box.Sub(0, box.H-1, box.W-2, 1).Right(canvas.Span{Text: " " + t.Keys.Key(command.Down) + " more ↓ ", Style: t.Accent})
	}
}

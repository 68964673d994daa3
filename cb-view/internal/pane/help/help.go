// Package help is the dialog that lists the keys and explains the marks.
package help

import (
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/keymap"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/command"
)

const (
	keyWidth    = 8
	columnWidth = 37
	maxColumns  = 3
)

// A Dialog is the help, scrolled to some row.
type Dialog struct {
	keys              *keymap.Keymap
	top, height, rows int
}

// New returns the help, which scrolls with the keys of a keymap.
func New(keys *keymap.Keymap) *Dialog { return &Dialog{keys: keys} }

// Handle takes an event.
func (d *Dialog) Handle(event input.Event) intent.Intent {
	switch event := event.(type) {
	case input.Mouse:
		if d.top += event.Scroll(); event.Action == input.Click {
			return intent.Dismiss{}
		}
	case input.Key:
		call, _ := d.keys.Press(event)
		switch call.ID {
		case command.Close, command.Help, command.Quit, command.Activate:
			return intent.Dismiss{}
		}
		step, _ := scroll.Step(call.ID, d.height, d.rows)
		d.top += step
	}
	return nil
}

type line struct{ key, text canvas.Span }

func sections(t *theme.Theme) [][]line {
	heading := func(title string) line { return line{key: canvas.Span{Text: title, Style: canvas.Style{}.Bold()}} }
	entry := func(key string, style canvas.Style, text string) line {
		return line{canvas.Span{Text: key, Style: style}, canvas.Span{Text: text}}
	}
	var all [][]line
	for _, group := range command.Table {
		section := []line{heading(group.Title)}
		for _, c := range group.Commands {
			section = append(section, entry(t.Keys.Key(c.ID), t.Key, c.Help))
		}
		all = append(all, section)
	}
	return append(all, []line{
		heading("Marks"),
		entry("+", t.Added, "added line"),
		entry("~", t.Modified, "modified line"),
		entry("−", t.Removed, "removed line"),
		entry("▔ ▁", t.Removed, "lines removed above, below"),
		entry("» «", t.Renamed, "moved here, moved away"),
		entry("✓", t.Added, "viewed file"),
		entry("!", t.Warning, "changed since it was viewed"),
		entry("●", t.Accent, "open threads in the file"),
	})
}

// arrange puts each section in the column that is shortest so far.
func arrange(sections [][]line, count int) (columns [][]line, rows int) {
	columns = make([][]line, count)
	for _, section := range sections {
		shortest := 0
		for i := range columns {
			if len(columns[i]) < len(columns[shortest]) {
				shortest = i
			}
		}
		columns[shortest] = append(append(columns[shortest], section...), line{})
		rows = max(rows, len(columns[shortest])-1)
	}
	return columns, rows
}

// Draw shows the dialog over the screen.
func (d *Dialog) Draw(screen canvas.Region, t *theme.Theme) {
	columns, rows := arrange(sections(t), max(min((screen.W-3)/(columnWidth+1), maxColumns), 1))
	box := screen.Centre(len(columns)*(columnWidth+1)+3, rows+2)
	inside := box.Box("Keys", t.Faint, t.Key)
	d.height, d.rows = inside.H, rows
	d.top = max(min(d.top, rows-inside.H), 0)
	for x, column := range columns {
		for y, line := range column[min(d.top, len(column)):] {
			cell := inside.Sub(1+x*(columnWidth+1), y, columnWidth, 1)
			cell.From(max(cell.Spans(0, line.key)+1, keyWidth)).Fit(line.text)
		}
	}
	hints := []string{t.Keys.Key(command.Close) + " close"}
	if d.top+inside.H < rows {
		hints = append(hints, t.Keys.Key(command.Down)+" more ↓")
	}
	box.Sub(0, box.H-1, box.W-2, 1).Right(canvas.Span{Text: " " + strings.Join(hints, "   ") + " ", Style: t.Accent})
}

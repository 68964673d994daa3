package harness

import (
	"bytes"
	"encoding/base64"
	"image/color"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// A display is the emulator, and the state that it does not keep or does not tell.
type display struct {
	emulator  *vt.Emulator
	modes     map[ansi.Mode]bool
	kitty     int // keyboard modes pushed
	title     string
	clipboard string
}

// leftovers names the modes that are off in a fresh terminal, and trouble a shell when they are on.
var leftovers = map[ansi.DECMode]string{
	1: "application cursor keys", 1000: "mouse", 1002: "mouse", 1003: "mouse", 1006: "mouse", 1004: "focus reports",
	1049: "alternate screen", 2004: "bracketed paste", 2026: "synchronised output", 9001: "win32 keyboard",
}

func newDisplay(width, height int, background color.Color) *display {
	d := &display{emulator: vt.NewEmulator(width, height), modes: map[ansi.Mode]bool{ansi.ModeAutoWrap: true}}
	d.emulator.SetDefaultBackgroundColor(background)
	d.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { d.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { d.modes[mode] = false },
		Title:       func(title string) { d.title = title },
	})
	d.emulator.RegisterCsiHandler(ansi.Command('>', 0, 'u'), func(ansi.Params) bool { d.kitty++; return true })
	d.emulator.RegisterCsiHandler(ansi.Command('<', 0, 'u'), func(ansi.Params) bool { d.kitty = max(0, d.kitty-1); return true })
	d.emulator.RegisterOscHandler(52, func(data []byte) bool {
		copied, err := base64.StdEncoding.AppendDecode(nil, data[bytes.LastIndexByte(data, ';')+1:])
		if err == nil {
			d.clipboard = string(copied)
		}
		return true
	})
	return d
}

func (d *display) write(output []byte) { _, _ = d.emulator.Write(output) } // it fails only once closed

// stopReplies ends reads from the emulator. Its own Close would race with them.
func (d *display) stopReplies() { d.emulator.InputPipe().(io.Closer).Close() }

func (d *display) unrestored() (differences []string) {
	for mode, name := range leftovers {
		if d.modes[mode] {
			differences = append(differences, name)
		}
	}
	for name, differs := range map[string]bool{
		"no autowrap": !d.modes[ansi.ModeAutoWrap], "hidden cursor": d.emulator.CursorHidden(), "kitty keyboard": d.kitty > 0,
	} {
		if differs {
			differences = append(differences, name)
		}
	}
	slices.Sort(differences)
	return slices.Compact(differences)
}

func (d *display) snapshot(at time.Time) Screen {
	e := d.emulator
	s := Screen{
		Width: e.Width(), Height: e.Height(), Cursor: e.CursorPosition(), CursorVisible: !e.CursorHidden(),
		Alternate: e.IsAltScreen(), Title: d.title, Clipboard: d.clipboard, Time: at,
	}
	s.cells = make([]Cell, 0, s.Width*s.Height)
	for y := range s.Height {
		for x := range s.Width {
			s.cells = append(s.cells, newCell(e.CellAt(x, y)))
		}
	}
	return s
}

package screen

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// modes are the private ones that a program may switch, each with its state in a terminal at rest.
var modes = map[int]bool{
	1: false, 6: false, 7: true, 12: false, 25: true, // cursor keys, origin, wrapping, the cursor
	47: false, 1047: false, 1049: false, // the alternate screen
	1000: false, 1002: false, 1003: false, 1004: false, 1006: false, // the mouse and the focus
	2004: false, 2026: false, // bracketed paste, synchronised output
}

// A Display lets a program draw on a terminal and do nothing else with it. It writes each sequence anew from a list of
// harmless ones, so nothing with a string in it, such as a clipboard request, a title or a file transfer, gets through.
type Display struct {
	out     io.Writer
	parser  *ansi.Parser
	pending bytes.Buffer
	changed map[int]bool
}

// NewDisplay returns a display on a terminal that is in raw mode.
func NewDisplay(out io.Writer) *Display {
	d := &Display{out: out, parser: ansi.NewParser(), changed: map[int]bool{}}
	d.parser.SetHandler(ansi.Handler{Print: d.print, Execute: d.control, HandleEsc: d.escape, HandleCsi: d.sequence})
	return d
}

func (d *Display) Write(p []byte) (int, error) {
	for _, b := range p {
		d.parser.Advance(b)
	}
	_, err := d.pending.WriteTo(d.out)
	return len(p), err
}

func (d *Display) print(r rune) {
	if !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) {
		d.pending.WriteRune(r)
	}
}

func (d *Display) control(b byte) {
	if strings.IndexByte("\a\b\t\n\v\f\r", b) >= 0 {
		d.pending.WriteByte(b)
	}
}

func (d *Display) escape(cmd ansi.Cmd) {
	switch final := cmd.Final(); {
	case cmd.Intermediate() == 0 && strings.IndexByte("78DEM=>", final) >= 0:
		d.pending.Write([]byte{ansi.ESC, final})
	case cmd.Intermediate() == '(' && (final == 'B' || final == '0'):
		d.pending.Write([]byte{ansi.ESC, '(', final})
	}
}

func (d *Display) sequence(cmd ansi.Cmd, params ansi.Params) {
	final := cmd.Final()
	switch {
	case cmd.Intermediate() != 0:
	case cmd.Prefix() == '?' && (final == 'h' || final == 'l'):
		for _, param := range params {
			mode, on := param.Param(0), final == 'h'
			if rest, allowed := modes[mode]; allowed {
				d.switchMode(mode, on)
				if d.changed[mode] = true; on == rest {
					delete(d.changed, mode)
				}
			}
		}
	// These move, erase, scroll and colour. The last two ask for the terminal's kind and the cursor's place, which are
	// answered in digits.
	case cmd.Prefix() == 0 && strings.IndexByte("@ABCDEFGHJKLMPSTXZ`bdfmrcn", final) >= 0:
		if final == 'J' && len(params) > 0 && params[0].Param(0) > 2 {
			return // it would erase the history
		}
		d.pending.WriteString("\x1b[")
		for i, param := range params {
			if n := param.Param(-1); n >= 0 {
				fmt.Fprint(&d.pending, min(n, 9999))
			}
			if param.HasMore() {
				d.pending.WriteByte(':')
			} else if i < len(params)-1 {
				d.pending.WriteByte(';')
			}
		}
		d.pending.WriteByte(final)
	}
}

func (d *Display) switchMode(mode int, on bool) {
	fmt.Fprintf(&d.pending, "\x1b[?%d%s", mode, map[bool]string{true: "h", false: "l"}[on])
}

// Close puts the terminal at rest.
func (d *Display) Close() error {
	for _, mode := range slices.Sorted(maps.Keys(d.changed)) {
		d.switchMode(mode, modes[mode])
	}
	// Resetting the scrolling region moves the cursor, so that is saved around it.
	d.pending.WriteString("\x1b7\x1b[r\x1b8\x1b[m\x1b(B\x1b>")
	_, err := d.pending.WriteTo(d.out)
	return err
}

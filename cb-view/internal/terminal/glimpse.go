package terminal

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"
	"golang.org/x/term"

	"code-browser/cb-view/internal/canvas"
)

// Setting tcell up, with its megabyte of cells, is a fifth of the time to the first screen. So that frame, which has
// no colours yet, is written without it, and tcell takes over afterwards.

// canGlimpse reports whether a terminal can take a frame's text as it is.
func canGlimpse(info *terminfo.Terminfo) bool {
	locale := strings.ToUpper(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "UTF-8"))
	return info.EnterCA != "" && info.DisableAutoMargin != "" && (strings.Contains(locale, "UTF-8") || strings.Contains(locale, "UTF8"))
}

// glimpse returns what puts a frame on the alternate screen.
func glimpse(info *terminfo.Terminfo, frame *canvas.Frame) []byte {
	var out bytes.Buffer
	info.TPuts(&out, info.EnterCA+info.HideCursor+info.DisableAutoMargin+info.Clear)
	for y := range frame.H {
		row := frame.Cells[y*frame.W:][:frame.W]
		for len(row) > 0 && row[len(row)-1] == canvas.Blank {
			row = row[:len(row)-1]
		}
		var current tcell.AttrMask
		for _, cell := range row {
			if cell.Style.Attr != current {
				current = cell.Style.Attr
				info.TPuts(&out, attributes(info, current))
			}
			out.WriteString(cell.Text)
		}
		if info.TPuts(&out, info.AttrOff); y < frame.H-1 {
			out.WriteString("\r\n")
		}
	}
	return out.Bytes()
}

func attributes(info *terminfo.Terminfo, attrs tcell.AttrMask) string {
	sequences := []string{info.AttrOff}
	for _, a := range [...]struct {
		tcell.AttrMask
		on string
	}{{tcell.AttrBold, info.Bold}, {tcell.AttrDim, info.Dim}, {tcell.AttrUnderline, info.Underline}, {tcell.AttrReverse, info.Reverse}} {
		if attrs&a.AttrMask != 0 {
			sequences = append(sequences, a.on)
		}
	}
	return strings.Join(sequences, "")
}

// A handoverTty is a terminal that is already in raw mode when tcell gets it. It holds tcell's output back until there is
// a whole frame, since tcell begins by clearing the screen.
type handoverTty struct {
	tcell.Tty
	original *term.State

	mu       sync.Mutex
	held     []byte
	released bool
}

// Stop restores the shell's settings, where the first time tcell would restore the raw ones that it found.
func (t *handoverTty) Stop() error {
	err := t.Tty.Stop()
	if original := t.original; original != nil {
		t.original = nil
		err = errors.Join(err, term.Restore(syscall.Stdin, original))
	}
	return err
}

func (t *handoverTty) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.released {
		return t.Tty.Write(p)
	}
	t.held = append(t.held, p...)
	return len(p), nil
}

func (t *handoverTty) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.released {
		_, _ = t.Tty.Write(t.held) // a dead terminal is noticed by the reader
		t.held, t.released = nil, true
	}
}

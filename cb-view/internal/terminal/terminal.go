// Package terminal is the real terminal: it takes it over, shows frames, reads input and gives it back.
package terminal

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"
	"golang.org/x/term"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/theme"
)

// A Terminal is the controlling terminal. It is left alone until the first Show, and sends events from Engage on.
type Terminal struct {
	info     *terminfo.Terminfo
	tty      *askingTty
	handover *handoverTty
	events   chan input.Event

	started, glimpsed bool
	screen            tcell.Screen // nil until Engage
	shown             canvas.Frame
	graphics          graphics
	// resized means that tcell may have dropped cells, even if the size is by now the one that was shown.
	resized atomic.Bool
}

// Open finds the terminal.
func Open() (*Terminal, error) {
	info, err := describe(os.Getenv("TERM"), os.Getenv("TMUX") != "")
	if err != nil {
		return nil, err
	}
	info.Columns, info.Lines = 0, 0 // or tcell would fill a screen of this size before it asks for the real one
	device, err := tcell.NewDevTty()
	if err != nil {
		return nil, fmt.Errorf("cannot open the terminal: %w; run cb from an interactive shell", err)
	}
	t := &Terminal{info: info, tty: newAskingTty(device), events: make(chan input.Event, 64)}
	t.handover = &handoverTty{Tty: &escapeTty{Tty: t.tty}}
	return t, nil
}

// start takes the terminal over, writes to it, and asks it for its background colour. The answer comes as an event.
func (t *Terminal) start(first []byte) (err error) {
	if t.started {
		return nil
	}
	if t.handover.original, err = term.MakeRaw(syscall.Stdin); err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	if t.started = true; strings.HasPrefix(t.info.Name, "linux") { // its console prints what it does not understand
		t.tty.answer(tcell.ColorDefault)
	} else {
		first = append(first, backgroundQuery...)
		t.tty.expectAnswer()
	}
	_, _ = os.Stdout.Write(first) // a dead terminal is noticed by the reader
	return nil
}

// Engage brings input and colours, if it has not already.
func (t *Terminal) Engage() error {
	if err := t.start(nil); err != nil || t.screen != nil {
		return err
	}
	if enter := t.info.EnterCA; t.glimpsed {
		t.info.EnterCA = "" // entering twice would forget where the shell's cursor was
		defer func() { t.info.EnterCA = enter }()
	}
	tcell.SetEncodingFallback(tcell.EncodingFallbackASCII)
	screen, err := tcell.NewTerminfoScreenFromTtyTerminfo(t.handover, t.info)
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	for r, plain := range asciiFallbacks {
		screen.RegisterRuneFallback(r, plain)
	}
	screen.EnableMouse(tcell.MouseDragEvents)
	screen.EnablePaste()
	t.screen = screen
	go t.pump()
	return nil
}

// asciiFallbacks stand in for the window's own symbols where the locale is not UTF-8.
var asciiFallbacks = map[rune]string{
	'−': "-", '▔': "-", '▁': "_", '▾': "v", '▸': ">", '…': "~", '⋯': "~", '›': ">", '‹': "<", '←': "<", '→': ">",
	'╭': "+", '╮': "+", '╰': "+", '╯': "+", '┃': "#", '▐': "|", '▎': "|", '✓': "*", '●': "o", '•': "*",
	'·': "-", '×': "x", '↑': "^", '↓': "v",
}

// describe uses only tcell's built-in descriptions. For any other name tcell would run infocmp from PATH, which costs
// a process on every start; terminals with unknown names all follow xterm.
func describe(name string, inTmux bool) (*terminfo.Terminfo, error) {
	switch {
	case name == "" || name == "dumb":
		return nil, errors.New("this terminal cannot draw a screen; set TERM, for example to xterm-256color")
	case inTmux && (strings.HasPrefix(name, "screen") || name == "tmux"):
		name = "tmux-256color"
	}
	if info, err := terminfo.LookupTerminfo(name); err == nil {
		return info, nil
	}
	return terminfo.LookupTerminfo("xterm-256color")
}

// Events delivers input in order. None is dropped, however long it waits.
func (t *Terminal) Events() <-chan input.Event { return t.events }

// pump queues without bound, because tcell cannot suspend or finish while an event waits to be taken.
func (t *Terminal) pump() {
	raw := make(chan tcell.Event)
	go t.screen.ChannelEvents(raw, nil)
	var queue []input.Event
	var translate translator
	sized := false // the first such event only tells the size
	for {
		var out chan<- input.Event
		var next input.Event
		if len(queue) > 0 {
			out, next = t.events, queue[0]
		}
		select {
		case out <- next:
			queue = queue[1:]
		case color := <-t.tty.background:
			queue = append(queue, input.Background{Color: color})
		case event, open := <-raw:
			if !open {
				return
			}
			if _, ok := event.(*tcell.EventResize); ok {
				t.resized.Store(sized)
				sized = true
			}
			if translated := translate.event(event); translated != nil {
				queue = append(queue, translated)
			}
		}
	}
}

// Size returns the width and height in cells.
func (t *Terminal) Size() (w, h int) {
	if t.screen != nil {
		return t.screen.Size()
	}
	size, _ := t.tty.WindowSize() // if the terminal has gone, starting it says so
	return size.Width, size.Height
}

// Depth returns how many colours may be used, once engaged. It honours NO_COLOR.
func (t *Terminal) Depth() theme.Depth {
	switch colors := t.screen.Colors(); {
	case colors > 256:
		return theme.TrueColor
	case colors == 256:
		return theme.Colors256
	case colors >= 8:
		return theme.Colors16
	}
	return theme.Mono
}

// Show puts a frame on the screen and keeps it, leaving the one before in its place to be drawn over. Only the cells
// that differ go to tcell, which measures each one that it is given.
func (t *Terminal) Show(frame *canvas.Frame) error {
	if !t.started && canGlimpse(t.info) {
		t.glimpsed = true
		return t.start(glimpse(t.info, frame))
	}
	if err := t.Engage(); err != nil {
		return err
	}
	fresh := t.resized.Swap(false) || frame.W != t.shown.W || frame.H != t.shown.H
	if fresh && t.shown.W != 0 {
		t.clearPictures()
		t.screen.Clear()
	}
	placements := frame.Lift()
	t.withdraw(placements)
	for i, cell := range frame.Cells {
		if cell.Text == "" || fresh && cell == canvas.Blank || !fresh && cell == t.shown.Cells[i] {
			continue
		}
		style := tcell.StyleDefault.Foreground(cell.Style.FG).Background(cell.Style.BG).Attributes(cell.Style.Attr)
		t.screen.Put(i%frame.W, i/frame.W, cell.Text, style.Underline(cell.Style.Attr&tcell.AttrUnderline != 0))
	}
	t.screen.ShowCursor(frame.CursorX, frame.CursorY)
	t.screen.Show()
	t.handover.release()
	if pictures := t.graphics.show(placements); pictures != nil {
		_, _ = t.tty.Write(pictures) // a dead terminal is noticed by the reader
	}
	t.shown, *frame = *frame, t.shown
	return nil
}

// Bell calls the user to a window that they may not be looking at.
func (t *Terminal) Bell() { _ = t.screen.Beep() }

// Repaint makes the next Show start from nothing, for when something else has written on the screen.
func (t *Terminal) Repaint() {
	t.clearPictures()
	t.screen.Clear()
	t.screen.Sync()
	t.shown = canvas.Frame{}
}

// Suspend gives the terminal back and stops the job, as Ctrl-Z does elsewhere. It returns when the job goes on.
func (t *Terminal) Suspend() error {
	return t.Lend(func() error {
		resumed := make(chan os.Signal, 1)
		signal.Notify(resumed, syscall.SIGCONT)
		defer signal.Stop(resumed)
		if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
			return err
		}
		select {
		case <-resumed:
		case <-time.After(time.Second): // with no shell to resume it, the kernel does not stop a job at all
		}
		return nil
	})
}

// ErrLost says that the terminal went while it was lent. Nothing more may be shown.
var ErrLost = errors.New("the terminal has gone")

// Lend gives the terminal back while use runs.
func (t *Terminal) Lend(use func() error) error {
	t.handover.release()
	t.tty.awaitAnswer()
	t.clearPictures()
	if err := t.screen.Suspend(); err != nil {
		return err
	}
	err := use()
	if t.screen.Resume() != nil {
		return ErrLost
	}
	t.Repaint()
	return err
}

// Close restores the terminal.
func (t *Terminal) Close() {
	if t.started && t.Engage() == nil {
		t.handover.release()
		t.tty.awaitAnswer()
		t.clearPictures()
		t.screen.Fini()
	}
}

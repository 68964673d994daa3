package terminal

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
)

const (
	// The colour query is followed by one for device attributes, which every terminal answers. When that answer
	// comes alone, there is no colour to wait for.
	backgroundQuery = "\x1b]11;?\x1b\\\x1b[c"
	colorReply      = "\x1b]11;"
	attributesReply = "\x1b[?"

	// answerTimeout allows for a slow link. An answer that comes later still counts.
	answerTimeout = 500 * time.Millisecond
	// maxReply bounds how much input is kept while a reply is incomplete.
	maxReply = 256
)

// An askingTty watches its input for the terminal's background colour. The bytes go on to be skipped later,
// so the first frame never waits for the answer and keys typed meanwhile are kept.
type askingTty struct {
	tcell.Tty
	background  chan tcell.Color
	answered    chan struct{} // closed when no reply is on its way
	settle      func()
	offersSixel atomic.Bool

	seen      []byte
	gotColor  bool
	listening bool
}

func newAskingTty(device tcell.Tty) *askingTty {
	t := &askingTty{Tty: device, background: make(chan tcell.Color, 3), answered: make(chan struct{}), listening: true}
	t.settle = sync.OnceFunc(func() { close(t.answered) })
	return t
}

func (t *askingTty) expectAnswer() {
	time.AfterFunc(answerTimeout, func() {
		select {
		case <-t.answered:
		default:
			t.answer(tcell.ColorDefault)
		}
	})
}

func (t *askingTty) answer(color tcell.Color) {
	t.background <- color
	t.settle()
}

// awaitAnswer keeps a reply from landing on the shell's prompt.
func (t *askingTty) awaitAnswer() { <-t.answered }

func (t *askingTty) Read(p []byte) (int, error) {
	n, err := t.Tty.Read(p)
	if t.listening {
		t.listen(p[:n])
	}
	return n, err
}

func (t *askingTty) listen(input []byte) {
	t.seen = append(t.seen, input...)
	color, done := parseReplies(t.seen)
	if done {
		t.offersSixel.Store(listsSixel(t.seen))
	}
	if color != tcell.ColorDefault && !t.gotColor {
		t.gotColor = true
		t.background <- color
	}
	if done {
		t.listening = false
		if !t.gotColor {
			t.background <- tcell.ColorDefault
		}
		t.settle()
	}
	t.seen = t.seen[max(0, len(t.seen)-maxReply):]
}

// parseReplies finds the background colour in input, and reports whether the last reply is complete.
func parseReplies(input []byte) (color tcell.Color, done bool) {
	if _, reply, ok := bytes.Cut(input, []byte(colorReply)); ok {
		if end := bytes.IndexAny(reply, "\a\x1b"); end >= 0 {
			color = parseColor(string(reply[:end]))
		}
	}
	_, attributes, _ := bytes.Cut(input, []byte(attributesReply))
	return color, bytes.HasPrefix(bytes.TrimLeft(attributes, "0123456789;"), []byte("c"))
}

// listsSixel reports whether the device attributes in input have the number for it, after the terminal's class.
func listsSixel(input []byte) bool {
	_, reply, _ := strings.Cut(string(input), attributesReply)
	reply, _, _ = strings.Cut(reply, "c")
	return slices.Contains(strings.Split(reply, ";")[1:], "4")
}

// parseColor reads X11's "rgb:R/G/B", where each part has one to four hexadecimal digits.
func parseColor(spec string) tcell.Color {
	_, spec, _ = strings.Cut(spec, ":")
	parts := strings.Split(spec, "/")
	if len(parts) < 3 {
		return tcell.ColorDefault
	}
	var rgb [3]int32
	for i := range rgb {
		value, err := strconv.ParseUint(parts[i], 16, 16)
		if err != nil || len(parts[i]) > 4 {
			return tcell.ColorDefault
		}
		rgb[i] = int32(value * 255 / (1<<(4*len(parts[i])) - 1))
	}
	return tcell.NewRGBColor(rgb[0], rgb[1], rgb[2])
}

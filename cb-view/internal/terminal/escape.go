package terminal

import (
	"strings"

	"github.com/gdamore/tcell/v2"
)

const (
	escape = 0x1b
	// escapeKey is the escape key in a form that starts no other sequence.
	escapeKey = "\x1b[27u"
)

// An escapeTty makes the escape key act at once, and keeps it from swallowing the keys after it.
//
// Escape and then ] is how a reply starts, and tcell would discard everything up to that reply's end. Close a dialog
// and go to the next change quickly, or over a slow link, and the window would seem dead. A real reply goes on with
// a digit.
//
// It also drops the reply about device attributes, which tcell takes for an arrow key.
type escapeTty struct {
	tcell.Tty
	buffer  [4096]byte
	pending []byte
	pasting bool
}

func (t *escapeTty) Read(p []byte) (int, error) {
	if len(t.pending) == 0 {
		n, err := t.Tty.Read(t.buffer[:])
		if n == 0 {
			return 0, err
		}
		t.pending = t.spell(string(t.buffer[:n]))
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

// spell rewrites the escapes in one read that can only be the key.
func (t *escapeTty) spell(input string) (spelled []byte) {
	const longRead = 256 // nobody types this much between two reads, so it may have been cut in mid-sequence
	if before, reply, ok := strings.Cut(input, attributesReply); ok && !t.pasting {
		if after, complete := strings.CutPrefix(strings.TrimLeft(reply, "0123456789;"), "c"); complete {
			input = before + after
		}
	}
	for i, c := range []byte(input) {
		rest, whole := input[i+1:], len(input) < longRead && (!t.pasting || len(input) == 1)
		switch {
		case c != escape:
		case strings.HasPrefix(rest, "[20") && len(rest) > 4 && rest[4] == '~':
			t.pasting = rest[3] == '0'
		case whole && (rest == "" || rest == "]" || rest == "["),
			rest != "" && strings.IndexByte("X^_P\x1b", rest[0]) >= 0,
			len(rest) > 1 && rest[0] == ']' && (rest[1] < '0' || rest[1] > '9'):
			spelled = append(spelled, escapeKey...)
			continue
		}
		spelled = append(spelled, c)
	}
	return spelled
}

// Package clip shortens text to a number of characters, and says in the text what it left out.
package clip

import (
	"fmt"
	"unicode/utf8"

	"code-browser/lib/safetext"
)

// Start returns s if it has at most n characters, and otherwise its first n and a note.
func Start(s string, n int) string {
	if kept := first(s, n); kept != s {
		return fmt.Sprintf("%s[… %d more characters]", kept, utf8.RuneCountInString(s[len(kept):]))
	}
	return s
}

// Skip returns s without its first n characters.
func Skip(s string, n int) string { return s[len(first(s, n)):] }

func first(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

// Ends keeps the start and the end of a stream of any length: a command says first what it is doing, and last what
// went wrong.
type Ends struct {
	limit      int
	head, tail []byte
	total      int64
}

// NewEnds returns a writer whose Text has at most limit characters, which must leave room for a note.
func NewEnds(limit int) *Ends { return &Ends{limit: limit} }

// room is how many bytes the limit can take.
func (e *Ends) room() int { return e.limit * utf8.UTFMax }

func (e *Ends) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	e.head = append(e.head, p[:min(len(p), e.room()-len(e.head))]...)
	if e.tail = append(e.tail, p...); len(e.tail) > 2*e.room() {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.room():]...)
	}
	return len(p), nil
}

// Text returns what was written, with stand-ins for what would not show, and whether its middle had to go. The limit
// counts the stand-ins' characters.
func (e *Ends) Text() (text string, cut bool) {
	head, tail := string(e.head), string(e.tail)
	if e.total == int64(len(head)) && fitting(head, e.limit) == head {
		return safetext.Block(head), false
	}
	const note = "\n[… %d bytes cut …]\n"
	head = fitting(head, e.limit/4)
	forTail := e.limit - e.limit/4 - utf8.RuneCountInString(fmt.Sprintf(note, e.total))
	for excess := utf8.RuneCountInString(safetext.Block(tail)) - forTail; excess > 0; {
		size, shown := next(tail)
		tail, excess = tail[size:], excess-shown
	}
	return safetext.Block(head) + fmt.Sprintf(note, e.total-int64(len(head)+len(tail))) + safetext.Block(tail), true
}

// fitting returns the longest start of s that shows as at most n characters.
func fitting(s string, n int) string {
	end := 0
	for end < len(s) {
		size, shown := next(s[end:])
		if n -= shown; n < 0 {
			break
		}
		end += size
	}
	return s[:end]
}

// next returns the bytes in the first glyph of s, and the characters that safetext.Block makes of it.
func next(s string) (size, shown int) {
	if s[0] == '\n' || s[0] == '\t' {
		return 1, 1
	}
	glyph := safetext.Next(s)
	return glyph.Size, utf8.RuneCountInString(glyph.Text)
}

// Package clip shortens text to a number of characters, and says in the text what it left out.
package clip

import (
	"fmt"
	"strings"
	"unicode/utf8"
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

// Text returns what was written, with U+FFFD for what is not UTF-8, and whether its middle had to go.
func (e *Ends) Text() (text string, cut bool) {
	if e.total == int64(len(e.head)) && utf8.RuneCount(e.head) <= e.limit {
		return strings.ToValidUTF8(string(e.head), "\uFFFD"), false
	}
	const note = "\n[… %d bytes cut …]\n"
	forTail := e.limit - e.limit/4 - utf8.RuneCountInString(fmt.Sprintf(note, e.total))
	head, tail := first(string(e.head), e.limit/4), Skip(string(e.tail), utf8.RuneCount(e.tail)-forTail)
	return strings.ToValidUTF8(head+fmt.Sprintf(note, e.total-int64(len(head)+len(tail)))+tail, "\uFFFD"), true
}

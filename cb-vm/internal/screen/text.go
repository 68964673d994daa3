// Package screen stands between a sandbox's output and the user's terminal.
package screen

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"code-browser/lib/safetext"
)

// Text returns a writer that passes bytes on to a file or a pipe, and only text and its colours to a terminal.
// Closing it leaves the file open.
func Text(file *os.File) io.WriteCloser {
	if !term.IsTerminal(int(file.Fd())) {
		return exact{file}
	}
	return &text{out: file}
}

type exact struct{ io.Writer }

func (exact) Close() error { return nil }

type text struct {
	out      io.Writer
	held     []byte // the start of a character, a colour or a line ending
	coloured bool
}

var (
	colour     = regexp.MustCompile(`\x1b\[[0-9;:]{0,64}m`)
	unfinished = regexp.MustCompile(`(\r|\x1b(\[[0-9;:]{0,64})?)$`)
	// A progress bar's states become lines, so that nothing is overwritten.
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func (t *text) Write(p []byte) (int, error) {
	all := append(t.held, p...) //nolint:gocritic // held is replaced below
	end := len(all)
	last := max(0, end-70)
	if at := unfinished.FindIndex(all[last:]); at != nil {
		end = last + at[0]
	}
	for start := max(0, end-utf8.UTFMax+1); start < end; start++ {
		if utf8.RuneStart(all[start]) && !utf8.FullRune(all[start:]) {
			end = start
		}
	}
	t.held = bytes.Clone(all[end:])
	return len(p), t.show(string(all[:end]))
}

func (t *text) show(s string) error {
	var safe strings.Builder
	done := 0
	for _, at := range colour.FindAllStringIndex(s, -1) {
		safe.WriteString(safetext.Block(lineEnds.Replace(s[done:at[0]])) + s[at[0]:at[1]])
		done, t.coloured = at[1], true
	}
	safe.WriteString(safetext.Block(lineEnds.Replace(s[done:])))
	_, err := io.WriteString(t.out, safe.String())
	return err
}

func (t *text) Close() error {
	if t.coloured {
		t.held = append(t.held, "\x1b[m"...)
	}
	return t.show(string(t.held))
}

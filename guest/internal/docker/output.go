//go:build linux

package docker

import (
	"bytes"
	"io"
	"strings"

	"code-browser/lib/transcript"
)

// A log passes output on, and remembers the last error that Docker or BuildKit gave in it.
type log struct {
	to        io.Writer
	lines     transcript.Splitter
	complaint string
}

func (l *log) Write(p []byte) (int, error) {
	for _, line := range l.lines.Split(p) {
		for _, mark := range []string{"Error response from daemon: ", "failed to solve: "} {
			if _, complaint, ok := strings.Cut(line, mark); ok {
				l.complaint = complaint
			}
		}
	}
	return l.to.Write(p)
}

// A lastLine keeps the last line that is written to it, up to maxReply.
type lastLine []byte

func (l *lastLine) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if len(bytes.TrimSpace(line)) > 0 && bytes.HasSuffix(*l, []byte("\n")) {
			*l = (*l)[:0]
		}
		*l = append(*l, line[:min(len(line), maxReply-len(*l))]...)
	}
	return len(p), nil
}

// An ending keeps the last maxEnding bytes that are written to it.
type ending []byte

const maxEnding = 32 << 10

func (e *ending) Write(p []byte) (int, error) {
	*e = append(*e, p...)
	*e = (*e)[max(0, len(*e)-maxEnding):]
	return len(p), nil
}

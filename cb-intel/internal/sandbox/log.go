package sandbox

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"code-browser/lib/bounded"
)

const (
	// maxLog bounds what a Log keeps, and maxLine a line of progress, in bytes.
	maxLog, maxLine = 256 << 10, 300
)

// A Log keeps the end of what some commands print. The zero value is ready, and safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	kept []byte
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.kept = append(l.kept, p...); len(l.kept) > 2*maxLog {
		l.kept = append(l.kept[:0], l.kept[len(l.kept)-maxLog:]...)
	}
	return len(p), nil
}

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

func (l *Log) tail(size int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	plain := colours.ReplaceAll(l.kept[max(len(l.kept)-size, 0):], nil)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(bytes.ToValidUTF8(plain, []byte("\uFFFD"))))
}

func (l *Log) String() string { return l.tail(maxLog) }

// Last returns the last line that is not blank.
func (l *Log) Last() string {
	end := strings.TrimSpace(l.tail(4 * maxLine))
	return clip(end[strings.LastIndexByte(end, '\n')+1:])
}

var complaint = regexp.MustCompile(`(?im)^.*\b(error|fatal|panic|cannot|could not|couldn't|not found|no such|refused|denied|forbidden|bad gateway)\b.*$`)

// Complaint returns the line that seems to say why the last command failed. A line that starts with "$ " starts a command.
func (l *Log) Complaint() string {
	end := l.tail(16 << 10)
	if found := complaint.FindString(end[max(strings.LastIndex(end, "\n$ "), 0):]); found != "" {
		return clip(found)
	}
	return l.Last()
}

func clip(line string) string {
	line = strings.TrimSpace(line)
	return bounded.Text(line, maxLine)
}

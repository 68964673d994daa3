package runs

import (
	"strings"
	"sync"
	"unicode/utf8"

	"code-browser/lib/api"
	"code-browser/lib/transcript"
)

// lineCost is roughly the memory that a line takes besides its text, so that empty lines are bounded too.
const lineCost = 16

// Output is the end of what a command has printed. It never changes.
type Output struct {
	// Lines are foreign text, without tabs. Rest is a last line that has not ended.
	Lines []string
	Rest  string
	// Dropped counts the lines that came before them.
	Dropped int
}

// Len counts Lines and Rest.
func (o Output) Len() int { return len(o.Lines) + min(len(o.Rest), 1) }

// Line returns one of Lines, or after them Rest.
func (o Output) Line(i int) string {
	if i < len(o.Lines) {
		return o.Lines[i]
	}
	return o.Rest
}

// A Log keeps about as much of a command's output as cb-vm does. It is safe for concurrent use.
type Log struct {
	mu       sync.Mutex
	splitter transcript.Splitter
	output   Output
	size     int
	changed  bool
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	o := &l.output
	for _, line := range l.splitter.Split(p) {
		line = expandTabs(line)
		o.Lines, l.size = append(o.Lines, line), l.size+len(line)+lineCost
	}
	for ; l.size > 2*api.MaxRunOutput; o.Dropped++ {
		o.Lines, l.size = o.Lines[1:], l.size-len(o.Lines[0])-lineCost
	}
	l.changed = true
	return len(p), nil
}

// Take returns the output so far, and whether there has been more since the last call.
func (l *Log) Take() (output Output, changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.output.Rest = expandTabs(l.splitter.Rest())
	changed, l.changed = l.changed, false
	return l.output, changed
}

func expandTabs(line string) string {
	const stop = 8
	if !strings.Contains(line, "\t") {
		return line
	}
	var out strings.Builder
	for part := range strings.SplitAfterSeq(line, "\t") {
		text, tabbed := strings.CutSuffix(part, "\t")
		if out.WriteString(text); tabbed {
			out.WriteString(strings.Repeat(" ", stop-utf8.RuneCountInString(text)%stop))
		}
	}
	return out.String()
}

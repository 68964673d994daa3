// Package journal keeps the last lines of a container's start, for any number of readers to follow.
package journal

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/transcript"
)

// The devcontainer CLI dates its lines, and follows each failure with a trace of its own stack.
var (
	stamp = regexp.MustCompile(`^\[\d{4}-\d\d-\d\dT[\d:.]+Z\] ?`)
	frame = regexp.MustCompile(`^\s+at .*(/devContainersSpecCLI\.js|node:internal/)`)
)

// A Journal is safe for concurrent use.
type Journal struct {
	mu       sync.Mutex
	splitter transcript.Splitter
	lines    []string
	total    int
	closed   bool
	grown    chan struct{} // closed, and replaced, at each change
}

// New returns an empty journal.
func New() *Journal { return &Journal{grown: make(chan struct{})} }

func (j *Journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.closed {
		j.add(j.splitter.Split(p)...)
	}
	return len(p), nil
}

// Close ends the last line, and every Follow.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.add(j.splitter.Rest())
	j.closed = true
}

// Append adds text to a journal that is closed, for later readers.
func (j *Journal) Append(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var splitter transcript.Splitter
	j.add(splitter.Split([]byte(text + "\n"))...)
}

func (j *Journal) add(lines ...string) {
	for _, line := range lines {
		if line = stamp.ReplaceAllString(line, ""); strings.TrimSpace(line) != "" && !frame.MatchString(line) {
			j.lines = append(j.lines, strings.ToValidUTF8(line[:min(len(line), api.MaxContainerLine)], "?"))
			j.total++
		}
	}
	j.lines = j.lines[max(0, len(j.lines)-api.MaxContainerLog):]
	close(j.grown)
	j.grown = make(chan struct{})
}

// Last returns the latest line.
func (j *Journal) Last() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.lines) == 0 {
		return ""
	}
	return strings.TrimSpace(j.lines[len(j.lines)-1])
}

// Follow sends the lines that are kept, and those that come until Close. A slow reader misses some.
func (j *Journal) Follow(ctx context.Context, send func(string) error) error {
	for seen := 0; ; {
		j.mu.Lock()
		lines, closed, grown := slices.Clone(j.lines[max(0, len(j.lines)-(j.total-seen)):]), j.closed, j.grown
		seen = j.total
		j.mu.Unlock()
		for _, line := range lines {
			if err := send(line); err != nil {
				return err
			}
		}
		if closed {
			return nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

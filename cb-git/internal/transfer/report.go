package transfer

import (
	"fmt"
	"strings"

	"code-browser/lib/api"
)

const (
	// maxLine is where a line of git's is cut, in bytes.
	maxLine = 400
	// maxLines is how many of the last lines are kept, progress aside.
	maxLines = 40
)

// A report reads what git writes to its standard error.
type report struct {
	heard    func()
	progress func(api.Progress) // may be nil

	line []byte
	said []string
}

func (r *report) Write(p []byte) (int, error) {
	r.heard()
	for _, c := range p {
		if c == '\r' || c == '\n' {
			r.endLine()
		} else if len(r.line) < maxLine {
			r.line = append(r.line, c)
		}
	}
	return len(p), nil
}

func (r *report) endLine() {
	line := strings.TrimSpace(string(r.line))
	r.line = r.line[:0]
	switch progress, ok := parseProgress(line); {
	case ok && r.progress != nil:
		r.progress(progress)
	case !ok && line != "" && !strings.HasPrefix(line, "Cloning into"):
		r.said = append(r.said[max(len(r.said)+1-maxLines, 0):], line)
	}
}

func (r *report) lines() []string {
	r.endLine()
	return r.said
}

// parseProgress reads "Receiving objects:  50% (10/20), 1.20 MiB | 2.00 MiB/s", or "Counting objects: 20".
func parseProgress(line string) (p api.Progress, ok bool) {
	phase, rest, _ := strings.Cut(strings.TrimPrefix(line, "remote: "), ": ")
	counts, detail, _ := strings.Cut(strings.TrimSuffix(rest, ", done."), ", ")
	p = api.Progress{Phase: phase, Detail: detail}
	var percent int
	if _, err := fmt.Sscanf(counts, "%d%% (%d/%d)", &percent, &p.Done, &p.Total); err == nil {
		return p, true
	}
	_, err := fmt.Sscanf(counts+"\n", "%d\n", &p.Done)
	return p, err == nil && strings.HasSuffix(phase, " objects")
}

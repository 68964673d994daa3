package text

import "strings"

// Lines is a text of less than 2 GiB, indexed by line. As in git, only "\n" ends a line. The zero value is empty.
type Lines struct {
	text string
	ends []int32 // the offset after each line and its ending
}

// Split indexes s.
func Split(s string) Lines {
	ends := make([]int32, 0, strings.Count(s, "\n")+1)
	end := 0
	for line := range strings.Lines(s) {
		end += len(line)
		ends = append(ends, int32(end))
	}
	return Lines{s, ends}
}

// Len returns the number of lines.
func (l Lines) Len() int { return len(l.ends) }

// String returns the whole text.
func (l Lines) String() string { return l.text }

// Offset returns where line n starts, counting lines from 1. Line Len()+1 starts at the end of the text.
func (l Lines) Offset(n int) int {
	if n <= 1 {
		return 0
	}
	return int(l.ends[n-2])
}

// Range returns the lines from first up to but not including end, with their endings.
func (l Lines) Range(first, end int) string { return l.text[l.Offset(first):l.Offset(end)] }

// Line returns line n without its ending, and the ending: "\n", "\r\n", or "" for a last line that has none.
func (l Lines) Line(n int) (line, ending string) {
	line = l.Range(n, n+1)
	for _, ending := range [...]string{"\r\n", "\n"} {
		if body, ok := strings.CutSuffix(line, ending); ok {
			return body, ending
		}
	}
	return line, ""
}

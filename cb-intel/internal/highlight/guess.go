package highlight

import (
	"context"
	"math"
	"strings"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/text"
)

// margin is how many bytes a guess may read before its lines, to find a starting point, and after them, to see the
// end of a comment or a string.
const margin = 4 << 10

// guess colours the lines from first up to end without reading the file from its start.
func (h *Highlighter) guess(ctx context.Context, f *file, first, end int) [][]api.Span {
	from, to := anchor(f.lines, first), end
	for to <= f.lines.Len() && f.lines.Offset(to+1)-f.lines.Offset(end) <= margin {
		to++
	}
	primer := f.language.Primer
	if from == 1 {
		primer = ""
	}
	source := primer + lexable(f.lines, from, to)
	if f.language.Eager && len(source) > maxEager {
		source = source[:strings.LastIndexByte(source[:maxEager], '\n')+1]
	}
	skipped := strings.Count(primer, "\n") + first - from
	wanted := skipped + end - first

	var rows [][]api.Span
	s := &scanner{language: f.language, rest: source}
	for start := time.Now(); len(rows) < wanted && s.rest != "" && ctx.Err() == nil && time.Since(start) < h.limits.guess; {
		more, err := h.scan(f, s, wanted-len(rows))
		if err != nil {
			break
		}
		rows = append(rows, more...)
	}
	for len(rows) < wanted {
		rows = append(rows, []api.Span{})
	}
	return rows[skipped:wanted]
}

// anchor returns the line, at or shortly before the given one, that is likeliest to lie outside any comment or string:
// the least indented, by choice after a blank line, and of those the nearest.
func anchor(lines text.Lines, line int) int {
	if lines.Offset(line) <= margin {
		return 1
	}
	best, bestCost := line, math.MaxInt
	for n := line; bestCost > 0 && lines.Offset(line)-lines.Offset(n) <= margin; n-- {
		content, _ := lines.Line(n)
		code := strings.TrimLeft(content, " \t")
		if code == "" || strings.ContainsAny(code[:1], "*)]}`") || strings.HasPrefix(code, `"""`) {
			continue // it ends something, or may
		}
		cost := 2 * (len(content) - len(code))
		if before, _ := lines.Line(n - 1); strings.TrimSpace(before) != "" {
			cost++
		}
		if cost < bestCost {
			best, bestCost = n, cost
		}
	}
	return best
}

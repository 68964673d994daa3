package impact

import (
	"regexp"
	"slices"

	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
)

func oldSide(h api.Hunk) (start, lines int) { return h.OldStart, h.OldLines }
func newSide(h api.Hunk) (start, lines int) { return h.NewStart, h.NewLines }

// touches reports whether a hunk changed one of some lines on a side, or something between two of them on the other.
func touches(hunks []api.Hunk, side func(api.Hunk) (start, lines int), first, last int) bool {
	return slices.ContainsFunc(hunks, func(h api.Hunk) bool {
		start, lines := side(h)
		if lines == 0 {
			return first <= start && start < last
		}
		return start <= last && first < start+lines
	})
}

// forward returns where an untouched line of the base is in the head.
func forward(hunks []api.Hunk, line int) int {
	moved := line
	for _, h := range hunks {
		if h.OldStart < line {
			moved += h.NewLines - h.OldLines
		}
	}
	return moved
}

// A use is what the text around a reference shows. It is judged by punctuation, which these languages share.
type use struct {
	// end is the line on which its arguments close, if it has any.
	end int
	// imports is set if it only brings the name into the file.
	imports bool
}

// maxSpan bounds the lines of one call, or one import.
const maxSpan = 200

var (
	opening    = regexp.MustCompile(`^#?[\pL\pN_$]+(?:!|(?:::)?<[^()]*>|\[[^()]*\]|\?\.)?[({]`)
	quoted     = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`|//.*|(?:^|\\s)#\\s.*")
	importLine = regexp.MustCompile(`^\s*(?:import\s+[^(\s]|from\s+\S+\s+import\b|(?:pub(?:\([^)]*\))?\s+)?use\s+[\w:{]|export\s+(?:type\s+)?\{)`)
	listOfName = regexp.MustCompile(`^[\pL\pN_$\s,:{}*]*(?:\);?|;|from\s.*)?$`)
	listGoesOn = regexp.MustCompile(`[,({]\s*$`)
)

func useAt(content survey.Text, line, column int) use {
	u := use{end: line}
	for n := line; n > max(line-maxSpan, 0) && (n == line || listGoesOn.MatchString(content.Row(n))); n-- {
		if u.imports = importLine.MatchString(content.Row(n)); u.imports || !listOfName.MatchString(content.Row(n)) {
			break
		}
	}
	rest := content.Row(line)[xref.UTF8.Offset(content.Row(line), column):]
	if !opening.MatchString(rest) {
		return u
	}
	for n, depth := line, 0; n < line+maxSpan; n, rest = n+1, content.Row(n+1) {
		for _, c := range []byte(quoted.ReplaceAllString(rest, "")) {
			switch c {
			case '(', '{':
				depth++
			case ')', '}':
				if depth--; depth <= 0 {
					u.end = n
					return u
				}
			}
		}
	}
	return u
}

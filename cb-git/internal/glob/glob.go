// Package glob matches paths against the patterns of .gitignore and .gitattributes.
package glob

import "strings"

const anyDepth = "**"

// A Pattern has one element for each name of a path, with anyDepth for any number of names.
type Pattern []string

// Compile reads a pattern, without the ! or the final slash that give it a further meaning.
func Compile(pattern string) Pattern {
	if !strings.Contains(pattern, "/") {
		pattern = anyDepth + "/" + pattern
	}
	p := Pattern(strings.Split(strings.TrimPrefix(pattern, "/"), "/"))
	for i, segment := range p {
		if len(segment) > 1 && strings.Trim(segment, "*") == "" {
			p[i] = anyDepth
		}
	}
	if p[len(p)-1] == anyDepth { // everything inside a directory, but not a file in its place
		p = append(p, "*")
	}
	return p
}

// Match reports whether a path, given as its names, matches. It backs up to the last ** only, so no pattern takes more
// than quadratic time.
func (p Pattern) Match(names []string) bool {
	s, n := 0, 0
	star, resume := -1, 0
	for n < len(names) {
		switch {
		case s < len(p) && p[s] == anyDepth:
			star, resume = s, n
			s++
		case s < len(p) && matchName(p[s], names[n]):
			s, n = s+1, n+1
		case star >= 0:
			resume++
			s, n = star+1, resume
		default:
			return false
		}
	}
	return s == len(p)
}

// matchName compares bytes, as git does, and backs up as Match does.
func matchName(pattern, name string) bool {
	p, n := 0, 0
	star, resume := -1, 0
	for n < len(name) {
		if p < len(pattern) && pattern[p] == '*' {
			star, resume = p, n
			p++
		} else if width := matchByte(pattern[p:], name[n]); width > 0 {
			p, n = p+width, n+1
		} else if star >= 0 {
			resume++
			p, n = star+1, resume
		} else {
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// matchByte returns the length of a pattern's first element if that matches c, and otherwise 0.
func matchByte(pattern string, c byte) int {
	switch {
	case pattern == "":
		return 0
	case pattern[0] == '[':
		return matchSet(pattern, c)
	case pattern[0] == '\\' && len(pattern) > 1 && pattern[1] == c:
		return 2
	case pattern[0] == '?', pattern[0] == c && c != '\\':
		return 1
	}
	return 0
}

// classes holds each named class as the first and last bytes of its ranges.
var classes = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}

// matchSet is matchByte for a set in brackets. One that never ends matches nothing.
func matchSet(pattern string, c byte) int {
	rest, found := pattern[1:], false
	negated := strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^")
	if negated {
		rest = rest[1:]
	}
	for first := true; rest != ""; first = false {
		if rest[0] == ']' && !first {
			if found == negated {
				return 0
			}
			return len(pattern) - len(rest) + 1
		}
		var ranges string
		ranges, rest = cutRanges(rest)
		for ; ranges != ""; ranges = ranges[2:] {
			found = found || ranges[0] <= c && c <= ranges[1]
		}
	}
	return 0
}

// cutRanges takes a byte, a range or a named class from the start of a set.
func cutRanges(set string) (ranges, rest string) {
	if inner, ok := strings.CutPrefix(set, "[:"); ok {
		if name, rest, ok := strings.Cut(inner, ":]"); ok && !strings.Contains(name, "]") {
			if classes[name] == "" {
				return "", ""
			}
			return classes[name], rest
		}
	}
	low, rest := cutByte(set)
	if len(rest) < 2 || rest[0] != '-' || rest[1] == ']' {
		return low + low, rest
	}
	high, rest := cutByte(rest[1:])
	return low + low + low + high, rest // the first byte counts even where the range runs backwards
}

func cutByte(s string) (c, rest string) {
	if s[0] == '\\' && len(s) > 1 {
		s = s[1:]
	}
	return s[:1], s[1:]
}

package generated

import (
	"path"
	"slices"
	"strings"

	"code-browser/lib/api"
)

const (
	// MaxAttributes is the size in bytes past which a .gitattributes file is ignored, which folds nothing away.
	MaxAttributes = 4 << 20
	// maxLine is the length from which git ignores a line of attributes.
	maxLine = 2048
)

// A Verdict is the state of the linguist-generated attribute.
type Verdict int

// The states that an attribute can have.
const (
	Unspecified Verdict = iota
	Yes
	No
)

// Attributes are the lines of one .gitattributes file that bear on linguist-generated.
type Attributes []rule

type rule struct {
	segments []string
	verdict  Verdict
}

// ParseAttributes reads a .gitattributes file. Macros are not expanded.
func ParseAttributes(content string) Attributes {
	var rules Attributes
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line = strings.Trim(line, " \t\r\n")
		if line == "" || line[0] == '#' || len(line) >= maxLine || strings.HasPrefix(line, "[attr]") {
			continue
		}
		pattern, attributes := cutPattern(line)
		// Git allows no negated patterns here, and one for a directory says nothing of the files in it.
		if verdict, ok := verdictOf(attributes); ok && !strings.HasPrefix(pattern, "!") && !strings.HasSuffix(pattern, "/") {
			rules = append(rules, rule{segmentsOf(pattern), verdict})
		}
	}
	return rules
}

// Match returns the verdict of the last line that matches file, a path from the directory that the attributes are in.
func (a Attributes) Match(file string) (verdict Verdict, matched bool) {
	if len(a) == 0 {
		return Unspecified, false
	}
	names := strings.Split(file, "/")
	for _, rule := range slices.Backward(a) {
		if match(rule.segments, names) {
			return rule.verdict, true
		}
	}
	return Unspecified, false
}

func cutPattern(line string) (pattern, rest string) {
	for i := 1; line[0] == '"' && i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == '"' {
			if unquoted, err := api.ParsePath(line[:i+1]); err == nil {
				return string(unquoted), line[i+1:]
			}
			break
		}
	}
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func verdictOf(attributes string) (verdict Verdict, mentioned bool) {
	for _, attribute := range slices.Backward(strings.Fields(attributes)) {
		switch name, value, _ := strings.Cut(attribute, "="); {
		case name == "!linguist-generated":
			return Unspecified, true
		case name == "-linguist-generated", name == "linguist-generated" && value == "false":
			return No, true
		case name == "linguist-generated":
			return Yes, true
		}
	}
	return Unspecified, false
}

// segmentsOf rewrites a pattern as one path.Match pattern for each name of a path, with "**" for any number of names.
func segmentsOf(pattern string) []string {
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	switch {
	case !strings.Contains(pattern, "/"):
		pattern = "**/" + pattern
	case strings.HasSuffix(pattern, "/**"): // everything inside a directory, but not a file in its place
		pattern += "/*"
	}
	return strings.Split(strings.TrimPrefix(pattern, "/"), "/")
}

// match backs up to the last "**" only, so no pattern takes more than quadratic time.
func match(segments, names []string) bool {
	s, n := 0, 0
	star, resume := -1, 0
	for n < len(names) {
		switch {
		case s < len(segments) && segments[s] == "**":
			star, resume = s, n
			s++
		case s < len(segments) && matchName(segments[s], names[n]):
			s, n = s+1, n+1
		case star >= 0:
			resume++
			s, n = star+1, resume
		default:
			return false
		}
	}
	return s == len(segments)
}

func matchName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}

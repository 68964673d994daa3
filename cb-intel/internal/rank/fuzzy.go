package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Pattern is what somebody has typed to find a symbol.
type Pattern struct {
	text string
	fold bool
}

// NewPattern returns a pattern that ignores spaces, and case too unless it has a capital.
func NewPattern(query string) Pattern {
	query = strings.ReplaceAll(strings.ReplaceAll(query, " ", ""), "::", ".")
	return Pattern{query, !strings.ContainsFunc(query, unicode.IsUpper)}
}

// Cost says how poorly a definition's qualified and short name match, and whether they do at all. The whole of a name
// is best, then its start, then any part of it, and then its characters in order. Among those, shorter is better.
func (p Pattern) Cost(name, short string) (cost int, ok bool) {
	const tier = 1 << 16
	gaps, ok := p.scatter(name)
	if !ok {
		return 0, false
	}
	if p.fold {
		name, short = strings.ToLower(name), strings.ToLower(short)
	}
	switch {
	case short == p.text || name == p.text:
		return len(name), true
	case strings.HasPrefix(short, p.text):
		return tier + len(name), true
	case strings.Contains(short, p.text):
		return 2*tier + len(name), true
	case strings.Contains(name, p.text):
		return 3*tier + len(name), true
	}
	return 4*tier + 16*gaps + len(name), true
}

// scatter finds the pattern's characters in a name, and counts the jumps that land in the middle of a word.
func (p Pattern) scatter(name string) (gaps int, ok bool) {
	rest, joined, previous := p.text, true, '.'
	for _, r := range name {
		if rest == "" {
			break
		}
		wanted, size := utf8.DecodeRuneInString(rest)
		found := r == wanted || p.fold && unicode.ToLower(r) == wanted
		if found {
			if rest = rest[size:]; !joined && unicode.IsLetter(previous) && !unicode.IsUpper(r) {
				gaps++
			}
		}
		joined, previous = found, r
	}
	return gaps, rest == ""
}

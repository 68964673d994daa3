// Package match finds what the user typed: literally in text, and loosely among names.
package match

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"
)

// IgnoresCase reports whether a query matches either case, which it does unless it has a capital.
func IgnoresCase(query string) bool { return !strings.ContainsFunc(query, unicode.IsUpper) }

// Literal yields the offset of each match of a query in text. A match is as long as the query.
func Literal(text, query string) iter.Seq[int] {
	return func(yield func(int) bool) {
		text := text
		if IgnoresCase(query) {
			text = lower(text)
		}
		for at := 0; query != ""; at += len(query) {
			i := strings.Index(text[at:], query)
			if at += i; i < 0 || !yield(at) {
				return
			}
		}
	}
}

// Excerpt returns the part of a line that is worth some cells, and the offsets in it of the text found.
func Excerpt(line, find string, width int) (text string, offsets []int) {
	text = strings.TrimSpace(strings.ReplaceAll(line, "\t", " "))
	for at := range Literal(text, find) {
		if lead := max(width-len(find), 0) / 3; at+len(find) > width && at > lead {
			text = "…" + strings.ToValidUTF8(text[at-lead:], "")
		}
		break
	}
	for at := range Literal(text, find) {
		for i := range find {
			offsets = append(offsets, at+i)
		}
	}
	return text, offsets
}

// lower is strings.ToLower that keeps every offset: it leaves stray bytes, and the few letters that would change size.
func lower(s string) string {
	b := []byte(s)
	for i := 0; i < len(b); i++ {
		if c := b[i]; c-'A' <= 'Z'-'A' {
			b[i] += 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(b[i:])
			if small := unicode.ToLower(r); utf8.RuneLen(small) == size {
				utf8.EncodeRune(b[i:], small)
			}
			i += size - 1
		}
	}
	return string(b)
}

// A Result is a name that matched.
type Result struct {
	Index int
	// Offsets are the bytes of the name where the query's letters are.
	Offsets []int
	score   int
}

// The tiers of a match. The library's score orders matches within a tier.
const (
	tier          = 1 << 20
	scattered     = 0
	lettersInBase = 1 * tier
	whole         = 2 * tier
	wholeInBase   = 3 * tier
	startsBase    = 4 * tier
)

// Fuzzy returns the best names, at most limit, that hold each word of the query with its letters in order. Unbroken
// matches come first, and those in a path's last element before the rest. Equally good names keep their order.
func Fuzzy(query string, names []string, limit int) []Result {
	terms := strings.Fields(lower(query))
	var results []Result
names:
	for i, name := range names {
		if len(terms) == 0 && i == limit {
			break
		}
		small := lower(name)
		for _, term := range terms {
			if !holds(small, term) {
				continue names
			}
		}
		result := Result{Index: i}
		for _, term := range terms {
			score, offsets := locate(term, name, small)
			result.score, result.Offsets = result.score+score, append(result.Offsets, offsets...)
		}
		slices.Sort(result.Offsets)
		results = append(results, result)
	}
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.score, a.score) })
	return results[:min(len(results), limit)]
}

// holds reports whether s has the letters of term in order.
func holds(s, term string) bool {
	for _, r := range term {
		i := strings.IndexRune(s, r)
		if i < 0 {
			return false
		}
		s = s[i+1:]
	}
	return true
}

func locate(term, name, small string) (score int, offsets []int) {
	base := strings.LastIndexByte(name, '/') + 1
	at, score := strings.LastIndex(small, term), whole
	if i := strings.Index(small[base:], term); i == 0 {
		at, score = base, startsBase
	} else if i > 0 {
		at, score = base+i, wholeInBase
	}
	if at >= 0 {
		for i := range term {
			offsets = append(offsets, at+i)
		}
		return score - len(name[base:]), offsets
	}
	if score = lettersInBase; !holds(small[base:], term) {
		score, base = scattered, 0
	}
	for _, m := range fuzzy.FindNoSort(term, []string{name[base:]}) {
		for _, i := range m.MatchedIndexes {
			offsets = append(offsets, base+i)
		}
		score += min(m.Score, tier/2)
	}
	return score, offsets
}
